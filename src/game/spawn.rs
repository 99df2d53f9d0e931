//! What rules call to spawn and despawn bodies. Each call is checked at once and queued, and takes effect
//! when every body has had its turn.

use core::fmt;

use super::life::{Life, child_id};
use super::parts::MOST_PARTS;
use super::room::Room;
use super::spawner::{SpawnQueue, Spawner};
use super::{Actor, Control, Game, MAX_STATE_LEN, Quota, check_state};
use crate::InvalidValue;
use crate::dynamics::Motion;
use crate::world::{BodyBuilder, BodyId};

/// Why [`Control::spawn`] or [`Control::split`] refused. Server, clients and playbacks refuse alike, whatever
/// their capacities.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum SpawnError {
    /// The kind is neither this body's own nor among [`Game::child_kinds`].
    UnlistedKind,
    /// This body has nothing left of its [`Game::quota`] for the kind.
    OverQuota,
    /// The state is too long, or the body or its motion is invalid.
    Invalid(InvalidValue),
}

impl<'w, 'a, G: Game> Control<'w, 'a, G> {
    /// The kinds that [`spawn`](Self::spawn) knows: [`Game::child_kinds`] in their order, and then this body's
    /// own, unless it is among them. A game whose kinds are dear to build can spawn from these.
    pub fn spawnable_kinds(&self) -> impl Iterator<Item = &'w G::Kind> + use<'w, 'a, G> {
        self.kinds.spawnable_by(self.spawner.kind).map(|(_, kind)| kind)
    }

    /// Spawns a body, on the server and on each client that predicts this one, and returns its id.
    ///
    /// `kind` is among [`Game::child_kinds`], or is this body's own. One that is spawned in `control` takes
    /// part in this tick's step, and one from `react` in the next. It collides with its parent like any other
    /// body, so start it clear of the muzzle. It can lose parts, and never gain any.
    ///
    /// # Errors
    /// If the kind is not listed, the [quota](Game::quota) is used up, or the body would be invalid.
    pub fn spawn(
        &mut self,
        kind: &G::Kind,
        state: G::State,
        motion: Motion,
    ) -> Result<BodyId, SpawnError> {
        self.queue_child(self.slot_of(kind)?, state, Some(motion))
    }

    /// Spawns a piece of this body: one of the same kind, whose `state` says which parts it has.
    ///
    /// Each point of the piece keeps the place and velocity that it had in this body. So if this body's own
    /// state loses the same parts, mass, momentum and angular momentum are all kept.
    ///
    /// # Errors
    /// If the [quota](Game::quota) for its own kind is used up, or the piece would be invalid.
    pub fn split(&mut self, state: G::State) -> Result<BodyId, SpawnError> {
        self.queue_child(self.spawner.kind, state, None)
    }

    /// How many bodies of this kind its [quota](Game::quota) allows it to spawn now.
    pub fn spawns_left(&self, kind: &G::Kind) -> u32 {
        let quota = self.slot_of(kind).and_then(|slot| self.quota_for(slot));
        quota.map_or(0, |(number, quota)| self.spawner.life.spawns_left(number, &quota))
    }

    /// Despawns this body as the next tick begins. Until then it stays as it is, so that the host can read its
    /// last events and its last state. A peer that drove it is left with no body.
    pub fn despawn(&mut self) {
        self.spawner.life.end = Some(self.tick + 1);
    }

    /// [Despawns](Self::despawn) another body, such as a pickup, unless it is already on its way out. Of all that
    /// try to take one body, only the first succeeds, and in one tick the lowest id is first.
    ///
    /// # Errors
    /// If the body is neither within reach nor in this one's events, if it has been taken or has despawned, or
    /// if this call of the rules has taken 32 others.
    pub fn take(&mut self, id: BodyId) -> Result<(), InvalidValue> {
        let refusal = |rule| InvalidValue::new("taken body", rule);
        let (index, actor) = self.other(id).ok_or(refusal("within reach, or in an event"))?;
        let SpawnQueue { taken, digest, .. } = self.spawner.spawn_queue;
        if actor.life.has_ended(self.tick + 1) || taken.contains(&(index as u32)) {
            return Err(refusal("one that has not been taken or despawned"));
        }
        taken.push(index as u32).or(Err(refusal("one of at most 32 at a time")))?;
        digest.get_or_insert_default().write_u32(id.0);
        Ok(())
    }

    fn slot_of(&self, kind: &G::Kind) -> Result<usize, SpawnError> {
        let found = self.kinds.spawnable_by(self.spawner.kind).find(|&(_, it)| it == kind);
        found.map(|(slot, _)| slot).ok_or(SpawnError::UnlistedKind)
    }

    /// The quota for the kind in `slot`, after a number for that kind that is the same in every pool.
    fn quota_for(&self, slot: usize) -> Result<(u8, Quota), SpawnError> {
        let kinds = self.kinds.get(self.spawner.kind).zip(self.kinds.get(slot));
        let (parent, child) = kinds.ok_or(SpawnError::UnlistedKind)?;
        let quota = self.spawner.game.quota(parent, child);
        quota.check()?;
        Ok((if self.kinds.is_listed(slot) { slot as u8 } else { Life::OWN_KIND }, quota))
    }

    /// With no `motion` the child is a piece of this body.
    fn queue_child(
        &mut self,
        slot: usize,
        state: G::State,
        motion: Option<Motion>,
    ) -> Result<BodyId, SpawnError> {
        let (number, quota) = self.quota_for(slot)?;
        if self.spawner.life.spawns_left(number, &quota) == 0 {
            return Err(SpawnError::OverQuota);
        }
        let (game, kind) = (self.spawner.game, self.kinds.get(slot));
        let kind = kind.ok_or(SpawnError::UnlistedKind)?;
        let motion = self.checked_child(kind, &state, motion)?;

        let (id, seed) = self.free_id(number);
        self.spawner.life.spend(number, &quota);
        let mut life = Life::new(quota.generations_of_child(self.spawner.life.generations), seed);
        life.end = quota.lifetime.map(|ticks| self.tick + ticks);
        let mut buffer = [0; MAX_STATE_LEN];
        let public = postcard::to_slice(&game.conceal(kind, &state), &mut buffer);
        let digest = self.spawner.spawn_queue.digest.get_or_insert_default();
        digest.write_u32(id.0).write_bytes(public.unwrap_or_default());
        digest.write_position(motion.position).write_quat(motion.rotation);
        digest.write_vec3(motion.velocity).write_vec3(motion.spin);

        let Spawner { queue, queued, witness, .. } = &mut self.spawner;
        if **queued < queue.len() && witness.is_none_or(|witness| witness.wants(id)) {
            let sponsor = Some(self.view.body().id());
            queue[queue.len() - 1 - **queued] =
                Some(Actor { sponsor, ..Actor::new(slot, state, life) });
            self.view.world_mut().stash(**queued, id, motion);
            **queued += 1;
        }
        Ok(id)
    }

    /// Fails unless the world would take the child, and returns its motion.
    #[inline(never)]
    fn checked_child(
        &self,
        kind: &G::Kind,
        state: &G::State,
        motion: Option<Motion>,
    ) -> Result<Motion, InvalidValue> {
        check_state(state)?;
        let game = self.spawner.game;
        let mut definition = BodyBuilder::new();
        game.body(kind, state, &mut definition);
        let (mass, parent) = (definition.checked_mass()?, self.body());
        let fits = definition.part_slots() <= Room::for_child(game, kind).parts as usize;
        InvalidValue::require(fits, "a spawned body's part slots", MOST_PARTS)?;
        let inherited = || parent.motion().rebalanced(parent.mass_properties(), &mass).tidied();
        self.view.world().checked_motion(motion.unwrap_or_else(inherited))
    }

    /// An id and a seed for the next child.
    fn free_id(&mut self, kind: u8) -> (BodyId, u64) {
        let (world, queued) = (self.view.world(), *self.spawner.queued);
        let (mut id, seed) =
            self.spawner.life.draw(self.tick, kind, self.spawner.spawn_queue.number);
        self.spawner.spawn_queue.number += 1;
        while world.index_of(id).is_some() || (0..queued).any(|place| world.stashed(place).0 == id)
        {
            id = child_id(id.0 + 1);
            self.spawner.spawn_queue.has_collided = true;
        }
        (id, seed)
    }
}

impl fmt::Display for SpawnError {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::UnlistedKind => f.write_str("the kind is not among the game's child kinds"),
            Self::OverQuota => {
                f.write_str("`Game::quota` allows the body no more of that kind, or none at all")
            }
            Self::Invalid(cause) => cause.fmt(f),
        }
    }
}

impl core::error::Error for SpawnError {}

impl From<InvalidValue> for SpawnError {
    fn from(cause: InvalidValue) -> Self {
        Self::Invalid(cause)
    }
}
