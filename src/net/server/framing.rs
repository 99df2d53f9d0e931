//! The writing of one peer's frames.

use core::time::Duration;

use super::audience::Audience;
use super::known_body::{Choice, Fit, KnownBody};
use super::moment::{Moment, Scratch};
use super::peer_histories::Histories;
use super::pending_events::PendingEvents;
use super::selection::{Load, Selection};
use super::view::View;
use crate::Tick;
use crate::format::{NoRoom, Writer};
use crate::game::Game;
use crate::interest::Watch;
use crate::math::{clamp, max, min};
use crate::net::replication::birth_hash::BirthHash;
use crate::net::replication::bits::BitWriter;
use crate::net::replication::events::write_event;
use crate::net::replication::frame::{FrameSender, IdList, MAX_STEPS, Settings, Span};
use crate::net::replication::hashes::Hashes;
use crate::net::replication::inputs::InputCode;
use crate::net::replication::rank::Rank;
use crate::net::replication::record::{BodyRecord, MAX_RECORD_LEN};
use crate::net::transport::channel::{Conditions, distance};
use crate::net::transport::pacer::{Budget, LEAST_DATAGRAM};
use crate::world::BodyId;

/// Frames pause when none has been acknowledged for this long. A client must step all that it is sent.
const PATIENCE: Duration = Duration::from_secs(5);
/// A frame is begun only if the stream has this much room. Its steps and notices leave half of that.
const LEAST_ROOM: usize = 4096;
/// The lengths of a frame's sections, and the ends of its lists.
const CLOSING_LEN: usize = 16;
/// A datagram's headers, and the fixed parts of a frame and its copy, take about this many bytes.
const OVERHEAD: f32 = 80.0;
/// What every frame needs may take this share of a datagram for the bodies in the player's way, and that
/// share with the bystanders.
const STEADY_SHARES: [f32; 2] = [0.9, 2.0 / 3.0];
/// Later frames wait behind a burst of states. So one that concerns the player holds at most this many
/// seconds of the budget, and one of bystanders that many.
const URGENT_BURST: f32 = 1.0;
const BYSTANDER_BURST: f32 = 0.4;
/// A frame that would wait behind more than this many seconds of the budget is merged with the next, if it can be.
const LONGEST_WAIT: f32 = 0.25;
/// A peer predicts this many seconds more than its round trip, and at most that many.
const EXTRA_LEAD: f32 = 0.1;
const LONGEST_LEAD: f32 = 1.0;
/// Bodies that have not changed are hashed in one frame of this many.
const IDLE_HASH_INTERVAL: u8 = 16;
/// However far behind the frames are, one in this many has room for the notices of them all.
const NOTICE_INTERVAL: u8 = 8;
/// The weight of a frame in the mean length of the events.
const EVENT_GAIN: f32 = 0.125;

/// How far a peer's frames have got.
pub(super) struct Framing {
    /// The tick of the last, unless the next must restart.
    pub(super) tick: Option<Tick>,
    /// The offset of the last restart, until it has arrived.
    restart_at: Option<u32>,
    /// When a frame was last acknowledged, or none was waiting to be.
    acknowledged_at: Duration,
    pub(super) events: PendingEvents,
    /// How many of the journal's changes of the shared data they have covered.
    shared_changes: u64,
    settings: Option<Settings>,
    unhashed_frames: u8,
    /// How many have been written, wrapping round.
    count: u8,
    events_len: f32,
    /// How many have lacked some of their events.
    pub(super) short_of_events: u64,
}

/// What a peer's link can take at this snapshot.
#[derive(Clone, Copy)]
pub(super) struct Supply {
    pub(super) budget: Budget,
    pub(super) tokens: usize,
    pub(super) is_bucket_full: bool,
    pub(super) link: Conditions,
    pub(super) ping: Duration,
    pub(super) max_datagram: usize,
}

/// One frame for one peer.
pub(super) struct FrameWriter<'w, 'm, 'a, 'v, G: Game> {
    pub(super) moment: &'w Moment<'m, 'a, G>,
    pub(super) histories: &'w Histories<'w, 'a, G>,
    pub(super) framing: &'w mut Framing,
    pub(super) view: &'w mut View<'v>,
    pub(super) watch: &'w Watch<'w>,
    pub(super) own: Option<BodyId>,
    pub(super) supply: Supply,
}

impl Framing {
    pub(super) const NEW: Self = Self {
        tick: None,
        restart_at: None,
        acknowledged_at: Duration::ZERO,
        events: PendingEvents::NONE,
        shared_changes: 0,
        settings: None,
        unhashed_frames: 0,
        count: 0,
        events_len: 0.0,
        short_of_events: 0,
    };

