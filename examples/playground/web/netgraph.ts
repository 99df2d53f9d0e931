// The last seconds of the player's connection.

import { blank, element, setText } from "./dom.ts";
import type { LiveFrame, Net, Snapshot } from "./protocol.ts";

const SPAN_SECONDS = 5;
/** The ping at the top of the graph, in seconds. */
const TOP_PING = 0.7;
/** A correction's bar is logarithmic, from the first of these lengths in metres to the second. */
const [SMALLEST, LARGEST] = [0.001, 3];
const APPROVAL_HEIGHT = 6;

type Sample = { time: number; net: Net; snapshots: Snapshot[] };

export class NetGraph {
  private readonly canvas = element("graph", HTMLCanvasElement);
  private samples: Sample[] = [];
  private time = 0;

  clear(): void {
    this.samples = [];
  }

  add(seconds: number, { net, snapshots }: LiveFrame): void {
    this.time += seconds;
    this.samples.push({ time: this.time, net, snapshots });
    while (this.samples[0]!.time < this.time - SPAN_SECONDS) this.samples.shift();
  }

  draw(): void {
    const context = blank(this.canvas);
    const { clientWidth: width, clientHeight: height } = this.canvas;
    const x = (time: number) => width * (1 - (this.time - time) / SPAN_SECONDS);
    const pings = new Path2D();
    for (const { time, net, snapshots } of this.samples) {
      for (const { age, correction } of snapshots) {
        const size = Math.log(Math.max((correction ?? 0) / SMALLEST, 1)) / Math.log(LARGEST / SMALLEST);
        context.fillStyle = correction === null ? "#3ddc97" : "#ff9f43";
        context.fillRect(
          x(time - age) - 1,
          height,
          1.5,
          -APPROVAL_HEIGHT - size * (height - APPROVAL_HEIGHT),
        );
      }
      pings.lineTo(x(time), height * (1 - Math.min(net.ping / TOP_PING, 1)));
    }
    context.strokeStyle = "#7cc7ff";
    context.lineWidth = 1.5;
    context.stroke(pings);
    this.writeFigures();
  }

  /** Rates are means over the graph. */
  private writeFigures(): void {
    const [first, last] = [this.samples[0], this.samples.at(-1)];
    if (!first || !last) return;
    const rate = (key: keyof Net) => (last.net[key] - first.net[key]) / (last.time - first.time || 1);
    const whole = (value: number) => value.toFixed(0);
    const { ping, jitter, loss, ticksAhead, predicted } = last.net;
    setText("net-ping", `${whole(ping * 1e3)} ± ${whole(jitter * 1e3)} ms`);
    setText("net-loss", `${whole(loss * 100)}%`);
    setText("net-ahead", `${ticksAhead} ticks`);
    setText("net-predicted", `${predicted}`);
    setText("net-corrections", `${whole(rate("corrections"))}/s`);
    setText("net-replayed", `${whole(rate("ticksReplayed"))} ticks/s`);
    setText(
      "net-traffic",
      `${whole(rate("bytesReceived") / 125)} / ${whole(rate("bytesSent") / 125)} kbit/s`,
    );
  }
}
