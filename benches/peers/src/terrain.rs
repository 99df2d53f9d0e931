//! Rays and sweeps over the rolling ground, and the building of it, against other engines.

use std::hint::black_box;
use std::time::Duration;

use crate::parry::Parry;
use crate::race::{FASTEST_SIDES, Laps, Outcome, Work, listed, race};
use crate::scenes::terrain::{
    self, Backspin, CAPSULE_HALF_HEIGHT, CAPSULE_RADIUS, Mesh, QUERIES, SPHERE_RADIUS, Segment,
    Terrain,
};
use crate::{box3d, jolt};

const QUERIES_PER_LAP: usize = 256;
/// Hits agree within this many metres. In `f32`, parry's sweeps are off by up to centimetres.
const DISTANCE_TOLERANCE: f32 = 0.02;
/// The share of answers that must agree. The rest graze the ground or end just at it.
const MIN_AGREEMENT: f64 = 0.98;

#[derive(Clone, Copy)]
pub enum Query {
    Ray,
    Sphere,
    Capsule,
}

impl Query {
    fn paths(self) -> Vec<Segment> {
        match self {
            Self::Ray => terrain::sight_lines(),
            Self::Sphere => terrain::landings(SPHERE_RADIUS),
            Self::Capsule => terrain::landings(CAPSULE_RADIUS + CAPSULE_HALF_HEIGHT),
        }
    }

    fn cast(self, ground: &impl Terrain, path: Segment) -> Option<f32> {
        match self {
            Self::Ray => ground.ray(path),
            Self::Sphere => ground.sweep_sphere(path),
            Self::Capsule => ground.sweep_capsule(path),
        }
    }
}

/// One engine's part in a comparison.
struct Side {
    answers: Vec<Option<f32>>,
    trial: Box<dyn FnMut(&mut Laps)>,
}

impl Side {
    fn querying<Ground: Terrain + 'static>(query: Query) -> Self {
        let (ground, paths) = (Ground::new(&terrain::mesh()), query.paths());
        let answers = paths.iter().map(|&path| query.cast(&ground, path)).collect();
        let trial = move |laps: &mut Laps| {
            let cast = |&path| _ = black_box(query.cast(&ground, black_box(path)));
            for lap in paths.chunks(QUERIES_PER_LAP) {
                laps.lap(|| lap.iter().for_each(cast));
            }
        };
        Self { answers, trial: Box::new(trial) }
    }

    /// Rays show that what was built is the same ground.
    fn building<Ground: Terrain + 'static>(mesh: Mesh) -> Self {
        let trial = move |laps: &mut Laps| {
            // It is freed off the clock.
            let mut built = None;
            laps.lap(|| built = Some(black_box(Ground::new(&mesh))));
        };
        Self { trial: Box::new(trial), ..Self::querying::<Ground>(Query::Ray) }
    }
}

fn percent(holds: impl Iterator<Item = bool>) -> f64 {
    100.0 * holds.filter(|&holds| holds).count() as f64 / f64::from(QUERIES)
}

/// Compares our answers, which are the first side's, with each peer's.
fn compare_work(sides: &[Side]) -> Work {
    let agree = |answers| match answers {
        (&Some(ours), &Some(peer)) => f32::abs(ours - peer) <= DISTANCE_TOLERANCE,
        (ours, peer) => ours == peer,
    };
    let agreements = || {
        sides[1..].iter().map(|peer| percent(sides[0].answers.iter().zip(&peer.answers).map(agree)))
    };
    let hits = sides.iter().map(|side| percent(side.answers.iter().map(Option::is_some)));
    let show = |percent: f64| format!("{percent:.1}%");
    Work {
        summary: format!(
            "{} hit; {} agree",
            listed(hits.map(show)),
            listed(agreements().map(show))
        ),
        is_alike: agreements().all(|percent| percent >= 100.0 * MIN_AGREEMENT),
    }
}

/// `operations` is how many of what is timed a trial holds.
fn compare<const N: usize>(
    names: [&'static str; N],
    mut sides: [Side; N],
    operations: u32,
    time: Duration,
) -> Outcome {
    let totals = race(time, sides.each_mut().map(|side| &mut side.trial as _));
    Outcome::new(names, totals.map(|total| total / f64::from(operations)), compare_work(&sides))
}

pub fn against_parry(query: Query, time: Duration) -> Outcome {
    let sides = [Side::querying::<Backspin>(query), Side::querying::<Parry>(query)];
    compare(["backspin", "parry"], sides, QUERIES, time)
}

pub fn against_fastest(query: Query, time: Duration) -> Outcome {
    let sides = [
        Side::querying::<Backspin>(query),
        Side::querying::<box3d::Ground>(query),
        Side::querying::<jolt::Ground>(query),
    ];
    compare(FASTEST_SIDES, sides, QUERIES, time)
}

pub fn build(time: Duration) -> Outcome {
    let sides = [
        Side::building::<Backspin>(terrain::mesh()),
        Side::building::<box3d::Ground>(terrain::mesh()),
        Side::building::<jolt::Ground>(terrain::mesh()),
    ];
    compare(FASTEST_SIDES, sides, 1, time)
}
