// How each game is lit, coloured and filmed.

import type { GameName } from "../protocol.ts";

export type Theme = {
  sky: { zenith: string; horizon: string; hasStars: boolean; planet?: string };
  /** Where the fog begins and ends, in metres. */
  fog: [number, number];
  sun: { colour: string; intensity: number; direction: [number, number, number] };
  ambient: { above: string; below: string; intensity: number };
  ground: Finish;
  solid: Finish;
  /** The colour of the glass that tall walls are made of, where they would block the view. */
  glass?: string;
  /** In metres and radians. At a yaw of zero the camera looks along +z. */
  camera: {
    distance: number;
    lift: number;
    yaw: number;
    pitch: number;
    pitches: [number, number];
    /** How far above its own axis it aims, so that a ship is seen from over its back. */
    aimAbove?: number;
  };
};

/** A surface, with a grid whose cells are so many metres wide. */
export type Finish = { colour: string; roughness: number; grid?: { colour: string; cell: number } };

export const THEMES: Record<GameName, Theme> = {
  pinball: {
    sky: { zenith: "#05061a", horizon: "#251a5c", hasStars: true },
    fog: [45, 140],
    sun: { colour: "#ffffff", intensity: 2.4, direction: [-0.35, 1, 0.45] },
    ambient: { above: "#b4c0ff", below: "#5b3a8c", intensity: 1.3 },
    ground: { colour: "#1a2358", roughness: 0.7, grid: { colour: "#3d55c4", cell: 2 } },
    solid: { colour: "#8d97c4", roughness: 0.5 },
    glass: "#3ec9ff",
    camera: { distance: 11, lift: 0.8, yaw: Math.PI / 2, pitch: 0.55, pitches: [0.08, 1.45] },
  },
  skate: {
    sky: { zenith: "#2f5fc0", horizon: "#ffcfa6", hasStars: false },
    fog: [45, 200],
    sun: { colour: "#ffe0bd", intensity: 2.8, direction: [-0.6, 0.65, 0.55] },
    ambient: { above: "#c4d4ff", below: "#e6bfa8", intensity: 1.9 },
    ground: { colour: "#98a0b3", roughness: 0.9, grid: { colour: "#7f889e", cell: 2 } },
    solid: { colour: "#35b5ae", roughness: 0.7 },
    glass: "#ffffff",
    camera: { distance: 7, lift: 0.7, yaw: Math.PI / 2, pitch: 0.3, pitches: [0, 1.45] },
  },
  race: {
    sky: { zenith: "#2a6fd6", horizon: "#d6ecff", hasStars: false },
    fog: [60, 240],
    sun: { colour: "#fff5e6", intensity: 2.8, direction: [0.5, 0.8, 0.35] },
    ambient: { above: "#c9dcff", below: "#d8c8b8", intensity: 1.9 },
    ground: { colour: "#7d879c", roughness: 0.9, grid: { colour: "#a3acc0", cell: 3 } },
    solid: { colour: "#e2574c", roughness: 0.7 },
    camera: { distance: 9, lift: 0.9, yaw: 0, pitch: 0.38, pitches: [0, 1.45] },
  },
  party: {
    sky: { zenith: "#3a6fd0", horizon: "#ffe3c2", hasStars: false },
    fog: [45, 200],
    sun: { colour: "#fff0d6", intensity: 2.7, direction: [0.45, 0.8, -0.5] },
    ambient: { above: "#cfdcff", below: "#d9c9a8", intensity: 1.8 },
    ground: { colour: "#74a868", roughness: 1, grid: { colour: "#88ba7b", cell: 2 } },
    solid: { colour: "#b9a6d9", roughness: 0.8 },
    glass: "#ffffff",
    camera: { distance: 7.5, lift: 0.9, yaw: 0, pitch: 0.35, pitches: [0, 1.45] },
  },
  ships: {
    sky: { zenith: "#03040f", horizon: "#141c48", hasStars: true, planet: "#3f7fe0" },
    fog: [35, 220],
    sun: { colour: "#fff0dc", intensity: 3.2, direction: [0.7, 0.55, -0.35] },
    ambient: { above: "#7f9dff", below: "#8a6aa8", intensity: 1.5 },
    ground: { colour: "#8d8794", roughness: 1 },
    solid: { colour: "#8d8794", roughness: 1 },
    camera: { distance: 7.5, lift: 1.2, yaw: 0, pitch: 0.28, pitches: [-1.1, 1.5], aimAbove: 0.28 },
  },
  crowd: {
    sky: { zenith: "#3778d8", horizon: "#cfe6f5", hasStars: false },
    fog: [50, 260],
    sun: { colour: "#fff3d9", intensity: 2.3, direction: [0.6, 0.6, -0.4] },
    ambient: { above: "#cfe0ff", below: "#c9c9a0", intensity: 1.9 },
    ground: { colour: "#64a05e", roughness: 1, grid: { colour: "#7db873", cell: 4 } },
    solid: { colour: "#dccbb0", roughness: 0.9 },
    camera: { distance: 11, lift: 1.6, yaw: 0, pitch: 0.3, pitches: [0.18, 1.45] },
  },
};
