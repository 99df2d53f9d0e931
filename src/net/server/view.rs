//! Which bodies and kinds a peer knows, kept in step with the world by reliable messages.
//!
//! Messages are made from the difference between the view and the world, whenever the stream has
//! room. So no amount of spawning can overflow a queue, and a body that comes and goes while the
//! stream is full is never mentioned.

use crate::game::{Game, Simulation};
use crate::math::{Vec3, max};
use crate::net::channel::Sender;
use crate::net::packet::Message;
use crate::net::wire::NoRoom;
use crate::world::BodyId;

/// A known body counts as this share of its distance, so that the edge of a view does not flicker.
const STICKINESS: f32 = 0.8;

/// A body that the peer has been told of.
#[derive(Clone, Copy)]
pub(super) struct KnownBody {
    id: BodyId,
    kind_slot: u32,
}

impl KnownBody {
    pub(super) const EMPTY: Self = Self { id: BodyId(0), kind_slot: 0 };
}

/// What one slot of the client's pool of kinds holds.
#[derive(Clone, Copy)]
pub(super) struct KnownKind {
    serial: u64,
    users: u32,
}

impl KnownKind {
    pub(super) const EMPTY: Self = Self { serial: 0, users: 0 };
}

/// One of the world's bodies, as it matters to the peer in hand.
#[derive(Clone, Copy)]
pub(super) struct Rank {
    pub(super) index: usize,
    pub(super) is_known: bool,
    distance: f32,
}

impl Rank {
    pub(super) const EMPTY: Self = Self { index: 0, is_known: false, distance: 0.0 };

    fn nearer_first(a: &Self, b: &Self) -> core::cmp::Ordering {
        a.distance.total_cmp(&b.distance).then(a.index.cmp(&b.index))
    }
}

pub(super) struct ViewState {
    len: usize,
    body_limit: usize,
    kind_limit: usize,
    /// Where the peer's body is, or last was.
    focus: Vec3,
    /// The known body whose turn it is to have its pose sent.
    next_pose: usize,
}

impl ViewState {
    pub(super) const NEW: Self =
        Self { len: 0, body_limit: 0, kind_limit: 0, focus: Vec3::ZERO, next_pose: 0 };

    /// Notes what the client has room for.
    pub(super) fn limit_to(&mut self, bodies: u32, kinds: u32) {
        (self.body_limit, self.kind_limit) = (bodies as usize, kinds as usize);
    }

    /// The known `bodies`, each once, going on from the last one that an earlier call yielded.
    pub(super) fn in_turn(&mut self, bodies: &[KnownBody]) -> impl Iterator<Item = BodyId> {
        (0..self.len).map(|_| {
            let place = self.next_pose % self.len;
            self.next_pose = place + 1;
            bodies[place].id
        })
    }
}

/// A peer's view, with its share of the server's tables.
pub(super) struct View<'v> {
    pub(super) state: &'v mut ViewState,
    /// The first `state.len` are in use, in id order.
    pub(super) bodies: &'v mut [KnownBody],
    pub(super) kinds: &'v mut [KnownKind],
}

