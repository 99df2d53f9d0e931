//! The crowded pen of crates, with a rock of 16 corners in place of each.

use backspin::geometry::Hull;
use backspin::math::{Vec3, sin_cos};

use super::boxes::{self, HALF_EXTENTS};
use super::shoved::{Form, Layout};

const CORNERS: usize = 16;
/// The corners lie on an ellipsoid of this many times a crate's half extents, which gives about a
/// crate's volume and reach.
const SCALE: f32 = 1.4;
const GOLDEN_ANGLE: f32 = 2.399_963;

pub fn layout(rocks: u32) -> Layout {
    Layout { form: Form::Hull(Box::new(rock())), ..boxes::layout(rocks) }
}

/// Its corners are spread evenly along a spiral, so no four share a face and no faces are parallel.
fn rock() -> Hull {
    let corner = |index: usize| {
        let y = 1.0 - (2 * index + 1) as f32 / CORNERS as f32;
        let ((z, x), out) = (sin_cos(GOLDEN_ANGLE * index as f32), (1.0 - y * y).sqrt());
        Vec3::new(x * out * HALF_EXTENTS.x, y * HALF_EXTENTS.y, z * out * HALF_EXTENTS.z) * SCALE
    };
    let rock = Hull::new(&std::array::from_fn::<_, CORNERS, _>(corner)).unwrap();
    assert_eq!(rock.corners().len(), CORNERS);
    rock
}
