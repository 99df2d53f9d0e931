//! The datagram in which an authority tells a predictor the truth.

use serde::Serialize;
use serde::de::DeserializeOwned;

use super::PredictionConfig;
use crate::Tick;
use crate::format::Writer;
use crate::net::transport::route::{VERDICT, open_as};
use crate::net::transport::session::Session;
use crate::net::{Echo, PartError};

/// The most bytes of the datagram besides the state.
pub(super) const VERDICT_OVERHEAD: usize = 40;

pub(super) struct VerdictHeader {
    pub(super) session: Session,
    pub(super) echo: Echo,
    /// How many milliseconds longer than the echoed datagram the slowest since the last echo took.
    pub(super) slowest: u8,
    /// The state is that before this tick.
    pub(super) tick: Tick,
    /// The share of the predictor's datagrams that the authority misses, in 255ths.
    pub(super) loss: u8,
}

impl VerdictHeader {
    pub(super) fn write(
        &self,
        config: &PredictionConfig,
        state: &impl Serialize,
        out: &mut Writer<'_>,
    ) {
        out.put(&(VERDICT, config.tick_rate));
        self.session.write(out);
        self.echo.write(out);
        out.put(&(self.slowest, self.tick.since(self.echo.tick()), self.loss));
        out.put(state);
    }

    pub(super) fn read<State: DeserializeOwned>(
        config: &PredictionConfig,
        datagram: &[u8],
    ) -> Result<(Self, State), PartError> {
        let mut from = open_as(VERDICT, datagram, config.max_datagram)?;
        if from.value::<u16>("tick rate")? != config.tick_rate {
            return Err(PartError::OtherSettings);
        }
        let (session, echo) = (Session::read(&mut from)?, Echo::read(&mut from)?);
        let (slowest, ticks, loss): (_, i32, _) = from.value("header")?;
        let header = Self { session, echo, slowest, tick: echo.tick() + ticks as u32, loss };
        Ok((header, from.take_last().or(Err(PartError::Unreadable))?))
    }
}