    pub(super) fn acknowledge(&mut self, frames: &mut FrameSender, offset: u32, now: Duration) {
        if frames.acknowledge(offset) {
            self.acknowledged_at = now;
        }
        self.restart_at.take_if(|&mut start| frames.has_delivered_past(start));
    }

    /// Whether the client has yet to apply the last restart, or one is due.
    pub(super) const fn is_restarting(&self) -> bool {
        self.tick.is_none() || self.restart_at.is_some()
    }

    /// Notes that the client could not follow the frame at `offset`.
    pub(super) fn note_break(&mut self, offset: u32) {
        if self.restart_at.is_none_or(|start| distance(start, offset) >= 0) {
            self.tick = None;
        }
    }
}

impl<G: Game> FrameWriter<'_, '_, '_, '_, G> {
    /// Queues the frame, unless the stream is too far behind. Returns whether it did. The first `newcomers`
    /// of the ranks are the bodies that the peer has yet to be told of.
    pub(super) fn write(
        mut self,
        frames: &mut FrameSender,
        newcomers: usize,
        scratch: &mut Scratch<'_>,
    ) -> bool {
        let (now, tick, backlog) = (self.moment.now, self.moment.tick(), frames.backlog());
        if frames.len() == 0 {
            self.framing.acknowledged_at = now;
        }
        // A merged frame sends each state once, so the stream catches up.
        let is_recent =
            self.framing.tick.is_some_and(|last| (tick.since(last) as u32) < MAX_STEPS / 2);
        if now.saturating_sub(self.framing.acknowledged_at) > PATIENCE
            || (is_recent && backlog > self.supply.budget.within(LONGEST_WAIT))
            || frames.room() < LEAST_ROOM
            || backlog > self.supply.budget.within(URGENT_BURST)
        {
            return false;
        }
        let (offset, previous) = (frames.end(), self.framing.tick);
        // Repairs go at half speed. Kinds and states on top would leave the frames ever further behind.
        let repairs = 2 * frames.overdue();
        let ticks = previous.map(|last| tick.since(last) as u32).filter(|&it| it <= MAX_STEPS);
        let queued = frames.push(|out| {
            let newcomers = &mut scratch.ranks[..newcomers];
            let is_restart =
                ticks.is_none_or(|ticks| self.write_steps(ticks, newcomers, out).is_err());
            if is_restart {
                out.truncate(0);
                self.write_restart(offset, out);
            }
            let room = self.room_for_notices(is_restart, repairs + backlog + out.len());
            let room = room.min(out.room().saturating_sub(self.room_for_states(is_restart)));
            out.section(|out| {
                self.view.write_notices(self.moment, newcomers, (room, previous), out)
            });
            let waiting = repairs + backlog + out.len();
            let parts_needed = self.select(is_restart, (waiting, out.room()), scratch);
            self.write_states(parts_needed, out);
        });
        debug_assert!(queued.is_ok());
        let journal = self.moment.journal;
        self.framing.count = self.framing.count.wrapping_add(1);
        self.framing.tick = queued.ok().map(|()| tick);
        self.framing.shared_changes = journal.shared_changes;
        self.framing.events.clear(&journal.events);
        queued.is_ok()
    }

    fn write_restart(&mut self, offset: u32, out: &mut Writer<'_>) {
        self.view.forget_children();
        self.moment.judge_members(self.histories, self.view.known_mut(), self.own, 0);
        (self.framing.restart_at, self.framing.settings) = (Some(offset), None);
        Span::Restart { tick: self.moment.tick(), level: self.moment.level.digest() }.write(out);
        out.section(|out| out.put(&self.moment.simulation.shared));
    }

    /// Fails if they would leave too little room for the rest.
    fn write_steps(
        &mut self,
        ticks: u32,
        newcomers: &[Rank],
        out: &mut Writer<'_>,
    ) -> Result<(), NoRoom> {
        let (start, mut inputs) = (self.moment.tick() - ticks, Ok(()));
        self.view.expect_births(self.moment, self.histories, (start, self.own), newcomers);
        self.moment.judge_members(self.histories, self.view.known_mut(), self.own, ticks);
        let birth_hash = self.view.birth_hash();
        let has_birth_hash = birth_hash != BirthHash::NONE
            || self.view.cancelled_births(self.histories, start).next().is_some();
        Span::Steps { ticks, has_birth_hash }.write(out);
        out.section(|out| {
            let held = self
                .view
                .known()
                .iter()
                .filter(|it| it.member.is_predicted && !it.member.is_newborn);
            IdList::write_all(held.filter(|it| !it.member.is_stepped).map(|known| known.id), out);
            if has_birth_hash {
                birth_hash.write(self.view.cancelled_births(self.histories, start), out);
            }
            self.write_shared_changes(start, ticks, out);
            out.section(|out| inputs = self.write_inputs(start, ticks, out));
            out.section(|out| self.write_hashes(start, out));
            self.write_events(out);
        });
        self.view.settle_births();
        inputs.and(if out.room() >= self.room_for_states(false) { Ok(()) } else { Err(NoRoom) })
    }

