//! A struct of the host's that is mostly zeros, as one with swept bodies in it is.

use std::ffi::c_void;
use std::fmt;

use serde::de::{Error, SeqAccess, Visitor};
use serde::ser::SerializeSeq;
use serde::{Deserialize, Deserializer, Serialize, Serializer};

use crate::boundary::*;
use crate::bytes::{Bytes, limited};

/// A shorter run of zeros than this costs no more than ending a run of bytes does.
const LEAST_GAP: usize = 3;

/// As [`Bytes`], but no long run of zeros is serialised.
#[derive(Clone, Default, PartialEq)]
pub struct Sparse<const N: usize>(pub(super) Bytes<N>);

/// The host's bytes, serialised as a [`Sparse`] is: a list of runs, each after so many zeros.
pub(super) struct Runs<'b>(&'b [u8]);

impl<'b> Runs<'b> {
    pub(super) fn read<const N: usize>(bytes: In<c_void>, len: u32, name: &str) -> Outcome<Self> {
        limited::<N>(bytes.bytes(len, name)?, name).map(Self)
    }

    fn iter(&self) -> impl Iterator<Item = (usize, &[u8])> {
        let mut rest = self.0;
        std::iter::from_fn(move || {
            let zeros = rest.iter().position(|&byte| byte != 0)?;
            rest = &rest[zeros..];
            let is_gap = |at: &usize| rest[*at..].iter().take(LEAST_GAP).all(|&byte| byte == 0);
            let len = (0..rest.len()).find(is_gap).unwrap_or(rest.len());
            Some((zeros, rest.split_off(..len)?))
        })
    }
}

struct Run<'b>(&'b [u8]);

impl Serialize for Run<'_> {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        serializer.serialize_bytes(self.0)
    }
}

impl Serialize for Runs<'_> {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        let mut list = serializer.serialize_seq(Some(self.iter().count()))?;
        self.iter()
            .try_for_each(|(zeros, run)| list.serialize_element(&(zeros as u32, Run(run))))?;
        list.end()
    }
}

impl<const N: usize> Serialize for Sparse<N> {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        Runs(self.0.used()).serialize(serializer)
    }
}

impl<'de, const N: usize> Deserialize<'de> for Sparse<N> {
    #[inline]
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        let mut value = Self::default();
        deserializer.deserialize_seq(Filler(value.0.as_mut_slice()))?;
        Ok(value)
    }
}

struct Filler<'b>(&'b mut [u8]);

impl<'de> Visitor<'de> for Filler<'_> {
    type Value = ();

    fn expecting(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str("no more bytes than the type holds")
    }

    fn visit_seq<A: SeqAccess<'de>>(mut self, mut runs: A) -> Result<(), A::Error> {
        while let Some((zeros, run)) = runs.next_element::<(u32, &[u8])>()? {
            let place =
                self.0.split_off_mut(..zeros as usize).and(self.0.split_off_mut(..run.len()));
            place.ok_or_else(|| A::Error::invalid_length(run.len(), &self))?.copy_from_slice(run);
        }
        Ok(())
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::bytes::unpack;

    #[test]
    fn every_pattern_of_zeros_comes_back_and_long_gaps_cost_two_bytes() {
        let mut wire = [0; 32];
        for pattern in 0..1 << 10 {
            let bytes: [u8; 10] = std::array::from_fn(|at| (pattern >> at & 1) as u8 * 7);
            let written = postcard::to_slice(&Runs(&bytes), &mut wire).unwrap();
            assert_eq!(unpack::<Sparse<10>>(written, "test").unwrap().0.as_mut_slice(), bytes);
            assert_eq!(unpack::<Sparse<9>>(written, "test").is_ok(), bytes[9] == 0);
        }
        let ends: [u8; 100] = std::array::from_fn(|at| u8::from(at % 99 == 0));
        assert_eq!(postcard::to_slice(&Runs(&ends), &mut wire).unwrap(), [2, 0, 1, 1, 98, 1, 1]);
    }
}
