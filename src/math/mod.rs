//! Maths that gives the same bits on every CPU, for the simulation and for a game's own rules.
//!
//! `+ - * /`, comparisons, `abs` and casts on `f32` and `f64` are already exact. For everything
//! else, use these functions and types in place of the standard library's or glam's.
//!
//! ```
//! use backspin::math::{Quat, Vec3, atan2};
//!
//! let heading = atan2(1.0, 0.0);
//! let forward = Quat::from_axis_angle(Vec3::Y, heading) * Vec3::Z;
//! assert!(forward.distance(Vec3::X) < 1e-6);
//! ```

mod convert;
mod digest;
mod lanes;
mod mat3;
mod pair;
mod pose;
mod position;
mod quat;
mod random;
mod scalar;
mod vec3;
mod vec3a;
mod vec3d;
mod world_pose;

pub use digest::Digest;
pub use mat3::Mat3;
pub use pose::Pose;
pub use position::Position;
pub use quat::Quat;
pub use random::Rng;
pub use scalar::{
    acos, asin, atan2, ceil, clamp, cos, exp, floor, lerp, ln, max, min, powf, round, sin, sin_cos,
    sqrt, tan,
};
pub use vec3::Vec3;
pub use world_pose::WorldPose;

pub(crate) use digest::hash;
pub(crate) use lanes::{Lanes, Mask, Vec3x4, set_bits};
pub(crate) use pair::Pair;
pub(crate) use position::MAX_COORDINATE;
pub(crate) use vec3a::{Mat3A, Vec3A};
pub(crate) use vec3d::Vec3D;
