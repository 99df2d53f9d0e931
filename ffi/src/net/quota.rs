//! How many bodies a body may spawn, and the callbacks that say so.

use std::ffi::c_void;

use backspin::game::Quota;

use crate::boundary::*;

/// How many bodies of one kind a body may spawn. It is a token bucket: it starts full, each spawn takes one
/// from it, and one comes back at each interval. When the host spawns a body, the server reserves room for as
/// many children as can be alive at once. The library makes it, so later releases may make it longer.
#[repr(C)]
pub struct BsQuota {
    /// The size of this struct.
    pub size: u32,
    /// What the bucket holds, up to 4,096. It starts as 0, which allows no spawns.
    pub count: u32,
    /// In ticks, up to 1,000,000. It starts as 0, with which nothing comes back. Any other needs a `lifetime`.
    pub interval: u32,
    /// Each child is despawned after so many ticks, up to 1,000,000. It starts as 0, for never.
    pub lifetime: u32,
    /// How many may follow from a spawn, from 1 to 4. It starts as 1. With 2 the children can use their quotas.
    pub generations: u32,
}

impl BsQuota {
    pub(super) const NONE: Self =
        Self { size: size_of::<Self>() as u32, count: 0, interval: 0, lifetime: 0, generations: 1 };

    /// What is out of range stays so, for the server to refuse by name.
    pub(super) fn to_rust(&self) -> Quota {
        let generations = u8::try_from(self.generations).unwrap_or(u8::MAX);
        let mut quota = Quota::new(self.count).with_generations(generations);
        if self.interval > 0 {
            quota = quota.with_interval(self.interval);
        }
        if self.lifetime > 0 {
            quota = quota.with_lifetime(self.lifetime);
        }
        quota
    }
}

/// Lists the kinds that rules can spawn, such as shots: at most 128, and always the same. It writes the one
/// with this `index` over the zeros of `kind`, or gives false if there are no more. Every client holds them from
/// the start, and each takes one of the capacity for kinds.
pub type BsChildKindFn =
    Option<extern "C-unwind" fn(user: *mut c_void, index: u32, kind: *mut c_void) -> BsBool>;
/// Says how many bodies of the `child` kind a body of the `parent` kind may spawn. `child` is a listed kind, or
/// else `parent` itself, for its pieces. A body may have quotas for up to eight kinds.
pub type BsQuotaFn = Option<
    extern "C-unwind" fn(
        user: *mut c_void,
        parent: *const c_void,
        child: *const c_void,
        quota: *mut BsQuota,
    ),
>;
