//! The last input of one body, and a change to it.

use serde::de::DeserializeOwned;
use serde::{Deserialize, Serialize};

use super::layout::IdRun;
use crate::format::{Reader, Writer};
use crate::game::MAX_INPUT_LEN;
use crate::world::BodyId;

/// The bit of an entry's mask that says that the body has an input. One for each byte follows it.
pub(super) const IS_FED: u64 = 1;
/// The bytes that the format holds for a body's input, in versions 1 and 2.
pub(super) const INPUT_LEN: usize = 32;
const _: () = assert!(MAX_INPUT_LEN <= INPUT_LEN, "a longer input needs a new version");

/// The last input that was recorded for a body, padded with zeros.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
pub(super) struct HeldInput {
    pub(super) bytes: [u8; INPUT_LEN],
    /// It is given again on each tick until an entry says otherwise.
    pub(super) is_fed: bool,
}

/// What one step changes of a body's [`HeldInput`].
pub(super) struct InputChange<'b> {
    pub(super) id: BodyId,
    pub(super) mask: u64,
    pub(super) bytes: &'b [u8],
}

impl HeldInput {
    pub(super) const NONE: Self = Self { bytes: [0; INPUT_LEN], is_fed: false };

    /// `None` if there are too many bytes.
    pub(super) fn of(bytes: &[u8]) -> Option<Self> {
        let mut held = Self::NONE;
        held.bytes.get_mut(..bytes.len())?.copy_from_slice(bytes);
        Some(held)
    }

    /// An input of these bytes, which are at most [`INPUT_LEN`].
    pub(super) fn fed(bytes: &[u8]) -> Self {
        Self { is_fed: true, ..Self::of(bytes).unwrap_or(Self::NONE) }
    }

    pub(super) const fn bytes(&self) -> &[u8; INPUT_LEN] {
        &self.bytes
    }

    /// Becomes `new`, and writes an entry if that differs.
    pub(super) fn write_change(
        &mut self,
        id: BodyId,
        new: Self,
        ids: &mut IdRun,
        out: &mut Writer<'_>,
    ) {
        if new != *self {
            let changed = (0..INPUT_LEN).filter(|&at| new.bytes[at] != self.bytes[at]);
            ids.write(id, out);
            out.put(&changed.clone().fold(u64::from(new.is_fed), |mask, at| mask | bit_of(at)));
            changed.for_each(|at| out.put(&new.bytes[at]));
            *self = new;
        }
    }

    pub(super) const fn is_fed(&self) -> bool {
        self.is_fed
    }

    pub(super) fn change(&mut self, change: &InputChange<'_>) {
        self.is_fed = change.mask & IS_FED != 0;
        let places = (0..INPUT_LEN).filter(|&at| change.mask & bit_of(at) != 0);
        places.zip(change.bytes).for_each(|(at, &byte)| self.bytes[at] = byte);
    }

    /// The input, unless `Input` cannot read the bytes or leaves over more than padding.
    pub(super) fn value<Input: DeserializeOwned>(&self) -> Option<Input> {
        padded_value(&self.bytes)
    }
}

/// The value that `bytes` start with, if only zeros follow it.
pub(super) fn padded_value<Input: DeserializeOwned>(bytes: &[u8]) -> Option<Input> {
    let mut bytes = Reader::new(bytes);
    bytes.take().ok().filter(|_| bytes.rest().iter().all(|&byte| byte == 0))
}

pub(super) const fn bit_of(byte: usize) -> u64 {
    IS_FED << (byte + 1)
}
