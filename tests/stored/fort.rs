//! A game with one of all that a saved server must keep. A stored file is of this game, so its types are frozen.

use std::time::Duration;

use backspin::dynamics::{Material, Motion};
use backspin::game::{Control, Game, Quota};
use backspin::geometry::Level;
use backspin::math::{Pose, Vec3, WorldPose};
use backspin::net::{Capacity, PeerId, Server, ServerConfig};
use backspin::world::{Anchor, BodyBuilder, BodyId, Easing, Joint, Mover};
use serde::{Deserialize, Serialize};

/// Each gunner reserves 11 bodies.
pub const CAPACITY: Capacity =
    Capacity::new().with_bodies(64).with_peers(5).with_kinds(8).with_parts(40);
pub const GUNNERS: [BodyId; 2] = [BodyId(0), BodyId(2)];
pub const CRATE: BodyId = BodyId(3);
pub const DOOR: BodyId = BodyId(4);
pub const FLAG: BodyId = BodyId(6);

#[derive(Clone, Copy, Default)]
pub struct Fort {
    pub identity: u64,
}

#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
pub enum Kind {
    /// Of this team.
    Gunner(u8),
    Shot,
    Crate,
    /// It slides 9 m along z in 90 ticks, and back.
    Door,
    Pendulum,
    /// It is hidden from all but this team.
    Flag(u8),
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Input {
    pub push: i8,
    pub fire: bool,
}

impl Game for Fort {
    type Input = Input;
    /// The shots that it has fired.
    type State = u32;
    type Kind = Kind;
    type Shared = u16;

    fn body(&self, kind: &Kind, _: &u32, out: &mut BodyBuilder) {
        let [shut, open] = [0.0, 9.0].map(|z| Pose::at(Vec3::new(-20.0, 2.0, z)));
        let path = Mover::path(shut).to(open, 90, Easing::Steady).to(shut, 90, Easing::Steady);
        let hook = Anchor::Level(WorldPose::at(Vec3::new(20.0, 5.0, 0.0)));
        match kind {
            Kind::Gunner(_) => out.sphere(0.5).mass(10.0),
            Kind::Shot => out.sphere(0.1).mass(0.1),
            Kind::Crate | Kind::Flag(_) => out.cuboid(Vec3::splat(0.5)),
            Kind::Door => out.cuboid(Vec3::new(0.1, 2.0, 2.0)).mover(&path.on_trigger()),
            Kind::Pendulum => {
                out.sphere(0.3).joint(Joint::hinge(Pose::at(Vec3::X * -2.0), hook, Vec3::Z))
            }
        };
    }

    fn control(&self, cx: &mut Control<Self>, _: &Kind, shots: &mut u32, input: Input) {
        cx.body_mut().apply_force(Vec3::Z * f32::from(input.push)).unwrap();
        let muzzle =
            Motion::at(cx.body().position() + Vec3::Y).with_velocity(Vec3::new(0.0, 5.0, 4.0));
        *shots += u32::from(input.fire && cx.spawn(&Kind::Shot, 0, muzzle).is_ok());
    }

    fn child_kinds(&self) -> impl IntoIterator<Item = Kind> {
        [Kind::Shot]
    }

    fn quota(&self, parent: &Kind, child: &Kind) -> Quota {
        match (parent, child) {
            (Kind::Gunner(_), Kind::Shot) => Quota::new(1).with_interval(10).with_lifetime(100),
            _ => Quota::new(0),
        }
    }

    fn reveals(&self, _: &u16, viewer: (&Kind, &u32), target: (&Kind, &u32)) -> Option<bool> {
        match (viewer.0, target.0) {
            (Kind::Gunner(ours), Kind::Flag(theirs)) if ours != theirs => Some(false),
            _ => None,
        }
    }

    fn identity(&self) -> u64 {
        self.identity
    }
}

pub fn floor() -> Level<'static> {
    Level::floor(Material::new(0.0, 1.0)).unwrap()
}

pub fn new_server() -> Server<'static, Fort> {
    Server::new(Fort::default(), ServerConfig::new(), CAPACITY).unwrap()
}

pub fn saved(server: &Server<Fort>, level: &Level) -> Vec<u8> {
    let mut file = vec![0; server.saved_len()];
    assert_eq!(server.save(level, &mut file), Ok(file.len()));
    file
}

/// Spawns the bodies 0 to 6, and despawns the second.
pub fn furnish(server: &mut Server<Fort>) {
    let bodies = [
        (Kind::Gunner(1), 0.0, 0.5),
        (Kind::Crate, 3.0, 0.5),
        (Kind::Gunner(2), 6.0, 0.5),
        (Kind::Crate, 9.0, 0.5),
        (Kind::Door, 0.0, 0.0),
        (Kind::Pendulum, 22.0, 5.0),
        (Kind::Flag(1), 12.0, 0.5),
    ];
    for (kind, x, y) in bodies {
        server.spawn(kind, 0, Motion::at(Vec3::new(x, y, 0.0))).unwrap();
    }
    server.despawn(BodyId(1)).unwrap();
}

/// A match at tick 150, and its peers: a player, one whose gunner has gone, a spectator and one who was dropped.
///
/// The first gunner has fired every 10 ticks, the door is 30 ticks on its way, and the crate sleeps. A shove and
/// an input are waiting for the next tick.
pub fn under_way() -> (Server<'static, Fort>, [PeerId; 4]) {
    let (mut server, level) = (new_server(), floor());
    furnish(&mut server);
    let passer_by = server.add_peer().unwrap();
    let peers = [(); 4].map(|()| server.add_peer().unwrap());
    server.remove_peer(passer_by).unwrap();
    let fallen = server.spawn(Kind::Gunner(1), 0, Motion::at(Vec3::new(-9.0, 0.5, 0.0)));
    server.assign(peers[1], Some(fallen.unwrap())).unwrap();
    server.despawn(BodyId(7)).unwrap();
    server.assign(peers[0], Some(GUNNERS[1])).unwrap();
    server.set_all_seeing(peers[2], true).unwrap();
    server.set_focus(peers[2], Vec3::new(1.0, 2.0, 3.0)).unwrap();
    server.disconnect(peers[3]).unwrap();
    server.set_shared(700).unwrap();
    for tick in 0..150 {
        if tick == 120 {
            server.trigger(DOOR).unwrap();
        }
        server.set_input(GUNNERS[0], Input { push: -3, fire: true }).unwrap();
        server.step(Duration::from_millis(5000 + 16 * tick), &level);
    }
    server.shove(GUNNERS[1], Vec3::Y * 50.0).unwrap();
    server.set_input(GUNNERS[1], Input { push: 0, fire: true }).unwrap();
    (server, peers)
}
