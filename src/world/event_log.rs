//! How the events of a step are kept.
//!
//! An event between two bodies is kept once, and counts against the quota of one of them. A hit
//! goes to the one that has recorded fewer, so a body is told of any number of others that hit it.

use core::ops::Range;

use bytemuck::{Pod, Zeroable};

use super::scratch::{CELLS_PER_SLOT, POOL_CELLS, Scratch, fits};
use super::tolerance::{MAX_CONTACTS, MAX_HITS, MAX_ZONES};
use super::{BodyId, EventKind, Limit};
use crate::math::{Lanes, Position, Vec3, set_bits};
use crate::order::sort_by_key;
use crate::world::cells::carve_shared;

/// For each body: its hits, and the contacts that it has lost and gained.
const PAIR_NOTES: usize = MAX_HITS + 2 * MAX_CONTACTS;
/// With those and a crush, all that is noted before the moves end.
const EARLY_NOTES: usize = PAIR_NOTES + 1;
/// With those, one for each zone or sensor that it is in, and one each for the level, the world's bounds and its mishaps.
#[allow(dead_code, reason = "Rust 1.88 overlooks a use in a `const` assertion")]
const NOTES: usize = EARLY_NOTES + MAX_ZONES + 3;
/// By their discriminants.
const LIMITS: [Limit; 5] =
    [Limit::Hits, Limit::Zones, Limit::Impacts, Limit::Overlaps, Limit::Sensors];

const _: () = {
    let (hits, note) = (MAX_HITS * size_of::<Hit>(), size_of::<Note>());
    assert!(hits.is_multiple_of(size_of::<Lanes>()) && fits(hits + EARLY_NOTES * note, POOL_CELLS));
    assert!(fits(
        hits + NOTES * note + (PAIR_NOTES + MAX_ZONES) * size_of::<u32>(),
        CELLS_PER_SLOT
    ));
};

/// What a note says. One body's events come in this order.
#[derive(Clone, Copy, PartialEq)]
pub(super) enum Topic {
    PartedFromLevel,
    TouchedLevel,
    Parted,
    Touched,
    Crushed,
    HitLevel,
    Hit,
    Entered,
    Stayed,
    Left,
    /// It was entered and left within the tick.
    Crossed,
    /// These three are a sensor's, about a visitor.
    BodyEntered,
    BodyLeft,
    BodyCrossed,
    OutOfBounds,
    /// It passed some limits, or some of its joints broke.
    Mishaps,
}

const TOPICS: [Topic; 16] = {
    use Topic::*;
    [
        PartedFromLevel,
        TouchedLevel,
        Parted,
        Touched,
        Crushed,
        HitLevel,
        Hit,
        Entered,
        Stayed,
        Left,
        Crossed,
        BodyEntered,
        BodyLeft,
        BodyCrossed,
        OutOfBounds,
        Mishaps,
    ]
};

/// Stands for a triangle of the host's, which belongs to no piece.
pub(super) const NO_PIECE: u32 = u32::MAX;
const TOPIC_SHIFT: u32 = 24;

/// One event. That of two bodies is noted for the sensor, or else for the one with the lesser id.
#[derive(Clone, Copy, Pod, Zeroable)]
#[repr(C)]
struct Note {
    body: u32,
    /// The other body, a piece of the level or a bit for each limit and above those for each joint.
    subject: u32,
    /// The topic, and below it the place of a hit's details.
    code: u32,
}

/// The details of a hit.
#[derive(Clone, Copy, Pod, Zeroable)]
#[repr(C)]
pub(super) struct Hit {
    /// Three `f64`, in a form that needs no padding.
    point: [u32; 6],
    /// Towards the body of its note, which is the first of each pair here.
    normal: Vec3,
    speed: f32,
    impulse: f32,
    parts: [u16; 2],
    local_points: [Vec3; 2],
    note: u32,
}

/// Where on a body it was hit.
#[derive(Clone, Copy, Default)]
pub(super) struct HitSite {
    pub(super) part: u16,
    pub(super) local_point: Vec3,
}

/// The room that the body in `slot` has for hits, of which it has used `count`.
#[derive(Clone, Copy)]
pub(super) struct Quota {
    pub(super) slot: usize,
    pub(super) count: u8,
}

/// What became of a hit.
pub(super) enum Recorded {
    /// It was added to the quota of this slot.
    By(usize),
    /// It or an earlier hit between the same two stands for both.
    AsRepeat,
    /// It or a softer hit is left out: one of this body, with this other or the level.
    Dropping(BodyId, Option<BodyId>),
}

