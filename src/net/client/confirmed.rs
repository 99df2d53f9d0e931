//! The confirmed world: the predicted bodies as the server had them, stepped with the inputs that it used.

use super::ClientError;
use super::births::BirthObserver;
use super::desync::{Audit, Desync};
use super::events::EventLog;
use super::known_bodies::KnownBodies;
use super::prediction::Prediction;
use super::track::Track;
use crate::Tick;
use crate::dynamics::Motion;
use crate::format::Reader;
use crate::game::{Actor, Game, LastInput, Simulation, Viewpoint};
use crate::geometry::Level;
use crate::net::replication::birth_hash::{BirthHash, CancelledBirths};
use crate::net::replication::bits::BitReader;
use crate::net::replication::events::read_event;
use crate::net::replication::frame::{Frame, FrameReceiver, IdList, Settings, Span};
use crate::net::replication::hashes::Hashes;
use crate::net::replication::inputs::InputCode;
use crate::net::replication::record::BodyRecord;
use crate::net::replication::seen::Sample;
use crate::net::transport::wire::{PacketError, require};
use crate::world::BodyId;

const NOT_HELD: PacketError = PacketError::Malformed("body id");

pub(super) struct Confirmed<'a, G: Game> {
    /// Its population is the confirmed world. The prediction borrows its rules and kinds.
    pub(super) simulation: Simulation<'a, G>,
    pub(super) settings: Settings,
    pub(super) audit: Audit<'a>,
    pub(super) has_begun: bool,
    /// The digest of the level that the frames are in.
    pub(super) level: Option<u64>,
    /// The offset of a frame that made no sense. The world is then empty until the frames restart.
    pub(super) broken_at: Option<u32>,
    /// How much of the stream of frames the server may take to have been applied.
    pub(super) acknowledged: u32,
    /// How many bytes of frames were last left waiting, if any were.
    backlog: Option<u32>,
    /// The shared data has changed since the prediction took it.
    pub(super) has_new_shared: bool,
    /// So has a body's kind.
    pub(super) has_refit: bool,
}

/// Why a frame could not be applied.
#[derive(Clone, Copy)]
enum Fault {
    Error(ClientError),
    /// The rules have spawned or despawned other bodies than on the server. The audit has reported that.
    BirthHash,
    /// The client has another level.
    Level,
}

impl From<PacketError> for Fault {
    fn from(cause: PacketError) -> Self {
        Self::Error(ClientError::of_frame(cause))
    }
}

/// What else a frame acts on.
pub(super) struct Followers<'f, 'a, G: Game> {
    pub(super) level: &'f Level<'f>,
    pub(super) known_bodies: &'f mut KnownBodies<'a, G::State>,
    pub(super) prediction: &'f mut Prediction<'a, G>,
    pub(super) events: &'f mut EventLog<'a>,
    /// The first thing that has gone wrong.
    pub(super) fault: &'f mut Option<ClientError>,
}

impl<G: Game> Followers<'_, '_, G> {
    pub(super) fn note(&mut self, result: Result<(), PacketError>) {
        *self.fault = self.fault.or(result.err().map(ClientError::of_frame));
    }
}

impl<'a, G: Game> Confirmed<'a, G> {
    pub(super) fn new(mut simulation: Simulation<'a, G>, audit: Audit<'a>) -> Self {
        // The server leaves out any body whose growth its own part slots decide.
        (simulation.viewpoint, simulation.parts.limit) = (Viewpoint::Player(None), usize::MAX);
        let settings = Settings::default();
        Self {
            simulation,
            settings,
            audit,
            has_begun: false,
            level: None,
            broken_at: None,
            acknowledged: 0,
            backlog: None,
            has_new_shared: false,
            has_refit: false,
        }
    }

    pub(super) fn tick(&self) -> Tick {
        self.simulation.world.tick()
    }