    /// What the steps and the notices must leave: enough to drop every stepped body.
    fn room_for_states(&self, is_restart: bool) -> usize {
        let most = self.view.known().len().min(self.view.state.room.predicted as usize);
        LEAST_ROOM / 2 + CLOSING_LEN + if is_restart { 0 } else { size_of::<BodyId>() * most }
    }

    fn write_shared_changes(&self, start: Tick, ticks: u32, out: &mut Writer<'_>) {
        let (journal, known) = (self.moment.journal, self.framing.shared_changes);
        out.section(|out| {
            for step in (0..=ticks).take_while(|_| journal.shared_changes > known) {
                if let Some(bytes) = journal.shared_change(start + step, known) {
                    out.put(&(step as u8));
                    out.section(|out| out.bytes(bytes));
                }
            }
        });
    }

    /// The stepped bodies that are still there, each with its index in the world.
    fn stepped(&self) -> impl Iterator<Item = (BodyId, usize)> {
        let stepped = self.view.known().iter().filter(|known| known.member.is_stepped);
        stepped.filter_map(|known| Some((known.id, known.index? as usize)))
    }

    /// The bodies that the confirmed world holds when it is about to run `tick`.
    fn stepped_before(&self, tick: Tick) -> impl Iterator<Item = &KnownBody> {
        self.view.known().iter().filter(|known| known.member.is_stepped).filter(move |known| {
            self.histories.of(known).is_some_and(|history| {
                let is_born = !known.member.is_newborn || tick.is_after(history.born);
                is_born && history.ended.is_none_or(|ended| !tick.is_after(ended))
            })
        })
    }

    fn write_inputs(&self, start: Tick, ticks: u32, out: &mut Writer<'_>) -> Result<(), NoRoom> {
        let (mut code, mut result) = (InputCode::NEW, Ok(()));
        out.fill(|buffer| {
            let mut out = BitWriter::new(buffer);
            result = (0..ticks).try_for_each(|step| {
                let tick = start + step;
                for (place, known) in self.stepped_before(tick).enumerate() {
                    let entry = known.index.map(|it| &self.moment.journal.entries[it as usize]);
                    let inputs = [tick - 1, tick].map(|tick| entry?.input(tick));
                    code.write(
                        place,
                        self.moment.as_known(inputs, self.own == Some(known.id)),
                        &mut out,
                    )?;
                }
                code.end_tick(&mut out)
            });
            out.len().div_ceil(8)
        });
        result
    }

    fn write_hashes(&mut self, start: Tick, out: &mut Writer<'_>) {
        let Moment { simulation, journal, .. } = self.moment;
        let has_changed =
            self.stepped().any(|(_, it)| journal.entries[it].changed_at.is_after(start));
        let is_due = has_changed || self.framing.unhashed_frames + 1 >= IDLE_HASH_INTERVAL;
        self.framing.unhashed_frames = if is_due { 0 } else { self.framing.unhashed_frames + 1 };
        if is_due {
            let fingerprints = self.stepped().map(|(id, index)| match self.own == Some(id) {
                true => simulation.fingerprint(index, &simulation.actor(index).state).0,
                false => journal.entries[index].fingerprint,
            });
            out.bytes(Hashes::new(self.moment.tick(), fingerprints).bytes());
        }
    }

    fn write_events(&mut self, out: &mut Writer<'_>) {
        let (moment, start) = (self.moment, out.len());
        let audience = Audience {
            histories: self.histories,
            known: self.view.known(),
            watch: self.watch,
            own: self.own,
        };
        if audience.may_lack_events() {
            let events = self.framing.events.iter(&moment.journal.events);
            let mut is_short = self.framing.events.is_short;
            for event in events.filter(|event| audience.is_to_be_told(event)) {
                is_short |= out.room() < LEAST_ROOM;
                if out.room() >= LEAST_ROOM {
                    write_event(event, audience.spent_kind(event), moment.tick(), out);
                }
            }
            self.framing.short_of_events += u64::from(is_short);
        }
        self.framing.events_len +=
            EVENT_GAIN * ((out.len() - start) as f32 - self.framing.events_len);
    }

