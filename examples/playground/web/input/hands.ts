// Joins the keyboard, the mouse, the touch screen and the gamepad into one player's controls.

import { MathUtils } from "three";
import type { Controls, Vec3 } from "../protocol.ts";
import { type Action, CENTRED, Held, type Turn } from "./actions.ts";
import { Cursor } from "./cursor.ts";
import { BUTTONS, type Button, Gamepads } from "./gamepad.ts";
import { wireKeyboard } from "./keyboard.ts";
import { OnScreen } from "./onscreen.ts";
import { ScenePointer } from "./pointer.ts";

const PAD_ACTIONS: Partial<Record<Button, Action>> = {
  Up: "forward",
  Down: "back",
  Left: "left",
  Right: "right",
  A: "up",
  B: "down",
  LT: "brake",
  RT: "fire",
  LB: "zoomOut",
  RB: "zoomIn",
};
/** The buttons that are also shortcuts, and the key that each stands for. */
const PAD_KEYS: Partial<Record<Button, string>> = {
  A: "Space",
  Left: "ArrowLeft",
  Right: "ArrowRight",
  X: "KeyX",
  Y: "KeyR",
  Back: "Escape",
};

// Per second, while a key is held or a stick is fully pushed.
const TURN_RATE = 2.2;
const ZOOM_RATE = 1.2;

export class Hands {
  private readonly held = new Held();
  private readonly onScreen = new OnScreen(this.held);
  private readonly gamepads = new Gamepads();
  private readonly cursor = new Cursor();
  private readonly pointer: ScenePointer;
  private pad = { leftStick: CENTRED, rightStick: CENTRED };

  constructor(
    canvas: HTMLCanvasElement,
    private readonly onKey: (code: string) => void,
  ) {
    this.pointer = new ScenePointer(canvas, this.held);
    this.use(matchMedia("(pointer: coarse)").matches ? "touch" : "keys");
    addEventListener("pointerdown", ({ pointerType }) =>
      this.use(pointerType === "mouse" ? "keys" : "touch"),
    );
    // This comes before the keyboard's own listener, so that the cursor has given up the focus by then.
    addEventListener("keydown", () => this.use("keys"));
    wireKeyboard(this.held, onKey);
    addEventListener("blur", () => this.held.releaseAll());
  }

  /** Reads the gamepad. It must be called in every frame, before anything else here. */
  beginFrame(seconds: number): void {
    const pad = this.gamepads.read();
    if (pad.pressed.length > 0 || pad.leftStick !== CENTRED || pad.rightStick !== CENTRED)
      this.use("gamepad");
    const wasPlaying = !this.cursor.isActive;
    this.cursor.update(pad, seconds);
    const isPlaying = wasPlaying && !this.cursor.isActive;

    this.pad = isPlaying ? pad : { leftStick: CENTRED, rightStick: CENTRED };
    for (const button of BUTTONS) if (!isPlaying || !pad.down.includes(button)) this.held.release(button);
    for (const button of isPlaying ? pad.pressed : []) {
      const [action, key] = [PAD_ACTIONS[button], PAD_KEYS[button]];
      if (action) this.held.press(button, action);
      if (key) this.onKey(key);
    }
  }

  /** How the camera has been turned in a frame of `seconds`. */
  takeTurn(seconds: number): Turn {
    const [{ yaw, pitch, zoom }, { x, y }] = [this.pointer.takeTurn(), this.pad.rightStick];
    return {
      yaw: yaw + (this.held.axis("turnLeft", "turnRight") - x) * TURN_RATE * seconds,
      pitch: pitch + y * TURN_RATE * seconds,
      zoom: zoom + this.held.axis("zoomOut", "zoomIn") * ZOOM_RATE * seconds,
    };
  }

  controls(aim: Vec3): Controls {
    const { held, onScreen, pad } = this;
    const stick = {
      x: MathUtils.clamp(held.axis("left", "right") - onScreen.tilt.x - pad.leftStick.x, -1, 1),
      y: held.axis("up", "down"),
      z: MathUtils.clamp(held.axis("forward", "back") - onScreen.tilt.y - pad.leftStick.y, -1, 1),
    };
    return { stick, aim, brake: held.has("brake"), fire: held.has("fire") };
  }

  endFrame(): void {
    this.held.endFrame();
  }

  /** The page shows the hints or the buttons of the device that was used last. */
  private use(device: "keys" | "touch" | "gamepad"): void {
    if (document.body.dataset.device === device) return;
    document.body.dataset.device = device;
    this.cursor.leave();
  }
}
