//! The bytes of a [`ModuleSet`].
//!
//! | Form | Bytes | The modules past those that it lists |
//! |---|---|---|
//! | Varint | A `u128` whose bits mark the absent modules | Are like module 127 |
//! | Runs | `0x80 + n, 0`, then the lengths of `n` runs, absent and present by turns | Are one more run |
//! | Bitmap | `0xbf + n, 0`, then `n` bytes whose bits mark the present modules | Are like the last |
//!
//! Release 0.1 had 128 modules and wrote the varint. No varint is written with a needless last byte
//! of zero, which leaves those two-byte openings free for the other forms.

use core::fmt;

use serde::de::{Error, SeqAccess, Visitor};
use serde::ser::SerializeTuple;
use serde::{Deserialize, Deserializer, Serialize, Serializer};

use super::module::MAX_MODULES;
use super::module_set::ModuleSet;

/// The bit of a varint's byte that says that another follows.
const MORE: u8 = 0x80;
/// The bit of an opening byte that tells a bitmap from runs. The bits below it hold a count.
const BITMAP: u8 = 0x40;
const BITMAP_BYTES: usize = MAX_MODULES / 8;
const MAX_BYTES: usize = 2 + BITMAP_BYTES;
const MAX_RUNS: usize = BITMAP as usize - 1;

type Bitmap = [u8; BITMAP_BYTES];

impl ModuleSet {
    fn from_absent(absent: u128) -> Self {
        let mut words = [if absent >> 127 == 0 { u64::MAX } else { 0 }; MAX_MODULES / 64];
        (words[0], words[1]) = (!absent as u64, (!absent >> 64) as u64);
        Self { words }
    }

    /// The varint, for a set that has every module from 127 up. For others it would take 19 bytes.
    fn short_absent(self) -> Option<u128> {
        let absent = !(u128::from(self.words[1]) << 64 | u128::from(self.words[0]));
        (absent >> 127 == 0 && Self::from_absent(absent) == self).then_some(absent)
    }

    fn from_bitmap(bitmap: &Bitmap) -> Self {
        let (words, _) = bitmap.as_chunks();
        Self { words: core::array::from_fn(|word| u64::from_le_bytes(words[word])) }
    }

    fn bitmap(self) -> Bitmap {
        core::array::from_fn(|byte| self.words[byte / 8].to_le_bytes()[byte % 8])
    }

    /// The lengths of all runs but the last, unless there are too many. A run that is too long for
    /// a byte is split by an empty one.
    fn runs(self) -> Option<heapless::Vec<u8, MAX_RUNS>> {
        let below = |word: usize| word.checked_sub(1).map_or(0, |it| self.words[it] >> 63);
        let changes = |word: usize| self.words[word] ^ (self.words[word] << 1 | below(word));
        let (mut runs, mut start) = (heapless::Vec::new(), 0);
        for end in (Self { words: core::array::from_fn(changes) }).iter() {
            while end - start > usize::from(u8::MAX) {
                runs.extend_from_slice(&[u8::MAX, 0]).ok()?;
                start += usize::from(u8::MAX);
            }
            runs.push((end - start) as u8).ok()?;
            start = end;
        }
        Some(runs)
    }
}

/// The byte that continues a bitmap after `last`.
const fn filler(last: u8) -> u8 {
    if last >> 7 == 0 { 0 } else { u8::MAX }
}

/// For formats that people read: the varint, or else the bitmap in words of 32 bits.
#[derive(Serialize, Deserialize)]
#[serde(rename = "ModuleSet")]
struct Named {
    #[serde(default, skip_serializing_if = "Option::is_none")]
    absent: Option<u128>,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    present: Option<[u32; MAX_MODULES / 32]>,
}

