//! The built-in park. The half-pipe is at +x, and the lift and its deck are at -x. Lengths are in
//! metres.

use backspin::dynamics::Material;
use backspin::geometry::{Shape, ZoneEffect};
use backspin::math::{Pose, Position, Quat, Vec3, WorldPose, tan};
use backspin::world::{Body, BodyBuilder, Mover};

use crate::enclosure::Enclosure;
use crate::{Prop, Role};

const HALF_LENGTH: f32 = 22.0;
const HALF_WIDTH: f32 = 15.0;
const WALL_HEIGHT: f32 = 6.0;

/// The half-pipe lies along x, from here to the wall.
const PIPE_START: f32 = 10.0;
const PIPE_HALF_FLAT: f32 = 2.0;
const PIPE_RADIUS: f32 = 4.0;
/// Each side is this many facets of 5 degrees.
const PIPE_FACETS: u8 = 16;
const FACET_ANGLE: f32 = 5.0_f32.to_radians();
/// Enough to fill the space under the curve.
const FACET_THICKNESS: f32 = 1.6;

const DECK_HEIGHT: f32 = 2.0;
/// The lift is a block that sinks into the floor, so that nobody can get under it.
const LIFT_HALF_EXTENTS: Vec3 = Vec3::new(2.0, 1.1, 2.0);
const LIFT_DOWN: Vec3 = Vec3::new(-14.0, -1.05, 0.0);

const CRUSHER_HALF_EXTENTS: Vec3 = Vec3::new(1.5, 0.5, 1.5);
const CRUSHER_UP: Vec3 = Vec3::new(0.0, 3.0, 8.0);
/// It stops above a crate, and well below a skater's head.
const CRUSHER_DROP: f32 = 1.4;
/// From its bounding sphere, this takes in all the floor beneath it.
pub(super) const CRUSHER_REACH: f32 = 0.5;

const CRATE_HALF_SIDE: f32 = 0.5;
pub(super) const CRATES: [Vec3; 3] = [
    Vec3::new(3.0, CRATE_HALF_SIDE, -4.0),
    Vec3::new(-4.0, CRATE_HALF_SIDE, 3.0),
    Vec3::new(8.0, CRATE_HALF_SIDE, 9.0),
];

const CONCRETE: Material = Material::new(0.1, 0.8);
const TIMBER: Material = Material::new(0.2, 0.5);

pub(super) fn props() -> impl Iterator<Item = Prop> {
    let enclosure = Enclosure {
        half_length: HALF_LENGTH,
        half_width: HALF_WIDTH,
        height: WALL_HEIGHT,
        material: CONCRETE,
    };
    let deck = block([-HALF_LENGTH, -16.0], [0.0, DECK_HEIGHT], [-4.0, 4.0]);
    let kerbs = [
        block([-14.0, -7.0], [0.0, 0.15], [7.0, 11.0]),
        block([-6.0, 4.0], [0.0, 0.15], [-12.0, -9.0]),
    ];
    let zone = |x, z, effect| Prop { role: Role::Zone(effect), ..block(x, [0.0, 0.2], z) };
    let zones = [
        zone([7.0, 9.0], [-1.5, 1.5], ZoneEffect::Boost(Vec3::new(3.0, 0.0, 4.0))),
        zone([-14.0, -8.0], [-11.0, -5.0], ZoneEffect::Mud(2.0)),
    ];
    let side = move |sign: f32| {
        enclosure
            .walls(sign)
            .into_iter()
            .chain((1..=PIPE_FACETS).map(move |index| facet(sign, index)))
    };
    [enclosure.floor(), deck]
        .into_iter()
        .chain(kerbs)
        .chain(zones)
        .chain(side(1.0))
        .chain(side(-1.0))
}

fn block(x: [f32; 2], y: [f32; 2], z: [f32; 2]) -> Prop {
    Prop::block(x, y, z, CONCRETE)
}

/// A box whose top is tangent to the half-pipe's curve, on the side where z has this `sign`. The
/// floor is the facet at index 0.
fn facet(sign: f32, index: u8) -> Prop {
    let half_length = (HALF_LENGTH - PIPE_START) / 2.0;
    let axis = Vec3::new(PIPE_START + half_length, PIPE_RADIUS, sign * PIPE_HALF_FLAT);
    let tilt = Quat::from_axis_angle(Vec3::X, -sign * FACET_ANGLE * f32::from(index));
    let centre = axis - tilt * Vec3::Y * (PIPE_RADIUS + FACET_THICKNESS / 2.0);
    let half_width = PIPE_RADIUS * tan(FACET_ANGLE / 2.0);
    let half_extents = Vec3::new(half_length, FACET_THICKNESS / 2.0, half_width);
    Prop::solid(Shape::Cuboid { half_extents }, Pose::new(centre, tilt), CONCRETE)
}

pub(super) fn wooden_crate(out: &mut BodyBuilder) {
    out.cuboid(Vec3::splat(CRATE_HALF_SIDE)).mass(20.0).material(TIMBER);
}

pub(super) fn lift(origin: Position, out: &mut BodyBuilder) {
    let path = Mover::lift(WorldPose::at(origin + LIFT_DOWN), Vec3::Y * DECK_HEIGHT, 120, 120);
    out.cuboid(LIFT_HALF_EXTENTS).material(CONCRETE).mover(&path);
}

pub(super) fn crusher(origin: Position, out: &mut BodyBuilder) {
    let path =
        Mover::crusher(WorldPose::at(origin + CRUSHER_UP), Vec3::Y * -CRUSHER_DROP, 15, 20, 120);
    out.cuboid(CRUSHER_HALF_EXTENTS).material(CONCRETE).mover(&path);
}

pub(super) fn is_under_crusher(origin: Position, body: &Body) -> bool {
    let offset = (body.position() - (origin + CRUSHER_UP)).abs();
    offset.x < CRUSHER_HALF_EXTENTS.x && offset.z < CRUSHER_HALF_EXTENTS.z
}
