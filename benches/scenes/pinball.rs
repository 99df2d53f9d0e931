//! Balls shoved at random about a walled table with bumpers.

use backspin::dynamics::{Material, Motion};
use backspin::geometry::{Level, Piece, Shape};
use backspin::math::{Pose, Vec3};
use backspin::world::{BodyBuilder, BodyId, World, WorldConfig};

use super::noise;

/// Ticks for the balls to land and pick up speed before anything is timed.
pub const WARM_UP_TICKS: u32 = 300;
/// Ticks that are timed.
pub const TIMED_TICKS: u32 = 600;
/// Ticks for which each ball keeps its force and torque.
pub const PUSH_TICKS: u32 = 30;
/// Ticks replayed by one rollback: a round trip of 400 ms.
pub const ROLLBACK_TICKS: u32 = 24;

pub const BALL_RADIUS: f32 = 0.5;
pub const BALL_MASS: f32 = 1.0;
pub const MATERIAL: Material = Material::new(0.6, 0.5);

const START_HEIGHT: f32 = 2.1;
const WALL_HEIGHT: f32 = 20.0;
const WALL_THICKNESS: f32 = 1.0;
const BUMPERS: u32 = 32;
const BUMPER_COLUMNS: u32 = 6;
const MAX_FORCE: f32 = 15.0;
const MAX_TORQUE: f32 = 3.0;

/// The scene, in terms that any engine can build. The floor grows with the number of balls.
#[derive(Clone, Copy)]
pub struct Table {
    pub balls: u32,
}

impl Table {
    /// The length of the floor's edge, in metres.
    pub fn side(self) -> f32 {
        (400.0 + 25.0 * self.balls as f32).sqrt()
    }

    /// The floor, walls and bumpers, each with its centre.
    pub fn solids(self) -> Vec<(Shape, Vec3)> {
        let cuboid = |x, y, z| Shape::Cuboid { half_extents: Vec3::new(x, y, z) };
        let (thick, high) = (WALL_THICKNESS / 2.0, WALL_HEIGHT / 2.0);
        let out = self.side() / 2.0 + thick;
        let long = out + thick;
        let mut solids = vec![(cuboid(long, thick, long), Vec3::new(0.0, -thick, 0.0))];
        for out in [-out, out] {
            solids.push((cuboid(thick, high, long), Vec3::new(out, high, 0.0)));
            solids.push((cuboid(long, high, thick), Vec3::new(0.0, high, out)));
        }
        let bumper = Shape::Capsule { radius: 0.5, half_height: 0.5 };
        solids.extend((0..BUMPERS).map(|cell| (bumper, self.cell(cell, BUMPER_COLUMNS, 0.5))));
        solids
    }

    /// Where a ball starts.
    pub fn start(self, ball: u32) -> Vec3 {
        self.cell(ball, (self.balls as f32).sqrt().ceil() as u32, START_HEIGHT)
    }

    fn cell(self, cell: u32, columns: u32, height: f32) -> Vec3 {
        let centre = |index: u32| ((index as f32 + 0.5) / columns as f32 - 0.5) * self.side();
        Vec3::new(centre(cell % columns), height, centre(cell / columns))
    }
}

/// What drives one ball.
#[derive(Clone, Copy, Default)]
pub struct Push {
    pub force: Vec3,
    pub torque: Vec3,
}

impl Push {
    pub fn on(ball: u32, tick: u32) -> Self {
        let draw = |axis| noise(ball, tick / PUSH_TICKS * 4 + axis);
        Self {
            force: Vec3::new(draw(0), 0.0, draw(1)) * MAX_FORCE,
            torque: Vec3::new(draw(2), 0.0, draw(3)) * MAX_TORQUE,
        }
    }
}

/// An engine that runs the scene.
pub trait Pinball {
    /// All that a rollback needs.
    type Saved;

    fn new(table: Table) -> Self;

    /// Drives the balls and steps, `ticks` times.
    fn run(&mut self, ticks: u32);

    fn save(&self) -> Self::Saved;

    fn restore(&mut self, saved: &Self::Saved);

    /// The scene as it stands when timing starts.
    fn warmed_up(table: Table) -> Self
    where
        Self: Sized,
    {
        let mut scene = Self::new(table);
        scene.run(WARM_UP_TICKS);
        scene
    }

    fn roll_back(&mut self, saved: &Self::Saved) {
        self.restore(saved);
        self.run(ROLLBACK_TICKS);
    }
}

/// The scene in backspin, with default settings but for sleeping, which is off on both sides.
pub struct Backspin {
    pub world: World<'static>,
    level: Level<'static>,
    pushes: Vec<Push>,
}

impl Backspin {
    fn draw_pushes(&mut self) {
        for (ball, push) in (0..).zip(&mut self.pushes) {
            *push = Push::on(ball, self.world.tick().0);
        }
    }
}

impl Pinball for Backspin {
    type Saved = Vec<u8>;

    fn new(table: Table) -> Self {
        let piece = |(shape, centre)| Piece::solid(shape, Pose::at(centre)).with_material(MATERIAL);
        let pieces: Vec<_> = table.solids().into_iter().map(piece).collect();
        let mut world =
            World::new(WorldConfig::new().with_sleeping(false), table.balls as usize).unwrap();
        let mut body = BodyBuilder::new();
        body.sphere(BALL_RADIUS).mass(BALL_MASS).material(MATERIAL);
        for ball in 0..table.balls {
            world.insert(BodyId(ball), &body, Motion::at(table.start(ball))).unwrap();
        }
        let pushes = vec![Push::default(); table.balls as usize];
        Self { world, level: Level::new(&pieces).unwrap(), pushes }
    }

    fn run(&mut self, ticks: u32) {
        for _ in 0..ticks {
            if self.world.tick().0.is_multiple_of(PUSH_TICKS) {
                self.draw_pushes();
            }
            for (ball, push) in (0..).zip(&self.pushes) {
                let mut body = self.world.body_mut(BodyId(ball)).unwrap();
                body.apply_force(push.force).unwrap();
                body.apply_torque(push.torque).unwrap();
            }
            self.world.step(&self.level);
        }
    }

    fn save(&self) -> Vec<u8> {
        let mut saved = vec![0; self.world.saved_len()];
        let len = self.world.save(&mut saved).unwrap();
        saved.truncate(len);
        saved
    }

    fn restore(&mut self, saved: &Vec<u8>) {
        self.world.restore(saved).unwrap();
        self.draw_pushes();
    }
}
