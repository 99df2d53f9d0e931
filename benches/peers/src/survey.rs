//! Whether engines do like work in a scene of bodies. Their paths part within seconds, so only
//! averages can be compared, and these are taken over long enough that chance moves them little.

use backspin::dynamics::Motion;
use backspin::geometry::Shape;
use backspin::math::Vec3;
use rapier3d::parry::query;
use rapier3d::parry::shape::SharedShape;

use crate::convert;
use crate::race::{Work, is_near, listed};
use crate::scenes::shoved::{Backspin, Form, Layout, Shoved, TIMED_TICKS};
use crate::scenes::{chain, terrain};

/// Six times the timed run of 64 bodies.
const MIN_MOVES_FOR_MEAN: u32 = 6 * 64 * TIMED_TICKS;
/// Successive ticks add little to a mean. This shares no factor with the length of a push, so every
/// part of a push is sampled.
const TICKS_PER_SAMPLE: u32 = 7;
/// How far the balls' mean speeds may differ, as a share. The engines' rebounds part them by up to
/// a tenth.
const BALL_SPEED_TOLERANCE: f64 = 0.15;
/// The same for crates, and rocks, which count as crates throughout.
/// The engines' models of friction part them by up to 15%, and a change of a
/// few millimetres in the start by 5% more.
const CRATE_SPEED_TOLERANCE: f64 = 0.25;
/// How far the crates' tumbling may differ, as a share. Chance moves it a little more than speed.
const TUMBLE_TOLERANCE: f64 = 0.3;
/// How far the percentages of crates that touch may differ, in points.
const TOUCH_TOLERANCE: f64 = 10.0;
/// Crates within this many metres of each other count as touching.
const TOUCH_DISTANCE: f32 = 0.02;
/// A pile stands if no body has moved this many metres. Soft contacts let it sink a little.
const MAX_SHIFT: f64 = 0.1;
/// A pile is at rest below this mean speed, in m/s.
const MAX_RESTING_SPEED: f64 = 0.01;

/// An engine whose work can be checked.
pub trait Observed {
    const NAME: &str;

    fn motions(&self) -> Vec<Motion>;
}

impl Observed for Backspin {
    const NAME: &str = "backspin";

    fn motions(&self) -> Vec<Motion> {
        self.world.bodies().map(|body| body.motion()).collect()
    }
}

impl Observed for chain::Backspin {
    const NAME: &str = Backspin::NAME;

    fn motions(&self) -> Vec<Motion> {
        self.world.bodies().map(|body| body.motion()).collect()
    }
}

/// What a body does on average, and where the bodies end.
#[derive(Default)]
pub struct Survey {
    speed: f64,
    /// The spin about level axes. That about the vertical is left out, since engines differ widely
    /// in how friction resists it.
    tumble: f64,
    /// The percentage of crates that touch another.
    touching: f64,
    /// The furthest that a body ends from its start.
    shift: f64,
    /// How many end outside the walls or under the ground.
    lost: usize,
}

pub fn survey<Engine: Observed + Shoved>(layout: &Layout) -> Survey {
    let mut scene = Engine::warmed_up(layout);
    let ticks_for_mean = if layout.is_shoved { MIN_MOVES_FOR_MEAN / layout.bodies() } else { 0 };
    let samples = TIMED_TICKS.max(ticks_for_mean) / TICKS_PER_SAMPLE;
    let weight = 1.0 / f64::from(samples * layout.bodies());
    let (mut survey, skin) = (Survey::default(), skin(&layout.form));
    for _ in 0..samples {
        scene.run(TICKS_PER_SAMPLE);
        let motions = scene.motions();
        for motion in &motions {
            survey.speed += weight * f64::from(motion.velocity.length());
            survey.tumble += weight * f64::from(motion.spin.x.hypot(motion.spin.z));
        }
        if let Some(skin) = &skin {
            survey.touching += 100.0 * weight * touching(skin, &motions) as f64;
        }
    }
    for (motion, &start) in scene.motions().iter().zip(&layout.starts) {
        survey.shift = survey.shift.max(motion.position.distance(start).into());
        survey.lost += usize::from(!is_inside(layout, motion.position.to_vec3()));
    }
    survey
}

fn is_inside(layout: &Layout, at: Vec3) -> bool {
    let ground = if layout.mesh.is_some() { terrain::ground(at.x, at.z).y } else { 0.0 };
    at.y > ground && at.x.abs().max(at.z.abs()) < layout.side / 2.0
}

/// A crate or a rock, grown by half the distance at which two count as touching.
fn skin(form: &Form) -> Option<SharedShape> {
    let margin = TOUCH_DISTANCE / 2.0;
    match *form {
        Form::Shape(Shape::Cuboid { half_extents }) => {
            Some(convert::shape(Shape::Cuboid { half_extents: half_extents + Vec3::splat(margin) }))
        }
        Form::Hull(ref hull) => {
            let corners: Vec<_> = hull.corners().map(convert::vector).collect();
            SharedShape::round_convex_hull(&corners, margin)
        }
        Form::Shape(_) => None,
    }
}

/// It is judged from the poses, since each engine has its own idea of a contact.
fn touching(skin: &SharedShape, motions: &[Motion]) -> usize {
    let bounds = skin.compute_local_bounding_sphere();
    let (shape, reach) = (&*skin.0, 2.0 * (bounds.center.length() + bounds.radius));
    let touch = |a: &Motion, b: &Motion| {
        let [pose_a, pose_b] = [a, b].map(|motion| convert::pose(motion.pose()));
        a.position.distance(b.position) < reach
            && query::intersection_test(&pose_a, shape, &pose_b, shape).unwrap().intersecting
    };
    motions.iter().filter(|&a| motions.iter().any(|b| a != b && touch(a, b))).count()
}

/// Compares our survey, which is the first, with each peer's.
pub fn compare(layout: &Layout, surveys: &[Survey]) -> Work {
    let all = |figure: fn(&Survey) -> String| listed(surveys.iter().map(figure));
    if !layout.is_shoved {
        let stands = |it: &Survey| it.shift <= MAX_SHIFT && it.speed <= MAX_RESTING_SPEED;
        let speeds = all(|it| format!("{:.1}", 1e3 * it.speed));
        let shifts = all(|it| format!("{:.0}", 1e3 * it.shift));
        let summary = format!("{speeds} mm/s; {shifts} mm moved");
        return Work { summary, is_alike: surveys.iter().all(stands) };
    }

    let (ours, are_crates) = (&surveys[0], !layout.form.is_ball());
    let tolerance = if are_crates { CRATE_SPEED_TOLERANCE } else { BALL_SPEED_TOLERANCE };
    let mut summary = all(|it| format!("{:.2}", it.speed)) + " m/s; ";
    let mut is_alike =
        surveys.iter().all(|it| is_near(ours.speed, it.speed, tolerance) && it.lost == 0);
    if are_crates {
        summary += &(all(|it| format!("{:.2}", it.tumble)) + " rad/s tumbling; ");
        summary += &(all(|it| format!("{:.0}%", it.touching)) + " touching; ");
        is_alike &= surveys.iter().all(|it| {
            is_near(ours.tumble, it.tumble, TUMBLE_TOLERANCE)
                && (ours.touching - it.touching).abs() <= TOUCH_TOLERANCE
        });
    }
    summary += &(all(|it| it.lost.to_string()) + " lost");
    Work { summary, is_alike }
}
