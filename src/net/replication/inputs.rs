//! The inputs of some bodies over some ticks, in bits.
//!
//! A tick lists only the bodies whose input is not that of the tick before, so a crate or a held stick
//! costs nothing. A changed input is sent as the small differences of its bytes.

use serde::Serialize;
use serde::de::DeserializeOwned;

use super::bits::{BitReader, BitWriter, Golomb, unzigzag, zigzag};
use crate::format::{NoRoom, Reader, Writer};
use crate::game::MAX_INPUT_LEN;
use crate::net::transport::wire::{PacketError, require};

/// A frame's tick may be followed by this many whose inputs the server already holds.
pub(crate) const FORECAST_TICKS: usize = 8;
const LEN_BITS: u32 = 6;

/// An input in postcard, padded with zeros.
#[derive(PartialEq)]
struct Encoded {
    bytes: [u8; MAX_INPUT_LEN],
    len: usize,
}

impl Encoded {
    /// No input is coded against as the default one.
    fn of<Input: Default + Serialize>(input: Option<Input>) -> Self {
        let mut bytes = [0; MAX_INPUT_LEN];
        let mut out = Writer::new(&mut bytes);
        out.put(&input.unwrap_or_default());
        let len = out.len().min(MAX_INPUT_LEN);
        Self { bytes, len }
    }

    fn changes_from(&self, old: &Self) -> impl Iterator<Item = i8> {
        let pairs = self.bytes[..self.len].iter().zip(old.bytes);
        pairs.map(|(new, old)| new.wrapping_sub(old) as i8)
    }
}

/// The encodings of the old and the new input, unless nothing need be said.
fn change<Input: Copy + Default + Serialize>(inputs: [Option<Input>; 2]) -> Option<[Encoded; 2]> {
    let [was_fed, is_fed] = inputs.map(|input| input.is_some());
    let [old, new] = (was_fed || is_fed).then(|| inputs.map(Encoded::of))?;
    (was_fed != is_fed || old != new).then_some([old, new])
}

/// About how many bits it takes to go from one tick's input to the next's.
pub(crate) fn cost<Input: Copy + Default + Serialize>(inputs: [Option<Input>; 2]) -> u32 {
    change(inputs).map_or(0, |[old, new]| {
        let bits = |change: i8| if change == 0 { 1 } else { 4 + zigzag(change.into()).ilog2() };
        3 + new.changes_from(&old).map(bits).sum::<u32>()
    })
}

/// What writer and reader have both learnt so far.
pub(crate) struct InputCode {
    gaps: Golomb,
    changes: Golomb,
    /// The least place that the tick's next entry can have.
    next: usize,
}

impl InputCode {
    pub(crate) const NEW: Self =
        Self { gaps: Golomb::expecting(0), changes: Golomb::expecting(3), next: 0 };

    /// Writes what the body at `place` needs, given its inputs in the tick before and in this one. Places
    /// must rise within a tick.
    pub(crate) fn write<Input: Copy + Default + Serialize>(
        &mut self,
        place: usize,
        inputs: [Option<Input>; 2],
        out: &mut BitWriter<'_>,
    ) -> Result<(), NoRoom> {
        let Some([old, new]) = change(inputs) else { return Ok(()) };
        out.flag(true)?;
        self.gaps.write((place - core::mem::replace(&mut self.next, place + 1)) as u32, out)?;
        // The usual case is an input as long as the last.
        let is_usual = inputs[1].is_some() && new.len == old.len;
        out.flag(is_usual)?;
        if !is_usual {
            out.put(inputs[1].map_or(0, |_| new.len as u64 + 1), LEN_BITS)?;
        }
        for change in new.changes_from(&old).take_while(|_| inputs[1].is_some()) {
            out.flag(change != 0)?;
            if change != 0 {
                self.changes.write(zigzag(change.into()) - 1, out)?;
            }
        }
        Ok(())
    }

    pub(crate) fn end_tick(&mut self, out: &mut BitWriter<'_>) -> Result<(), NoRoom> {
        self.next = 0;
        out.flag(false)
    }

    /// The place of the tick's next entry, which is under `count`, or `None` at the tick's end. Read its
    /// [input](Self::read_input) next.
    pub(crate) fn read_place(
        &mut self,
        count: usize,
        from: &mut BitReader<'_>,
    ) -> Result<Option<usize>, PacketError> {
        if !from.flag()? {
            self.next = 0;
            return Ok(None);
        }
        let place = self.next.saturating_add(self.gaps.read(from)? as usize);
        require(place < count, "input")?;
        self.next = place + 1;
        Ok(Some(place))
    }

    /// The input of a body that had `old` in the tick before.
    pub(crate) fn read_input<Input: Default + Serialize + DeserializeOwned>(
        &mut self,
        old: Option<Input>,
        from: &mut BitReader<'_>,
    ) -> Result<Option<Input>, PacketError> {
        let Encoded { mut bytes, len } = Encoded::of(old);
        let len =
            if from.flag()? { Some(len) } else { (from.take(LEN_BITS)? as usize).checked_sub(1) };
        let Some(len) = len else { return Ok(None) };
        let bytes = bytes.get_mut(..len).ok_or(PacketError::Malformed("input"))?;
        for byte in bytes.iter_mut() {
            if from.flag()? {
                *byte = byte.wrapping_add(unzigzag(self.changes.read(from)?.wrapping_add(1)) as u8);
            }
        }
        Reader::new(bytes).only_value("input").map(Some)
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::math::Rng;

    #[test]
    fn inputs_of_changing_lengths_come_back_and_held_ones_cost_a_bit_a_tick() {
        let mut dice = Rng::new(1);
        let mut ticks = [[None::<(u64, i8)>; 9]; 40];
        for tick in 1..30 {
            ticks[tick] = ticks[tick - 1].map(|old| match dice.below(4) {
                0 => None,
                1 => Some((dice.next_u64() >> dice.below(64), dice.next_u64() as i8)),
                2 => Some((0, 0)),
                _ => old,
            });
        }
        let held = ticks[29];
        ticks[30..].fill(held);
        let mut buffer = [0; 4096];
        let (mut out, mut code, mut lens) = (BitWriter::new(&mut buffer), InputCode::NEW, [0; 40]);
        for tick in 1..40 {
            let pairs = ticks[tick - 1].into_iter().zip(ticks[tick]).enumerate();
            pairs.for_each(|(place, pair)| code.write(place, pair.into(), &mut out).unwrap());
            code.end_tick(&mut out).unwrap();
            lens[tick] = out.len();
        }
        assert_eq!(lens[39] - lens[29], 10);

        let (mut from, mut code, mut inputs) = (BitReader::new(&buffer), InputCode::NEW, ticks[0]);
        for expected in &ticks[1..] {
            while let Some(place) = code.read_place(9, &mut from).unwrap() {
                inputs[place] = code.read_input(inputs[place], &mut from).unwrap();
            }
            assert_eq!(&inputs, expected);
        }
    }
}
