//! Each rule of the party and each feature of its yard, met by a lone walker whose client must foresee it.

use std::f32::consts::FRAC_PI_2;

use arena::Sample;
use arena::party::{Input, Party, Thing, Walker};
use backspin::control::WalkerInput;
use backspin::dynamics::Motion;
use backspin::math::{Quat, Vec3};
use backspin::world::{Body, BodyId};

use crate::duo::Duo;

/// The height of a walker's middle above the ground.
const MIDDLE: f32 = 0.9;
/// By this tick the client has joined.
const JOINED: u32 = 70;
/// An input has reached the server after this many ticks.
const DELAY: u32 = 20;
const SEE_SAW: BodyId = BodyId(8);

const REST: Input = Input {
    walk: WalkerInput { stick: [0; 2], facing: [0; 3], jump: false, crouch: false },
    grab: false,
    shove: false,
};
const GRAB: Input = Input { grab: true, ..REST };

struct Yard {
    duo: Duo<Party>,
    walker: BodyId,
}

impl Yard {
    /// The walker stands at `x` and `z` and faces +x, with `others` so many metres further along x. Of the
    /// yard's own bodies only those on that line stay, since the rest would only slow the test.
    fn new<const N: usize>([x, z]: [f32; 2], others: [(Thing, f32); N]) -> (Self, [BodyId; N]) {
        let mut duo = Duo::new(Party::CENTRED, Party::CENTRED.props());
        let is_aside = |body: &&Body| (body.position().to_vec3().z - z).abs() > 0.5;
        let aside: Vec<_> = duo.server.world().bodies().filter(is_aside).map(Body::id).collect();
        aside.into_iter().for_each(|id| duo.server.despawn(id).unwrap());
        let mut spawn = |(thing, ahead): (Thing, f32)| {
            let start = Motion::at(Vec3::new(x + ahead, MIDDLE + 0.1, z));
            let facing = Quat::from_axis_angle(Vec3::Y, FRAC_PI_2);
            duo.server.spawn(thing, Walker::default(), start.with_rotation(facing)).unwrap()
        };
        let (walker, others) = (spawn((Thing::Walker, 0.0)), others.map(spawn));
        let mut yard = Self { duo, walker };
        yard.play(JOINED, REST);
        (yard, others)
    }

    /// Returns where the walker's middle was in each tick.
    #[track_caller]
    fn play(&mut self, ticks: u32, input: Input) -> Vec<Vec3> {
        let path = (0..ticks).map(|_| {
            self.duo.play(self.walker, self.duo.server.tick().0 + 1, input);
            self.place(self.walker)
        });
        let path = path.collect();
        assert_eq!((self.duo.client.stats().corrections, self.duo.server.undone_changes()), (0, 0));
        path
    }

    fn body(&self, id: BodyId) -> &Body {
        self.duo.server.world().body(id).unwrap()
    }

    fn place(&self, id: BodyId) -> Vec3 {
        self.body(id).position().to_vec3()
    }

    fn state(&self) -> &Walker {
        self.duo.server.state(self.walker).unwrap()
    }
}

#[test]
fn a_walker_grabs_carries_and_throws_a_barrel_and_a_rock() {
    for thing in [Thing::Barrel, Thing::Rock(1)] {
        let (mut yard, [load]) = Yard::new([-4.0, 0.0], [(thing, 1.0)]);
        yard.play(3, GRAB);
        let foreseen = yard.duo.client.world().joints(yard.walker).unwrap().next();
        assert_eq!((foreseen.unwrap().partner(), yard.state().load()), (Some(load), None));

        yard.play(DELAY + 15, GRAB);
        yard.play(20, Input::towards(Vec3::X));
        yard.play(DELAY + 10, REST);
        let (walker, held) = (yard.place(yard.walker), yard.place(load));
        assert!(
            walker.x > -3.0 && held.distance(walker + Vec3::Y * 1.45) < 0.02,
            "{walker:?} {held:?}"
        );

        yard.play(DELAY + 40, GRAB);
        assert_eq!(yard.state().load(), None);
        assert!(yard.place(load).x > walker.x + 5.0, "{:?}", yard.place(load));
    }
}

#[test]
fn a_walker_grabs_nothing_behind_it_or_out_of_reach_and_no_other_walker() {
    let others = [(Thing::Barrel, -1.0), (Thing::Walker, 0.9), (Thing::Barrel, 1.8)];
    let (mut yard, _) = Yard::new([0.0, 0.0], others);
    yard.play(DELAY + 5, GRAB);
    assert_eq!(yard.state().load(), None);
}

#[test]
fn a_walker_crouches_and_stands_up_again_under_its_load() {
    let (mut yard, [load]) = Yard::new([0.0, 0.0], [(Thing::Barrel, 1.0)]);
    yard.play(25, GRAB);
    yard.play(DELAY + 20, Input { walk: WalkerInput { crouch: true, ..REST.walk }, ..REST });
    assert!((yard.place(load).y - 1.65).abs() < 0.02, "{:?}", yard.place(load));
    yard.play(DELAY + 30, REST);
    assert_eq!((yard.state().load(), yard.state().legs.crouch()), (Some(load), 0.0));
}

#[test]
fn a_shove_sends_the_walker_ahead_flying_and_leaves_the_one_behind() {
    let (mut yard, [ahead, behind]) =
        Yard::new([0.0, 0.0], [(Thing::Walker, 1.0), (Thing::Walker, -1.0)]);
    yard.play(DELAY + 45, Input { shove: true, ..REST });
    assert!(yard.place(ahead).x > 3.0, "{:?}", yard.place(ahead));
    assert!((yard.place(behind).x + 1.0).abs() < 1e-3);
}

#[test]
fn a_walker_climbs_the_stairs_crosses_the_sagging_bridge_and_comes_down_the_ramp() {
    let (mut yard, []) = Yard::new([-10.5, 8.0], []);
    let path = yard.play(320, Input::towards(Vec3::X));
    let height_at = |x: f32| path.iter().find(|at| at.x > x).map(|at| at.y - MIDDLE);
    for (x, heights) in [
        (-4.5, 1.48..1.52),
        (0.0, 0.9..1.4),
        (4.5, 1.48..1.52),
        (7.75, 0.7..0.85),
        (10.5, -0.02..0.02),
    ] {
        assert!(
            height_at(x).is_some_and(|it| heights.contains(&it)),
            "{x}: {:?}, {:?}",
            height_at(x),
            path.last()
        );
    }
}

#[test]
fn a_walker_tips_the_see_saw() {
    let (mut yard, []) = Yard::new([-4.0, -7.0], []);
    let rise = |yard: &Yard| (yard.body(SEE_SAW).pose().rotation * Vec3::X).y;
    assert!(rise(&yard) > 0.15);
    yard.play(80, Input::towards(Vec3::X));
    yard.play(70, REST);
    assert!(
        rise(&yard) < -0.15,
        "{} with the walker at {:?}",
        rise(&yard),
        yard.place(yard.walker)
    );
}

#[test]
fn the_conveyor_carries_a_walker_and_a_barrel() {
    let (mut yard, [barrel]) = Yard::new([9.5, -6.0], [(Thing::Barrel, 1.0)]);
    // The barrel topples as it lands on the belt, and rolls a little.
    yard.play(70, REST);
    for id in [yard.walker, barrel] {
        assert!(
            yard.body(id).velocity().distance(Vec3::Z * 2.0) < 0.02,
            "{:?}",
            yard.body(id).motion()
        );
    }
}
