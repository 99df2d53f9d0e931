//! A body, as the solver sees it.

use bytemuck::{Pod, Zeroable};

use crate::math::Lanes;
use crate::world::Body;
use crate::world::step::twist::Twist;

#[derive(Clone, Copy, Pod, Zeroable)]
#[repr(C)]
pub(in crate::world::step) struct SolverBody {
    /// How its twist has changed since the tick began. Working with changes keeps a fast body's
    /// contacts as precise as a slow one's.
    pub(in crate::world::step) change: Twist,
    /// That, as it was a sub-step earlier.
    pub(super) earlier_change: Twist,
    /// What a unit load does in a sub-step: `xx`, `yy` and `zz` of the inverse inertia and then the
    /// inverse mass, each times the sub-step's length.
    pub(super) inverse_diagonal: Lanes,
    /// Likewise `xy`, `xz` and `yz`, and then the bits of the axes that it may not move along.
    pub(super) inverse_products: Lanes,
}

impl SolverBody {
    /// For sub-steps of `duration` seconds.
    #[inline]
    pub(super) fn new(body: &Body, duration: f32) -> Self {
        let inverse = body.inverse_mass();
        let [x, y, z] = inverse.angular.columns().map(|column| (column * duration).packed());
        Self {
            change: Twist::ZERO,
            earlier_change: Twist::ZERO,
            inverse_diagonal: Lanes::new([
                x.x,
                y.y,
                z.z,
                body.mass_properties().inverse_mass() * duration,
            ]),
            inverse_products: Lanes::new([
                y.x,
                z.x,
                z.y,
                body.definition.def.locks.translation_bits().into(),
            ]),
        }
    }

    /// Leaves it this share of its inverse inertia.
    pub(in crate::world::step) fn scale_turning(&mut self, share: f32) {
        let shares = Lanes::new([share, share, share, 1.0]);
        self.inverse_diagonal = self.inverse_diagonal * shares;
        self.inverse_products = self.inverse_products * shares;
    }
}
