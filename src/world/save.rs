//! Saving, restoring and hashing a world. `docs/formats.md` gives the layout.

use super::builder::{Definition, Recipe};
use super::{Body, BodyId, BodyState, World, WorldConfig, WorldError};
use crate::dynamics::Material;
use crate::format::{Reader, Tag, Writer};
use crate::geometry::{Aabb, Layers};
use crate::math::Digest;
use crate::{FormatError, Tick};

const MAGIC: Tag = *b"BSPW";
const VERSION: u16 = 1;
const SETTINGS: Tag = *b"CONF";
const BODIES: Tag = *b"BODY";

/// How many of the latest different definitions a body may refer back to, rather than repeat.
const RECENT_DEFINITIONS: usize = 8;
/// Room for the settings, or for one recipe.
const SMALL_RECORD: usize = 96;

impl World<'_> {
    /// How many bytes [`Self::save`] would write now. A rolling ball takes about 80.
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
    /// If `saved` is not exactly what [`Self::save`] wrote, or holds more bodies than there is room for.
    pub fn restore(&mut self, saved: &[u8]) -> Result<(), WorldError> {
        let mut input = Reader::new(saved);
        input.header(MAGIC, VERSION)?;
        let (tick, config) = read_settings(input.chunk(SETTINGS)?)?;
        let bodies = input.chunk(BODIES)?;
        input.finish()?;

        // The bodies are read twice, so that a fault in the last leaves the first unchanged.
        let len = read_bodies(bodies.clone(), |_, _| {})?;
        let capacity = self.capacity();
        let slots = self.slots.get_mut(..len).ok_or(WorldError::Full { capacity })?;
        read_bodies(bodies, |index, body| slots[index].body = body)?;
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
        let mut buffer = [0; 2 * SMALL_RECORD + BodyState::MAX_ENCODED_LEN];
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
                write_recipe(out, &body.definition.recipe);
                body.state.write(out);
            });
        }
        digest.finish()
    }

    fn write(&self, out: &mut Writer<'_>) {
        out.header(MAGIC, VERSION);
        out.chunk(SETTINGS, |out| self.write_settings(out));
        out.chunk(BODIES, |out| self.write_bodies(out));
    }

    fn write_settings(&self, out: &mut Writer<'_>) {
        let WorldConfig { tick_rate, gravity, up, bounds, bounce_threshold } = self.config;
        out.put(&(self.tick.0, tick_rate, gravity, up, bounds.min, bounds.max, bounce_threshold));
    }

    fn write_bodies(&self, out: &mut Writer<'_>) {
        out.put(&(self.len as u32));
        let mut recent = Recent::<&Recipe>::new();
        let mut previous_id = 0;
        for body in self.bodies() {
            let recipe = &body.definition.recipe;
            let known = recent.iter().position(|&known| known == recipe);
            out.put(&(body.id.0 - previous_id, known.map_or(0, |place| place as u8 + 1)));
            if known.is_none() {
                write_recipe(out, recipe);
                remember(&mut recent, recipe);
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
    let (tick, tick_rate, gravity, up, min, max, bounce_threshold) = input.take()?;
    let bounds = Aabb::new(min, max);
    let config = WorldConfig { tick_rate, gravity, up, bounds, bounce_threshold };
    input.require(config.check().is_ok())?;
    input.finish().map(|()| (Tick(tick), config))
}

/// Gives `accept` each body with its index, and returns how many there were.
fn read_bodies(
    mut input: Reader<'_>,
    mut accept: impl FnMut(usize, Body),
) -> Result<usize, FormatError> {
    let len = input.take::<u32>()? as usize;
    let mut recent = Recent::<Definition>::new();
    let mut id = 0_u32;
    for index in 0..len {
        let (id_step, place): (u32, u8) = input.take()?;
        input.require(id_step > 0 || index == 0)?;
        id = id.checked_add(id_step).ok_or(input.malformed())?;
        if place == 0 {
            let recipe = read_recipe(&mut input)?;
            remember(&mut recent, Definition::new(&recipe).map_err(|_| input.malformed())?);
        }
        let definition =
            recent.get(usize::from(place.saturating_sub(1))).ok_or(input.malformed())?;
        accept(index, Body::new(BodyId(id), definition.clone(), BodyState::read(&mut input)?));
    }
    input.finish().map(|()| len)
}

fn write_recipe(out: &mut Writer<'_>, recipe: &Recipe) {
    let Recipe { radius, mass, material, layers, linear_damping, angular_damping, gravity_scale } =
        *recipe;
    out.put(&(radius, mass, material.restitution(), material.friction()));
    out.put(&(layers.member_of, layers.collides_with));
    out.put(&(linear_damping, angular_damping, gravity_scale));
}

fn read_recipe(input: &mut Reader<'_>) -> Result<Recipe, FormatError> {
    let (radius, mass, restitution, friction) = input.take()?;
    let (member_of, collides_with) = input.take()?;
    let (linear_damping, angular_damping, gravity_scale) = input.take()?;
    let (material, layers) =
        (Material::new(restitution, friction), Layers::new(member_of, collides_with));
    Ok(Recipe { radius, mass, material, layers, linear_damping, angular_damping, gravity_scale })
}
