//! The self-check, and the difference between two worlds.

use std::cell::Cell;
use std::time::Duration;

use backspin::Tick;
use backspin::dynamics::{Material, Motion};
use backspin::game::{Control, Game};
use backspin::geometry::Level;
use backspin::math::Vec3;
use backspin::net::{Server, ServerConfig};
use backspin::replay::{RecorderConfig, SelfCheck, SelfCheckError};
use backspin::world::{BodyBuilder, BodyId, World, WorldConfig, WorldError};
use serde::{Deserialize, Serialize};

use crate::tag::*;

#[derive(Clone, Copy, PartialEq)]
enum Leak {
    /// A cooldown in a `Cell`.
    Cooldown,
    /// A flag that is set once, and matters only on other ticks.
    Latch,
    /// A field that serde skips.
    Skipped,
}

struct Leaky(Leak, Cell<u32>);

#[derive(Clone, Default, PartialEq, Serialize, Deserialize)]
struct Purse {
    age: u32,
    #[serde(skip)]
    charge: u32,
    coins: u32,
}

/// Only body 2 leaks, and nothing happens before tick 20.
impl Game for Leaky {
    type Input = ();
    type State = Purse;
    type Kind = ();
    type Shared = ();

    fn body(&self, _: &(), _: &Purse, _: &mut BodyBuilder) {}

    fn control(&self, cx: &mut Control<Self>, _: &(), state: &mut Purse, _: ()) {
        state.age += 1;
        let (tick, hidden) = (cx.tick().0, &self.1);
        match self.0 {
            _ if tick < 20 || cx.body().id() != BodyId(2) => {}
            Leak::Cooldown if hidden.get() > 0 => hidden.set(hidden.get() - 1),
            Leak::Cooldown => {
                hidden.set(30);
                cx.body_mut().apply_impulse(Vec3::X).unwrap();
            }
            Leak::Latch if tick == 25 => hidden.set(1),
            Leak::Latch => state.coins += hidden.get(),
            Leak::Skipped => {
                state.coins += state.charge;
                state.charge = 1;
            }
        }
    }
}

fn first_fault(leak: Leak, depth: u32) -> Option<String> {
    let mut server = Server::new(Leaky(leak, Cell::new(0)), ServerConfig::new(), CAPACITY).unwrap();
    server.start_self_check(SelfCheck::new(depth, CAPACITY).unwrap());
    for x in 0..4 {
        server.spawn((), Purse::default(), Motion::at(Vec3::X * 3.0 * x as f32)).unwrap();
    }
    (0..40).for_each(|_| server.step(Duration::ZERO, &Level::empty()));
    assert_eq!((server.tick(), server.state(BodyId(2)).unwrap().age), (Tick(40), 40));
    server.self_check().err().map(|cause| cause.to_string())
}

#[test]
fn state_kept_outside_the_game_state_is_named_by_its_first_tick_and_body() {
    let fault = |tick, what| Some(format!("tick {tick} gave another {what} when it was run again"));
    assert_eq!(first_fault(Leak::Cooldown, 1), fault(20, "position of body 2"));
    assert_eq!(first_fault(Leak::Cooldown, 8), fault(20, "position of body 2"));
    assert_eq!(first_fault(Leak::Skipped, 1), fault(21, "state.coins of body 2"));
    // Only a rollback to before the latch was set can show it.
    assert_eq!(first_fault(Leak::Latch, 1), None);
    assert_eq!(first_fault(Leak::Latch, 8), fault(20, "state.coins of body 2"));
}

#[test]
fn a_sound_game_passes_the_self_check_and_plays_the_very_same_match() {
    let plain = Match::played(120);
    let config = RecorderConfig::new().with_keyframe_interval(seconds(1.0));
    let mut checked = Match::new(config.with_chunk_interval(seconds(0.25)));
    checked.server.start_self_check(SelfCheck::new(3, CAPACITY).unwrap());
    checked.run(120);
    checked.stop();
    assert_eq!(checked.server.self_check(), Ok(()));
    assert!(checked.server.game().ticks_run.get() > 3 * 120);
    assert!(checked.file == plain.file);
    assert!(checked.moments.iter().zip(&plain.moments).all(|(a, b)| a.events == b.events));
}