    /// Applies the frames that have come whole, up to about a second of them. Returns whether there were any.
    pub(super) fn follow(
        &mut self,
        frames: &mut FrameReceiver,
        others: &mut Followers<'_, 'a, G>,
    ) -> bool {
        let (start, mut ticks) = (frames.next_offset(), 0);
        let backlog = |it: &FrameReceiver| it.acknowledgement().wrapping_sub(it.next_offset());
        // Frames wait for room in the log only while their backlog shrinks, or it could grow without end.
        while ticks < u32::from(self.simulation.world.config().tick_rate())
            && (others.events.has_room()
                || self.backlog.is_some_and(|last| backlog(frames) >= last))
        {
            let offset = frames.next_offset();
            let Some(bytes) = frames.take_message() else { break };
            let frame = Frame::read(bytes).map_err(Fault::from);
            ticks += if let Ok(Frame { span: Span::Steps { ticks, .. }, .. }) = frame {
                ticks
            } else {
                1
            };
            match frame {
                Ok(frame) => self.apply(frame, offset, others),
                Err(cause) => self.note_outcome(Err(cause), offset, others),
            }
        }
        let has_followed = frames.next_offset() != start;
        self.backlog = frames.has_message().then(|| backlog(frames));
        // The server takes a body for known once its frame is acknowledged, so none may be that is waiting.
        if self.backlog.is_none() {
            self.acknowledged = frames.acknowledgement();
        } else if has_followed {
            self.acknowledged = frames.next_offset();
        }
        has_followed
    }

    /// Applies the frame that starts at `offset`.
    fn apply(&mut self, frame: Frame<'_>, offset: u32, others: &mut Followers<'_, 'a, G>) {
        let stepped = match frame.span {
            Span::Restart { tick, level } => {
                self.level = Some(level);
                let restarted = self.restart(tick, frame.steps, others).map_err(Fault::from);
                restarted.and_then(|()| self.check_level(others.level))
            }
            Span::Steps { ticks, has_birth_hash } => {
                let end = self.tick() + ticks;
                let stepped = match (self.has_begun, self.broken_at, self.check_level(others.level))
                {
                    (false, None, _) => Err(PacketError::Malformed("frame").into()),
                    (true, None, Ok(())) => self.step((ticks, has_birth_hash), frame.steps, others),
                    (true, None, Err(cause)) => {
                        self.pass_over(has_birth_hash, frame.steps).and(Err(cause))
                    }
                    (_, Some(_), _) => self.pass_over(has_birth_hash, frame.steps),
                };
                self.simulation.world.set_tick(end);
                stepped
            }
        };
        self.note_outcome(stepped, offset, others);
        // No restart repeats the notices, so they count whatever else goes wrong.
        self.take_notices(frame.notices, others);
        if self.broken_at.is_none() {
            let taken = self.take_states(frame.states, others.known_bodies);
            self.note_outcome(taken, offset, others);
            self.extend_tracks(others.known_bodies, |_| true);
        }
    }

    fn check_level(&self, level: &Level<'_>) -> Result<(), Fault> {
        if self.level == Some(level.digest()) { Ok(()) } else { Err(Fault::Level) }
    }

    /// After a fault in the frame at `offset`, the world is empty until the frames restart.
    fn note_outcome(
        &mut self,
        outcome: Result<(), Fault>,
        offset: u32,
        others: &mut Followers<'_, 'a, G>,
    ) {
        let Err(fault) = outcome else { return };
        if let Fault::Error(cause) = fault {
            *others.fault = others.fault.or(Some(cause));
        }
        self.simulation.clear();
        others.known_bodies.leave_children(self.tick());
        self.broken_at = Some(offset);
    }

    fn restart(
        &mut self,
        tick: Tick,
        shared: Reader<'_>,
        others: &mut Followers<'_, 'a, G>,
    ) -> Result<(), PacketError> {
        self.simulation.clear();
        self.simulation.world.set_tick(tick);
        self.audit.retain(|_| false);
        others.events.forget_until(tick);
        others.known_bodies.leave_children(tick);
        (self.has_begun, self.broken_at) = (true, None);
        self.take_shared(shared)
    }

