//! A body that has read many others, and ends in the same frame as they do.

use backspin::Tick;
use backspin::dynamics::Motion;
use backspin::game::{Control, Game, Sight};
use backspin::geometry::Level;
use backspin::math::Vec3;
use backspin::net::*;
use backspin::world::{BodyBuilder, BodyId, WorldConfig};
use serde::{Deserialize, Serialize};

use crate::rig::{Rig, round_trip};

#[derive(Default)]
struct Minefield;

#[derive(Clone, Copy, PartialEq, Serialize, Deserialize)]
enum Kind {
    Ball,
    /// As it ends, it pushes the first body by 1 N s for each that is near.
    Bomb,
    /// It is stealthed, and ends with the bomb.
    Charge,
}

impl Game for Minefield {
    type Input = ();
    type State = ();
    type Kind = Kind;
    /// The tick of the blast.
    type Shared = Tick;

    fn body(&self, _: &Kind, (): &(), out: &mut BodyBuilder) {
        out.sphere(0.1);
    }

    fn control(&self, cx: &mut Control<Self>, kind: &Kind, (): &mut (), (): ()) {
        if cx.tick() == *cx.shared() && *kind != Kind::Ball {
            if *kind == Kind::Bomb {
                let count = cx.neighbours().count();
                cx.push(BodyId(0), Vec3::Y * count as f32).unwrap();
            }
            cx.despawn();
        }
    }

    fn reach(&self, kind: &Kind) -> f32 {
        if *kind == Kind::Bomb { 50.0 } else { 0.0 }
    }

    fn sight(&self, kind: &Kind, (): &()) -> Sight {
        Sight::new().with_stealth(*kind == Kind::Charge)
    }
}

/// Past a dozen, the ids that a body has read are kept as runs. The hidden ones may be a run of their own.
#[test]
fn a_bomb_that_has_counted_hidden_bodies_gives_no_wrong_hash_when_they_end_with_it() {
    let world = WorldConfig::new().with_gravity(Vec3::ZERO);
    for (balls, blast) in (8..13).flat_map(|balls| [(balls, Tick(60)), (balls, Tick(61))]) {
        let mut rig = Rig::<Minefield>::of(ServerConfig::new().with_world(world), Capacity::new());
        (rig.level, rig.client_config) = (Level::empty(), ClientConfig::new().with_world(world));
        rig.server.set_shared(blast).unwrap();
        let player = rig.join(round_trip(50), Kind::Ball, Motion::default());
        let kinds =
            [Kind::Bomb].into_iter().chain(vec![Kind::Ball; balls]).chain([Kind::Charge; 2]);
        for (place, kind) in kinds.enumerate() {
            rig.spawn(kind, Motion::at(Vec3::X * (1.0 + place as f32 / 2.0)));
        }
        rig.run(1.5, |_, _| ());
        let speed = rig.client().world().body(player).unwrap().velocity().y;
        assert_eq!((speed, rig.stats().wrong_hashes), (balls as f32 + 3.0, 0));
    }
}
