// Joins the engine, the controls and the picture.

import { Deck } from "./deck.ts";
import { button, element, input, setText } from "./dom.ts";
import { setDrawerOpen, wireDrawer } from "./drawer.ts";
import type { Engine } from "./engine.ts";
import { chief, importLevel, isRecording, readRecording } from "./files.ts";
import { Follow } from "./follow.ts";
import { Hands } from "./input/hands.ts";
import { LevelPanel } from "./level.ts";
import { NetGraph } from "./netgraph.ts";
import { GAMES, type GameName, type LiveFrame, type ReplayFrame, type Scene } from "./protocol.ts";
import { SettingsPanel } from "./settings.ts";
import { Shelf } from "./shelf.ts";
import { pressShortcut } from "./shortcuts.ts";
import { Tape } from "./tape.ts";
import { View } from "./view/view.ts";

/** The engine's own limit. */
const LONGEST_FRAME_SECONDS = 0.25;

export class App {
  /** The last frame of the match. */
  live: LiveFrame | undefined;
  /** The last frame of the recording. */
  replay: ReplayFrame | undefined;
  readonly view: View;

  private readonly hands: Hands;
  private readonly panel = new SettingsPanel(() => attempt(() => this.configure()));
  private readonly level = new LevelPanel(() => attempt(() => this.start(this.tape.game)));
  private readonly graph = new NetGraph();
  private readonly deck = new Deck();
  private readonly follow = new Follow();
  private readonly shelf = new Shelf((name, tape) => attempt(() => this.open(name, tape.file(), tape)));
  /** That of the match, which goes on or waits. */
  private tape = new Tape("pinball");
  /** The recording that is shown in place of the match. */
  private watched: Tape | File | undefined;
  /** A frame has failed, and none runs until another match or recording is shown. */
  private isStopped = false;

  constructor(
    readonly engine: Engine,
    private readonly seed: () => number,
  ) {
    const canvas = element("scene", HTMLCanvasElement);
    this.view = new View(canvas, element("overlay", HTMLCanvasElement), (from, to) =>
      engine.call("castRay", { from, to }),
    );
    this.hands = new Hands(canvas, (code) => this.press(code));
    wireDrawer();
    this.wireButtons();
    this.wireFiles();
    addEventListener("beforeunload", (event) => {
      if (this.tape.hasUnsavedPlay || this.shelf.hasUnsavedPlay) event.preventDefault();
    });
  }

  /** Begins a match, and shelves the recording of the last. */
  start(game: GameName): void {
    const hasRun = this.tape.seconds > 0;
    if (hasRun) this.flush();
    const { name, placement: level } = this.level;
    const scene = explained(name === undefined ? "" : `Cannot play ${game} on ${name}: `, () =>
      this.engine.call("start", { game, bots: input("bots").checked, seed: this.seed(), level }),
    );
    this.level.warn(scene.warnings);
    if (hasRun) this.shelf.add(this.tape);
    this.tape = new Tape(game);
    this.configure();
    this.graph.clear();
    this.enter(scene);
  }

  /** Updates and draws, or says on the page why it cannot. */
  runFrame(elapsed: number): void {
    // The gamepad must still reach Save.
    if (this.isStopped) return this.hands.beginFrame(elapsed);
    try {
      this.update(elapsed);
      this.render();
    } catch (error) {
      this.isStopped = true;
      setText("fault", `The playground has stopped: ${causeOf(error)}. Save still works.`);
      console.warn(error);
    }
  }

  /** Runs the match or the recording for a frame. */
  update(elapsed: number): void {
    const seconds = Math.min(elapsed, LONGEST_FRAME_SECONDS);
    this.hands.beginFrame(seconds);
    this.view.camera.turn(this.hands.takeTurn(seconds));
    if (this.watched) this.watch(seconds);
    else this.play(seconds);
    this.hands.endFrame();
  }

  render(): void {
    this.view.render();
    if (!this.watched) this.graph.draw();
  }

  private play(seconds: number): void {
    const controls = this.hands.controls(this.view.camera.aim);
    const frame = (this.live = this.engine.call("play", { seconds, controls }));
    const { tape } = this;
    tape.add(this.engine.chunks());
    tape.seconds += seconds;
    tape.hasUnsavedPlay ||=
      controls.brake || controls.fire || Object.values(controls.stick).some((push) => push !== 0);
    tape.failure ??= frame.recordingFailure;
    setText(
      "tape-state",
      tape.failure ? `The recording has stopped: ${tape.failure}. A new match starts another.` : "",
    );
    this.view.cast.update(frame, seconds, frame.own, this.panel.insight);
    this.view.follow(frame.own, seconds);
    this.graph.add(seconds, frame);
  }

  private watch(seconds: number): void {
    const [wanted, speed, { cast }] = [this.deck.takeSeek(), this.deck.speed, this.view];
    if (wanted !== undefined) {
      this.engine.call("seek", { seconds: wanted });
      cast.cut();
    }
    const frame = (this.replay = this.engine.call("watch", { seconds, speed }));
    const own = this.follow.own(frame.figures.map(({ id }) => id));
    cast.update(frame, seconds * Math.abs(speed), own, { ghosts: "none", hidden: false });
    this.view.follow(this.follow.offer(cast.names(), cast.firstPlayer()), seconds);
    this.deck.show(frame);
  }

