//! Bit fields, and a code for numbers that adapts to their size. The first bit is a byte's lowest.

use crate::format::NoRoom;
use crate::net::transport::wire::{PacketError, require};

pub(crate) struct BitWriter<'a> {
    buffer: &'a mut [u8],
    /// In bits.
    len: usize,
    /// The bits of the last byte, unless that is whole.
    partial: u64,
}

impl<'a> BitWriter<'a> {
    pub(crate) fn new(buffer: &'a mut [u8]) -> Self {
        Self { buffer, len: 0, partial: 0 }
    }

    pub(crate) fn len(&self) -> usize {
        self.len
    }

    /// Writes `value`, which is under 2 to the power of `width`, which is at most 56.
    /// It may clear the next few bytes of the buffer too.
    #[cfg_attr(not(target_os = "none"), inline(always))]
    pub(crate) fn put(&mut self, value: u64, width: u32) -> Result<(), NoRoom> {
        let (start, end) = (self.len / 8, self.len + width as usize);
        let word = self.partial | value << (self.len % 8);
        if let Some(bytes) = self.buffer[start..].first_chunk_mut() {
            *bytes = word.to_le_bytes();
        } else {
            let bytes = self.buffer.get_mut(start..end.div_ceil(8)).ok_or(NoRoom)?;
            bytes.iter_mut().zip(word.to_le_bytes()).for_each(|(byte, bits)| *byte = bits);
        }
        (self.partial, self.len) = (word >> (8 * (end / 8 - start)), end);
        Ok(())
    }

    /// Runs `write` on a copy of the writer's place, which no store to the buffer can alias.
    #[inline(always)]
    pub(crate) fn in_registers<T>(&mut self, write: impl FnOnce(&mut BitWriter<'_>) -> T) -> T {
        let mut copy = BitWriter { buffer: self.buffer, ..*self };
        let result = write(&mut copy);
        (self.len, self.partial) = (copy.len, copy.partial);
        result
    }

    #[inline]
    pub(crate) fn flag(&mut self, value: bool) -> Result<(), NoRoom> {
        self.put(value.into(), 1)
    }
}

#[derive(Clone)]
pub(crate) struct BitReader<'a> {
    bytes: &'a [u8],
    /// In bits.
    position: usize,
}

impl<'a> BitReader<'a> {
    pub(crate) fn new(bytes: &'a [u8]) -> Self {
        Self { bytes, position: 0 }
    }

    /// `width` is at most 56.
    pub(crate) fn take(&mut self, width: u32) -> Result<u64, PacketError> {
        let end = self.position + width as usize;
        let bytes = self.bytes.get(self.position / 8..end.div_ceil(8));
        let bytes = bytes.ok_or(PacketError::Truncated)?;
        let word = bytes.iter().rev().fold(0, |word, &byte| word << 8 | u64::from(byte));
        let value = word >> (self.position % 8) & ((1 << width) - 1);
        self.position = end;
        Ok(value)
    }

    pub(crate) fn flag(&mut self) -> Result<bool, PacketError> {
        Ok(self.take(1)? == 1)
    }

    /// Fails if a whole byte is left over.
    pub(crate) fn finish(&self) -> Result<(), PacketError> {
        require(self.position.div_ceil(8) == self.bytes.len(), "length")
    }
}

/// An exponential Golomb code whose order follows the lengths of the numbers before.
///
/// With order `k`, a number plus `2ᵏ` has `k + n + 1` bits. It is written as `n` zeros, a one, and
/// the `k + n` bits below its highest.
#[derive(Clone, Copy)]
pub(crate) struct Golomb {
    /// The running mean of the numbers' lengths, in sixteenths of a bit.
    mean: u32,
}

impl Golomb {
    pub(crate) const fn expecting(bits: u32) -> Self {
        Self { mean: bits * 16 }
    }

    #[cfg_attr(not(target_os = "none"), inline(always))]
    pub(crate) fn write(&mut self, value: u32, out: &mut BitWriter<'_>) -> Result<(), NoRoom> {
        let biased = u64::from(value) + (1 << self.order());
        let width = biased.ilog2();
        let zeros = width - self.order();
        self.learn(value);
        let (mark, rest) = (1 << zeros, biased - (1 << width));
        if zeros + 1 + width <= 56 {
            return out.put(mark | rest << (zeros + 1), zeros + 1 + width);
        }
        out.put(mark, zeros + 1).and_then(|()| out.put(rest, width))
    }

    pub(crate) fn read(&mut self, from: &mut BitReader<'_>) -> Result<u32, PacketError> {
        const TOO_LARGE: PacketError = PacketError::Malformed("code");
        let mut width = self.order();
        while !from.flag()? {
            width = Some(width + 1).filter(|&width| width <= u32::BITS).ok_or(TOO_LARGE)?;
        }
        let value = (1 << width | from.take(width)?) - (1 << self.order());
        let value = u32::try_from(value).or(Err(TOO_LARGE))?;
        self.learn(value);
        Ok(value)
    }

    fn order(self) -> u32 {
        self.mean / 16
    }

    fn learn(&mut self, value: u32) {
        self.mean = (3 * self.mean + 16 * (u32::BITS - value.leading_zeros())) / 4;
    }
}

/// Interleaves the signs, so that small numbers stay small.
pub(crate) const fn zigzag(value: i32) -> u32 {
    (value << 1 ^ value >> 31) as u32
}

pub(crate) const fn unzigzag(value: u32) -> i32 {
    (value >> 1) as i32 ^ -((value & 1) as i32)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn numbers_of_every_size_come_back_from_a_code_of_any_order() {
        let values = [0, 1, -1, i32::MAX, i32::MIN, 0, 0, i32::MIN, 255, -256, 65_536];
        for bits in 0..=32 {
            let mut buffer = [0xff; 128];
            let (mut out, mut code) = (BitWriter::new(&mut buffer), Golomb::expecting(bits));
            values.iter().for_each(|&value| code.write(zigzag(value), &mut out).unwrap());
            let len = out.len().div_ceil(8);
            let (mut from, mut code) = (BitReader::new(&buffer[..len]), Golomb::expecting(bits));
            assert_eq!(values.map(|_| unzigzag(code.read(&mut from).unwrap())), values);
            from.finish().unwrap();
        }
    }
}
