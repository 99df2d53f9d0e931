//! What a wide field of balls costs when it is laid out or used in ways that defeat a simple broad
//! phase. The usual case is the same field lying level.

use std::f32::consts::TAU;
use std::hint::black_box;
use std::time::Duration;

use backspin::dynamics::Motion;
use backspin::geometry::{Level, Shape};
use backspin::math::{Pose, Quat, Rng, Vec3};
use backspin::world::{BodyBuilder, BodyId, Filter, World, WorldConfig};

use crate::timing::{print_row, race, time};

const BALL: Shape = Shape::Sphere { radius: 0.5 };
/// Between neighbours, in metres. At 1 m/s they do not meet before timing ends.
const SPACING: f32 = 3.0;
const WARM_UP_TICKS: u32 = 2;
const TIMED_TICKS: u32 = 20;
const RAYS: u32 = 1000;
const RAY_LENGTH: f32 = 10.0;
/// The normal of the slanted plane. Sorting along this direction tells none of its balls apart.
const SLANT: Vec3 = Vec3::new(0.8, 0.168, 0.576);
const GIANT_HALF_EDGE: f32 = 200.0;
/// The giant's top is this far below the balls.
const GIANT_GAP: f32 = 10.0;

/// Weightless balls on a square grid, which drift within its plane.
#[derive(Clone, Copy)]
struct Field {
    balls: u32,
    /// Turns the balls, their velocities and the rays alike, so that the work stays the same.
    tilt: Quat,
    has_giant: bool,
}

impl Field {
    fn level(balls: u32) -> Self {
        Self { balls, tilt: Quat::IDENTITY, has_giant: false }
    }

    fn place(self, ball: u32) -> Vec3 {
        let columns = (self.balls - 1).isqrt() + 1;
        let centred = |index: u32| (index as f32 - columns as f32 / 2.0) * SPACING;
        self.tilt * Vec3::new(centred(ball % columns), 0.0, centred(ball / columns))
    }

    fn heading(self, seed: u32) -> Vec3 {
        let angle = Rng::new(seed.into()).range(0.0, TAU);
        self.tilt * (Quat::from_axis_angle(Vec3::Y, angle) * Vec3::X)
    }

    fn empty_world(self) -> World<'static> {
        let config = WorldConfig::new().with_gravity(Vec3::ZERO).with_sleeping(false);
        World::new(config, self.balls as usize + 1).unwrap()
    }

    /// An id past the last ball's takes the place of the oldest.
    fn insert(self, world: &mut World<'_>, ball: &BodyBuilder, id: u32) {
        let motion = Motion::at(self.place(id % self.balls)).with_velocity(self.heading(id));
        world.insert(BodyId(id), ball, motion).unwrap();
    }

    fn world(self) -> World<'static> {
        let (mut world, ball) = (self.empty_world(), ball());
        (0..self.balls).for_each(|id| self.insert(&mut world, &ball, id));
        if self.has_giant {
            let mut giant = BodyBuilder::new();
            giant.cuboid(Vec3::splat(GIANT_HALF_EDGE)).mass(1e6);
            let below = Motion::at(Vec3::Y * -(GIANT_HALF_EDGE + GIANT_GAP));
            world.insert(BodyId(self.balls), &giant, below).unwrap();
        }
        (0..WARM_UP_TICKS).for_each(|_| world.step(&Level::empty()));
        world
    }

    fn tick(self) -> Duration {
        let (mut world, level) = (self.world(), Level::empty());
        time(|| (0..TIMED_TICKS).for_each(|_| world.step(&level))) / TIMED_TICKS
    }

    /// Each ray starts between two balls, and runs within their plane.
    fn ray(self) -> Duration {
        let (world, level) = (self.world(), Level::empty());
        let path = |ray: u32| {
            let from = self.place(ray * self.balls / RAYS) + self.tilt * (Vec3::X * SPACING / 2.0);
            (from, from + self.heading(self.balls + ray) * RAY_LENGTH)
        };
        let paths: Vec<_> = (0..RAYS).map(path).collect();
        let cast = |&(from, to): &(Vec3, Vec3)| world.cast_ray(&level, from, to, Filter::ALL);
        time(|| paths.iter().for_each(|path| _ = black_box(cast(path).unwrap()))) / RAYS
    }

    fn overlaps_with_all(self) -> Duration {
        let (world, level) = (self.world(), Level::empty());
        let net = Shape::Sphere { radius: 1000.0 };
        time(|| {
            let hits = world.overlaps(&level, &net, Pose::IDENTITY, Filter::ALL).unwrap().count();
            assert_eq!(hits, self.balls as usize, "the query must catch every ball");
        })
    }

    /// Replaces the oldest ball before each tick. It returns the time of that and of the tick, to
    /// which a world might put the work off.
    fn replacement_and_tick(self) -> [Duration; 2] {
        let (mut world, level, ball) = (self.world(), Level::empty(), ball());
        let mut totals = [Duration::ZERO; 2];
        for oldest in 0..TIMED_TICKS {
            totals[0] += time(|| {
                world.remove(BodyId(oldest)).unwrap();
                self.insert(&mut world, &ball, self.balls + oldest);
            });
            totals[1] += time(|| world.step(&level));
        }
        totals.map(|total| total / TIMED_TICKS)
    }

    /// Fills the world, asking before each insert whether the place is free.
    fn checked_inserts(self) -> Duration {
        let (mut world, level, ball) = (self.empty_world(), Level::empty(), ball());
        time(|| {
            for id in 0..self.balls {
                let place = Pose::at(self.place(id));
                assert_eq!(world.overlaps(&level, &BALL, place, Filter::ALL).unwrap().count(), 0);
                self.insert(&mut world, &ball, id);
            }
        })
    }
}

fn ball() -> BodyBuilder {
    let mut ball = BodyBuilder::new();
    ball.shape(BALL).mass(1.0);
    ball
}

pub fn print_rows(balls: u32) {
    let (usual, tenth) = (Field::level(balls), Field::level(balls / 10));
    let tilted = |normal| Field { tilt: Quat::from_rotation_arc(Vec3::Y, normal), ..usual };
    for (layout, field) in [
        ("in a plane of one x", tilted(Vec3::X)),
        ("in a plane of one z", tilted(Vec3::Z)),
        ("in a slanted plane", tilted(SLANT)),
        ("beside a 400 m body", Field { has_giant: true, ..usual }),
    ] {
        let ticks = race(|| field.tick(), || usual.tick());
        print_row(&format!("A tick of {balls} balls {layout}"), ticks, "of a level field");
        print_row("A ray among them", race(|| field.ray(), || usual.ray()), "of a level field");
    }

    let times = race(|| usual.replacement_and_tick()[0], || usual.tick());
    print_row(&format!("Replacing the oldest of {balls} balls"), times, "of a tick");
    let times = race(|| usual.replacement_and_tick()[1], || usual.tick());
    print_row("The tick after that", times, "of another tick");

    let for_tenth = format!("for {}", tenth.balls);
    let times = race(|| usual.overlaps_with_all(), || tenth.overlaps_with_all());
    print_row(&format!("`overlaps` with {balls} hits"), times, &for_tenth);
    let times = race(|| usual.checked_inserts(), || tenth.checked_inserts());
    print_row(&format!("{balls} inserts, each after a query"), times, &for_tenth);
}
