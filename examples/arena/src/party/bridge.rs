//! A rope bridge along x, between the two decks. Lengths are in metres.
//!
//! Each plank is tied at both sides to the one before it, and those at the ends to the decks. Two more hang from posts.

use backspin::dynamics::Motion;
use backspin::geometry::Shape;
use backspin::math::{Pose, Position, Vec3, WorldPose};
use backspin::world::{Anchor, BodyBuilder, BodyId, Joint};

use super::thing::Thing;
use super::yard::{DECK_HEIGHT, DECK_Z, HALF_SPAN, TIMBER};
use crate::Prop;

pub(super) const PLANKS: u8 = 8;
/// The most that one plank owns.
pub(super) const MOST_ROPES: usize = 4;

const HALF_EXTENTS: Vec3 = Vec3::new(0.28, 0.04, 0.8);
/// Between two planks, while the bridge is straight.
const GAP: f32 = (2.0 * HALF_SPAN - 2.0 * HALF_EXTENTS.x * PLANKS as f32) / (PLANKS + 1) as f32;
/// Each rope across a gap is this much longer, which lets the bridge sag.
const SLACK: f32 = 0.006;
/// The planks that hang from the posts, and how far those let them sink.
const STAYED: [u8; 2] = [2, PLANKS - 3];
const SAG: f32 = 0.3;
const POST_RADIUS: f32 = 0.09;
const POST_HEIGHT: f32 = 1.6;
const SIDES: [f32; 2] = [-1.0, 1.0];

/// The middle of a plank, while the bridge is straight.
fn middle(number: u8) -> Vec3 {
    let x = GAP + HALF_EXTENTS.x + f32::from(number) * (GAP + 2.0 * HALF_EXTENTS.x);
    Vec3::new(x - HALF_SPAN, DECK_HEIGHT - HALF_EXTENTS.y, DECK_Z)
}

/// `end` is the sign of x, and `side` that of z.
fn post_top(end: f32, side: f32) -> Vec3 {
    let (x, z) = (HALF_SPAN + 2.0 * POST_RADIUS, HALF_EXTENTS.z + 2.0 * POST_RADIUS);
    Vec3::new(end * x, DECK_HEIGHT + POST_HEIGHT, DECK_Z + side * z)
}

/// Each must be given its number as its id.
pub(super) fn planks() -> impl Iterator<Item = (Thing, Motion)> {
    (0..PLANKS).map(|number| (Thing::Plank(number), Motion::at(middle(number))))
}

pub(super) fn posts() -> impl Iterator<Item = Prop> {
    let half_height = POST_HEIGHT / 2.0;
    let shape = Shape::Cylinder { radius: POST_RADIUS, half_height };
    let tops = SIDES.into_iter().flat_map(|end| SIDES.map(|side| post_top(end, side)));
    tops.map(move |top| Prop::solid(shape, Pose::at(top - Vec3::Y * half_height), TIMBER))
}

pub(super) fn plank(number: u8, origin: Position, out: &mut BodyBuilder) {
    out.cuboid(HALF_EXTENTS).mass(15.0).material(TIMBER).damping(0.5, 2.0);
    let mut rope =
        |own, other, length| _ = out.joint(Joint::distance(Pose::at(own), other, 0.0, length));
    let fixed = |place: Vec3| Anchor::Level(WorldPose::at(origin + place));
    for side in SIDES {
        let edge = |end: f32| Vec3::new(end, 0.0, side) * HALF_EXTENTS;
        let deck = |end: f32| fixed(middle(number) + edge(end) + Vec3::X * (end * GAP));
        let before =
            number.checked_sub(1).map(|it| Anchor::Body(BodyId(it.into()), Pose::at(edge(1.0))));
        rope(edge(-1.0), before.unwrap_or(deck(-1.0)), GAP + SLACK);
        if number == PLANKS - 1 {
            rope(edge(1.0), deck(1.0), GAP + SLACK);
        }
        if STAYED.contains(&number) {
            let top = post_top(if number < PLANKS / 2 { -1.0 } else { 1.0 }, side);
            rope(edge(0.0), fixed(top), top.distance(middle(number) + edge(0.0) - Vec3::Y * SAG));
        }
    }
}