/// How much of the log is in use.
#[derive(Clone, Copy, Debug)]
pub(super) struct LogLen {
    /// How many slots have room for hits before the notes.
    slots: usize,
    notes: usize,
    mirrored: usize,
}

/// Writes the log during a step.
pub(super) struct LogWriter<'s> {
    /// [`MAX_HITS`] for each slot.
    hits: &'s mut [Hit],
    notes: &'s mut [Note],
    len: usize,
}

/// Reads the log after a step.
#[derive(Clone, Copy)]
pub(super) struct Log<'s> {
    hits: &'s [Hit],
    /// Sorted by body.
    notes: &'s [Note],
    /// The places of the notes that two bodies share, sorted by subject.
    mirrored: &'s [u32],
}

/// An event as one of its bodies sees it.
#[derive(Clone, Copy)]
pub(super) struct BodyEvent {
    pub(super) body: BodyId,
    pub(super) other: Option<BodyId>,
    pub(super) kind: EventKind,
}

impl Topic {
    /// Whether it says the same of either of two bodies.
    const fn is_symmetric(self) -> bool {
        matches!(self, Self::Parted | Self::Touched | Self::Hit)
    }

    /// Whether its subject is a body that is told too.
    const fn is_mutual(self) -> bool {
        self.is_symmetric()
            || matches!(self, Self::BodyEntered | Self::BodyLeft | Self::BodyCrossed)
    }
}

impl Note {
    fn new(body: BodyId, topic: Topic, subject: u32) -> Self {
        let is_swapped = topic.is_symmetric() && subject < body.0;
        let (body, subject) = if is_swapped { (subject, body.0) } else { (body.0, subject) };
        Self { body, subject, code: (topic as u32) << TOPIC_SHIFT }
    }

    fn topic(&self) -> Topic {
        TOPICS[(self.code >> TOPIC_SHIFT) as usize]
    }

    fn order(&self) -> (u32, u32, u32) {
        (self.body, self.code >> TOPIC_SHIFT, self.subject)
    }
}

impl Hit {
    /// `normal` points towards the body that it is recorded for, and the first site is on that.
    pub(super) fn new(
        (point, normal): (Position, Vec3),
        (speed, impulse): (f32, f32),
        sites: [HitSite; 2],
    ) -> Self {
        let (parts, local_points) = (sites.map(|it| it.part), sites.map(|it| it.local_point));
        let point = bytemuck::must_cast(point.to_array());
        Self { point, normal, speed, impulse, parts, local_points, note: 0 }
    }

    /// As the other body has it.
    fn mirrored(mut self) -> Self {
        self.parts.reverse();
        self.local_points.reverse();
        Self { normal: -self.normal, ..self }
    }

    fn kind(&self, piece: Option<u32>) -> EventKind {
        let Self { normal, speed, impulse, local_points: [local_point, other_local_point], .. } =
            *self;
        let point = bytemuck::must_cast::<_, [f64; 3]>(self.point).into();
        let [part, other_part] = self.parts.map(u32::from);
        EventKind::Hit {
            point,
            normal,
            speed,
            impulse,
            piece,
            part,
            local_point,
            other_part,
            other_local_point,
        }
    }
}

impl Quota {
    const fn places(&self) -> Range<usize> {
        self.slot * MAX_HITS..self.slot * MAX_HITS + self.count as usize
    }
}

impl LogLen {
    pub(super) const EMPTY: Self = Self { slots: 0, notes: 0, mirrored: 0 };

    /// Whether the log has run on into the records.
    pub(super) const fn is_past_pool(&self) -> bool {
        let bytes = self.slots * MAX_HITS * size_of::<Hit>()
            + self.notes * size_of::<Note>()
            + self.mirrored * size_of::<u32>();
        !fits(bytes, self.slots * POOL_CELLS)
    }
}

impl<'s> LogWriter<'s> {
    /// Starts the log in the scratch's pool, while the records are still in use.
    #[inline]
    pub(super) fn in_pool(pool: &'s mut [Lanes]) -> Self {
        let slots = pool.len() / POOL_CELLS;
        Self::new(pool, slots, 0)
    }

    /// Goes on in the whole scratch, after `len` notes.
    #[inline]
    pub(super) fn resume(scratch: &'s mut Scratch<'_>, len: usize) -> Self {
        let slots = scratch.0.len();
        Self::new(scratch.0.as_flattened_mut(), slots, len)
    }

