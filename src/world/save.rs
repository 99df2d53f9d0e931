//! Saving, restoring and hashing a world. `docs/formats.md` gives the layout.

use super::blueprint::{self, Items};
use super::definition::Definition;
use super::{Body, BodyId, BodyState, World, WorldConfig, WorldError};
use crate::format::{Reader, Tag, Writer};
use crate::geometry::Aabb;
use crate::math::Digest;
use crate::{FormatError, Tick};

const MAGIC: Tag = *b"BSPW";
const VERSION: u16 = 2;
const SETTINGS: Tag = *b"CONF";
const BODIES: Tag = *b"BODY";

/// How many of the latest different definitions a body may refer back to, rather than repeat.
const RECENT_DEFINITIONS: usize = 8;

/// A saved world that has been checked to its last byte, so that reading its bodies cannot fail
/// half-way.
pub(super) struct Saved<'b> {
    pub(super) tick: Tick,
    pub(super) config: WorldConfig,
    pub(super) bodies: Reader<'b>,
    len: usize,
    parts: usize,
}

impl<'b> Saved<'b> {
    pub(super) fn read(mut input: Reader<'b>) -> Result<Self, FormatError> {
        input.header(MAGIC, VERSION)?;
        let (tick, config) = read_settings(input.chunk(SETTINGS)?)?;
        let bodies = input.chunk(BODIES)?;
        input.finish()?;
        let mut parts = 0;
        let len = read_bodies(bodies.clone(), |_, body, _| parts += body.definition.span.len())?;
        Ok(Self { tick, config, bodies, len, parts })
    }
}

impl World<'_> {
    /// How many bytes [`Self::save`] would write now. A rolling ball takes about 90.
    pub fn saved_len(&self) -> usize {
        let mut counter = Writer::new(&mut []);
        self.write(&mut counter);
        counter.len()
    }

    /// Writes the settings, the tick and every body to the start of `buffer`, and returns how many
    /// bytes that took. Equal worlds give equal bytes, on every platform.
    ///
    /// # Errors
    /// If the buffer is too short. What it holds is then unspecified.
    pub fn save(&self, buffer: &mut [u8]) -> Result<usize, WorldError> {
        let room = buffer.len();
        let mut out = Writer::new(buffer);
        self.write(&mut out);
        let needed = out.len();
        if needed <= room { Ok(needed) } else { Err(WorldError::BufferTooShort { needed }) }
    }

    /// Makes this world the one that was saved, settings included. From then on it steps bit for bit
    /// as that one did, whatever it held before and whatever its capacity. It has no events yet.
    ///
    /// # Errors
    /// If `saved` is not exactly what [`Self::save`] wrote, or holds more than there is room for.
    pub fn restore(&mut self, saved: &[u8]) -> Result<(), WorldError> {
        self.restore_from(Reader::new(saved))
    }

    pub(crate) fn restore_from(&mut self, saved: Reader<'_>) -> Result<(), WorldError> {
        let Saved { tick, config, bodies, len, parts } = Saved::read(saved)?;
        self.pool.check_room(self.pool.len, parts)?;
        let capacity = self.capacity();
        let slots = self.slots.get_mut(..len).ok_or(WorldError::Full { capacity })?;
        self.pool.len = 0;
        read_bodies(bodies, |index, mut body, items| {
            body.definition.span.start = self.pool.append(items);
            slots[index].body = body;
        })?;
        if len == self.len {
            self.broad_phase.invalidate();
        } else {
            self.broad_phase.reset(slots);
        }
        (self.tick, self.config, self.len) = (tick, config, len);
        Ok(())
    }

    /// A hash of everything that [`Self::save`] writes. Worlds with equal digests step alike.
    pub fn digest(&self) -> u64 {
        let mut digest = Digest::new();
        // No record is longer than a body's state.
        let mut buffer = [0; BodyState::MAX_ENCODED_LEN];
        let mut add = |write: &dyn Fn(&mut Writer<'_>)| {
            let mut out = Writer::new(&mut buffer);
            write(&mut out);
            let len = out.len();
            digest.write_bytes(&buffer[..len]);
        };
        add(&|out| self.write_settings(out));
        for body in self.bodies() {
            add(&|out| {
                out.put(&body.id);
                blueprint::write_recipe(out, &body.definition);
            });
            body.definition
                .items(&self.pool.slots)
                .for_each(|item| add(&|out| blueprint::write_item(out, &item)));
            add(&|out| body.state.write(out));
        }
        digest.finish()
    }

    pub(crate) fn write(&self, out: &mut Writer<'_>) {
        out.header(MAGIC, VERSION);
        out.chunk(SETTINGS, |out| self.write_settings(out));
        out.chunk(BODIES, |out| self.write_bodies(out));
    }

    fn write_settings(&self, out: &mut Writer<'_>) {
        let WorldConfig { tick_rate, gravity, up, bounds, bounce_threshold, sleeping } =
            self.config;
        out.put(&(
            self.tick.0,
            tick_rate,
            gravity,
            up,
            bounds.min,
            bounds.max,
            bounce_threshold,
            sleeping,
        ));
    }

    fn write_bodies(&self, out: &mut Writer<'_>) {
        out.put(&(self.len as u32));
        let mut recent = Recent::<&Definition>::new();
        let mut previous_id = 0;
        for body in self.bodies() {
            let (definition, items) = (&body.definition, body.definition.items(&self.pool.slots));
            let known = recent.iter().position(|known| {
                known.recipe == definition.recipe && known.items(&self.pool.slots).eq(items.clone())
            });
            out.put(&(body.id.0 - previous_id, known.map_or(0, |place| place as u8 + 1)));
            if known.is_none() {
                blueprint::write_recipe(out, definition);
                items.for_each(|item| blueprint::write_item(out, &item));
                remember(&mut recent, definition);
            }
            body.state.write(out);
            previous_id = body.id.0;
        }
    }
}

/// The latest definitions that were written in full, newest first.
type Recent<T> = heapless::Vec<T, RECENT_DEFINITIONS>;

fn remember<T>(recent: &mut Recent<T>, newest: T) {
    recent.truncate(RECENT_DEFINITIONS - 1);
    let _ = recent.insert(0, newest);
}

fn read_settings(mut input: Reader<'_>) -> Result<(Tick, WorldConfig), FormatError> {
    let (tick, tick_rate, gravity, up, min, max, bounce_threshold, sleeping) = input.take()?;
    let bounds = Aabb::new(min, max);
    let config = WorldConfig { tick_rate, gravity, up, bounds, bounce_threshold, sleeping };
    input.require(config.check().is_ok())?;
    input.finish().map(|()| (Tick(tick), config))
}

/// Gives `accept` each body with its index and its items, and returns how many there were.
pub(super) fn read_bodies<'a>(
    mut input: Reader<'a>,
    mut accept: impl FnMut(usize, Body, Items<'a>),
) -> Result<usize, FormatError> {
    let len = input.take::<u32>()? as usize;
    let mut recent = Recent::new();
    let mut id = 0_u32;
    for index in 0..len {
        let (id_step, place): (u32, u8) = input.take()?;
        input.require(id_step > 0 || index == 0)?;
        id = id.checked_add(id_step).ok_or(input.malformed())?;
        if place == 0 {
            remember(&mut recent, blueprint::read(&mut input)?);
        }
        let (definition, items) =
            recent.get(usize::from(place.saturating_sub(1))).ok_or(input.malformed())?;
        accept(
            index,
            Body::new(BodyId(id), definition.clone(), BodyState::read(&mut input)?),
            items.clone(),
        );
    }
    input.finish().map(|()| len)
}
