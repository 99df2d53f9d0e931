//! Rays and sweeps against parry.

use std::hint::black_box;
use std::time::Duration;

use rapier3d::parry::math::{Pose, Vector};
use rapier3d::parry::query::{Ray, RayCast, ShapeCastOptions, cast_shapes};
use rapier3d::parry::shape::{Ball, Capsule, Shape, TriMesh};

use crate::race::{Laps, Outcome, Work, race};
use crate::scenes::terrain::{
    self, Backspin, CAPSULE_HALF_HEIGHT, CAPSULE_RADIUS, QUERIES, SPHERE_RADIUS, Segment, Terrain,
};

const QUERIES_PER_LAP: usize = 256;
/// Hits agree within this many metres. In `f32`, parry's sweeps are off by up to centimetres.
const DISTANCE_TOLERANCE: f32 = 0.02;
/// The share of answers that must agree. The rest graze the ground or end just at it.
const MIN_AGREEMENT: f64 = 0.98;

struct Parry(TriMesh);

fn origin_and_travel(path: Segment) -> (Vector, Vector) {
    (path.from.to_array().into(), (path.to - path.from).to_array().into())
}

impl Terrain for Parry {
    fn new((vertices, triangles): &terrain::Mesh) -> Self {
        let vertices = vertices.iter().map(|vertex| vertex.to_array().into()).collect();
        Self(TriMesh::new(vertices, triangles.clone()).unwrap())
    }

    fn ray(&self, path: Segment) -> Option<f32> {
        let (origin, travel) = origin_and_travel(path);
        let fraction = self.0.cast_local_ray(&Ray::new(origin, travel), 1.0, true)?;
        Some(fraction * travel.length())
    }

    fn sweep_sphere(&self, path: Segment) -> Option<f32> {
        self.sweep(&Ball::new(SPHERE_RADIUS), path)
    }

    fn sweep_capsule(&self, path: Segment) -> Option<f32> {
        self.sweep(&Capsule::new_y(CAPSULE_HALF_HEIGHT, CAPSULE_RADIUS), path)
    }
}

impl Parry {
    fn sweep(&self, shape: &dyn Shape, path: Segment) -> Option<f32> {
        let (origin, travel) = origin_and_travel(path);
        let (start, options) =
            (Pose::from_translation(origin), ShapeCastOptions::with_max_time_of_impact(1.0));
        let hit =
            cast_shapes(&Pose::IDENTITY, Vector::ZERO, &self.0, &start, travel, shape, options);
        hit.unwrap().map(|hit| hit.time_of_impact * travel.length())
    }
}

fn trial(paths: &[Segment], cast: impl Fn(Segment) -> Option<f32>) -> impl FnMut(&mut Laps) {
    move |laps| {
        for lap in paths.chunks(QUERIES_PER_LAP) {
            laps.lap(|| lap.iter().for_each(|&path| _ = black_box(cast(black_box(path)))));
        }
    }
}

fn compare(
    paths: &[Segment],
    time: Duration,
    ours: impl Fn(Segment) -> Option<f32>,
    peer: impl Fn(Segment) -> Option<f32>,
) -> Outcome {
    let share = |holds: &dyn Fn(Segment) -> bool| {
        paths.iter().filter(|&&path| holds(path)).count() as f64 / f64::from(QUERIES)
    };
    let agreement = share(&|path| match (ours(path), peer(path)) {
        (Some(ours), Some(peer)) => (ours - peer).abs() <= DISTANCE_TOLERANCE,
        (ours, peer) => ours == peer,
    });
    let summary = format!(
        "{:.1}%, {:.1}% hit; {:.1}% agree",
        100.0 * share(&|path| ours(path).is_some()),
        100.0 * share(&|path| peer(path).is_some()),
        100.0 * agreement,
    );
    let work = Work { summary, is_alike: agreement >= MIN_AGREEMENT };
    let [ours, peer] = race(time, [&mut trial(paths, &ours), &mut trial(paths, &peer)])
        .map(|total| total / f64::from(QUERIES));
    Outcome { peer_name: "parry", ours, peer, work }
}

pub fn rays(time: Duration) -> Outcome {
    let (ours, peer) = (Backspin::new(&terrain::mesh()), Parry::new(&terrain::mesh()));
    compare(&terrain::sight_lines(), time, |path| ours.ray(path), |path| peer.ray(path))
}

pub fn sphere_sweeps(time: Duration) -> Outcome {
    let (ours, peer) = (Backspin::new(&terrain::mesh()), Parry::new(&terrain::mesh()));
    let paths = terrain::landings(SPHERE_RADIUS);
    compare(&paths, time, |path| ours.sweep_sphere(path), |path| peer.sweep_sphere(path))
}

pub fn capsule_sweeps(time: Duration) -> Outcome {
    let (ours, peer) = (Backspin::new(&terrain::mesh()), Parry::new(&terrain::mesh()));
    let paths = terrain::landings(CAPSULE_RADIUS + CAPSULE_HALF_HEIGHT);
    compare(&paths, time, |path| ours.sweep_capsule(path), |path| peer.sweep_capsule(path))
}