impl View<'_> {
    /// Brings the view as near to what the peer should know as `stream` has room for. Returns those
    /// bodies, nearest first. `ranks` is scratch, with room for every body.
    pub(super) fn update<'r, G: Game>(
        &mut self,
        simulation: &Simulation<'_, G>,
        own: Option<usize>,
        stream: &mut Sender,
        ranks: &'r mut [Rank],
    ) -> &'r [Rank] {
        let (wanted, unwanted) = self.rank(simulation, own, ranks);
        // A full stream only puts the rest off until the next snapshot.
        let _ = self
            .forget(simulation, unwanted, stream)
            .and_then(|()| self.introduce(simulation, wanted, stream));
        wanted
    }

    /// Splits the world's bodies into those that the peer should know, nearest first, and the rest.
    fn rank<'r, G: Game>(
        &mut self,
        simulation: &Simulation<'_, G>,
        own: Option<usize>,
        ranks: &'r mut [Rank],
    ) -> (&'r mut [Rank], &'r mut [Rank]) {
        let world = &simulation.world;
        if let Some(own) = own {
            self.state.focus = world.body_at(own).position();
        }
        let ranks = &mut ranks[..world.len()];
        let mut known = self.known().iter().peekable();
        for (index, (rank, body)) in ranks.iter_mut().zip(world.bodies()).enumerate() {
            while known.next_if(|known| known.id < body.id()).is_some() {}
            let is_known = known.peek().is_some_and(|known| known.id == body.id());
            let gap = max(body.position().distance(self.state.focus) - body.bounding_radius(), 0.0);
            let distance = if is_known { gap * STICKINESS } else { gap };
            let distance = if Some(index) == own { -1.0 } else { distance };
            *rank = Rank { index, is_known, distance };
        }
        let limit = self.body_limit().min(ranks.len());
        if limit < ranks.len() {
            ranks.select_nth_unstable_by(limit, Rank::nearer_first);
        }
        let (wanted, unwanted) = ranks.split_at_mut(limit);
        wanted.sort_unstable_by(Rank::nearer_first);
        (wanted, unwanted)
    }

    fn forget<G: Game>(
        &mut self,
        simulation: &Simulation<'_, G>,
        unwanted: &[Rank],
        stream: &mut Sender,
    ) -> Result<(), NoRoom> {
        for place in (0..self.state.len).rev() {
            if simulation.world.index_of(self.bodies[place].id).is_none() {
                self.leave(place, stream)?;
            }
        }
        for rank in unwanted.iter().filter(|rank| rank.is_known) {
            if let Ok(place) = self.place_of(simulation.world.body_at(rank.index).id()) {
                self.leave(place, stream)?;
            }
        }
        Ok(())
    }

    fn leave(&mut self, place: usize, stream: &mut Sender) -> Result<(), NoRoom> {
        let KnownBody { id, kind_slot } = self.bodies[place];
        stream.push(|out| out.value(&Message::<()>::Leave { id: id.0 }))?;
        self.kinds[kind_slot as usize].users -= 1;
        self.bodies.copy_within(place + 1..self.state.len, place);
        self.state.len -= 1;
        Ok(())
    }

    /// There is room for all that are `wanted`, because all others have been forgotten.
    fn introduce<G: Game>(
        &mut self,
        simulation: &Simulation<'_, G>,
        wanted: &mut [Rank],
        stream: &mut Sender,
    ) -> Result<(), NoRoom> {
        for rank in wanted.iter_mut().filter(|rank| !rank.is_known) {
            let id = simulation.world.body_at(rank.index).id();
            let Some(slot) = self.provide_kind(simulation, rank.index, stream)? else { continue };
            stream.push(|out| out.value(&Message::<()>::Enter { id: id.0, slot }))?;
            let (Ok(place) | Err(place)) = self.place_of(id);
            self.bodies.copy_within(place..self.state.len, place + 1);
            self.bodies[place] = KnownBody { id, kind_slot: slot };
            self.kinds[slot as usize].users += 1;
            self.state.len += 1;
            rank.is_known = true;
        }
        Ok(())
    }

    /// The client's slot for the kind of the body at `index`, which is sent if it is not there.
    /// `None` if every slot is in use.
    fn provide_kind<G: Game>(
        &mut self,
        simulation: &Simulation<'_, G>,
        index: usize,
        stream: &mut Sender,
    ) -> Result<Option<u32>, NoRoom> {
        let serial = simulation.kinds.serial(simulation.actor(index).kind);
        let mut slots = (0..).zip(self.kinds.iter()).take(self.state.kind_limit);
        let unused = slots.clone().filter(|(_, known)| known.users == 0);
        if let Some((slot, _)) = slots.find(|(_, known)| known.serial == serial) {
            return Ok(Some(slot));
        }
        let Some((slot, _)) = unused.min_by_key(|(_, known)| known.serial) else { return Ok(None) };
        stream.push(|out| out.value(&Message::Kind { slot, kind: simulation.kind_at(index) }))?;
        self.kinds[slot as usize].serial = serial;
        Ok(Some(slot))
    }

    fn body_limit(&self) -> usize {
        self.state.body_limit.min(self.bodies.len())
    }

    fn known(&self) -> &[KnownBody] {
        &self.bodies[..self.state.len]
    }

    fn place_of(&self, id: BodyId) -> Result<usize, usize> {
        self.known().binary_search_by_key(&id, |known| known.id)
    }
}
