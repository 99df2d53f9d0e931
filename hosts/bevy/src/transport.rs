//! A match over `backspin-transport`.

use backspin_transport::{Connection, Gateway, GatewayEvent};
use bevy_app::prelude::*;
use bevy_derive::{Deref, DerefMut};
use bevy_ecs::prelude::*;
use bevy_time::prelude::*;

use crate::{MatchClient, MatchServer, MatchSystems, SharedGame};

/// Insert it beside a [`MatchServer`] to take players.
#[derive(Resource, Deref, DerefMut)]
pub struct ServerLink(pub Gateway);

/// Insert it beside a [`MatchClient`] to connect it.
#[derive(Resource, Deref, DerefMut)]
pub struct ClientLink(pub Connection);

/// On a server, a player has joined or left.
#[derive(Message, Clone, Copy, Debug, PartialEq, Eq, Deref)]
pub struct PlayerEvent(pub GatewayEvent);

pub(crate) fn server_plugin<G: SharedGame>(app: &mut App) {
    let receive = |mut link: If<ResMut<ServerLink>>,
                   mut server: If<ResMut<MatchServer<G>>>,
                   time: Res<Time<Real>>,
                   mut events: MessageWriter<PlayerEvent>| {
        // These are the last frame's, whose systems have had their turn to read a leaver's messages.
        events.write_batch(std::iter::from_fn(|| link.poll_event(&mut server)).map(PlayerEvent));
        link.deliver(&mut server, time.elapsed());
    };
    let transmit = |mut link: If<ResMut<ServerLink>>, mut server: If<ResMut<MatchServer<G>>>| {
        link.transmit(&mut server)
    };
    app.add_observer(|_: On<Discard<MatchServer<G>>>, mut link: If<ResMut<ServerLink>>| {
        link.close_all()
    });
    app.add_message::<PlayerEvent>();
    app.add_systems(
        Update,
        (receive.in_set(MatchSystems::Receive), transmit.in_set(MatchSystems::Transmit)),
    );
}

pub(crate) fn client_plugin<G: SharedGame>(app: &mut App) {
    let receive = |mut link: If<ResMut<ClientLink>>,
                   mut client: If<ResMut<MatchClient<G>>>,
                   time: Res<Time<Real>>| {
        link.deliver(&mut client, time.elapsed());
    };
    let transmit = |mut link: If<ResMut<ClientLink>>, mut client: If<ResMut<MatchClient<G>>>| {
        link.transmit(&mut client)
    };
    app.add_systems(
        Update,
        (receive.in_set(MatchSystems::Receive), transmit.in_set(MatchSystems::Transmit)),
    );
}