    fn take_shared(&mut self, bytes: Reader<'_>) -> Result<(), PacketError> {
        (self.simulation.shared, self.has_new_shared) = (bytes.only_value("shared data")?, true);
        Ok(())
    }

    /// Takes only the shared data from steps that cannot be run. They may name the level that the client lacks.
    fn pass_over(&mut self, has_birth_hash: bool, mut from: Reader<'_>) -> Result<(), Fault> {
        let mut left_out = IdList::default();
        while left_out.read(&mut from)?.is_some() {}
        has_birth_hash.then(|| BirthHash::read(&mut from)).transpose()?;
        let mut shared = from.part()?;
        while !shared.is_empty() {
            shared.u8()?;
            self.take_shared(shared.part()?)?;
        }
        Ok(())
    }

    fn step(
        &mut self,
        (ticks, has_birth_hash): (u32, bool),
        mut from: Reader<'_>,
        others: &mut Followers<'_, 'a, G>,
    ) -> Result<(), Fault> {
        self.leave_out(&mut from, others.known_bodies)?;
        let (birth_hash, cancelled_births) = if has_birth_hash {
            BirthHash::read(&mut from)?
        } else {
            (BirthHash::NONE, CancelledBirths::NONE)
        };
        let mut birth_observer = BirthObserver {
            known_bodies: others.known_bodies,
            cancelled_births,
            birth_hash: BirthHash::NONE,
        };
        let (mut shared, inputs, hashes) = (from.part()?, from.part()?, from.part()?.rest());
        let (mut inputs, mut code) = (BitReader::new(inputs.rest()), InputCode::NEW);
        for step in 0..=ticks {
            if shared.rest().first() == Some(&(step as u8)) {
                shared.u8()?;
                self.take_shared(shared.part()?)?;
            }
            if step < ticks {
                self.feed(&mut code, &mut inputs)?;
                self.simulation.tick(others.level, Some(&mut birth_observer));
                others.prediction.allowance.spend(self.simulation.waking_count());
                let kind_of = |id| self.simulation.kind_serial(id, &self.simulation.kinds);
                self.simulation
                    .world
                    .last_events()
                    .for_each(|event| others.events.confirm(event, &kind_of));
            }
        }
        if birth_observer.birth_hash != birth_hash {
            self.audit.note_wrong_birth_hash(self.tick());
            return Err(Fault::BirthHash);
        }
        if has_birth_hash {
            // The server counts on a sample of each newborn, even if it goes on to drop that.
            self.extend_tracks(others.known_bodies, |track| track.newest().is_none());
        }
        shared.end().and(inputs.finish())?;
        if !hashes.is_empty() {
            self.check(hashes)?;
        }
        while !from.is_empty() {
            let (event, spent_kind) = read_event(&mut from, self.tick())?;
            let kind_of = |id| {
                let known = others.known_bodies.get(id).map(|track| track.kind);
                let slot = known.or(spent_kind.map(usize::from));
                slot.map_or(0, |slot| self.simulation.kinds.serial(slot) as u32)
            };
            others.events.confirm(event, &kind_of);
        }
        Ok(())
    }

    /// Takes out the bodies that a frame leaves out. Each one's track keeps its state, for a record that has none.
    fn leave_out(
        &mut self,
        from: &mut Reader<'_>,
        known_bodies: &mut KnownBodies<'_, G::State>,
    ) -> Result<(), PacketError> {
        let mut ids = IdList::default();
        while let Some(id) = ids.read(from)? {
            if let Some((track, state)) = known_bodies.get_mut(id).zip(self.simulation.state(id)) {
                track.state = Some(state.clone());
            }
            self.evict(id).then_some(()).ok_or(NOT_HELD)?;
        }
        Ok(())
    }

    /// Takes out the bodies of a list.
    fn drop_bodies(&mut self, from: &mut Reader<'_>) -> Result<(), PacketError> {
        let mut ids = IdList::default();
        while let Some(id) = ids.read(from)? {
            self.evict(id).then_some(()).ok_or(NOT_HELD)?;
        }
        Ok(())
    }

