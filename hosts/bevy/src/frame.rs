//! What all the plugins share.

use backspin::game::Game;
use backspin::geometry::Level;
use backspin::math::{Position, WorldPose};
use bevy_derive::{Deref, DerefMut};
use bevy_ecs::prelude::*;
use bevy_transform::prelude::*;

/// A [`Game`] that can live in Bevy's world, as any of plain data does.
pub trait SharedGame:
    Game<Input: Send + Sync, State: Send + Sync, Kind: Send + Sync, Shared: Send + Sync>
    + Send
    + Sync
    + 'static
{
}

impl<G> SharedGame for G where
    G: Game<Input: Send + Sync, State: Send + Sync, Kind: Send + Sync, Shared: Send + Sync>
        + Send
        + Sync
        + 'static
{
}

/// The level. Replace it to change the map. It starts empty, and a client then waits to be given the server's.
#[derive(Resource, Deref, DerefMut)]
pub struct Map(pub Level<'static>);

impl Default for Map {
    fn default() -> Self {
        Self(Level::empty())
    }
}

/// The place in the simulation that is drawn at Bevy's origin. In a big world, keep it near the camera.
#[derive(Resource, Default, Deref, DerefMut)]
pub struct DrawOrigin(pub Position);

impl DrawOrigin {
    /// `transform` moved to `pose`, with its own scale.
    pub(crate) fn place(&self, pose: WorldPose, transform: Transform) -> Transform {
        Transform {
            translation: (pose.position - self.0).into(),
            rotation: pose.rotation.into(),
            ..transform
        }
    }
}

/// The parts of a match's frame. They run in `Update`, in this order.
#[derive(SystemSet, Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum MatchSystems {
    /// Datagrams are handed in. Put your own transport's system here.
    Receive,
    /// The ticks that are due are run. Set [`Controls`](crate::Controls) before this.
    Advance,
    /// Datagrams are sent. Put your own transport's system here.
    Transmit,
    /// Entities are spawned, moved and despawned. Move cameras and read messages after this.
    Draw,
}

impl MatchSystems {
    pub(crate) const IN_ORDER: (Self, Self, Self, Self) =
        (Self::Receive, Self::Advance, Self::Transmit, Self::Draw);
}