    #[cfg_attr(not(target_os = "none"), inline(always))]
    fn new(cells: &'s mut [Lanes], slots: usize, len: usize) -> Self {
        const HIT_CELLS: usize = MAX_HITS * size_of::<Hit>() / size_of::<Lanes>();
        let (hits, notes) = cells.split_at_mut(slots * HIT_CELLS);
        let hits = bytemuck::must_cast_slice_mut(hits.as_chunks_mut::<HIT_CELLS>().0);
        let words: &mut [u32] = bytemuck::must_cast_slice_mut(notes);
        Self { hits, notes: bytemuck::must_cast_slice_mut(words.as_chunks_mut::<3>().0), len }
    }

    /// How many notes it has.
    #[inline]
    pub(super) const fn len(&self) -> usize {
        self.len
    }

    pub(super) fn note(&mut self, body: BodyId, topic: Topic, subject: u32) {
        self.push(Note::new(body, topic, subject));
    }

    pub(super) fn mishaps(
        &mut self,
        body: BodyId,
        limits: impl Iterator<Item = Limit>,
        broken_joints: u8,
    ) {
        let joints = u32::from(broken_joints) << LIMITS.len();
        self.note(
            body,
            Topic::Mishaps,
            limits.fold(joints, |bits, limit| bits | 1 << limit as u32),
        );
    }

    /// Records a hit of `body`, in the emptier of its own quota and that of the other body, if that
    /// has one. Of two hits on the level or on one body, the harder is kept. If there is no room, the
    /// softest gives way.
    pub(super) fn hit(
        &mut self,
        (body, topic, subject): (BodyId, Topic, u32),
        (ours, theirs): (Quota, Option<Quota>),
        hit: Hit,
    ) -> Recorded {
        let note = Note::new(body, topic, subject);
        let hit = if note.body == body.0 { hit } else { hit.mirrored() };
        let recorded = || ours.places().chain(theirs.map_or(0..0, |it| it.places()));
        let is_repeat = |&place: &usize| {
            let old = &self.notes[self.hits[place].note as usize];
            old.topic() == topic && (topic == Topic::HitLevel || old.order() == note.order())
        };
        if let Some(place) = recorded().find(is_repeat) {
            self.keep_harder(place, note, hit);
            return Recorded::AsRepeat;
        }
        let emptier = theirs.filter(|it| it.count < ours.count).unwrap_or(ours);
        if usize::from(emptier.count) < MAX_HITS {
            let place = emptier.places().end;
            self.hits[place] = Hit { note: self.len as u32, ..hit };
            self.push(Note { code: note.code | place as u32, ..note });
            return Recorded::By(emptier.slot);
        }
        let impulse = |place: usize| self.hits[place].impulse;
        let softest = recorded().min_by(|&a, &b| impulse(a).total_cmp(&impulse(b)));
        let dropped = softest.map_or(note, |place| self.keep_harder(place, note, hit));
        let other = dropped.topic().is_mutual().then_some(BodyId(dropped.subject));
        Recorded::Dropping(BodyId(dropped.body), other)
    }

    /// Puts a hit at `place` if it is harder than the one there. Returns the note of the softer.
    fn keep_harder(&mut self, place: usize, note: Note, hit: Hit) -> Note {
        let old = self.hits[place];
        if old.impulse < hit.impulse {
            self.hits[place] = Hit { note: old.note, ..hit };
            let note = Note { code: note.code | place as u32, ..note };
            core::mem::replace(&mut self.notes[old.note as usize], note)
        } else {
            note
        }
    }

    fn push(&mut self, note: Note) {
        self.notes[self.len] = note;
        self.len += 1;
    }

    /// Sorts the log, so that it does not show the order in which the step worked.
    #[inline]
    pub(super) fn finish(self) -> LogLen {
        if self.len == 0 { LogLen::EMPTY } else { self.sort() }
    }

    fn sort(self) -> LogLen {
        let (notes, rest) = self.notes.split_at_mut(self.len);
        notes.sort_unstable_by_key(Note::order);
        let mirrored: &mut [u32] = bytemuck::must_cast_slice_mut(rest);
        let mut len = 0;
        for place in (0..notes.len()).filter(|&place| notes[place].topic().is_mutual()) {
            mirrored[len] = place as u32;
            len += 1;
        }
        let key = |place: u32| u64::from(notes[place as usize].subject) << 32 | u64::from(place);
        sort_by_key(&mut mirrored[..len], &key);
        LogLen { slots: self.hits.len() / MAX_HITS, notes: self.len, mirrored: len }
    }
}

