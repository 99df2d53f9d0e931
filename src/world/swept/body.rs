//! A body that the host keeps.

use core::fmt;
use core::ops::Deref;

use serde::de::{Error, SeqAccess, Visitor};
use serde::{Deserialize, Deserializer, Serialize, Serializer};

use super::stand_in::MAX_RIDER;
use super::surfaces::MAX_TOUCHED;
use crate::dynamics::Motion;
use crate::format::{Reader, Writer};
use crate::math::Vec3;
use crate::world::definition::Definition;
use crate::world::save::{read_definition, write_def};
use crate::world::state::Status;
use crate::world::{Body, BodyBuilder, BodyId, BodyState};
use crate::{FormatError, InvalidValue};

/// The first byte of the stored form. `docs/formats.md` has the layout.
const VERSION: u8 = 1;
/// The version, the id, the definition, the state and the normals.
const MAX_LEN: usize = 1 + 5 + 100 + BodyState::MAX_ENCODED_LEN + 1 + 3 * MAX_TOUCHED;

/// One ball, capsule, box or cylinder that is in no world, for a [`Sweeper`](super::Sweeper) to move. Read it as any
/// [`Body`].
///
/// It is a plain value that holds all that a move reads. So keep it in your own entity, clone it to rewind, and
/// send or store it with serde: a rolling ball takes about 140 bytes. `==` compares bits.
pub struct SweptBody {
    pub(super) body: Body,
    /// The normals of the host's surfaces that it found in its last move, in 127ths.
    pub(super) touched: heapless::Vec<[i8; 3], MAX_TOUCHED, u8>,
}

impl SweptBody {
    /// A body as `builder` describes it. Among those that are moved together, each has its own `id`.
    ///
    /// # Errors
    /// If a value is out of range, the id is not under 2²⁸, or the body takes part slots or is a sensor.
    pub fn new<const PARTS: usize>(
        id: BodyId,
        builder: &BodyBuilder<PARTS>,
        motion: Motion,
    ) -> Result<Self, InvalidValue> {
        let definition = builder.checked()?;
        check(id, &definition)?;
        let body = Body::new(id, definition, BodyState::new(checked_motion(motion)?));
        Ok(Self { body, touched: heapless::Vec::new() })
    }

    /// Changes what it is made of, as [`World::redefine`](crate::world::World::redefine) does.
    ///
    /// # Errors
    /// As for [`Self::new`].
    pub fn redefine<const PARTS: usize>(
        &mut self,
        builder: &BodyBuilder<PARTS>,
    ) -> Result<(), InvalidValue> {
        if !builder.describes(&self.definition, &[]) {
            let definition = builder.checked()?;
            check(self.id, &definition)?;
            self.body.state.motion =
                self.motion().rebalanced(&self.definition.mass, &definition.mass).tidied();
            self.body.definition = definition;
        }
        Ok(())
    }

    /// Changes its pose and velocities at once, as a continuation of its move.
    ///
    /// # Errors
    /// If a value is out of range.
    pub fn set_motion(&mut self, motion: Motion) -> Result<(), InvalidValue> {
        self.body.state.motion = checked_motion(motion)?;
        self.body.state.set(Status::OUT_OF_BOUNDS, false);
        Ok(())
    }

    /// Starts it afresh somewhere else. [`Body::teleports`] tells whoever draws it not to glide there.
    ///
    /// # Errors
    /// If a value is out of range.
    pub fn teleport(&mut self, motion: Motion) -> Result<(), InvalidValue> {
        self.body.state = self.body.state.teleported(checked_motion(motion)?);
        self.body.has_previous = false;
        self.touched.clear();
        Ok(())
    }

    pub(super) fn touched_normals(&self) -> impl Iterator<Item = Vec3> {
        self.touched.iter().filter_map(|normal| Vec3::from(normal.map(f32::from)).try_normalize())
    }

    fn encode<'b>(&self, buffer: &'b mut [u8; MAX_LEN]) -> &'b [u8] {
        let mut out = Writer::new(buffer);
        out.put(&(VERSION, self.id));
        write_def(&mut out, &self.definition, &[]);
        self.state.write(&mut out);
        out.put(&self.touched.as_slice());
        let len = out.len();
        &buffer[..len]
    }

    fn decode(bytes: &[u8]) -> Result<Self, FormatError> {
        let mut input = Reader::new(bytes);
        let id = match input.take()? {
            (VERSION, id) => id,
            (other, _) => return Err(FormatError::UnknownVersion(other.into())),
        };
        let definition = read_definition(&mut input)?;
        input.require(check(id, &definition).is_ok())?;
        let body = Body::new(id, definition, BodyState::read(&mut input)?);
        let mut touched = heapless::Vec::new();
        for _ in 0..input.take::<u8>()? {
            let fits = touched.push(input.take()?).is_ok();
            input.require(fits)?;
        }
        input.finish().map(|()| Self { body, touched })
    }
}

fn check(id: BodyId, definition: &Definition) -> Result<(), InvalidValue> {
    InvalidValue::require(id.0 <= MAX_RIDER, "a swept body's id", "under 268,435,456")?;
    let is_plain = definition.span.len() == 0 && !definition.def.is_sensor;
    InvalidValue::require(
        is_plain,
        "a swept body",
        "one solid shape with no joints, and no hull, mover or sensor",
    )
}

fn checked_motion(motion: Motion) -> Result<Motion, InvalidValue> {
    motion.check()?;
    Ok(Motion { rotation: motion.rotation.unit(), ..motion }.tidied())
}

impl Deref for SweptBody {
    type Target = Body;

    fn deref(&self) -> &Body {
        &self.body
    }
}

impl Clone for SweptBody {
    fn clone(&self) -> Self {
        Self { body: self.body.clone_whole(), touched: self.touched.clone() }
    }
}

impl PartialEq for SweptBody {
    fn eq(&self, other: &Self) -> bool {
        self.encode(&mut [0; MAX_LEN]) == other.encode(&mut [0; MAX_LEN])
    }
}

impl fmt::Debug for SweptBody {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let mut body = f.debug_struct("SweptBody");
        body.field("id", &self.id).field("motion", &self.motion()).finish_non_exhaustive()
    }
}

impl Serialize for SweptBody {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        serializer.serialize_bytes(self.encode(&mut [0; MAX_LEN]))
    }
}

impl<'de> Deserialize<'de> for SweptBody {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        deserializer.deserialize_bytes(Bytes)
    }
}

struct Bytes;

impl<'de> Visitor<'de> for Bytes {
    type Value = SweptBody;

    fn expecting(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str("the bytes of a swept body")
    }

    fn visit_bytes<E: Error>(self, bytes: &[u8]) -> Result<SweptBody, E> {
        SweptBody::decode(bytes).map_err(E::custom)
    }

    /// Formats such as JSON have no bytes, and write a list of numbers.
    fn visit_seq<A: SeqAccess<'de>>(self, mut list: A) -> Result<SweptBody, A::Error> {
        let mut bytes = heapless::Vec::<u8, MAX_LEN>::new();
        while let Some(byte) = list.next_element()? {
            bytes.push(byte).map_err(|_| A::Error::invalid_length(MAX_LEN + 1, &self))?;
        }
        self.visit_bytes(&bytes)
    }
}
