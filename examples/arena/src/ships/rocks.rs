//! The built-in field of rocks. It is flattened, so that a map from above shows most of it.

use backspin::dynamics::Material;
use backspin::geometry::Shape;
use backspin::math::{Pose, Quat, Rng, Vec3, max};

use crate::Prop;

const STONE: Material = Material::new(0.4, 0.5);
/// Both rocks and spawns are on a lattice with this many columns each way from the origin.
const COLUMNS: i8 = 3;
/// In metres.
const PITCH: f32 = 9.0;
/// Rocks lie up to this far above and below the middle, in metres.
const DEPTH: f32 = 7.0;

/// A rock somewhere in each cell of the lattice.
pub(super) fn props() -> impl Iterator<Item = Prop> {
    let mut rng = Rng::new(1);
    let cells = (-COLUMNS..COLUMNS).flat_map(|x| (-COLUMNS..COLUMNS).map(move |z| [x, z]));
    cells.map(move |cell| {
        let [x, z] = cell.map(|index| (f32::from(index) + rng.range(0.25, 0.75)) * PITCH);
        let place = Vec3::new(x, rng.range(-DEPTH, DEPTH), z);
        let size = rng.range(1.2, 2.8);
        let shape = match rng.below(3) {
            0 => Shape::Sphere { radius: size },
            1 => Shape::Capsule { radius: 0.7 * size, half_height: 0.5 * size },
            _ => Shape::Cuboid { half_extents: Vec3::new(0.8, 0.5, 0.6) * size },
        };
        Prop::solid(shape, Pose::new(place, Quat::from_scaled_axis(rng.direction())), STONE)
    })
}

/// The corners of the cells on three storeys, each from the middle outward. For ships of a `radius` over
/// 2 m they are spread further apart.
pub(super) fn spawns(radius: f32) -> impl Iterator<Item = Vec3> {
    let spread = max(radius / 2.0, 1.0);
    let corners = || (-COLUMNS..=COLUMNS).flat_map(|x| (-COLUMNS..=COLUMNS).map(move |z| (x, z)));
    let ring = move |steps| corners().filter(move |(x, z)| x.abs() + z.abs() == steps);
    [0.0, DEPTH, -DEPTH].into_iter().flat_map(move |y| {
        let place = move |(x, z)| Vec3::new(f32::from(x) * PITCH, y, f32::from(z) * PITCH) * spread;
        (0..=2 * COLUMNS).flat_map(ring).map(place)
    })
}
