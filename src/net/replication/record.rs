//! Everything that changes about one body, as bytes: its physics, its game state and its last input.

use crate::Tick;
use crate::format::{Reader, Writer};
use crate::game::{Feed, Game, MAX_INPUT_LEN, MAX_STATE_LEN, check_input};
use crate::net::transport::wire::{PacketError, require};
use crate::world::BodyState;

/// With its id, the length of its game state, and the age of its input.
pub(crate) const MAX_RECORD_LEN: usize =
    BodyState::MAX_ENCODED_LEN + MAX_STATE_LEN + MAX_INPUT_LEN + 5 + 2 + 2;

pub(crate) struct Record<'b, G: Game> {
    pub(crate) physics: BodyState,
    pub(crate) state: G::State,
    pub(crate) state_bytes: &'b [u8],
    pub(crate) feed: Option<Feed<G::Input>>,
}

impl<'b, G: Game> Record<'b, G> {
    /// Writes the record of a body that stands at `tick`.
    pub(crate) fn write(
        (physics, state): (&BodyState, &G::State),
        feed: Option<Feed<G::Input>>,
        tick: Tick,
        out: &mut Writer<'_>,
    ) {
        physics.write(out);
        out.section(|out| out.put(state));
        out.put(&feed.and_then(|feed| Some((feed.age_at(tick)?, feed.input))));
    }

    pub(crate) fn read(from: &mut Reader<'b>, tick: Tick) -> Result<Self, PacketError> {
        let physics = BodyState::read(from).or(Err(PacketError::Malformed("body state")))?;
        let bytes = from.part()?;
        let (state_bytes, state) = (bytes.rest(), bytes.only_value("game state")?);
        let feed: Option<(u8, G::Input)> = from.value("input")?;
        require(feed.is_none_or(|(_, input)| check_input(&input).is_ok()), "input")?;
        let feed = feed.map(|(age, input)| Feed { input, tick: tick - age.into() });
        Ok(Self { physics, state, state_bytes, feed })
    }
}