  private configure(): void {
    this.engine.call("configure", this.panel.settings);
  }

  /** Brings the tape up to this tick. */
  private flush(): Tape {
    this.tape.endMark = Uint8Array.from(this.engine.call("flush", {}));
    this.tape.add(this.engine.chunks());
    return this.tape;
  }

  private open(name: string, bytes: Uint8Array, source: Tape | File): void {
    const opened = this.engine.open(bytes);
    this.deck.load(name, opened);
    this.follow.load(opened.players);
    this.enter(opened.scene, source);
  }

  /** Watches a recording, or starts a match on a level. */
  private async openFiles(files: File[]): Promise<void> {
    const file = chief(files);
    if (!file) return;
    const others = files.filter((other) => other !== file);
    await attempt(async () => {
      let needed: string[] = [];
      if (await isRecording(file)) {
        this.open(file.name, await readRecording(file), file);
      } else {
        needed = await importLevel(this.engine, file, others);
        this.level.show(file.name);
        await attempt(() => this.start(this.tape.game));
      }
      const left = others.map(({ name }) => name).filter((name) => !needed.includes(name));
      if (left.length > 0 && element("notice", HTMLElement).textContent === "")
        setText("notice", `One file plays at a time. Not opened: ${left.join(", ")}`);
    }, `Cannot open ${file.name}: `);
  }

  private resume(): void {
    if (this.watched) this.enter(this.engine.call("resume", {}));
  }

  private enter(scene: Scene, watched?: Tape | File): void {
    [this.watched, this.isStopped] = [watched, false];
    setText("fault", "");
    this.view.load(scene);
    Object.assign(document.body.dataset, { game: scene.game, mode: watched ? "replay" : "live" });
    GAMES.forEach((game) => (button(game).ariaPressed = String(game === scene.game)));
  }

  private save(): void {
    const shown = this.watched ?? this.tape;
    if (shown instanceof File) return download(shown);
    try {
      if (shown === this.tape) this.flush();
    } catch (error) {
      notify("The file lacks up to a second at its end: ", error);
    }
    download(new File([shown.file()], `${shown.game}.bspr`));
    shown.hasUnsavedPlay = false;
    this.shelf.show();
  }

  private meddle(request: "shove" | "return"): void {
    this.engine.call(request, {});
    this.tape.hasUnsavedPlay = true;
  }

  private press(code: string): void {
    if (code === "Escape") {
      setText("notice", "");
      setDrawerOpen(false);
    } else if (this.watched) this.deck.press(code);
    else pressShortcut(code, this.tape.game);
  }

  private wireButtons(): void {
    const actions: Record<string, () => void> = {
      ...Object.fromEntries(
        GAMES.map((game) => [game, () => (game === this.tape.game ? this.resume() : this.start(game))]),
      ),
      restart: () => this.start(this.tape.game),
      shove: () => this.meddle("shove"),
      return: () => this.meddle("return"),
      watch: () => this.open("This match", this.flush().file(), this.tape),
      save: () => this.save(),
      open: pickFiles,
      resume: () => this.resume(),
    };
    for (const [id, action] of Object.entries(actions))
      button(id).addEventListener("click", () => attempt(action));
    input("bots").addEventListener("input", () => attempt(() => this.start(this.tape.game)));
    element("notice", HTMLElement).addEventListener("click", () => setText("notice", ""));
  }

  private wireFiles(): void {
    const open = (files: FileList | null | undefined) => this.openFiles(Array.from(files ?? []));
    const picker = input("file");
    picker.addEventListener("change", () => open(picker.files).then(() => (picker.value = "")));
    addEventListener("dragover", (event) => event.preventDefault());
    addEventListener("drop", (event) => {
      event.preventDefault();
      void open(event.dataTransfer?.files);
    });
  }
}

function pickFiles(): void {
  // Some browsers do not count a gamepad's button as the person's doing, and would ignore the click in silence.
  if (navigator.userActivation?.isActive === false)
    throw new Error("This browser lets you pick a file only if you click or tap Open.");
  input("file").click();
}

function download(file: File): void {
  const href = URL.createObjectURL(file);
  Object.assign(document.createElement("a"), { href, download: file.name }).click();
  URL.revokeObjectURL(href);
}

/** Does what the person asked for, or says on the page why it cannot. */
async function attempt(action: () => void | Promise<void>, prefix = ""): Promise<void> {
  setText("notice", "");
  try {
    await action();
  } catch (error) {
    notify(prefix, error);
  }
}

/** Puts `prefix` before the cause of a failure. */
function explained<T>(prefix: string, action: () => T): T {
  try {
    return action();
  } catch (error) {
    throw new Error(prefix + causeOf(error));
  }
}

export function notify(prefix: string, error: unknown): void {
  setText("notice", prefix + causeOf(error));
}

function causeOf(error: unknown): string {
  return error instanceof Error ? error.message : String(error);
}