impl Serialize for ModuleSet {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        let absent = self.short_absent();
        if serializer.is_human_readable() {
            let half = |half: usize| (self.words[half / 2] >> (half % 2 * 32)) as u32;
            let present = absent.is_none().then(|| core::array::from_fn(half));
            return Named { absent, present }.serialize(serializer);
        }
        if let Some(absent) = absent {
            let len = (u128::BITS - (absent | 1).leading_zeros()).div_ceil(7) as usize;
            let byte =
                |at| (absent >> (7 * at)) as u8 & !MORE | if at + 1 < len { MORE } else { 0 };
            return write(serializer, &[], &core::array::from_fn::<_, 19, _>(byte)[..len]);
        }
        let bitmap = self.bitmap();
        let last = bitmap.windows(2).rposition(|it| it[1] != filler(it[0])).map_or(0, |it| it + 1);
        match self.runs().filter(|runs| runs.len() <= last) {
            Some(runs) => write(serializer, &[MORE | runs.len() as u8, 0], &runs),
            None => write(serializer, &[MORE | BITMAP | last as u8, 0], &bitmap[..=last]),
        }
    }
}

fn write<S: Serializer>(serializer: S, opening: &[u8], rest: &[u8]) -> Result<S::Ok, S::Error> {
    let mut bytes = serializer.serialize_tuple(opening.len() + rest.len())?;
    opening.iter().chain(rest).try_for_each(|byte| bytes.serialize_element(byte))?;
    bytes.end()
}

impl<'de> Deserialize<'de> for ModuleSet {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        if !deserializer.is_human_readable() {
            return deserializer.deserialize_tuple(MAX_BYTES, BinaryForm);
        }
        match Named::deserialize(deserializer)? {
            Named { absent: Some(absent), present: None } => Ok(Self::from_absent(absent)),
            Named { absent: None, present: Some(halves) } => {
                let word =
                    |at: usize| u64::from(halves[2 * at + 1]) << 32 | u64::from(halves[2 * at]);
                Ok(Self { words: core::array::from_fn(word) })
            }
            _ => Err(Error::custom("a module set must have either `absent` or `present`")),
        }
    }
}

struct BinaryForm;

impl<'de> Visitor<'de> for BinaryForm {
    type Value = ModuleSet;

    fn expecting(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str("a module set")
    }

    fn visit_seq<A: SeqAccess<'de>>(self, mut bytes: A) -> Result<ModuleSet, A::Error> {
        let mut next = || bytes.next_element()?.ok_or_else(|| Error::custom("a cut module set"));
        let first: u8 = next()?;
        if first & MORE == 0 {
            return Ok(ModuleSet::from_absent(first.into()));
        }
        let count = usize::from(first & (BITMAP - 1));
        match next()? {
            0 if first & BITMAP == 0 => read_runs(count, next),
            0 => read_bitmap(count + 1, next),
            second => read_varint([first, second], next),
        }
    }
}

fn read_varint<E: Error>(
    [first, mut byte]: [u8; 2],
    mut next: impl FnMut() -> Result<u8, E>,
) -> Result<ModuleSet, E> {
    let mut absent = u128::from(first & !MORE);
    for shift in (7..u128::BITS).step_by(7) {
        let bits = u128::from(byte & !MORE);
        if bits << shift >> shift != bits {
            break;
        }
        absent |= bits << shift;
        if byte & MORE == 0 {
            return Ok(ModuleSet::from_absent(absent));
        }
        byte = next()?;
    }
    Err(E::custom("a module set's varint must fit 128 bits"))
}

fn read_runs<E: Error>(
    count: usize,
    mut next: impl FnMut() -> Result<u8, E>,
) -> Result<ModuleSet, E> {
    let (mut set, mut end) = (ModuleSet::NONE, 0);
    for _ in 0..count {
        end += usize::from(next()?);
        if end >= MAX_MODULES {
            return Err(E::custom("a module set's runs must end within 512 modules"));
        }
        // Every module from the end of a run changes sides.
        set.words[end / 64] ^= u64::MAX << (end % 64);
        set.words[end / 64 + 1..].iter_mut().for_each(|word| *word = !*word);
    }
    Ok(set)
}

fn read_bitmap<E: Error>(
    len: usize,
    mut next: impl FnMut() -> Result<u8, E>,
) -> Result<ModuleSet, E> {
    let mut bitmap = [0; BITMAP_BYTES];
    for at in 0..BITMAP_BYTES {
        bitmap[at] = if at < len { next()? } else { filler(bitmap[at - 1]) };
    }
    Ok(ModuleSet::from_bitmap(&bitmap))
}