    /// Returns whether the body was there.
    pub(super) fn evict(&mut self, id: BodyId) -> bool {
        let Simulation { population, kinds, .. } = &mut self.simulation;
        self.audit.retain(|suspect| suspect != id);
        population.world.index_of(id).map(|index| population.evict(index, kinds)).is_some()
    }

    /// Gives each body its input for the coming tick.
    fn feed(&mut self, code: &mut InputCode, from: &mut BitReader<'_>) -> Result<(), PacketError> {
        let (tick, count) = (self.tick(), self.simulation.world.len());
        let mut next = code.read_place(count, from)?;
        for index in 0..count {
            let last_input = &mut self.simulation.actor_mut(index).last_input;
            let mut input = last_input
                .filter(|last_input| last_input.tick == tick - 1)
                .map(|last_input| last_input.input);
            if next == Some(index) {
                input = code.read_input(input, from)?;
                next = code.read_place(count, from)?;
            }
            *last_input = input.map(|input| LastInput { input, tick }).or(*last_input);
        }
        Ok(())
    }

    fn check(&mut self, theirs: &[u8]) -> Result<(), PacketError> {
        let simulation = &self.simulation;
        let fingerprint = |index| simulation.fingerprint(index, &simulation.actor(index).state).0;
        let ours = Hashes::new(self.tick(), (0..simulation.world.len()).map(fingerprint));
        require(ours.bytes().len() == theirs.len(), "hash")?;
        self.audit.compare(&simulation.world, &ours, theirs);
        Ok(())
    }

    fn take_states(
        &mut self,
        mut from: Reader<'_>,
        known_bodies: &KnownBodies<'_, G::State>,
    ) -> Result<(), Fault> {
        self.settings = from.value::<Option<_>>("settings")?.unwrap_or(self.settings);
        self.simulation.viewpoint = Viewpoint::Player(self.settings.own);
        self.drop_bodies(&mut from)?;
        // A body may be out of bounds, where it could not be inserted.
        let inside = Motion::at(self.simulation.world.config().bounds().center());
        let (tick, mut ids) = (self.tick(), IdList::default());
        while let Some(id) = ids.read(&mut from)? {
            let record = BodyRecord::<G>::read(&mut from, tick)?;
            let track = known_bodies.get(id).filter(|track| track.is_known()).ok_or(NOT_HELD)?;
            let (state, bytes) = record.state.unzip();
            let state = state.or_else(|| track.state.clone()).ok_or(NOT_HELD)?;
            // Only a repair replaces a body that has been stepped.
            if let Some(index) = self.simulation.world.index_of(id) {
                let report = |difference| self.audit.report(Desync::Repaired { tick, difference });
                self.simulation.diff_body(
                    index,
                    (&record.physics, &record.life, bytes.unwrap_or_default()),
                    report,
                );
                self.evict(id);
            }
            let index =
                self.simulation.insert(id, Actor::new(track.kind, state, record.life), inside);
            let index = index.map_err(|cause| Fault::Error(ClientError::BadBody(cause)))?;
            self.simulation.world.set_state(index, &record.physics);
            self.simulation.actor_mut(index).last_input = record.last_input;
        }
        Ok(from.end()?)
    }

    /// A predicted body keeps a track too, to be drawn from when it stops being predicted.
    fn extend_tracks(
        &self,
        known_bodies: &mut KnownBodies<'_, G::State>,
        is_due: impl Fn(&Track<G::State>) -> bool,
    ) {
        let simulation = &self.simulation;
        for (index, body) in simulation.world.bodies().enumerate() {
            let Some(track) = known_bodies.get_mut(body.id()).filter(|track| is_due(track)) else {
                continue;
            };
            let (kind, state) = (simulation.kind_at(index), simulation.actor(index).public_state());
            let details = (body.mover_clock(), simulation.game.redact(kind, state));
            track.push(self.tick(), Sample::of(body), Some(details));
        }
    }
}
