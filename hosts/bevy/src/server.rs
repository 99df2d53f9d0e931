//! The server's side.

use std::marker::PhantomData;

use bevy_app::prelude::*;
use bevy_ecs::prelude::*;
use bevy_ecs::schedule::ScheduleLabel;
use bevy_time::prelude::*;

use crate::bodies::{self, Drawn, Followers};
use crate::resources::MatchServer;
use crate::{BodyEvent, Map, MatchSystems, SharedGame};

/// Runs after each of the server's ticks, of which a frame may have none or several. Keep the score here, and give AIs their
/// inputs for the next tick.
#[derive(ScheduleLabel, Clone, Debug, PartialEq, Eq, Hash)]
pub struct ServerTick;

/// Runs the [`MatchServer`] on the real clock, and keeps an entity for each of its bodies.
pub struct ServerPlugin<G>(PhantomData<G>);

impl<G> Default for ServerPlugin<G> {
    fn default() -> Self {
        Self(PhantomData)
    }
}

impl<G: SharedGame> Plugin for ServerPlugin<G> {
    fn build(&self, app: &mut App) {
        app.add_plugins(bodies::plugin).init_schedule(ServerTick);
        app.add_observer(bodies::despawn_all::<MatchServer<G>>);
        app.add_systems(
            Update,
            (advance::<G>.in_set(MatchSystems::Advance), draw::<G>.in_set(MatchSystems::Draw)),
        );
        #[cfg(feature = "transport")]
        app.add_plugins(crate::transport::server_plugin::<G>);
    }
}

fn advance<G: SharedGame>(world: &mut World) -> Result {
    while world.run_system_cached(step_if_due::<G>)? {
        world.run_schedule(ServerTick);
    }
    Ok(())
}

fn step_if_due<G: SharedGame>(
    server: Option<ResMut<MatchServer<G>>>,
    map: Res<Map>,
    time: Res<Time<Real>>,
    mut events: MessageWriter<BodyEvent>,
) -> bool {
    let Some(mut server) = server else { return false };
    let has_stepped = server.step_if_due(time.elapsed(), &map);
    if has_stepped {
        events.write_batch(server.world().events().map(BodyEvent::Happened));
    }
    has_stepped
}

fn draw<G: SharedGame>(
    server: Option<Res<MatchServer<G>>>,
    time: Res<Time<Real>>,
    mut followers: Followers<G>,
) {
    followers.follow(server.iter().flat_map(|server| {
        let drawn =
            |(id, pose)| Some(Drawn { id, pose, kind: server.kind(id)?, state: server.state(id)? });
        server.poses(time.elapsed()).filter_map(drawn)
    }));
}
