// Reads the gamepads, which send no events and must be asked in every frame.

import { setText } from "../dom.ts";
import { CENTRED, type Tilt } from "./actions.ts";

/** In the order of the standard layout, by their names on an Xbox pad. */
// prettier-ignore
export const BUTTONS = [
  "A", "B", "X", "Y", "LB", "RB", "LT", "RT", "Back", "Start", "LS", "RS", "Up", "Down", "Left", "Right",
] as const;
export type Button = (typeof BUTTONS)[number];

/** A worn stick may rest this far from its middle. */
const DEAD_ZONE = 0.18;

export type PadState = {
  leftStick: Tilt;
  rightStick: Tilt;
  down: Button[];
  /** Those that were not down at the last reading. */
  pressed: Button[];
};

/** All pads count as one, so it does not matter which is picked up. */
export class Gamepads {
  private down: Button[] = [];

  constructor() {
    addEventListener("gamepadconnected", ({ gamepad }) => {
      if (!isStandard(gamepad))
        setText("notice", `The gamepad ${gamepad.id} is not used: the browser does not know its layout.`);
    });
  }

  read(): PadState {
    // A page that is not served securely may have no such function.
    const pads = (navigator.getGamepads?.() ?? []).filter((pad) => pad !== null).filter(isStandard);
    const down = BUTTONS.filter((_, index) => pads.some(({ buttons }) => buttons[index]?.pressed));
    const pressed = down.filter((button) => !this.down.includes(button));
    this.down = down;
    return { leftStick: stickOf(pads, 0), rightStick: stickOf(pads, 2), down, pressed };
  }
}

/** In any other layout an axis may be a pedal that rests at one end, and would spin the camera for ever. */
function isStandard({ mapping }: Gamepad): boolean {
  return mapping === "standard";
}

/** The push grows from nothing at the edge of the dead zone. */
function stickOf(pads: Gamepad[], firstAxis: number): Tilt {
  for (const { axes } of pads) {
    const [x = 0, y = 0] = axes.slice(firstAxis);
    const length = Math.hypot(x, y);
    if (length <= DEAD_ZONE) continue;
    const scale = (Math.min(length, 1) - DEAD_ZONE) / (1 - DEAD_ZONE) / length;
    return { x: x * scale, y: y * scale };
  }
  return CENTRED;
}
