//! A bare world, stepped in `FixedUpdate` and drawn in between.

use backspin::world::World;
use bevy_app::prelude::*;
use bevy_derive::{Deref, DerefMut};
use bevy_ecs::prelude::*;
use bevy_time::prelude::*;
use bevy_transform::prelude::*;

use crate::{DrawOrigin, Follows, Map};

/// The world that [`WorldPlugin`] steps.
#[derive(Resource, Deref, DerefMut)]
pub struct Physics(pub World<'static>);

/// Systems that push bodies run in `FixedUpdate`, before this set. Those that read the world's events run after it.
#[derive(SystemSet, Clone, Debug, PartialEq, Eq, Hash)]
pub struct Step;

/// Steps the [`Physics`] at its own tick rate, and moves each entity that you have given [`Follows`].
pub struct WorldPlugin;

impl Plugin for WorldPlugin {
    fn build(&self, app: &mut App) {
        use RunFixedMainLoopSystems::{AfterFixedMainLoop, BeforeFixedMainLoop};
        app.init_resource::<Map>()
            .init_resource::<DrawOrigin>()
            .add_systems(FixedUpdate, step.in_set(Step));
        app.add_systems(
            RunFixedMainLoop,
            (match_tick_rate.in_set(BeforeFixedMainLoop), draw.in_set(AfterFixedMainLoop)),
        );
    }
}

/// Bevy's default is 64 Hz, at which a 60 Hz world would run fast.
fn match_tick_rate(physics: If<Res<Physics>>, mut time: ResMut<Time<Fixed>>) {
    time.set_timestep_hz(physics.config().tick_rate().into());
}

fn step(mut physics: If<ResMut<Physics>>, map: Res<Map>) {
    physics.step(&map);
}

fn draw(
    physics: If<Res<Physics>>,
    time: Res<Time<Fixed>>,
    origin: Res<DrawOrigin>,
    drawn: Query<(&Follows, &mut Transform)>,
) {
    for (Follows(id), mut transform) in drawn {
        if let Ok(body) = physics.body(*id) {
            transform.set_if_neq(
                origin.place(body.interpolated_pose(time.overstep_fraction()), *transform),
            );
        }
    }
}
