//! Everything that changes about one body, as bytes: its physics, its life, its game state and its last input.

use crate::Tick;
use crate::format::{Reader, Writer};
use crate::game::{Game, LastInput, Life, MAX_INPUT_LEN, MAX_STATE_LEN, check_input};
use crate::net::transport::wire::{PacketError, require};
use crate::world::BodyState;

/// With its id, the presence and length of its game state, and the age of its input.
pub(crate) const MAX_RECORD_LEN: usize =
    BodyState::MAX_ENCODED_LEN + Life::MAX_ENCODED_LEN + MAX_STATE_LEN + MAX_INPUT_LEN + 5 + 3 + 2;

pub(crate) struct BodyRecord<'b, G: Game> {
    pub(crate) physics: BodyState,
    pub(crate) life: Life,
    /// With its bytes. It is left out while the client has an outdated kind, and keeps the state that it had.
    pub(crate) state: Option<(G::State, &'b [u8])>,
    pub(crate) last_input: Option<LastInput<G::Input>>,
}

impl<'b, G: Game> BodyRecord<'b, G> {
    /// Writes the record of a body that stands at `tick`.
    pub(crate) fn write(
        (physics, life, state): (&BodyState, &Life, Option<&G::State>),
        last_input: Option<LastInput<G::Input>>,
        tick: Tick,
        out: &mut Writer<'_>,
    ) {
        physics.write(out);
        life.write(out);
        out.put(&state.is_some());
        state.inspect(|state| out.section(|out| out.put(state)));
        out.put(
            &last_input.and_then(|last_input| Some((last_input.age_at(tick)?, last_input.input))),
        );
    }

    pub(crate) fn read(from: &mut Reader<'b>, tick: Tick) -> Result<Self, PacketError> {
        let physics = BodyState::read(from).or(Err(PacketError::Malformed("body state")))?;
        let life = Life::read(from).or(Err(PacketError::Malformed("body state")))?;
        let bytes = from.value::<bool>("game state")?.then(|| from.part()).transpose()?;
        let state =
            bytes.map(|it| Ok((it.clone().only_value("game state")?, it.rest()))).transpose()?;
        let last_input: Option<(u8, G::Input)> = from.value("input")?;
        require(last_input.is_none_or(|(_, input)| check_input(&input).is_ok()), "input")?;
        let last_input =
            last_input.map(|(age, input)| LastInput { input, tick: tick - age.into() });
        Ok(Self { physics, life, state, last_input })
    }
}
