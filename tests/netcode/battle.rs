//! A game whose rules spawn and despawn: ships that fire, break, and collect coins.

use std::cell::Cell;

use backspin::Tick;
use backspin::dynamics::{Material, Motion};
use backspin::flight::{Engine, FlightController, FlightInput, Module, ModuleSet, Ship};
use backspin::game::{Control, Game, Quota, React, Sight, SpawnError};
use backspin::geometry::{Level, Shape};
use backspin::math::{Pose, Vec3};
use backspin::net::*;
use backspin::replay::{Playback, Recorder, RecorderConfig, Recording};
use backspin::world::{BodyBuilder, BodyId, EventKind, WorldConfig};
use serde::{Deserialize, Serialize};

use crate::rig::Rig;

pub const MUZZLE: Vec3 = Vec3::new(0.0, 0.0, 2.0);
pub const MUZZLE_SPEED: f32 = 900.0;
/// In ticks.
pub const RELOAD: u8 = 6;
pub const SHOT_LIFE: u32 = 60;
pub const SHELL_LIFE: u32 = 20;
pub const MINES: u32 = 3;

thread_local! {
    /// While it is set, no gun fires. Rules must never read such a thing.
    pub static JAMMED: Cell<bool> = const { Cell::new(false) };
}

#[derive(Default)]
pub struct Battle;

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub enum Kind {
    Ship(Vec<Module>),
    /// It ends at its first hit.
    Shot,
    /// It bursts into two shots in its last tick.
    Shell,
    /// It never ends.
    Mine,
    Coin,
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Input {
    pub flight: FlightInput,
    pub fire: bool,
    pub shell: bool,
    pub mine: bool,
    /// Blows off this module, unless it is the first.
    pub jettison: u16,
    pub scuttle: bool,
}

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct State {
    pub attached: ModuleSet,
    pub is_debris: bool,
    pub is_cloaked: bool,
    pub cooldown: u8,
    pub age: u32,
    pub last_child: Option<BodyId>,
    pub spawned: u32,
    pub over_quota: u32,
    /// By shots.
    pub hits: u32,
    pub coins: u32,
    /// Only its owner knows. Each makes one shot twice as fast.
    pub boosts: u8,
    /// To all but its owner it seems to have every module.
    pub is_disguised: bool,
}

impl Input {
    pub fn firing(fire: bool) -> Self {
        Self { fire, ..Self::default() }
    }
}

impl State {
    fn note(&mut self, outcome: Result<BodyId, SpawnError>) {
        match outcome {
            Ok(id) => (self.last_child, self.spawned) = (Some(id), self.spawned + 1),
            Err(SpawnError::OverQuota) => self.over_quota += 1,
            Err(cause) => panic!("{cause}"),
        }
    }

    /// Loses a module, and all that it held on with it.
    fn sever(&mut self, cx: &mut Control<Battle>, modules: &[Module], lost: usize) {
        if lost != 0 && lost < modules.len() && self.attached.contains(lost) && !self.is_debris {
            let kept = self.attached.without(lost).piece_with(0, modules, 0.01).unwrap();
            let attached = self.attached.difference(kept);
            self.note(cx.split(Self { attached, is_debris: true, ..Self::default() }));
            self.attached = kept;
        }
    }
}

impl Game for Battle {
    type Input = Input;
    type State = State;
    type Kind = Kind;
    type Shared = ();

    fn body(&self, kind: &Kind, state: &State, out: &mut BodyBuilder) {
        out.material(Material::new(0.2, 0.2));
        match kind {
            Kind::Ship(modules) => out.compound(state.attached.parts(modules)),
            Kind::Shot | Kind::Shell => out.sphere(0.05).mass(0.01),
            Kind::Mine => out.sphere(0.3).mass(1.0),
            Kind::Coin => out.sphere(0.3).sensor(),
        };
    }

    fn max_parts(&self, kind: &Kind) -> Option<usize> {
        if let Kind::Ship(modules) = kind { Some(modules.len()) } else { None }
    }

    fn child_kinds(&self) -> impl IntoIterator<Item = Kind> {
        [Kind::Shot, Kind::Shell, Kind::Mine]
    }

    fn quota(&self, parent: &Kind, child: &Kind) -> Quota {
        match (parent, child) {
            (Kind::Ship(_), Kind::Shot) => {
                Quota::new(1).with_interval(RELOAD.into()).with_lifetime(SHOT_LIFE)
            }
            (Kind::Ship(_), Kind::Shell) => {
                Quota::new(1).with_interval(80).with_lifetime(SHELL_LIFE).with_generations(2)
            }
            (Kind::Ship(_), Kind::Mine) => Quota::new(MINES),
            (Kind::Ship(_), Kind::Ship(_)) => Quota::new(2).with_interval(300).with_lifetime(300),
            (Kind::Shell, Kind::Shot) => Quota::new(2).with_lifetime(SHOT_LIFE),
            _ => Quota::NONE,
        }
    }

    fn control(&self, cx: &mut Control<Self>, kind: &Kind, state: &mut State, input: Input) {
        let (pose, velocity) = (cx.body().pose(), cx.body().velocity());
        let launch = |place: Vec3, speed: Vec3| {
            Motion::at(pose.to_world(place)).with_velocity(velocity + pose.rotation * speed)
        };
        match kind {
            Kind::Ship(modules) if !state.is_debris => {
                if input.flight != FlightInput::default() {
                    let ship = Ship::assemble(modules, state.attached).unwrap();
                    let controller = FlightController::new();
                    controller.drive(&mut cx.body_mut(), &ship, input.flight, Vec3::ZERO).unwrap();
                }
                state.cooldown = state.cooldown.saturating_sub(1);
                if input.fire && state.cooldown == 0 && !JAMMED.get() {
                    let speed = MUZZLE_SPEED * if state.boosts > 0 { 2.0 } else { 1.0 };
                    (state.cooldown, state.boosts) = (RELOAD, state.boosts.saturating_sub(1));
                    state.note(cx.spawn(
                        &Kind::Shot,
                        State::default(),
                        launch(MUZZLE, Vec3::Z * speed),
                    ));
                }
                if input.shell && cx.spawns_left(&Kind::Shell) > 0 {
                    let motion = launch(MUZZLE + Vec3::Y, Vec3::Z * 30.0);
                    state.note(cx.spawn(&Kind::Shell, State::default(), motion));
                }
                if input.mine {
                    let motion = launch(Vec3::Y * -3.0, Vec3::Y * -60.0);
                    state.note(cx.spawn(&Kind::Mine, State::default(), motion));
                }
                state.sever(cx, modules, input.jettison.into());
                if input.scuttle {
                    cx.despawn();
                }
            }
            Kind::Shell => {
                state.age += 1;
                for side in [-1.0, 1.0].into_iter().filter(|_| state.age == SHELL_LIFE - 1) {
                    let motion = launch(Vec3::X * side, Vec3::X * side * 10.0);
                    cx.spawn(&Kind::Shot, State::default(), motion).unwrap();
                }
            }
            _ => {}
        }
    }

    fn react(&self, cx: &mut React<Self>, kind: &Kind, state: &mut State) {
        let attached = state.attached;
        for event in cx.events().collect::<Vec<_>>() {
            match (kind, event.kind, event.other.and_then(|id| cx.neighbour_kind(id))) {
                (Kind::Shot, EventKind::Hit { .. }, _) => cx.despawn(),
                (Kind::Ship(modules), EventKind::Hit { part, .. }, Some(Kind::Shot)) => {
                    state.hits += 1;
                    state.sever(cx, modules, attached.module_of_part(part as usize).unwrap());
                }
                (Kind::Ship(_), EventKind::EnteredSensor, Some(Kind::Coin)) => {
                    state.coins += u32::from(cx.take(event.other.unwrap()).is_ok());
                }
                _ => {}
            }
        }
    }

    fn guess(&self, last: Input, age: u32) -> Input {
        backspin::game::hold_input(
            Input { flight: last.flight, fire: last.fire, ..Input::default() },
            age,
        )
    }

    fn sight(&self, _: &Kind, state: &State) -> Sight {
        Sight::new().with_stealth(state.is_cloaked)
    }

    fn conceal(&self, _: &Kind, state: &State) -> State {
        let attached = if state.is_disguised { ModuleSet::ALL } else { state.attached };
        State { boosts: 0, attached, ..state.clone() }
    }

    fn redact(&self, kind: &Kind, state: &State) -> State {
        self.conceal(kind, state)
    }
}

/// A 1 m cube of this mass.
pub fn block(x: f32, y: f32, z: f32, mass: f32) -> Module {
    let cube = Shape::Cuboid { half_extents: Vec3::splat(0.5) };
    Module::new(cube, Pose::at(Vec3::new(x, y, z)), mass).unwrap()
}

/// A hull with a wing of three blocks along x.
pub fn fighter() -> Kind {
    Kind::Ship(fighter_modules())
}

pub fn fighter_modules() -> Vec<Module> {
    let wing = (1..4).map(|step| block(step as f32, 0.0, 0.0, 10.0 * step as f32));
    [block(0.0, 0.0, 0.0, 500.0)].into_iter().chain(wing).collect()
}

/// So many blocks in layers of 8 x 8 behind the muzzle, of which every fourth has an engine.
pub fn freighter_modules(count: usize) -> Vec<Module> {
    let ways = [Vec3::Z, Vec3::X, Vec3::Y, -Vec3::Z, -Vec3::X, -Vec3::Y, Vec3::Z];
    let module = |index: usize| {
        let [x, y, z] = [index % 8, index / 8 % 8, index / 64].map(|it| it as f32);
        let bare = block(x, y, -z, 10.0 + (index % 5) as f32);
        let engine = Engine::new(Vec3::ZERO, ways[index / 4 % 7], 2000.0);
        if index.is_multiple_of(4) { bare.with_engine(engine).unwrap() } else { bare }
    };
    (0..count).map(module).collect()
}

/// A match in empty space, which is recorded.
pub fn space(capacity: Capacity) -> Rig<Battle> {
    let world = WorldConfig::new().with_gravity(Vec3::ZERO);
    let mut rig = Rig::of(ServerConfig::new().with_world(world), capacity);
    (rig.level, rig.client_config) = (Level::empty(), ClientConfig::new().with_world(world));
    let (config, buffer) = (RecorderConfig::new(), Vec::leak(vec![0; 8 << 20]));
    let slots = Vec::leak(vec![Default::default(); rig.server.world().capacity()]);
    rig.server
        .start_recording(Recorder::new_in(config, slots, buffer).unwrap(), &rig.level)
        .unwrap();
    rig
}

pub fn at_ease(_: usize, _: Tick) -> Input {
    Input::default()
}

/// Ends the recording, and returns it.
pub fn recording(rig: &mut Rig<Battle>) -> Recording<Vec<u8>> {
    let mut file = Vec::new();
    rig.server.stop_recording();
    while let Some(chunks) = rig.server.poll_recording().unwrap() {
        file.extend(chunks);
    }
    Recording::open(file).unwrap()
}

/// Checks that the recording simulates to the server's bits, in no more slots than it had bodies at once.
#[track_caller]
pub fn assert_replays(rig: &mut Rig<Battle>) -> Playback<'static, Battle, Vec<u8>> {
    let recording = recording(rig);
    let capacity = rig.server.capacity().with_bodies(recording.most_bodies());
    let mut playback = Playback::new(Battle, recording, &rig.level, capacity).unwrap();
    playback.verify(&rig.level, |difference| panic!("{difference}")).unwrap();
    assert_eq!(playback.digest(), rig.server.digest());
    playback
}

/// The bodies of a kind that the server has.
pub fn all_of(rig: &Rig<Battle>, kind: &Kind) -> Vec<BodyId> {
    let ids = rig.server.world().bodies().map(|body| body.id());
    ids.filter(|&id| rig.server.kind(id) == Some(kind)).collect()
}
