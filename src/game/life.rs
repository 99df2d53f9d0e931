//! The part of a body's state that spawning needs: when it ends, and what it has left of its quotas.

use core::ops::RangeInclusive;

use super::Quota;
use super::quota::{MAX_GENERATIONS, MAX_QUOTAS};
use crate::format::{Reader, Writer};
use crate::math::Digest;
use crate::world::BodyId;
use crate::{FormatError, Tick};

/// Bodies that rules spawn have these ids, and the host's have those below.
pub(crate) const CHILD_IDS: RangeInclusive<BodyId> = BodyId(1 << 31)..=BodyId(u32::MAX);

// The bits of the first byte. Above them is the count of generations.
const HAS_END: u8 = 1;
const GENERATIONS_SHIFT: u32 = 1;

/// Whether rules spawned the body, and not the host.
pub(crate) const fn is_child(id: BodyId) -> bool {
    id.0 >= CHILD_IDS.start().0
}

/// The child's id that `bits` stand for. It is never the greatest, which means no body in C.
pub(super) fn child_id(bits: u32) -> BodyId {
    let first = *CHILD_IDS.start();
    Some(BodyId(first.0 | bits)).filter(|id| id != CHILD_IDS.end()).unwrap_or(first)
}

/// What a body has used of one quota.
#[derive(Clone, Copy, PartialEq)]
struct QuotaUse {
    /// Which of the game's child kinds it is for, or [`Life::OWN_KIND`].
    kind: u8,
    /// If it is repaid, `amount` is the ticks until the quota is full. If not, it is a count of spawns.
    is_repaid: bool,
    amount: u32,
}

/// It is rolled back, sent, saved and hashed with the game's own state.
#[derive(Clone, PartialEq)]
pub(crate) struct Life {
    /// The first tick that the body is not in.
    pub(super) end: Option<Tick>,
    /// How many generations may descend from it. With none, the rest is unused.
    pub(super) generations: u8,
    /// What its children's ids are drawn from. Only those who predict it know this.
    pub(super) seed: u64,
    quota_uses: heapless::Vec<QuotaUse, MAX_QUOTAS, u8>,
}

impl Life {
    /// That of a body which spawns nothing, and has no end in sight.
    pub(crate) const PLAIN: Self = Self::new(0, 0);
    pub(crate) const MAX_ENCODED_LEN: usize = 1 + 5 + 8 + 1 + MAX_QUOTAS * 7;
    pub(super) const OWN_KIND: u8 = u8::MAX;

    pub(super) const fn new(generations: u8, seed: u64) -> Self {
        let seed = if generations == 0 { 0 } else { seed };
        Self { end: None, generations, seed, quota_uses: heapless::Vec::new() }
    }

    /// That of one of the host's bodies, which has a seed if it has a quota.
    pub(crate) fn of_host(seed: Option<u64>) -> Self {
        seed.map_or(Self::PLAIN, |seed| Self::new(MAX_GENERATIONS, seed))
    }

    #[inline]
    pub(crate) const fn is_plain(&self) -> bool {
        self.end.is_none() && self.generations == 0
    }

    /// The seed, if it can spawn.
    pub(crate) fn seed(&self) -> Option<u64> {
        (self.generations > 0).then_some(self.seed)
    }

    /// Whether the body is gone once `tick` begins.
    #[inline]
    pub(crate) fn has_ended(&self, tick: Tick) -> bool {
        self.end.is_some_and(|end| !end.is_after(tick))
    }

    /// Refills the quotas by a tick's worth.
    #[inline]
    pub(super) fn repay(&mut self) {
        self.quota_uses.retain_mut(|quota_use| {
            quota_use.amount -= u32::from(quota_use.is_repaid);
            quota_use.amount > 0
        });
    }

    /// How many spawns are left of the `quota` for a `kind`.
    pub(super) fn spawns_left(&self, kind: u8, quota: &Quota) -> u32 {
        let has_room = !self.quota_uses.is_full() || self.quota_use(kind) > 0;
        let used = self.quota_use(kind).div_ceil(quota.interval.unwrap_or(1));
        if has_room && self.generations > 0 { quota.count.saturating_sub(used) } else { 0 }
    }

    /// Uses one of the [spawns that are left](Self::spawns_left).
    pub(super) fn spend(&mut self, kind: u8, quota: &Quota) {
        let amount = self.quota_use(kind) + quota.interval.unwrap_or(1);
        self.quota_uses.retain(|quota_use| quota_use.kind != kind);
        let _ =
            self.quota_uses.push(QuotaUse { kind, is_repaid: quota.interval.is_some(), amount });
    }

    fn quota_use(&self, kind: u8) -> u32 {
        self.quota_uses
            .iter()
            .find(|quota_use| quota_use.kind == kind)
            .map_or(0, |quota_use| quota_use.amount)
    }

    /// The id and the seed of a child. `number` tells apart those of one tick.
    ///
    /// With a running count in place of the tick, a shot that was predicted and never fired would leave its
    /// id to the next one.
    pub(super) fn draw(&self, tick: Tick, kind: u8, number: u32) -> (BodyId, u64) {
        let mut digest = Digest::new();
        digest.write_u64(self.seed).write_u32(tick.0).write_u32(kind.into()).write_u32(number);
        let id = child_id(digest.finish() as u32);
        // The parent's seed goes in twice, so that the child's cannot be worked back to it.
        (id, digest.write_u64(self.seed).finish())
    }

    #[inline]
    pub(crate) fn write(&self, out: &mut Writer<'_>) {
        out.put(&(self.generations << GENERATIONS_SHIFT | u8::from(self.end.is_some())));
        self.end.inspect(|end| out.put(end));
        if self.generations > 0 {
            out.put(&(self.seed.to_le_bytes(), self.quota_uses.len() as u8));
            self.quota_uses.iter().for_each(|quota_use| {
                out.put(&(quota_use.kind, quota_use.is_repaid, quota_use.amount))
            });
        }
    }

    pub(crate) fn read(input: &mut Reader<'_>) -> Result<Self, FormatError> {
        let first: u8 = input.take()?;
        let mut life = Self::new(first >> GENERATIONS_SHIFT, 0);
        input.require(life.generations <= MAX_GENERATIONS)?;
        life.end = (first & HAS_END != 0).then(|| input.take()).transpose()?;
        if life.generations > 0 {
            let (seed, count): (_, u8) = input.take()?;
            life.seed = u64::from_le_bytes(seed);
            for _ in 0..count {
                let (kind, is_repaid, amount) = input.take()?;
                let fits = life.quota_uses.push(QuotaUse { kind, is_repaid, amount }).is_ok();
                input.require(fits && amount > 0)?;
            }
        }
        Ok(life)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn no_child_has_the_id_that_means_no_body_in_c() {
        for bits in [0, 7, u32::MAX >> 1, u32::MAX - 1, u32::MAX] {
            assert!(is_child(child_id(bits)) && child_id(bits) != BodyId(u32::MAX));
        }
    }
}
