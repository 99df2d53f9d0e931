//! What is remembered about a walker between ticks.

use serde::{Deserialize, Serialize};

use crate::control::ground::{Memory, nearest};
use crate::control::jump::Jump;
use crate::math::Vec3;
use crate::world::BodyId;

/// Its own speed is kept in cm/s, that of the ground in dm/s, and its spot in tenths of a millimetre.
const STEPS_PER_METRE: [f32; 3] = [100.0, 10.0, 1e4];

/// What a [`WalkerController`](super::WalkerController) remembers about one walker, and what
/// animation needs. Start from the default. Every value is valid, and takes at most 41 bytes in
/// postcard.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub struct WalkerState {
    is_grounded: bool,
    pub(super) jump: Jump,
    wedged_ticks: u8,
    slope: [i8; 3],
    /// From standing to fully down, in 255ths.
    pub(super) crouch: u8,
    speed: u16,
    /// The velocity of the last ground that it stood on, against which it steers in the air.
    carrier: [i16; 3],
    /// Where it stands still on a body that forces move, in that one's frame.
    spot: Option<(BodyId, [i32; 3])>,
}

impl WalkerState {
    /// Whether its feet are on something.
    pub fn is_grounded(&self) -> bool {
        self.is_grounded
    }

    /// Its level speed, relative to the ground that it stands on or last stood on, in m/s. It is in steps of 0.01, up to
    /// 655.
    pub fn speed(&self) -> f32 {
        f32::from(self.speed) / STEPS_PER_METRE[0]
    }

    /// How far it has crouched, from 0 to 1.
    pub fn crouch(&self) -> f32 {
        f32::from(self.crouch) / 255.0
    }

    pub(super) const fn memory(&self) -> Memory {
        Memory { is_grounded: self.is_grounded, wedged_ticks: self.wedged_ticks, slope: self.slope }
    }

    pub(super) const fn remember(&mut self, Memory { is_grounded, wedged_ticks, slope }: Memory) {
        (self.is_grounded, self.wedged_ticks, self.slope) = (is_grounded, wedged_ticks, slope);
    }

    pub(super) const fn take_off(&mut self) {
        (self.is_grounded, self.spot) = (false, None);
    }

    pub(super) fn carrier(&self) -> Vec3 {
        Vec3::from(self.carrier.map(f32::from)) / STEPS_PER_METRE[1]
    }

    pub(super) fn set_speeds(&mut self, own: f32, carrier: Vec3) {
        self.speed = nearest(own * STEPS_PER_METRE[0]) as u16;
        self.carrier = carrier.to_array().map(|part| nearest(part * STEPS_PER_METRE[1]) as i16);
    }

    pub(super) fn spot_on(&self, body: BodyId) -> Option<Vec3> {
        let (_, spot) = self.spot.filter(|it| it.0 == body)?;
        Some(Vec3::from(spot.map(|part| part as f32)) / STEPS_PER_METRE[2])
    }

    pub(super) fn set_spot(&mut self, spot: Option<(BodyId, Vec3)>) {
        let steps = |it: Vec3| it.to_array().map(|part| nearest(part * STEPS_PER_METRE[2]) as i32);
        self.spot = spot.map(|(body, spot)| (body, steps(spot)));
    }
}
