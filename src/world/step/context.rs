//! What is the same for every body in a step.

use crate::geometry::Level;
use crate::math::Vec3;
use crate::world::WorldConfig;
use crate::world::part_slot::PartSlot;

/// The slot that stands for the level, as the other side of a contact or an impact.
pub(super) const LEVEL: u32 = u32::MAX;

/// What is the same for every body in a step.
pub(super) struct Step<'a> {
    pub(super) config: &'a WorldConfig,
    pub(super) level: &'a Level<'a>,
    /// In a swept move, the level of each body that has one in place of that, by slot.
    pub(super) own_levels: &'a [Level<'a>],
    pub(super) parts: &'a [PartSlot],
    pub(super) dt: f32,
    /// Surfaces that close faster than this bounce. Anything faster also gets deep enough within a
    /// tick for the sweep to notice it.
    pub(super) bounce_speed: f32,
    pub(super) allows_sleep: bool,
}

impl Step<'_> {
    /// The level as the body in `slot` meets it.
    #[cfg_attr(not(target_os = "none"), inline(always))]
    pub(super) fn level_of(&self, slot: usize) -> &Level<'_> {
        self.own_levels.get(slot).unwrap_or(self.level)
    }

    /// The direction of `apart`. Centres that coincide are parted sideways.
    #[inline]
    pub(super) fn normal_between(&self, apart: Vec3) -> Vec3 {
        let sideways = || self.config.up.perpendiculars().0.normalize_or(Vec3::X);
        apart.try_normalize().unwrap_or_else(sideways)
    }
}
