//! The built-in yard. At +z, stairs and a ramp lead up to the decks at the two ends of the bridge. The see-saw is at
//! -z, and the conveyor at +x. Lengths are in metres.

use backspin::dynamics::{Material, Motion};
use backspin::geometry::Hull;
use backspin::math::{Pose, Vec3};

use super::loads;
use super::thing::Thing;
use crate::enclosure::Enclosure;
use crate::{HullProp, Prop, Role};

const ENCLOSURE: Enclosure =
    Enclosure { half_length: 15.0, half_width: 12.0, height: 6.0, material: PAVING };

/// The decks stand from here to `DECK_END` on either side of x = 0.
pub(super) const HALF_SPAN: f32 = 3.0;
const DECK_END: f32 = 6.0;
pub(super) const DECK_HEIGHT: f32 = 1.5;
/// The middle line of the stairs, the decks, the bridge and the ramp.
pub(super) const DECK_Z: f32 = 8.0;
const DECK_SIDES: [f32; 2] = [DECK_Z - 1.5, DECK_Z + 1.5];
/// The stairs go down from a deck to minus this x, and the ramp to this x.
pub(super) const FOOT: f32 = 9.5;
/// The deck is one more.
const STEPS: u8 = 7;

/// The belt runs along +z, between these values.
pub(super) const BELT_ENDS: [f32; 2] = [-8.0, 2.0];
pub(super) const BELT_X: f32 = 10.0;
const BELT_HEIGHT: f32 = 0.1;
/// In m/s.
const BELT_SPEED: f32 = 2.0;

const PAVING: Material = Material::new(0.1, 0.8);
pub(super) const TIMBER: Material = Material::new(0.1, 0.7);

pub(super) fn props() -> impl Iterator<Item = Prop> {
    let block = |x, y, z| Prop::block(x, y, z, PAVING);
    let decks = [-1.0, 1.0]
        .map(|end| block([end * HALF_SPAN, end * DECK_END], [0.0, DECK_HEIGHT], DECK_SIDES));
    let stairs = (0..STEPS).map(move |step| {
        let tread = (FOOT - DECK_END) / f32::from(STEPS);
        let (front, rises) = (tread * f32::from(step) - FOOT, f32::from(step + 1));
        block([front, front + tread], [0.0, DECK_HEIGHT * rises / f32::from(STEPS + 1)], DECK_SIDES)
    });
    let belt = Prop {
        role: Role::Conveyor(PAVING, Vec3::Z * BELT_SPEED),
        ..block([BELT_X - 1.0, BELT_X + 1.0], [0.0, BELT_HEIGHT], BELT_ENDS)
    };
    let walls = [-1.0, 1.0].into_iter().flat_map(|sign| ENCLOSURE.walls(sign));
    [ENCLOSURE.floor(), belt].into_iter().chain(walls).chain(decks).chain(stairs)
}

pub(super) fn ramp() -> HullProp {
    let profile = [(DECK_END, 0.0), (DECK_END, DECK_HEIGHT), (FOOT, 0.0)];
    let corners = DECK_SIDES.map(|z| profile.map(|(x, y)| Vec3::new(x, y, z)));
    let hull = Hull::new(corners.as_flattened()).expect("a wedge is a hull");
    HullProp { hull, pose: Pose::IDENTITY, material: PAVING }
}

/// Barrels and rocks in turn. The first rides the belt.
pub(super) fn loads() -> impl Iterator<Item = (Thing, Motion)> {
    let spots = [
        Vec3::new(BELT_X, BELT_HEIGHT, BELT_ENDS[0] + 1.0),
        Vec3::new(5.0, 0.0, 4.0),
        Vec3::new(-5.0, 0.0, 4.0),
        Vec3::new(-6.0, 0.0, -4.0),
        Vec3::new(6.0, 0.0, -4.0),
        Vec3::new(-9.0, 0.0, 1.0),
        Vec3::new(-11.0, 0.0, -3.0),
        Vec3::new(7.0, 0.0, -9.0),
    ];
    (0..).zip(spots).map(|(number, spot)| {
        let thing = if number % 2 == 0 { Thing::Barrel } else { Thing::Rock(number) };
        (thing, Motion::at(spot + Vec3::Y * loads::HALF_HEIGHT))
    })
}
