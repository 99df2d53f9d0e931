//! Saving, restoring and hashing a world. `docs/formats.md` gives the layout.

mod definition;
mod diff;
mod version;
mod version_1;

pub use diff::Difference;

pub(super) use definition::{read_definition, write_def};

use self::definition::Items;
use super::definition::Definition;
use super::event_log::LogLen;
use super::{Body, BodyId, BodyState, World, WorldConfig, WorldError};
use crate::format::{Reader, Tag, Writer};
use crate::geometry::Aabb;
use crate::math::Digest;
use crate::{FormatError, SIMULATION_REVISION, Tick};
use version::Version;

const MAGIC: Tag = *b"BSPW";
const VERSION: u16 = 2;
const SETTINGS: Tag = *b"CONF";
const BODIES: Tag = *b"BODY";

/// How many of the latest different definitions a body may refer back to, rather than repeat.
const RECENT_DEFINITIONS: usize = 8;

/// A saved world that has been checked to its last byte, so that reading its bodies cannot fail
/// half-way.
struct Saved<'b> {
    version: Version,
    revision: u32,
    tick: Tick,
    config: WorldConfig,
    bodies: Reader<'b>,
    len: usize,
    parts: usize,
}

impl<'b> Saved<'b> {
    fn read(mut input: Reader<'b>) -> Result<Self, FormatError> {
        let version =
            if input.header(MAGIC, VERSION)? == 1 { Version::One } else { Version::Latest };
        let mut settings = input.chunk(SETTINGS)?;
        let revision = if version == Version::One { 1 } else { settings.take()? };
        let (tick, config) = read_settings(settings)?;
        let bodies = input.chunk(BODIES)?;
        input.finish()?;
        let mut parts = 0;
        let len =
            read_bodies(bodies.clone(), version, |_, body, _| parts += body.definition.span.len())?;
        Ok(Self { version, revision, tick, config, bodies, len, parts })
    }

    fn read_bodies(&self, accept: impl FnMut(usize, Body, Items<'b>)) -> Result<(), FormatError> {
        read_bodies(self.bodies.clone(), self.version, accept).map(drop)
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
    /// A world that an earlier release saved is restored too, but steps with this release's bits.
    /// [`Self::saved_revision`] tells the two cases apart.
    ///
    /// # Errors
    /// If `saved` is not exactly what [`Self::save`] wrote, or holds more than there is room for.
    pub fn restore(&mut self, saved: &[u8]) -> Result<(), WorldError> {
        self.restore_from(Reader::new(saved))
    }

    /// The [`SIMULATION_REVISION`] of the build that saved a world. Once restored, the world steps
    /// bit for bit as the original did only if that is this build's too.
    ///
    /// ```
    /// use backspin::world::{World, WorldConfig};
    ///
    /// let mut saved = [0; 128];
    /// let len = World::new(WorldConfig::new(), 1)?.save(&mut saved)?;
    /// assert_eq!(World::saved_revision(&saved[..len])?, backspin::SIMULATION_REVISION);
    /// # Ok::<(), backspin::world::WorldError>(())
    /// ```
    ///
    /// # Errors
    /// If `saved` is not exactly what [`Self::save`] wrote.
    pub fn saved_revision(saved: &[u8]) -> Result<u32, WorldError> {
        Ok(Saved::read(Reader::new(saved))?.revision)
    }

    pub(crate) fn restore_from(&mut self, saved: Reader<'_>) -> Result<(), WorldError> {
        let saved = Saved::read(saved)?;
        let Saved { tick, config, len, parts, .. } = saved;
        self.pool.check_room(self.pool.claimed(), parts)?;
        let capacity = self.capacity();
        if len > capacity {
            return Err(WorldError::Full { capacity });
        }
        // In a rollback the bodies are mostly where they were, so the broad phase keeps its order.
        let keeps_tree = len == self.len();
        self.bodies.clear();
        self.pool.clear();
        saved.read_bodies(|index, mut body, items| {
            self.pool.claim(&mut body.definition.span);
            self.pool.fill(body.definition.span, items);
            self.may_have_sensors |= body.has_to_do_with_sensors();
            self.bodies.insert(index, body);
        })?;
        if keeps_tree {
            self.reindex_all();
        } else {
            self.broad_phase.clear();
            (0..len).for_each(|slot| self.index(slot));
        }
        (self.tick, self.config, self.log_len) = (tick, config, LogLen::EMPTY);
        Ok(())
    }

    /// A hash of the whole state that [`Self::save`] writes. Worlds with equal digests step alike.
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
                self::definition::write_def(out, &body.definition, &self.pool.slots);
            });
            body.definition
                .items(&self.pool.slots)
                .for_each(|item| add(&|out| self::definition::write_item(out, &item)));
            add(&|out| body.state.write(out));
        }
        digest.finish()
    }

    pub(crate) fn write(&self, out: &mut Writer<'_>) {
        out.header(MAGIC, VERSION);
        out.chunk(SETTINGS, |out| {
            out.put(&SIMULATION_REVISION);
            self.write_settings(out);
        });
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
        out.put(&(self.len() as u32));
        let mut recent = Recent::<&Definition>::new();
        let mut previous_id = 0;
        for body in self.bodies() {
            let (definition, items) = (&body.definition, body.definition.items(&self.pool.slots));
            let known = recent.iter().position(|known| {
                (known.def, known.set_mass()) == (definition.def, definition.set_mass())
                    && known.items(&self.pool.slots).eq(items.clone())
            });
            out.put(&(body.id.0 - previous_id, known.map_or(0, |place| place as u8 + 1)));
            if known.is_none() {
                self::definition::write_def(out, definition, &self.pool.slots);
                items.for_each(|item| self::definition::write_item(out, &item));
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
fn read_bodies<'a>(
    mut input: Reader<'a>,
    version: Version,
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
            remember(&mut recent, self::definition::read(&mut input, version)?);
        }
        let (definition, items) =
            recent.get(usize::from(place.saturating_sub(1))).ok_or(input.malformed())?;
        accept(
            index,
            Body::new(BodyId(id), definition.clone(), version.read_state(&mut input)?),
            items.clone(),
        );
    }
    input.finish().map(|()| len)
}
