//! A block of 512 cubes with a layer shot out.

use std::hint::black_box;
use std::time::{Duration, Instant};

use backspin::flight::{Module, ModuleSet};
use backspin::geometry::Shape;
use backspin::math::{Pose, Vec3};

/// The times of some searches for its two pieces.
pub fn split() -> Vec<Duration> {
    let cube = |index: usize| {
        let place = Vec3::from([index % 8, index / 8 % 8, index / 64].map(|it| it as f32));
        Module::new(Shape::Cuboid { half_extents: Vec3::splat(0.5) }, Pose::at(place), 10.0)
            .unwrap()
    };
    let modules: Vec<_> = (0..512).map(cube).collect();
    let attached = (2..512).step_by(8).fold(ModuleSet::ALL, ModuleSet::without);
    let time = |_| {
        let clock = Instant::now();
        assert_eq!(attached.pieces(black_box(&modules), 0.05).unwrap().count(), 2);
        clock.elapsed()
    };
    (0..20).map(time).collect()
}
