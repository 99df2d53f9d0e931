//! What the versions of a saved world store in different ways.

use super::version_1;
use crate::FormatError;
use crate::format::Reader;
use crate::math::Position;
use crate::world::BodyState;

/// The layouts that a saved world may have.
#[derive(Clone, Copy, PartialEq)]
pub(super) enum Version {
    One,
    Latest,
}

impl Version {
    pub(super) fn read_position(self, input: &mut Reader<'_>) -> Result<Position, FormatError> {
        match self {
            Self::One => version_1::read_position(input),
            Self::Latest => input.take::<[f64; 3]>().map(Position::from),
        }
    }

    pub(super) fn read_part_count(self, input: &mut Reader<'_>) -> Result<u16, FormatError> {
        match self {
            Self::One => version_1::read_part_count(input),
            Self::Latest => input.take(),
        }
    }

    pub(super) fn read_state(self, input: &mut Reader<'_>) -> Result<BodyState, FormatError> {
        match self {
            Self::One => version_1::read_state(input),
            Self::Latest => BodyState::read(input),
        }
    }
}
