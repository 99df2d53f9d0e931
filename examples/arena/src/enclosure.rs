//! A floor with four walls, for a built-in level.

use backspin::dynamics::Material;

use crate::Prop;

const WALL_THICKNESS: f32 = 0.5;

/// It is about the origin, with its length along x. Its sizes are inner ones, in metres.
#[derive(Clone, Copy)]
pub(crate) struct Enclosure {
    pub(crate) half_length: f32,
    pub(crate) half_width: f32,
    pub(crate) height: f32,
    pub(crate) material: Material,
}

impl Enclosure {
    pub(crate) fn floor(&self) -> Prop {
        let (long, wide) = self.outer_halves();
        Prop::block([-long, long], [-1.0, 0.0], [-wide, wide], self.material)
    }

    /// The two walls on the sides where z and x have this `sign`.
    pub(crate) fn walls(&self, sign: f32) -> [Prop; 2] {
        let (long, wide) = self.outer_halves();
        let wall = |x, z| Prop::block(x, [0.0, self.height], z, self.material);
        [
            wall([-long, long], [sign * self.half_width, sign * wide]),
            wall([sign * self.half_length, sign * long], [-wide, wide]),
        ]
    }

    fn outer_halves(&self) -> (f32, f32) {
        (self.half_length + WALL_THICKNESS, self.half_width + WALL_THICKNESS)
    }
}
