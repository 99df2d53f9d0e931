//! What watches a match as it is played.

use std::time::Duration;

use anyhow::Result;
use backspin::Tick;
use backspin::world::{Body, BodyId, World};

/// Something that follows a match. Players are numbered from 0.
pub trait Observer {
    /// The server has run a tick, with `players` as each player's body.
    fn server_ticked(&mut self, world: &World, players: &[BodyId]) -> Result<()>;

    /// The enemies' bodies after that tick.
    fn enemies_moved(&mut self, _world: &World, _enemies: &[BodyId]) {}

    /// A client has predicted its own body for a new tick.
    fn client_predicted(&mut self, _player: usize, _tick: Tick, _body: &Body) {}

    /// A client has been corrected by `distance` metres.
    fn client_corrected(&mut self, _player: usize, _now: Duration, _distance: f32) {}
}
