//! The client's side.

use std::marker::PhantomData;

use backspin::net::ClientError;
use bevy_app::prelude::*;
use bevy_ecs::prelude::*;
use bevy_time::prelude::*;

use crate::bodies::{self, Drawn, Followers};
use crate::resources::MatchClient;
use crate::{BodyEvent, Map, MatchSystems, SharedGame};

/// The player's controls.
#[derive(Resource)]
pub struct Controls<G: SharedGame> {
    /// Each tick takes this.
    pub input: G::Input,
    /// Whether the last frame ran a tick. A fast frame may not, so until then keep a press in `input`.
    pub was_taken: bool,
}

/// Marks the entity of the player's own body.
#[derive(Component, Clone, Copy, Debug)]
pub struct Controlled;

/// What [`Client::advance`](backspin::net::Client::advance) has reported, such as a wrong level. The client goes on.
#[derive(Message, Clone, Copy, Debug, PartialEq, Eq)]
pub struct ClientFault(pub ClientError);

/// Runs the [`MatchClient`] on the real clock, and keeps an entity for each body that it sees.
pub struct ClientPlugin<G>(PhantomData<G>);

impl<G> Default for ClientPlugin<G> {
    fn default() -> Self {
        Self(PhantomData)
    }
}

impl<G: SharedGame> Plugin for ClientPlugin<G> {
    fn build(&self, app: &mut App) {
        app.add_plugins(bodies::plugin).add_message::<ClientFault>();
        app.add_observer(bodies::despawn_all::<MatchClient<G>>);
        app.insert_resource(Controls::<G> { input: G::Input::default(), was_taken: true });
        app.add_systems(
            Update,
            (advance::<G>.in_set(MatchSystems::Advance), draw::<G>.in_set(MatchSystems::Draw)),
        );
        #[cfg(feature = "transport")]
        app.add_plugins(crate::transport::client_plugin::<G>);
    }
}

fn advance<G: SharedGame>(
    client: Option<ResMut<MatchClient<G>>>,
    map: Res<Map>,
    time: Res<Time<Real>>,
    mut controls: ResMut<Controls<G>>,
    mut events: MessageWriter<BodyEvent>,
    mut faults: MessageWriter<ClientFault>,
) {
    let Some(mut client) = client else { return };
    controls.was_taken = false;
    let take_input = |_| {
        controls.was_taken = true;
        controls.input
    };
    if let Err(fault) = client.advance(time.elapsed(), &map, take_input) {
        faults.write(ClientFault(fault));
    }
    events.write_batch(client.withdrawn_events().map(BodyEvent::Withdrawn));
    events.write_batch(client.events().map(BodyEvent::Happened));
}

fn draw<G: SharedGame>(
    client: Option<Res<MatchClient<G>>>,
    time: Res<Time<Real>>,
    mut followers: Followers<G>,
    marked: Query<Entity, With<Controlled>>,
) {
    followers.follow(client.iter().flat_map(|client| {
        let drawn =
            |(id, pose)| Some(Drawn { id, pose, kind: client.kind(id)?, state: client.state(id)? });
        client.poses(time.elapsed()).filter_map(drawn)
    }));
    let own = client.and_then(|client| followers.bodies.entity(client.body()?));
    for former in marked.iter().filter(|&entity| Some(entity) != own) {
        followers.commands.entity(former).try_remove::<Controlled>();
    }
    if let Some(own) = own.filter(|&own| !marked.contains(own)) {
        followers.commands.entity(own).try_insert(Controlled);
    }
}
