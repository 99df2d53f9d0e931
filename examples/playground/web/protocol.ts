// The messages between the page and its engine. The Rust types of the same names document them.

export type Vec3 = { x: number; y: number; z: number };
export type Pose = { position: Vec3; rotation: Vec3 & { w: number } };
export type Shape =
  | { Sphere: { radius: number } }
  | { Capsule: { radius: number; half_height: number } }
  | { Cuboid: { half_extents: Vec3 } }
  | { Cylinder: { radius: number; half_height: number } }
  | { Hull: { corners: Vec3[] } };

export const GAMES = ["pinball", "skate", "race", "party", "ships", "crowd"] as const;
export type GameName = (typeof GAMES)[number];

export type Settings = {
  roundTripMs: number;
  jitterMs: number;
  lossPercent: number;
  prediction: boolean;
  smoothing: boolean;
};
export type GivenFile = { name: string; size: number };
export type Placement = { isZUp: boolean; scale: number };
export type Controls = { stick: Vec3; aim: Vec3; brake: boolean; fire: boolean };

export type Prop = { shape: Shape; pose: Pose } & (
  | { role: "solid"; bounce: number }
  | { role: "bumper" }
  | { role: "conveyor"; velocity: Vec3 }
  | { role: "boost"; gain: Vec3 }
  | { role: "mud" }
);
export type Space = { home: Vec3; edge: number };
export type Scene = {
  game: GameName;
  props: Prop[];
  terrain: number[];
  isImported: boolean;
  warnings: string[];
  viewDistance: number | null;
  space: Space | null;
};

export type Engine = { position: Vec3; direction: Vec3; max_thrust: number };
export type Part = { shape: Shape; pose: Pose; engine: Engine | null };
export type Rope = { from: Vec3; to: Vec3; partner: number | null };
export type Look = {
  model:
    | "ball"
    | "skater"
    | "walker"
    | "ship"
    | "shot"
    | "debris"
    | "crate"
    | "mover"
    | "barrel"
    | "rock"
    | "plank";
  parts: Part[];
  ropes: Rope[];
  team: number | null;
};

export type Hiding = "cover" | "stealth" | "range";
export type ShipAnimation = {
  type: "ship";
  throttles: (number | null)[];
  hull: number;
  wrecked: boolean;
  repairSeconds: number;
};
export type Animation =
  | { type: "skater"; lean: number; stride: number; speed: number; grounded: boolean; dazed: boolean }
  | {
      type: "walker";
      speed: number;
      grounded: boolean;
      height: number;
      crouch: number;
      carrying: boolean;
      shove: number;
    }
  | ShipAnimation;
export type Figure = {
  id: number;
  look?: Look;
  pose: Pose | null;
  truth: (Pose & { animation: Animation | null }) | null;
  hidden: Hiding | null;
  animation: Animation | null;
};
export type Hit = { point: Vec3; speed: number };

export type Snapshot = { age: number; correction: number | null };
export type Net = {
  ping: number;
  jitter: number;
  loss: number;
  ticksAhead: number;
  predicted: number;
  corrections: number;
  ticksReplayed: number;
  bytesSent: number;
  bytesReceived: number;
};

export type Frame = { tick: number; digest: string; figures: Figure[]; hits: Hit[] };
export type LiveFrame = Frame & {
  own: number;
  net: Net;
  snapshots: Snapshot[];
  recordingFailure: string | null;
};
export type ReplayFrame = Frame & { seconds: number; fallback: string | null; losses: string[] };
export type Players = { person: number | null; drivers: [body: number, player: number][] };
export type Opened = {
  scene: Scene;
  seconds: number;
  damage: string | null;
  hasLevel: boolean;
  players: Players;
};

/** For each type of request, its fields and its reply. */
export type Calls = {
  start: [{ game: GameName; bots: boolean; seed: number; level: Placement | null }, Scene];
  import: [{ files: GivenFile[] }, string[]];
  castRay: [{ from: Vec3; to: Vec3 }, number | null];
  configure: [Settings, null];
  play: [{ seconds: number; controls: Controls }, LiveFrame];
  shove: [{}, null];
  return: [{}, null];
  flush: [{}, number[]];
  open: [{}, Opened];
  seek: [{ seconds: number }, null];
  watch: [{ seconds: number; speed: number }, ReplayFrame];
  resume: [{}, Scene];
};
