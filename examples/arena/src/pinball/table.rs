//! The built-in table. It lies along x, with its arch at +x. Lengths are in metres.

use core::f32::consts::{FRAC_PI_2, FRAC_PI_3, FRAC_PI_6, PI};

use backspin::dynamics::Material;
use backspin::geometry::{Part, Shape};
use backspin::math::{Pose, Position, Quat, Vec3, WorldPose, atan2, sin_cos};
use backspin::world::{BodyBuilder, Mover};

use crate::{Prop, Role};

const HALF_LENGTH: f32 = 16.0;
const HALF_WIDTH: f32 = 11.0;
const ARCH_SEGMENTS: u8 = 12;
/// Well above a jump, so that only a lucky bounce leaves the table.
const WALL_HEIGHT: f32 = 5.0;
const WALL_THICKNESS: f32 = 0.5;

const WOOD: Material = Material::new(0.2, 0.9);
const STEEL: Material = Material::new(0.7, 0.1);
const RUBBER: Material = Material::new(1.0, 0.3);

/// A point of the floor, as x and z.
type Spot = (f32, f32);

// Each of these has a mirror image across the table's long axis.
const WALLS: [(Spot, Spot); 3] = [
    ((HALF_LENGTH - HALF_WIDTH, HALF_WIDTH), (-10.0, HALF_WIDTH)),
    ((-10.0, HALF_WIDTH), (-HALF_LENGTH, 4.0)),
    ((-HALF_LENGTH, 4.0), (-HALF_LENGTH, 0.0)),
];
const SLINGSHOTS: [(Spot, Spot); 1] = [((-7.5, 7.0), (-11.0, 3.0))];
/// Centres and radii.
const BUMPERS: [(Spot, f32); 3] = [((6.0, 3.5), 1.2), ((-0.5, 7.0), 0.7), ((-5.5, 2.5), 0.5)];
const TOP_BUMPER: (Spot, f32) = ((10.5, 0.0), 1.2);
/// The least speed, in m/s, at which a ball leaves a bumper.
const KICK: f32 = 8.0;

/// At the foot of the slingshot.
const FLIPPER_PIVOT: Spot = (-11.0, 3.0);
const FLIPPER_LENGTH: f32 = 2.2;
const FLIPPER_RADIUS: f32 = 0.3;
/// That of a ball's centre, so that a flipper neither lifts a ball nor pinches it to the floor.
const FLIPPER_HEIGHT: f32 = 0.5;
const SWING_TICKS: u32 = 12;
const HOLD_TICKS: u32 = 10;

pub(super) fn props() -> impl Iterator<Item = Prop> {
    let half_extents = Vec3::new(HALF_LENGTH + 1.0, 0.5, HALF_WIDTH + 1.0);
    let pose = Pose::at(Vec3::new(0.0, -half_extents.y, 0.0));
    let floor = Prop::solid(Shape::Cuboid { half_extents }, pose, WOOD);

    let arch_point = |index: u8| {
        let (x, z) = sin_cos(PI * f32::from(index) / f32::from(ARCH_SEGMENTS));
        (HALF_LENGTH + (x - 1.0) * HALF_WIDTH, z * HALF_WIDTH)
    };
    let arch = (0..ARCH_SEGMENTS).map(move |i| wall(arch_point(i), arch_point(i + 1), STEEL));

    let side = |sign: f32| {
        let place = move |(x, z): Spot| (x, z * sign);
        let walls = WALLS.map(|(from, to)| wall(place(from), place(to), STEEL));
        let slingshots = SLINGSHOTS.map(|(from, to)| wall(place(from), place(to), RUBBER));
        let bumpers = BUMPERS.map(|(centre, radius)| bumper((place(centre), radius)));
        walls.into_iter().chain(slingshots).chain(bumpers)
    };
    [floor, bumper(TOP_BUMPER)].into_iter().chain(arch).chain(side(1.0)).chain(side(-1.0))
}

fn wall(from: Spot, to: Spot, material: Material) -> Prop {
    let [from, to] = [from, to].map(|(x, z)| Vec3::new(x, WALL_HEIGHT / 2.0, z));
    let along = to - from;
    // The extra length closes the wedge where two walls meet at an angle.
    let length = along.length() + WALL_THICKNESS / 2.0;
    let half_extents = Vec3::new(WALL_THICKNESS, WALL_HEIGHT, length) * 0.5;
    let heading = Quat::from_axis_angle(Vec3::Y, atan2(along.x, along.z));
    let pose = Pose::new(from.lerp(to, 0.5), heading);
    Prop::solid(Shape::Cuboid { half_extents }, pose, material)
}

fn bumper(((x, z), radius): (Spot, f32)) -> Prop {
    let half_height = 1.0;
    let pose = Pose::at(Vec3::new(x, half_height, z));
    Prop { shape: Shape::Capsule { radius, half_height }, pose, role: Role::Bumper(RUBBER, KICK) }
}

/// Describes the flipper on the side of the table where z has this `sign`.
pub(super) fn flipper(sign: f32, origin: Position, out: &mut BodyBuilder) {
    // The bat lies along the body's z axis, and at rest points in and down the table.
    let along_z = Quat::from_axis_angle(Vec3::X, FRAC_PI_2);
    let shape = Shape::Capsule { radius: FLIPPER_RADIUS, half_height: FLIPPER_LENGTH / 2.0 };
    let bat = Part::new(shape, Pose::new(Vec3::Z * (FLIPPER_LENGTH / 2.0), along_z), 1.0);
    let (x, z) = FLIPPER_PIVOT;
    let heading = Quat::from_axis_angle(Vec3::Y, -FRAC_PI_2 - sign * (FRAC_PI_2 - FRAC_PI_6));
    let rest = WorldPose::new(origin + Vec3::new(x, FLIPPER_HEIGHT, z * sign), heading);
    let swing = Mover::flipper(rest, Vec3::Y * -sign, FRAC_PI_3, SWING_TICKS, HOLD_TICKS);
    out.compound([bat]).material(STEEL).mover(&swing);
}
