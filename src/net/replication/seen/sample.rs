//! A body's motion, on a grid.

use serde::{Deserialize, Serialize};

use crate::Tick;
use crate::dynamics::Motion;
use crate::math::{Position, Quat, Vec3, clamp, max};
use crate::net::parts::present::Keyframe;
use crate::world::{Body, Shown};

/// Steps in a metre, so that a position is within 1 mm on each axis.
pub(super) const POSITION_STEPS: f32 = 512.0;
/// Steps in the ratio of two components of a rotation. Half a step on three axes turns it by at most
/// √3 / 340 radians, which is 0.292°.
pub(super) const ROTATION_STEPS: f32 = 340.0;
/// Steps in 1 m/s and in 1 rad/s. These only shape the path between samples, so they are coarse,
/// and they saturate at 2,048 m/s and 4,096 rad/s.
pub(super) const VELOCITY_STEPS: f32 = 16.0;
pub(super) const SPIN_STEPS: f32 = 8.0;

/// Every value of every field stands for a finite motion.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub(crate) struct Sample {
    /// As [`Position::to_grid`] gives them.
    pub(super) sector: [i8; 3],
    pub(super) position: [i32; 3],
    pub(super) rotation: Attitude,
    /// Of the body's origin.
    pub(super) velocity: [i16; 3],
    pub(super) spin: [i16; 3],
    pub(super) teleports: u8,
}

/// A rotation: its *face* in the lowest two bits, which says which component is the largest, and then ten signed bits
/// for each of the other three over that one. A sample then fills 32 bytes, and a server keeps 64 for each body.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub(super) struct Attitude(u32);

impl Attitude {
    /// Only a bad datagram gives ratios that do not fit.
    #[inline]
    pub(super) fn new(face: u8, ratios: [i32; 3]) -> Self {
        let [a, b, c] = ratios.map(|steps| steps as u32 % 1024);
        Self(u32::from(face % 4) | a << 2 | b << 12 | c << 22)
    }

    #[inline]
    pub(super) const fn face(self) -> u8 {
        self.0 as u8 % 4
    }

    #[inline]
    pub(super) fn ratios(self) -> [i32; 3] {
        [20, 10, 0].map(|above| (self.0 << above) as i32 >> 22)
    }
}

impl Sample {
    pub(crate) const ZERO: Self = Self {
        sector: [0; 3],
        position: [0; 3],
        rotation: Attitude(3),
        velocity: [0; 3],
        spin: [0; 3],
        teleports: 0,
    };

    pub(crate) fn of(body: &Body) -> Self {
        if body.is_out_of_bounds() {
            return Self::still(Shown::of(body));
        }
        Self::new(&body.motion().with_velocity(body.velocity_at(body.position())), body.teleports())
    }

    fn still(Shown { pose, teleports }: Shown) -> Self {
        Self::new(&Motion::at(pose.position).with_rotation(pose.rotation), teleports)
    }

    pub(crate) fn new(motion: &Motion, teleports: u8) -> Self {
        let (face, (sector, position)) =
            (face_of(motion.rotation), motion.position.to_grid(POSITION_STEPS));
        Self {
            sector,
            position,
            rotation: Attitude::new(face, ratios(motion.rotation, face)),
            velocity: steps(motion.velocity * VELOCITY_STEPS).map(saturated),
            spin: steps(motion.spin * SPIN_STEPS).map(saturated),
            teleports,
        }
    }

    pub(super) fn is_still(&self) -> bool {
        [self.velocity, self.spin] == [[0; 3]; 2]
    }

    pub(crate) fn keyframe(&self, tick: Tick) -> Keyframe {
        let motion = Motion {
            position: Position::from_grid((self.sector, self.position), POSITION_STEPS),
            rotation: self.long_quat().try_normalize().unwrap_or_default(),
            velocity: vector(self.velocity) / VELOCITY_STEPS,
            spin: vector(self.spin) / SPIN_STEPS,
        };
        Keyframe { tick, motion, teleports: self.teleports }
    }

    /// Its rotation, at a length of at least [`ROTATION_STEPS`].
    #[inline]
    pub(super) fn long_quat(&self) -> Quat {
        let ([a, b, c], full) = (self.rotation.ratios().map(|it| it as f32), ROTATION_STEPS);
        let turns = [[full, a, b, c], [c, full, a, b], [b, c, full, a], [a, b, c, full]];
        turns[usize::from(self.rotation.face())].into()
    }
}

#[inline]
pub(super) fn face_of(rotation: Quat) -> u8 {
    let [x, y, z, w] = rotation.to_array().map(f32::abs);
    let [low, high] = [u8::from(y > x), 2 + u8::from(w > z)];
    core::hint::select_unpredictable(max(z, w) > max(x, y), high, low)
}

/// The three components that follow `face`, cyclically, over that one.
#[inline]
pub(super) fn ratios(rotation: Quat, face: u8) -> [i32; 3] {
    let components = rotation.to_array();
    let component = |place: usize| components[(usize::from(face) + place) % 4];
    let ratio = |place| clamp(component(place) / component(0), -1.0, 1.0);
    steps(Vec3::new(ratio(1), ratio(2), ratio(3)) * ROTATION_STEPS)
}

/// The nearest whole numbers, or very nearly.
#[inline]
pub(super) fn steps(vector: Vec3) -> [i32; 3] {
    let nearest = |value: f32| (value + 0.5f32.copysign(value)) as i32;
    [nearest(vector.x), nearest(vector.y), nearest(vector.z)]
}

#[inline]
pub(super) fn vector([x, y, z]: [i16; 3]) -> Vec3 {
    Vec3::new(x.into(), y.into(), z.into())
}

pub(super) fn saturated(steps: i32) -> i16 {
    steps.clamp(i16::MIN.into(), i16::MAX.into()) as i16
}
