//! The part of a datagram that updates seen bodies. It can be parsed without the baselines.

use super::Delta;
use crate::format::NoRoom;
use crate::game::MAX_STATE_LEN;
use crate::net::replication::bits::{BitReader, BitWriter, Golomb, unzigzag, zigzag};
use crate::net::transport::wire::{PacketError, require};
use crate::world::BodyId;

/// What is known of a seen body besides its motion: a mover's clock, and the redacted game state.
pub(crate) type Details<State> = (Option<u32>, State);
/// The longest [`Details`] in postcard.
pub(crate) const MAX_DETAILS_LEN: usize = 6 + MAX_STATE_LEN;

/// One body's update.
pub(crate) struct SeenUpdate<'a> {
    pub(crate) id: BodyId,
    pub(crate) delta: Delta,
    /// In postcard, if the peer may not have them.
    pub(crate) details: Option<&'a [u8]>,
}

/// What writer and reader have both learnt from the section so far.
#[derive(Clone)]
struct Model {
    /// `None` once the greatest id has been used.
    least_id: Option<u32>,
    age: u32,
    ids: Golomb,
    ages: Golomb,
    lengths: Golomb,
    /// Without a baseline, and with one.
    errors: [[[Golomb; 3]; 4]; 2],
}

impl Model {
    const NEW: Self = {
        const fn fields(bits: [u32; 4]) -> [[Golomb; 3]; 4] {
            let [position, rotation, velocity, spin] = bits;
            [
                [Golomb::expecting(position); 3],
                [Golomb::expecting(rotation); 3],
                [Golomb::expecting(velocity); 3],
                [Golomb::expecting(spin); 3],
            ]
        }
        Self {
            least_id: Some(0),
            age: 0,
            ids: Golomb::expecting(2),
            ages: Golomb::expecting(4),
            lengths: Golomb::expecting(2),
            errors: [fields([13, 7, 5, 5]), fields([4, 4, 2, 2])],
        }
    };

    fn error_codes(&mut self) -> &mut [Golomb] {
        self.errors[usize::from(self.age > 0)].as_flattened_mut()
    }
}

pub(crate) struct SeenWriter<'a> {
    out: BitWriter<'a>,
    model: Model,
}

impl<'a> SeenWriter<'a> {
    /// Starts a section of `count` bodies.
    pub(crate) fn new(buffer: &'a mut [u8], count: usize) -> Result<Self, NoRoom> {
        let mut out = BitWriter::new(buffer);
        Golomb::expecting(4).write(count as u32, &mut out)?;
        Ok(Self { out, model: Model::NEW })
    }

    /// The length so far, in bytes.
    pub(crate) fn len(&self) -> usize {
        self.out.len().div_ceil(8)
    }

    /// Ids must rise. After a failure the section is of no use.
    pub(crate) fn write(&mut self, seen_update: &SeenUpdate<'_>) -> Result<(), NoRoom> {
        let (Self { out, model }, SeenUpdate { id, delta, details }) = (self, seen_update);
        model.ids.write(id.0 - model.least_id.ok_or(NoRoom)?, out)?;
        model.least_id = id.0.checked_add(1);

        let has_age = core::mem::replace(&mut model.age, delta.age) != delta.age;
        let extras = [has_age, delta.face.is_some(), delta.teleports.is_some(), details.is_some()];
        out.flag(extras.contains(&true))?;
        if extras.contains(&true) {
            extras.into_iter().try_for_each(|extra| out.flag(extra))?;
        }
        if has_age {
            model.ages.write(delta.age, out)?;
        }
        delta.face.into_iter().try_for_each(|face| out.put(face.into(), 2))?;
        if let Some(count) = delta.teleports {
            out.put(count.into(), 8).and_then(|()| out.flag(delta.sector.is_some()))?;
            delta.sector.iter().flatten().try_for_each(|&it| out.put((it as u8).into(), 8))?;
        }
        if let Some(bytes) = details {
            model.lengths.write(bytes.len() as u32, out)?;
            bytes.iter().try_for_each(|&byte| out.put(byte.into(), 8))?;
        }
        let mut errors = model.error_codes().iter_mut().zip(delta.errors.as_flattened());
        out.in_registers(|out| errors.try_for_each(|(code, &error)| code.write(zigzag(error), out)))
    }
}

/// No body's details take more than `LEN` bytes.
pub(crate) struct SeenReader<'a, const LEN: usize = MAX_DETAILS_LEN> {
    from: BitReader<'a>,
    model: Model,
    left: u32,
    details: [u8; LEN],
}

impl<'a, const LEN: usize> SeenReader<'a, LEN> {
    pub(crate) fn new(bytes: &'a [u8]) -> Result<Self, PacketError> {
        let mut from = BitReader::new(bytes);
        let left = if bytes.is_empty() { 0 } else { Golomb::expecting(4).read(&mut from)? };
        Ok(Self { from, model: Model::NEW, left, details: [0; LEN] })
    }

    /// The next body, or `None` at a clean end.
    pub(crate) fn read(&mut self) -> Result<Option<SeenUpdate<'_>>, PacketError> {
        let Self { from, model, left, details } = self;
        let Some(after_this) = left.checked_sub(1) else { return from.finish().map(|()| None) };
        *left = after_this;
        let skipped = model.ids.read(from)?;
        let id = model.least_id.and_then(|least| least.checked_add(skipped));
        let id = id.ok_or(PacketError::Malformed("body id"))?;
        model.least_id = id.checked_add(1);

        let extras = if from.flag()? { from.take(4)? } else { 0 };
        let [has_age, has_face, has_teleports, has_details] =
            [0, 1, 2, 3].map(|bit| extras >> bit & 1 == 1);
        if has_age {
            model.age = model.ages.read(from)?;
            require(model.age <= u16::MAX.into(), "baseline")?;
        }
        let mut field = |has: bool, width| has.then(|| Ok(from.take(width)? as u8)).transpose();
        let (face, teleports) = (field(has_face, 2)?, field(has_teleports, 8)?);
        let sector = (has_teleports && from.flag()?).then(|| from.take(24)).transpose()?;
        let sector = sector.map(|bits| [0, 8, 16].map(|shift| (bits >> shift) as i8));
        let len = if has_details { model.lengths.read(from)? } else { 0 };
        let details =
            details.get_mut(..len as usize).ok_or(PacketError::Malformed("game state"))?;
        for byte in details.iter_mut() {
            *byte = from.take(8)? as u8;
        }
        let mut delta = Delta { age: model.age, face, teleports, sector, errors: [[0; 3]; 4] };
        for (code, error) in model.error_codes().iter_mut().zip(delta.errors.as_flattened_mut()) {
            *error = unzigzag(code.read(from)?);
        }
        Ok(Some(SeenUpdate { id: BodyId(id), delta, details: has_details.then_some(details) }))
    }
}
