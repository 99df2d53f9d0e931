//! The part to copy: a backspin world as a resource, stepped in `FixedUpdate` and drawn in between.

use backspin::geometry::Level;
use backspin::world::{BodyId, World};
use bevy_app::prelude::*;
use bevy_ecs::prelude::*;
use bevy_time::prelude::*;
use bevy_transform::prelude::*;

/// The simulation. It is the truth: `Transform`s are written from it, and never read back.
#[derive(Resource)]
pub struct Physics {
    pub world: World<'static>,
    pub level: Level<'static>,
}

/// Makes an entity's `Transform` follow a body. The entity should have no parent.
#[derive(Component)]
#[require(Transform)]
pub struct Follows(pub BodyId);

/// Systems that push bodies run in `FixedUpdate`, before this set. Those that read events run after.
#[derive(SystemSet, Clone, Debug, PartialEq, Eq, Hash)]
pub struct Step;

/// Runs the [`Physics`] resource, which the app must insert.
pub fn plugin(app: &mut App) {
    app.add_systems(Startup, match_tick_rate)
        .add_systems(FixedUpdate, step.in_set(Step))
        .add_systems(RunFixedMainLoop, draw.in_set(RunFixedMainLoopSystems::AfterFixedMainLoop));
}

/// Bevy's default is 64 Hz, at which a 60 Hz world would run fast.
fn match_tick_rate(physics: Res<Physics>, mut time: ResMut<Time<Fixed>>) {
    time.set_timestep_hz(physics.world.config().tick_rate().into());
}

fn step(physics: ResMut<Physics>) {
    let Physics { world, level } = physics.into_inner();
    world.step(level);
}

fn draw(physics: Res<Physics>, time: Res<Time<Fixed>>, drawn: Query<(&Follows, &mut Transform)>) {
    for (Follows(id), mut transform) in drawn {
        if let Ok(body) = physics.world.body(*id) {
            let pose = body.interpolated_pose(time.overstep_fraction());
            transform.translation = pose.position.to_vec3().into();
            transform.rotation = pose.rotation.into();
        }
    }
}
