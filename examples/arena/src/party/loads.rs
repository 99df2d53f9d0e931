//! What a walker can throw. Lengths are in metres.

use backspin::dynamics::Material;
use backspin::geometry::Hull;
use backspin::math::{Rng, Vec3};
use backspin::world::BodyBuilder;

/// No load reaches further below its middle, when it is upright.
pub(super) const HALF_HEIGHT: f32 = 0.42;
const BARREL_RADIUS: f32 = 0.3;
/// A rock's corners are from this share of `HALF_HEIGHT` out to all of it.
const DEEPEST_CHIP: f32 = 0.7;

/// Its damping stands for rolling resistance.
pub(super) fn barrel(out: &mut BodyBuilder) {
    out.cylinder(BARREL_RADIUS, HALF_HEIGHT).mass(15.0).material(Material::new(0.2, 0.6));
    out.damping(0.0, 1.0);
}

/// Its corners lie towards the corners and the faces of a cube, each at a distance of its own.
pub(super) fn rock(seed: u8, out: &mut BodyBuilder) {
    let mut rng = Rng::new(seed.into());
    let (x, y, z) = (Vec3::X, Vec3::Y, Vec3::Z);
    let axes = [x, y, z, x + y + z, x + y - z, x - y + z, x - y - z];
    let corners = axes.map(|axis| {
        [axis, -axis].map(|way| way.normalize_or(y) * (HALF_HEIGHT * rng.range(DEEPEST_CHIP, 1.0)))
    });
    let hull = Hull::new(corners.as_flattened()).expect("its corners surround its middle");
    out.hull(&hull).mass(25.0).material(Material::new(0.1, 0.8));
}
