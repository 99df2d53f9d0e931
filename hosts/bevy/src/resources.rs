//! The resources that hold a match's two sides.

use backspin::net::{Client, Server};
use bevy_derive::{Deref, DerefMut};
use bevy_ecs::prelude::*;

use crate::SharedGame;

/// Insert it to start a match. Removing or replacing it despawns the bodies' entities, and disconnects the players.
#[derive(Resource, Deref, DerefMut)]
pub struct MatchServer<G: SharedGame>(pub Server<'static, G>);

/// Insert it to join a match. Removing or replacing it despawns the bodies' entities.
#[derive(Resource, Deref, DerefMut)]
pub struct MatchClient<G: SharedGame>(pub Client<'static, G>);
