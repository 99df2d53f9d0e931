//! What the server and its clients must agree on.

use std::time::Duration;

use backspin::geometry::Aabb;
use backspin::interest::InterestConfig;
use backspin::math::{Digest, Vec3};
use backspin::net::{Capacity, ClientConfig, ServerConfig};
use backspin::world::WorldConfig;
use godot::prelude::*;

use super::tick::BackspinTick;
use crate::convert::vec3;
use crate::rules::{Rules, Script};

/// A body leaves a player's view this much further out than it enters, so that it does not flicker.
const VIEW_MARGIN: f32 = 1.1;
/// A client predicts no more bodies than this, and draws the rest in the past.
const MOST_PREDICTED: usize = 256;
/// A hull of 64 corners takes 25 part slots, and a sphere or a box none.
const PART_SLOTS_PER_BODY: usize = 32;

/// The settings of a match, which a BackspinServer and its BackspinClients share. Extend it with a script for predicted rules.
#[derive(GodotClass)]
#[class(init, base = Resource, tool)]
pub struct BackspinGame {
    /// Each scene that the server may add as a body. Its root is a BackspinBody.
    #[export]
    scenes: Array<Option<Gd<PackedScene>>>,
    /// A client with another version is refused. Change it whenever _control changes.
    #[export]
    version: GString,
    /// Ticks in a second.
    #[export(range = (20.0, 240.0))]
    #[init(val = 60)]
    tick_rate: u16,
    /// In m/s². Up is always +Y.
    #[export]
    #[init(val = Vector3::new(0.0, -9.8, 0.0))]
    gravity: Vector3,
    /// A body that goes this far from the origin on any axis stops, and emits out_of_bounds.
    #[export(range = (1.0, 100000.0, or_greater, suffix = "m"))]
    #[init(val = 10000.0)]
    bounds: f32,
    /// The most players.
    #[export(range = (1.0, 1000.0))]
    #[init(val = 16)]
    max_players: u16,
    /// The most bodies, with the players' own.
    #[export(range = (1.0, 65535.0))]
    #[init(val = 512)]
    max_bodies: u16,
    /// A player is told only of bodies within this distance and not behind walls. With 0 it is told of all.
    #[export(range = (0.0, 1000.0, or_greater, suffix = "m"))]
    view_distance: f32,
    /// The most that the server sends each player.
    #[export(range = (16.0, 4096.0, or_greater, suffix = "kbit/s"))]
    #[init(val = 256)]
    bandwidth: u32,
    /// Either side gives up after this long a silence.
    #[export(range = (1.0, 600.0, suffix = "s"))]
    #[init(val = 10)]
    timeout: u16,
    base: Base<Resource>,
}

#[godot_api]
impl BackspinGame {
    /// A predicted rule. It runs before the controller of each body that has one, in every tick, on the server and on each
    /// client, and again whenever a client replays. It may use only `tick` and constants.
    #[func(virtual, gd_self)]
    fn control(_this: Gd<Self>, tick: Gd<BackspinTick>) {
        drop(tick);
    }

    /// Checks that this build and this CPU give the same bits as every other. Returns what is wrong, or an empty string.
    #[func]
    fn self_test() -> GString {
        backspin::self_test()
            .map_or_else(|error| GString::from(&error.to_string()), |()| GString::new())
    }
}

impl BackspinGame {
    pub fn rules(this: &Gd<Self>) -> Rules {
        let (game, mut project) = (this.bind(), Digest::new());
        project.write_bytes(game.version.to_string().as_bytes());
        for scene in game.scenes.iter_shared() {
            project.write_bytes(
                scene.map(|it| it.get_path().to_string()).unwrap_or_default().as_bytes(),
            );
        }
        let this = this.clone();
        let script = this.get_script().map(|_| -> Script {
            Box::new(move |turn| {
                let tick = Gd::from_object(BackspinTick { turn });
                Self::control(this.clone(), tick.clone());
                tick.bind().turn
            })
        });
        Rules { project: project.finish(), script }
    }

    pub fn scene(&self, index: u32) -> Option<Gd<PackedScene>> {
        self.scenes.get(index as usize)?
    }

    pub fn index_of_scene(&self, path: &GString) -> Option<u32> {
        let is_it = |scene: Option<Gd<PackedScene>>| scene.is_some_and(|it| it.get_path() == *path);
        self.scenes
            .iter_shared()
            .position(is_it)
            .filter(|_| !path.is_empty())
            .map(|index| index as u32)
    }

    pub fn capacity(&self) -> Capacity {
        let bodies = usize::from(self.max_bodies);
        let capacity = Capacity::new().with_peers(self.max_players.into()).with_bodies(bodies);
        let capacity = capacity.with_visible(bodies).with_predicted(bodies.min(MOST_PREDICTED));
        capacity.with_kinds(bodies).with_parts((PART_SLOTS_PER_BODY * bodies).clamp(4096, 1 << 20))
    }

    pub fn server_config(&self) -> ServerConfig {
        let config =
            ServerConfig::new().with_world(self.world_config()).with_timeout(self.silence());
        let (config, distance) = (config.with_budget(self.bandwidth), self.view_distance);
        if distance == 0.0 {
            return config;
        }
        config.with_interest(
            InterestConfig::new().with_view_distance(distance, distance * VIEW_MARGIN),
        )
    }

    pub fn client_config(&self) -> ClientConfig {
        ClientConfig::new().with_world(self.world_config()).with_timeout(self.silence())
    }

    fn world_config(&self) -> WorldConfig {
        let config =
            WorldConfig::new().with_tick_rate(self.tick_rate).with_gravity(vec3(self.gravity));
        config.with_up(Vec3::Y).with_bounds(Aabb::around(Vec3::ZERO, self.bounds))
    }

    fn silence(&self) -> Duration {
        Duration::from_secs(self.timeout.into())
    }
}
