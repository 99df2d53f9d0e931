//! The other players' inputs as a peer may know them, and those that the server already holds for coming ticks.

use super::known_body::KnownBody;
use super::moment::Moment;
use crate::game::Game;
use crate::net::replication::bits::BitWriter;
use crate::net::replication::inputs::{FORECAST_TICKS, InputCode};
use crate::world::BodyId;

impl<G: Game> Moment<'_, '_, G> {
    /// Some inputs of a body, as a peer knows them.
    pub(super) fn as_known(
        &self,
        inputs: [Option<G::Input>; 2],
        is_own: bool,
    ) -> [Option<G::Input>; 2] {
        let conceal = |input| self.simulation.game.conceal_input(input);
        if is_own { inputs } else { inputs.map(|input| input.map(conceal)) }
    }

    /// Writes as many ticks as fit of the inputs that the server already holds for the other predicted
    /// bodies, and returns their length. Each shortens the client's guess by a tick.
    pub(super) fn write_forecast(
        &self,
        known: &[KnownBody],
        own: Option<BodyId>,
        buffer: &mut [u8],
    ) -> usize {
        let others = || {
            let members = known.iter().filter(|known| known.member.is_predicted).enumerate();
            let others = members.filter(|(_, known)| Some(known.id) != own);
            others
                .filter_map(|(place, it)| Some((place, &self.journal.entries[it.index? as usize])))
        };
        let held =
            others().filter_map(|(_, entry)| entry.forecast.iter().rposition(Option::is_some));
        let (Some(last), Some((count, bits))) = (held.max(), buffer.split_first_mut()) else {
            return 0;
        };
        let (mut code, mut out, mut len) = (InputCode::NEW, BitWriter::new(bits), 0);
        for step in 0..FORECAST_TICKS.min(last + 1) {
            let written = others().try_for_each(|(place, entry)| {
                let before = step
                    .checked_sub(1)
                    .map_or(entry.input(self.tick() - 1), |it| entry.forecast[it]);
                code.write(place, self.as_known([before, entry.forecast[step]], false), &mut out)
            });
            if written.and_then(|()| code.end_tick(&mut out)).is_err() {
                break;
            }
            (*count, len) = (step as u8 + 1, 1 + out.len().div_ceil(8));
        }
        len
    }
}
