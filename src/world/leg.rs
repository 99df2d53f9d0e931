//! The legs of a mover's path, and its pose at each tick of them.

use crate::InvalidValue;
use crate::math::WorldPose;

/// How a mover's speed varies along one leg of its path.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub enum Easing {
    /// It does not.
    Steady,
    /// It rises from rest and falls back to rest, which lets riders keep their grip.
    Smooth,
    /// It rises steadily from rest, as in a fall.
    Falling,
}

pub(super) const MAX_LEGS: usize = 32;
const MAX_LEG_TICKS: u32 = 1_000_000;
/// In metres. At twice this mean, and 240 ticks a second, a mover is still within the greatest speed.
const MAX_MOVE_PER_TICK: f32 = 20.0;

/// A stretch of a path, from where the leg before it ends.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(super) struct Leg {
    pub(super) end: WorldPose,
    pub(super) ticks: u32,
    pub(super) easing: Easing,
}

/// When a mover runs. It is packed, since every body has room for one.
#[derive(Clone, Copy, Debug, PartialEq)]
#[repr(C, packed)]
pub(super) struct Schedule {
    pub(super) start: Start,
    /// How many ticks into its loop it starts.
    pub(super) phase: u32,
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub(super) enum Start {
    AtOnce,
    OnTrigger,
    /// It stands for a surface of the host's in a swept move, and is never saved.
    StandIn,
}

impl Easing {
    /// Each one's stored tag is its discriminant.
    pub(super) const ALL: [Self; 3] = [Self::Steady, Self::Smooth, Self::Falling];
}

impl Schedule {
    pub(super) const ENDLESS: Self = Self { start: Start::AtOnce, phase: 0 };
}

/// Checks a loop of legs, and returns how many ticks it takes.
pub(super) fn checked_period(legs: impl Iterator<Item = Leg> + Clone) -> Result<u32, InvalidValue> {
    InvalidValue::require(
        (1..=MAX_LEGS).contains(&legs.clone().count()),
        "a mover's path",
        "of 1 to 32 legs",
    )?;
    legs.clone().try_for_each(|leg| leg.end.check())?;
    let mut period = 0;
    for (from, leg) in with_starts(legs) {
        InvalidValue::require(
            (1..=MAX_LEG_TICKS).contains(&leg.ticks),
            "a leg's ticks",
            "from 1 to 1,000,000",
        )?;
        let is_slow_enough =
            from.position.distance(leg.end.position) <= MAX_MOVE_PER_TICK * leg.ticks as f32;
        InvalidValue::require(is_slow_enough, "a mover's speed", "at most 20 m a tick")?;
        period += leg.ticks;
    }
    Ok(period)
}

/// The pose `clock` ticks into a checked loop of legs.
pub(super) fn pose_at(legs: impl Iterator<Item = Leg> + Clone, mut clock: u32) -> WorldPose {
    let mut pose = WorldPose::IDENTITY;
    for (from, leg) in with_starts(legs) {
        pose = from;
        if clock < leg.ticks {
            if clock > 0 && from != leg.end {
                let time = clock as f32 / leg.ticks as f32;
                let progress = match leg.easing {
                    Easing::Steady => time,
                    Easing::Smooth => time * time * (3.0 - 2.0 * time),
                    Easing::Falling => time * time,
                };
                pose.position = from.position.lerp(leg.end.position, progress);
                pose.rotation = from.rotation.slerp(leg.end.rotation, progress);
            }
            break;
        }
        clock -= leg.ticks;
    }
    WorldPose::new(pose.position.flushed(), pose.rotation.unit().flushed())
}

/// Each leg, with the pose at which it starts.
fn with_starts(legs: impl Iterator<Item = Leg> + Clone) -> impl Iterator<Item = (WorldPose, Leg)> {
    let ends = legs.clone().map(|leg| leg.end);
    ends.clone().last().into_iter().chain(ends).zip(legs)
}