#[test]
fn a_self_check_without_room_says_how_much_it_needs_and_the_match_goes_on() {
    let run = |bytes| {
        let mut game = Match::unrecorded(ServerConfig::new());
        game.server.start_self_check(SelfCheck::new_in(2, vec![0; bytes].leak()).unwrap());
        game.run(1);
        (game.server.self_check(), game.server.digest())
    };
    let (Err(SelfCheckError::BufferTooShort { needed, .. }), digest) = run(0) else { panic!() };
    assert_eq!(run(needed + 100), (Ok(()), digest));
    for depth in [0, 257] {
        assert!(matches!(SelfCheck::new(depth, CAPACITY), Err(SelfCheckError::Invalid(_))));
    }
}

/// A ball whose state does not come back from serde.
#[derive(Clone, PartialEq, Serialize, Deserialize)]
struct Forgetful {
    /// Postcard stores no names, so it cannot read a struct that leaves a field out.
    #[serde(skip_serializing_if = "Option::is_none")]
    target: Option<u8>,
    /// It comes back as zero, which gives no valid body.
    #[serde(skip)]
    radius: f32,
}

impl Game for Forgetful {
    type Input = ();
    type State = Self;
    type Kind = ();
    type Shared = ();

    fn body(&self, _: &(), state: &Self, out: &mut BodyBuilder) {
        out.sphere(state.radius);
    }

    fn control(&self, _: &mut Control<Self>, _: &(), state: &mut Self, _: ()) {
        // A spawn would refuse a state without one.
        state.target.take_if(|target| *target == 0);
    }
}

#[test]
fn a_state_that_cannot_be_restored_is_named_and_the_match_goes_on() {
    for (target, cause) in [(Some(0), "state must be readable"), (Some(1), "radius must be")] {
        let play = |is_checked: bool| {
            let ball = Forgetful { target, radius: 0.25 };
            let mut server = Server::new(ball.clone(), ServerConfig::new(), CAPACITY).unwrap();
            if is_checked {
                server.start_self_check(SelfCheck::new(2, CAPACITY).unwrap());
            }
            server.spawn((), ball, Motion::at(Vec3::Y)).unwrap();
            (0..5).for_each(|_| server.step(Duration::ZERO, &Level::empty()));
            (server.self_check(), server.world().len(), server.digest())
        };
        let (outcome, bodies, digest) = play(true);
        assert!(matches!(outcome, Err(SelfCheckError::Restore(_))), "{outcome:?}");
        assert!(outcome.unwrap_err().to_string().contains(cause), "{outcome:?}");
        assert_eq!((bodies, digest), (1, play(false).2));
    }
}

#[test]
fn a_diff_names_each_body_and_field_and_nothing_else() {
    let mut world = World::new(WorldConfig::new(), 8).unwrap();
    let place = |id: u32| Motion::at(Vec3::X * 2.0 * id as f32);
    for id in [1, 2, 3, 4, 5, 7] {
        world.insert(BodyId(id), &BodyBuilder::new(), place(id)).unwrap();
    }
    let mut saved = vec![0; world.saved_len()];
    world.save(&mut saved).unwrap();
    let diff = |world: &World, saved: &[u8]| {
        let mut found = Vec::new();
        world.diff(saved, |it| found.push(it.to_string())).map(|()| found)
    };
    assert_eq!(diff(&world, &saved), Ok(Vec::new()));

    world.set_tick(Tick(1));
    for id in [0, 9] {
        world.insert(BodyId(id), &BodyBuilder::new(), place(id)).unwrap();
    }
    world.remove(BodyId(2)).unwrap();
    let next_float = Motion::at(Vec3::X * 6.0_f32.next_up());
    world.set_motion(BodyId(3), next_float).unwrap();
    world.body_mut(BodyId(4)).unwrap().apply_force(Vec3::Y).unwrap();
    let sticky = Material::new(Material::DEFAULT.restitution(), 2.0);
    world.redefine(BodyId(5), BodyBuilder::new().material(sticky).mass(3.0)).unwrap();
    let expected = [
        "tick",
        "presence of body 0",
        "presence of body 2",
        "position of body 3",
        "pushes of body 4",
        "mass of body 5",
        "friction of body 5",
        "presence of body 9",
    ];
    assert_eq!(diff(&world, &saved).unwrap(), expected);
    assert!(matches!(diff(&world, &saved[..saved.len() - 1]), Err(WorldError::Format(_))));
}
