//! Seeded layouts of engines, most of them awkward on purpose, and demands for them.

use backspin::flight::Engine;
use backspin::math::{Quat, Rng, Vec3};

pub const AXES: [Vec3; 3] = [Vec3::X, Vec3::Y, Vec3::Z];

#[derive(Clone, Copy, Debug)]
pub enum Layout {
    Scattered,
    /// On whole-metre points and along the axes, which makes many ties.
    Grid,
    /// A grid whose alignment is spoilt by rounding.
    RotatedGrid,
    /// A grid with every engine up to a thousandth of a radian out.
    Misaligned,
    Duplicated,
    Planar,
    Parallel,
    /// Every engine at the same point.
    Coincident,
    /// Thrusts from 1 N to 1 MN.
    MixedThrust,
    Huge,
    Tiny,
}

pub const LAYOUTS: [Layout; 11] = [
    Layout::Scattered,
    Layout::Grid,
    Layout::RotatedGrid,
    Layout::Misaligned,
    Layout::Duplicated,
    Layout::Planar,
    Layout::Parallel,
    Layout::Coincident,
    Layout::MixedThrust,
    Layout::Huge,
    Layout::Tiny,
];

#[derive(Debug)]
pub struct Craft {
    pub engines: Vec<Engine>,
    pub center: Vec3,
    pub length: f32,
}

fn pick<T: Copy>(rng: &mut Rng, choices: &[T]) -> T {
    choices[rng.below(choices.len() as u32) as usize]
}

fn any_axis(rng: &mut Rng) -> Vec3 {
    pick(rng, &AXES) * pick(rng, &[-1.0, 1.0])
}

fn scattered(rng: &mut Rng) -> Engine {
    Engine::new(rng.direction() * rng.range(0.5, 6.0), rng.direction(), rng.range(500.0, 5000.0))
}

fn on_grid(rng: &mut Rng) -> Engine {
    let position = Vec3::from([(); 3].map(|()| rng.below(7) as f32 - 3.0));
    Engine::new(position, any_axis(rng), pick(rng, &[1000.0, 1000.0, 2000.0, 8000.0]))
}

impl Craft {
    pub fn new(layout: Layout, count: usize, rng: &mut Rng) -> Self {
        let tilt = Quat::from_scaled_axis(rng.direction() * 2.0);
        let misalignment = 10f32.powf(rng.range(-7.0, -3.0));
        let reversible_share = pick(rng, &[0.0, 0.0, 0.3, 1.0]);
        let (size, strength) = match layout {
            Layout::Huge => (200.0, 1e4),
            Layout::Tiny => (0.01, 1e-6),
            _ => (1.0, 1.0),
        };
        let mut engines: Vec<Engine> = Vec::new();
        for index in 0..count {
            let mut engine = match layout {
                Layout::Scattered | Layout::Coincident => scattered(rng),
                Layout::Duplicated if index >= 2 && rng.chance(0.6) => pick(rng, &engines),
                Layout::Grid | Layout::RotatedGrid | Layout::Misaligned => on_grid(rng),
                _ => pick(rng, &[scattered, on_grid])(rng),
            };
            match layout {
                Layout::RotatedGrid => {
                    engine.position = tilt * engine.position;
                    engine.direction = tilt * engine.direction;
                }
                Layout::Misaligned => engine.direction += rng.direction() * misalignment,
                Layout::Planar => (engine.position.y, engine.direction.y) = (0.0, 0.0),
                Layout::Parallel => engine.direction = Vec3::Z * pick(rng, &[-1.0, 1.0, 1.0]),
                Layout::Coincident => engine.position = Vec3::X,
                Layout::MixedThrust => engine.max_thrust = 10f32.powf(rng.range(0.0, 6.0)),
                _ => {}
            }
            engine.position *= size;
            engine.direction = engine.direction.normalize_or(Vec3::X);
            engine.max_thrust *= strength;
            if rng.chance(reversible_share) {
                engine.min_throttle = pick(rng, &[-1.0, -0.5, -0.1]);
            }
            engines.push(engine);
        }
        let off_center = Vec3::new(rng.range(-1.0, 1.0), 0.0, rng.range(-1.0, 1.0)) * size;
        Self { engines, center: pick(rng, &[Vec3::ZERO, off_center]), length: 3.5 * size }
    }

    /// The force, and the torque over the length, of one newton from each engine.
    pub fn columns(&self) -> Vec<[f64; 6]> {
        let wide = |vector: Vec3| vector.to_array().map(f64::from);
        let column = |engine: &Engine| {
            let (push, position, center) =
                (wide(engine.direction), wide(engine.position), wide(self.center));
            let arm =
                |axis: usize| (position[axis % 3] - center[axis % 3]) / f64::from(self.length);
            let torque = |k: usize| arm(k + 1) * push[(k + 2) % 3] - arm(k + 2) * push[(k + 1) % 3];
            [push[0], push[1], push[2], torque(0), torque(1), torque(2)]
        };
        self.engines.iter().map(column).collect()
    }

    /// What `throttles` give, in the units of [`Self::columns`], and their fuel.
    pub fn effect(&self, throttles: &[f32]) -> ([f64; 6], f64) {
        let (mut sum, mut fuel) = ([0.0; 6], 0.0);
        for ((engine, column), &throttle) in self.engines.iter().zip(self.columns()).zip(throttles)
        {
            let thrust = f64::from(throttle) * f64::from(engine.max_thrust);
            sum = std::array::from_fn(|row| sum[row] + thrust * column[row]);
            fuel += thrust.abs();
        }
        (sum, fuel)
    }

    /// A force and a torque: within reach, on its very edge, or far beyond it.
    pub fn demand(&self, rng: &mut Rng) -> (Vec3, Vec3) {
        let total: f32 = self.engines.iter().map(|engine| engine.max_thrust).sum();
        let size = total.max(1e-3) * 10f32.powf(rng.range(-3.0, 0.5));
        let fired = |rng: &mut Rng, levels: &[f32]| {
            let throttles: Vec<f32> = self.engines.iter().map(|_| pick(rng, levels)).collect();
            let [x, y, z, a, b, c] = self.effect(&throttles).0.map(|value| value as f32);
            (Vec3::new(x, y, z), Vec3::new(a, b, c) * self.length)
        };
        match rng.below(9) {
            0 => fired(rng, &[0.0, 0.13, 0.5, 0.77]),
            1 => fired(rng, &[0.0, 1.0]),
            2 => fired(rng, &[0.0, 0.0, 0.0, 0.0, 1e-4, 4.0]),
            3 => (any_axis(rng) * size, Vec3::ZERO),
            4 => (Vec3::ZERO, any_axis(rng) * size * self.length),
            5 => (any_axis(rng) * total, any_axis(rng) * size * self.length * 0.1),
            6 => (rng.direction() * size, Vec3::ZERO),
            _ => (rng.direction() * size, rng.direction() * size * self.length * rng.unit()),
        }
    }
}
