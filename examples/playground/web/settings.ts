// The panel of sliders and switches.

import { input, select, setText } from "./dom.ts";
import type { Settings } from "./protocol.ts";

/** What is drawn beyond what the player's client knows. */
export type Insight = { ghosts: string; hidden: boolean };

const SLIDERS = { "round-trip": " ms", jitter: " ms", loss: "%" };

export class SettingsPanel {
  constructor(onChange: () => void) {
    for (const [id, unit] of Object.entries(SLIDERS)) {
      const show = () => setText(`${id}-value`, input(id).value + unit);
      input(id).addEventListener("input", show);
      show();
    }
    for (const id of [...Object.keys(SLIDERS), "prediction", "smoothing"]) {
      input(id).addEventListener("input", onChange);
    }
    // Without prediction there are no corrections to smooth.
    input("prediction").addEventListener(
      "input",
      () => (input("smoothing").disabled = !input("prediction").checked),
    );
  }

  get settings(): Settings {
    return {
      roundTripMs: input("round-trip").valueAsNumber,
      jitterMs: input("jitter").valueAsNumber,
      lossPercent: input("loss").valueAsNumber,
      prediction: input("prediction").checked,
      smoothing: input("smoothing").checked,
    };
  }

  get insight(): Insight {
    return { ghosts: select("ghosts").value, hidden: input("hidden").checked };
  }
}
