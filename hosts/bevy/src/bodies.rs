//! An entity for each body of a match.

use std::collections::BTreeMap;

use backspin::math::WorldPose;
use backspin::world::{BodyId, Event};
use bevy_app::prelude::*;
use bevy_derive::Deref;
use bevy_ecs::prelude::*;
use bevy_ecs::system::SystemParam;
use bevy_transform::prelude::*;

use crate::{DrawOrigin, Map, MatchSystems, SharedGame};

/// An entity whose `Transform` follows a body. It should have no parent.
#[derive(Component, Clone, Copy, Debug, PartialEq, Eq, Deref)]
#[require(Transform)]
pub struct Follows(pub BodyId);

/// What the entity's body is. Give it a model when this is added or changed.
#[derive(Component, Deref)]
pub struct BodyKind<G: SharedGame>(G::Kind);

/// A copy of the body's state, for animation. It is marked as changed only when it has.
#[derive(Component, Deref)]
pub struct BodyState<G: SharedGame>(G::State);

/// The entity of each body that a server has, or a client sees. The plugin spawns and despawns them.
#[derive(Resource, Default)]
pub struct Bodies(BTreeMap<BodyId, Entity>);

impl Bodies {
    /// The entity that follows a body.
    pub fn entity(&self, id: BodyId) -> Option<Entity> {
        self.0.get(&id).copied()
    }
}

/// An event of the simulation, written once.
#[derive(Message, Clone, Copy, Debug, PartialEq)]
pub enum BodyEvent {
    /// It has happened, or a client predicts that it has.
    Happened(Event),
    /// A client predicted it, and it did not happen.
    Withdrawn(Event),
}

pub(crate) fn plugin(app: &mut App) {
    app.init_resource::<Map>().init_resource::<DrawOrigin>().init_resource::<Bodies>();
    app.add_message::<BodyEvent>().configure_sets(Update, MatchSystems::IN_ORDER.chain());
}

/// The next match's bodies will have the same ids.
pub(crate) fn despawn_all<Match: Component>(
    _: On<Discard<Match>>,
    mut bodies: ResMut<Bodies>,
    mut commands: Commands,
) {
    std::mem::take(&mut bodies.0).into_values().for_each(|entity| despawn(&mut commands, entity));
}

/// The app may have done so already.
fn despawn(commands: &mut Commands, entity: Entity) {
    if let Ok(mut entity) = commands.get_entity(entity) {
        entity.try_despawn();
    }
}

/// A body, as it is to be drawn.
pub(crate) struct Drawn<'a, G: SharedGame> {
    pub(crate) id: BodyId,
    pub(crate) pose: WorldPose,
    pub(crate) kind: &'a G::Kind,
    pub(crate) state: &'a G::State,
}

type Follower<G> = (&'static mut Transform, &'static mut BodyKind<G>, &'static mut BodyState<G>);

#[derive(SystemParam)]
pub(crate) struct Followers<'w, 's, G: SharedGame> {
    pub(crate) commands: Commands<'w, 's>,
    pub(crate) bodies: ResMut<'w, Bodies>,
    origin: Res<'w, DrawOrigin>,
    followers: Query<'w, 's, Follower<G>>,
}

impl<G: SharedGame> Followers<'_, '_, G> {
    /// Makes the entities match `drawn`. One that the app has despawned stays away until its body does.
    pub(crate) fn follow<'a>(&mut self, drawn: impl Iterator<Item = Drawn<'a, G>>) {
        let mut gone = std::mem::take(&mut self.bodies.0);
        for body in drawn {
            let entity = gone.remove(&body.id).unwrap_or_else(|| self.spawn(&body));
            self.bodies.0.insert(body.id, entity);
            if let Ok((mut transform, mut kind, mut state)) = self.followers.get_mut(entity) {
                transform.set_if_neq(self.origin.place(body.pose, *transform));
                if kind.0 != *body.kind {
                    kind.0.clone_from(body.kind);
                }
                if state.0 != *body.state {
                    state.0.clone_from(body.state);
                }
            }
        }
        gone.into_values().for_each(|entity| despawn(&mut self.commands, entity));
    }

    fn spawn(&mut self, body: &Drawn<G>) -> Entity {
        let (kind, state) = (BodyKind::<G>(body.kind.clone()), BodyState::<G>(body.state.clone()));
        let transform = self.origin.place(body.pose, Transform::IDENTITY);
        self.commands.spawn((Follows(body.id), transform, kind, state)).id()
    }
}
