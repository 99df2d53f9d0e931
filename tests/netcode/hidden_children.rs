//! Children have scattered ids, so a hidden one may lie between any two that a peer knows. That changes no byte.

use backspin::dynamics::Motion;
use backspin::game::{Control, Game, Quota};
use backspin::math::Vec3;
use backspin::net::*;
use backspin::world::BodyBuilder;
use serde::{Deserialize, Serialize};

use crate::rig::{Rig, on_floor, round_trip};

const EGGS: u32 = 30;

/// The state of a keeper is how many bodies it has counted around it.
#[derive(Default)]
struct Henhouse;

#[derive(Clone, Copy, PartialEq, Serialize, Deserialize)]
enum Kind {
    Keeper,
    /// It lays while its input is on. The game hides those with a state of 1, and their eggs.
    Hen,
    Egg,
}

impl Game for Henhouse {
    type Input = bool;
    type State = u32;
    type Kind = Kind;
    type Shared = ();

    fn body(&self, kind: &Kind, _: &u32, out: &mut BodyBuilder) {
        out.sphere(if *kind == Kind::Egg { 0.05 } else { 0.5 });
    }

    fn reach(&self, kind: &Kind) -> f32 {
        if *kind == Kind::Keeper { 20.0 } else { 0.0 }
    }

    fn child_kinds(&self) -> impl IntoIterator<Item = Kind> {
        [Kind::Egg]
    }

    fn quota(&self, parent: &Kind, _: &Kind) -> Quota {
        if *parent == Kind::Hen { Quota::new(EGGS) } else { Quota::NONE }
    }

    fn control(&self, cx: &mut Control<Self>, kind: &Kind, state: &mut u32, is_on: bool) {
        let left = cx.spawns_left(&Kind::Egg);
        if *kind == Kind::Keeper {
            *state = cx.neighbours().count() as u32;
        } else if is_on && left > 0 {
            let place = cx.body().position() + Vec3::Z * (1.0 + 0.2 * left as f32);
            cx.spawn(&Kind::Egg, *state, Motion::at(place)).unwrap();
        }
    }

    fn reveals(&self, _: &(), _: (&Kind, &u32), (kind, state): (&Kind, &u32)) -> Option<bool> {
        (*kind != Kind::Keeper && *state == 1).then_some(false)
    }
}

#[test]
fn hidden_children_change_no_byte_to_a_player_who_reads_dozens_of_others() {
    let [without, with] = [false, true].map(|is_hidden_laying| {
        let mut rig = Rig::<Henhouse>::of(ServerConfig::new(), Capacity::new().with_bodies(128));
        let keeper = rig.join(round_trip(100), Kind::Keeper, on_floor(0.0, 0.0));
        let hens = [(0, 3.0), (1, 40.0)]
            .map(|(state, x)| rig.server.spawn(Kind::Hen, state, on_floor(x, 0.0)).unwrap());
        for _ in 0..300 {
            rig.server.set_input(hens[0], true).unwrap();
            rig.server.set_input(hens[1], is_hidden_laying).unwrap();
            rig.run_frame(|_, _| false);
        }
        assert_eq!(rig.client().state(keeper), Some(&(EGGS + 1)));
        (rig.server.world().len(), rig.players.swap_remove(0).sent)
    });
    assert_eq!(with.0, without.0 + EGGS as usize);
    assert!(with.1 == without.1);
}