    /// How many bytes of notices can go without holding up the frames, when `waiting` bytes are before them.
    fn room_for_notices(&self, is_restart: bool, waiting: usize) -> usize {
        let Supply { budget, tokens, link, max_datagram, .. } = self.supply;
        let usual = budget.allowance().clamp(LEAST_DATAGRAM, max_datagram) - OVERHEAD as usize / 2;
        // However small the budget, the notices get further. They cannot wait for the frames to get shorter, since a
        // predicted body needs its state in every frame until its new kind has come.
        let least = match waiting < LEAST_DATAGRAM / 2 {
            true => LEAST_DATAGRAM / 4,
            false if is_restart || self.framing.count.is_multiple_of(NOTICE_INTERVAL) => {
                NOTICE_INTERVAL as usize * LEAST_DATAGRAM / 4
            }
            false => 0,
        };
        let room =
            if is_restart { tokens + budget.allowance() } else { usual / link.copies().min(3) };
        room.saturating_sub(waiting).max(least)
    }

    /// Chooses the bodies to predict. Returns what [`Selection::choose`] does.
    fn select(
        &mut self,
        is_restart: bool,
        (waiting, room): (usize, usize),
        scratch: &mut Scratch<'_>,
    ) -> usize {
        let Supply { budget, tokens, is_bucket_full, link, ping, max_datagram } = self.supply;
        let known = self.view.known().len();
        let room = room.saturating_sub(MAX_RECORD_LEN + CLOSING_LEN + size_of::<BodyId>() * known);
        let burst = |bytes: usize| bytes.saturating_sub(waiting).min(room);
        let large = budget.within(BYSTANDER_BURST);
        let usual = budget.allowance().min(max_datagram) as f32;
        let [steady, modest] =
            STEADY_SHARES.map(|share| max(share * usual - OVERHEAD, usual / 4.0));
        let client = self.view.state.room;
        let selection = Selection {
            moment: self.moment,
            own: self.own.and_then(|id| self.moment.simulation.world.index_of(id)),
            lead: clamp(ping.as_secs_f32() + EXTRA_LEAD, 0.0, LONGEST_LEAD),
            state_copies: if link.loss > 0.0 { 2.0 } else { 1.0 },
            limit: Load {
                bodies: self.view.state.less_headroom(client.predicted as usize),
                parts: client.parts as usize,
                steady: steady - min(self.framing.events_len, modest / 2.0),
                burst: burst(budget.within(URGENT_BURST)),
            },
            reserve: steady - modest,
            bystander_burst: match (is_restart, is_bucket_full) {
                (true, _) => [burst(large + tokens); 2],
                (false, true) => [burst(tokens), burst(large)],
                (false, false) => [burst(tokens); 2],
            },
        };
        selection.choose(self.view.known_mut(), scratch)
    }

    fn write_states(&mut self, parts_needed: usize, out: &mut Writer<'_>) {
        let (Moment { simulation, journal, .. }, tick) = (self.moment, self.moment.tick());
        let is_chosen = |known: &KnownBody| known.choice == Choice::Chosen;
        let settings = Settings {
            own: self.own,
            part_limit: self.view.part_limit(simulation, is_chosen),
            parts_needed: parts_needed as u32,
            crowded_out: self.view.state.crowded_out,
            max_datagram: self.supply.max_datagram as u16,
        };
        out.put(&Some(settings).filter(|&it| self.framing.settings.replace(it) != Some(it)));
        let dropped = self.view.known().iter().filter(|it| it.member.is_stepped && !is_chosen(it));
        IdList::write_all(dropped.map(|known| known.id), out);

        let mut ids = IdList::default();
        for known in self.view.known_mut() {
            let (mut is_held, member) = (is_chosen(known), &mut known.member);
            if let Some(index) =
                known.index.filter(|_| is_held && (!member.is_stepped || member.needs_repair))
            {
                let (index, is_own) = (index as usize, self.own == Some(known.id));
                let (actor, last_input) =
                    (simulation.actor(index), journal.entries[index].last_input);
                let state = if is_own { &actor.state } else { actor.public_state() };
                let state = Some(state).filter(|_| known.fit != Fit::Outdated);
                let last_input = last_input.map(|last_input| {
                    if is_own { last_input } else { last_input.concealed(&simulation.game) }
                });
                if out.room() >= MAX_RECORD_LEN + CLOSING_LEN {
                    ids.write(known.id, out);
                    BodyRecord::<G>::write(
                        (simulation.world.body_at(index).state(), &actor.life, state),
                        last_input,
                        tick,
                        out,
                    );
                    member.note_state(tick);
                } else {
                    is_held = member.is_stepped;
                }
            }
            if core::mem::replace(&mut member.is_predicted, is_held) != is_held {
                member.changed_at = Some(tick);
            }
        }
        ids.end(out);
    }
}