impl<'s> Log<'s> {
    #[inline]
    pub(super) fn new(mut cells: &'s [Lanes], len: LogLen) -> Self {
        let hits = carve_shared(&mut cells, len.slots * MAX_HITS);
        let note_words = len.notes * size_of::<Note>() / size_of::<u32>();
        let (notes, mirrored) =
            carve_shared::<u32>(&mut cells, note_words + len.mirrored).split_at(note_words);
        Self { hits, notes: bytemuck::cast_slice(notes), mirrored }
    }

    /// Every event once, from the side of the first of its bodies for which `is_there` holds.
    pub(super) fn all(self, is_there: impl Fn(BodyId) -> bool) -> impl Iterator<Item = BodyEvent> {
        self.notes.iter().flat_map(move |note| {
            let is_mirrored = !is_there(BodyId(note.body));
            let is_told =
                !is_mirrored || (note.topic().is_mutual() && is_there(BodyId(note.subject)));
            is_told.then(|| self.tell(note, is_mirrored)).into_iter().flatten()
        })
    }

    /// The events of one body, from its side.
    pub(super) fn of(self, BodyId(id): BodyId) -> impl Iterator<Item = BodyEvent> {
        let own = &self.notes[self.notes.partition_point(|note| note.body < id)..];
        let own = own.iter().take_while(move |note| note.body == id);
        let note_at = move |&place: &u32| &self.notes[place as usize];
        let first = self.mirrored.partition_point(|place| note_at(place).subject < id);
        let mirrored = self.mirrored[first..].iter().map(note_at);
        let mirrored = mirrored.take_while(move |note| note.subject == id);
        let sides = own.map(|note| (note, false)).chain(mirrored.map(|note| (note, true)));
        sides.flat_map(move |(note, is_mirrored)| self.tell(note, is_mirrored))
    }

    /// The events that a note stands for.
    fn tell(self, note: &Note, is_mirrored: bool) -> impl Iterator<Item = BodyEvent> + use<'s> {
        let (note, topic) = (*note, note.topic());
        let count = match topic {
            Topic::Crossed | Topic::BodyCrossed => 2,
            Topic::Mishaps => note.subject.count_ones(),
            _ => 1,
        };
        let (body, subject) =
            if is_mirrored { (note.subject, note.body) } else { (note.body, note.subject) };
        let other = (topic.is_mutual() || topic == Topic::Crushed).then_some(BodyId(subject));
        (0..count as usize).filter_map(move |nth| {
            let kind = self.kind(&note, nth)?;
            let kind = if is_mirrored { kind.mirrored()? } else { kind };
            Some(BodyEvent { body: BodyId(body), other, kind })
        })
    }

    /// One of a note's events, from the side of its body.
    fn kind(self, note: &Note, nth: usize) -> Option<EventKind> {
        let subject = note.subject;
        let hit = || &self.hits[(note.code & ((1 << TOPIC_SHIFT) - 1)) as usize];
        Some(match (note.topic(), nth) {
            (Topic::Parted | Topic::PartedFromLevel, _) => EventKind::Parted,
            (Topic::Touched | Topic::TouchedLevel, _) => EventKind::Touched,
            (Topic::Crushed, _) => EventKind::Crushed,
            (Topic::HitLevel, _) => hit().kind((subject != NO_PIECE).then_some(subject)),
            (Topic::Hit, _) => hit().kind(None),
            (Topic::Entered, _) | (Topic::Crossed, 0) => EventKind::Entered(subject),
            (Topic::Stayed, _) => EventKind::Stayed(subject),
            (Topic::Left | Topic::Crossed, _) => EventKind::Left(subject),
            (Topic::BodyEntered, _) | (Topic::BodyCrossed, 0) => EventKind::BodyEntered,
            (Topic::BodyLeft | Topic::BodyCrossed, _) => EventKind::BodyLeft,
            (Topic::OutOfBounds, _) => EventKind::OutOfBounds,
            (Topic::Mishaps, _) => match set_bits(subject).nth(nth)? {
                bit if bit < LIMITS.len() => EventKind::OverLimit(LIMITS[bit]),
                bit => EventKind::JointBroke((bit - LIMITS.len()) as u32),
            },
        })
    }
}
