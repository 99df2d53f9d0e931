//! How much of what is near the players they predict.

use backspin::net::{Client, Relevance};
use backspin::world::{BodyId, World};

use crate::Sample;

/// Counts, in each tick and for each client that has joined, the other bodies near its player.
#[derive(Clone, Copy, Debug, Default)]
pub struct Census {
    near: u64,
    predicted: u64,
}

impl Census {
    /// A body is near if its centre is within this many metres of the player's, on the server.
    pub const RANGE: f32 = 30.0;

    pub(super) fn count<G: Sample>(&mut self, world: &World, player: BodyId, client: &Client<G>) {
        let Some(own) = world.body(player).ok().filter(|_| client.is_joined()) else { return };
        for body in world.bodies().filter(|body| body.id() != player) {
            if body.position().distance(own.position()) <= Self::RANGE {
                self.near += 1;
                self.predicted += u64::from(client.relevance(body.id()) == Relevance::Predicted);
            }
        }
    }

    /// The share of them that was predicted, from 0 to 1. With nothing near, it is 1.
    pub fn predicted_share(&self) -> f64 {
        if self.near == 0 { 1.0 } else { self.predicted as f64 / self.near as f64 }
    }
}
