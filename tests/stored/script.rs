//! The matches of which fixtures are made. With `BACKSPIN_REWRITE` set, playing them rewrites the
//! fixtures of the newest version.

use std::fs;
use std::time::Duration;

use arena::crowd::Crowd;
use arena::pinball::Pinball;
use arena::ships::{self, Ships};
use arena::skate::{Poise, Skate, Thing};
use arena::{Prop, Sample};
use backspin::control::{BallInput, SkaterInput};
use backspin::dynamics::{Material, Motion};
use backspin::flight::{FlightInput, ModuleSet, Travel};
use backspin::game::Game;
use backspin::geometry::{Aabb, Layers, Level, Piece};
use backspin::math::{Rng, Vec3};
use backspin::net::{Server, ServerConfig};
use backspin::replay::{Recorder, RecorderConfig};
use backspin::world::BodyId;

use crate::collector::{self, Collector, Input, Kind, Shared, State};
use crate::fixture::{Fixture, VERSIONS};
use crate::reading::{self, CAPACITY};

/// Long enough for bodies that are left alone to fall asleep.
const SETTLING_TICKS: u32 = 150;
const RECORDED_TICKS: u32 = 70;

/// What differs from one game's match to another's.
struct Script<G: Game> {
    name: &'static str,
    game: G,
    config: ServerConfig,
    level: Level<'static>,
    /// The last three are driven.
    bodies: Vec<(G::Kind, G::State, Motion)>,
    /// For the first, second or third of those.
    input: fn(usize, &mut Rng) -> G::Input,
    shared: G::Shared,
    /// What the host makes of the third one's state.
    edit: fn(G::State) -> G::State,
}

#[test]
fn the_scripted_matches_replay_bit_for_bit() {
    let at = |x, y, z| Motion::at(Vec3::new(x, y, z));
    let ball = |_, rng: &mut Rng| ball_input(rng);

    // One ball is left to sleep, and one starts beside a flipper.
    let places = [at(3.0, 0.5, -7.0), at(-12.0, 0.5, 0.5), at(0.0, 0.5, 0.0), at(1.0, 0.5, 0.0)];
    sample(Pinball::CENTRED, &places, ball).check();

    // They start in the mud, under the crusher and beside a crate. More crates are on the lift, on
    // another crate and in the mud.
    let places = [at(-11.0, 0.9, -8.0), at(0.0, 0.9, 8.0), at(3.0, 0.9, -3.0)];
    let mut skate = sample(Skate::CENTRED, &places, |_, rng| skater_input(rng));
    for place in [at(-14.0, 0.6, 0.0), at(-4.1, 1.5, 3.0), at(-9.0, 0.5, -6.0)] {
        skate.bodies.insert(5, (Thing::Crate, Poise::default(), place));
    }
    Script { edit: |poise| Poise { dazed_ticks: 9, ..poise }, ..skate }.check();

    // The first two meet hard enough to lose modules, while the recording runs. The third fires.
    let closing = |x: f32| at(x * 9.4, 12.0, 0.0).with_velocity(Vec3::X * x * -3.0);
    let places = [closing(1.0), closing(-1.0), at(0.0, 0.0, 0.0)];
    let pilot = |seat, rng: &mut Rng| ships::Input { flight: flight_input(rng), fire: seat == 2 };
    sample(Ships::FIGHTERS, &places, pilot).check();

    let places: Vec<_> = Crowd.spawns().take(5).map(Motion::at).collect();
    sample(Crowd, &places, ball).check();

    collector().check();
}

fn ball_input(rng: &mut Rng) -> BallInput {
    let tilted = BallInput::tilted(rng.range(-1.0, 1.0), rng.range(-1.0, 1.0));
    BallInput { jump: rng.chance(0.1), brake: rng.chance(0.2), ..tilted }
}

fn skater_input(rng: &mut Rng) -> SkaterInput {
    let tilted = SkaterInput::tilted(rng.range(-1.0, 1.0), rng.range(-1.0, 1.0));
    SkaterInput { jump: rng.chance(0.1), brake: rng.chance(0.2), ..tilted }
}

fn flight_input(rng: &mut Rng) -> FlightInput {
    let aimed = FlightInput::default().with_aim(rng.direction()).with_up(rng.direction());
    aimed.with_stick(rng.direction() * 0.2).with_damping(rng.chance(0.2))
}

/// The game's built-in level, put together as the `arena` program does it.
pub fn level_of(game: &impl Sample) -> Level<'static> {
    let corners: Vec<Vec3> = game.terrain().flatten().collect();
    let indices: Vec<_> = (0..corners.len() as u32).step_by(3).map(|i| [i, i + 1, i + 2]).collect();
    let mesh = Piece::mesh(&corners, &indices).with_material(Material::new(0.2, 0.9));
    let props: Vec<Prop> = game.props().collect();
    Level::new(&props.iter().map(Prop::piece).chain([mesh]).collect::<Vec<_>>()).unwrap()
}

fn sample<G: Sample>(
    game: G,
    places: &[Motion],
    input: fn(usize, &mut Rng) -> G::Input,
) -> Script<G> {
    let mut rng = Rng::new(1);
    let players = places.iter().map(|&motion| {
        let (kind, state) = game.new_player(&mut rng);
        (kind, state, motion)
    });
    let bodies = game.fixtures().chain(players).collect();
    let (config, level, shared) = (game.server_config(), level_of(&game), G::Shared::default());
    Script { name: G::NAME, game, config, level, bodies, input, shared, edit: |state| state }
}

fn collector() -> Script<Collector> {
    let rng = &mut Rng::new(2);
    let (material, layers) = (Material::new(0.25, 0.75), Layers::new(5, 0xffff));
    let kinds = [
        Kind::Ball { start: collector::some_motion(rng), material, layers },
        Kind::Skater { home: collector::some_pose(rng) },
        collector::some_ship(rng),
    ];
    let places = [Vec3::new(-3.0, 0.4, 0.0), Vec3::new(0.0, 0.9, 0.0), Vec3::new(3.0, 4.0, 0.0)];
    let bodies = kinds.into_iter().zip(places.map(Motion::at));
    Script {
        name: "collector",
        game: Collector,
        config: ServerConfig::new(),
        level: Level::new(&[Piece::plane(Vec3::ZERO, Vec3::Y)]).unwrap(),
        bodies: bodies.map(|(kind, motion)| (kind, State::default(), motion)).collect(),
        input: |seat, rng| match (seat, rng.below(3)) {
            (0, 0) => Input::Point(collector::some_pose(rng)),
            (0, _) => Input::Roll(ball_input(rng)),
            (1, _) => Input::Skate(skater_input(rng)),
            (_, 0) => Input::Fly(flight_input(rng)),
            _ => Input::Go(Travel::To { point: (rng.direction() * 9.0).into(), max_speed: 2.5 }),
        },
        shared: Shared {
            kick_off: collector::some_motion(rng),
            goal: Some((collector::some_pose(rng), Aabb::new(-Vec3::X, Vec3::splat(2.0)))),
            leader: Some(BodyId(1)),
            allowed: ModuleSet::ALL.without(3).without(40),
        },
        edit: |state| State { attached: state.attached.without(1), ..state },
    }
}

impl<G: Game + Clone + 'static> Script<G> {
    fn check(self) {
        let fixture = Fixture { version: VERSIONS[VERSIONS.len() - 1], game: self.name };
        let (file, saved) = self.play();
        let mut simulated = reading::play(self.game.clone(), &file, &self.level);
        simulated.verify(&self.level, |_| {}).unwrap();
        if std::env::var_os("BACKSPIN_REWRITE").is_none() {
            return;
        }
        fs::create_dir_all(fixture.path("json").parent().unwrap()).unwrap();
        fs::write(fixture.path("recording"), &file).unwrap();
        fs::write(fixture.path("world"), &saved).unwrap();
        fixture.write_rows(&[
            ("world", reading::world(&saved)),
            ("flights", reading::flights(&saved)),
            ("contents", reading::contents(&file)),
            ("track", reading::track(self.game.clone(), &file)),
            ("keyframes", reading::keyframes(self.game.clone(), &file, &self.level)),
            ("inputs", reading::inputs(self.game.clone(), &file, &self.level)),
        ]);
    }

    /// The recording, and the world as it was saved half-way through.
    fn play(&self) -> (Vec<u8>, Vec<u8>) {
        let mut server = Server::new(self.game.clone(), self.config, CAPACITY).unwrap();
        let spawn = |(kind, state, motion)| server.spawn(kind, state, motion).unwrap();
        let ids: Vec<_> = self.bodies.iter().cloned().map(spawn).collect();
        let driven: [BodyId; 3] = *ids.last_chunk().unwrap();
        let host = server.add_peer().unwrap();
        server.assign(host, Some(driven[0])).unwrap();
        (0..SETTLING_TICKS).for_each(|_| server.step(Duration::ZERO, &self.level));

        let config = RecorderConfig::new()
            .with_keyframe_interval(Duration::from_millis(500))
            .with_chunk_interval(Duration::from_millis(250));
        server.start_recording(Recorder::new(config, CAPACITY).unwrap(), &self.level).unwrap();
        server.record_note(br#"{"mesh":null,"up":null,"scale":null}"#).unwrap();
        let (mut file, mut saved) = (Vec::new(), Vec::new());
        for age in 0..RECORDED_TICKS {
            self.host(&mut server, age, driven);
            if age == 45 {
                saved = with_pushes(&server, driven);
            }
            for (seat, &id) in driven.iter().enumerate() {
                // Each changes at its own rate. The second's stop, are guessed, and then lapse.
                let mut rng = Rng::new(u64::from(age / [3, 8, 5][seat]) * 3 + seat as u64);
                if seat != 1 || !(21..60).contains(&age) {
                    server.set_input(id, (self.input)(seat, &mut rng)).unwrap();
                }
            }
            server.step(Duration::ZERO, &self.level);
        }
        server.stop_recording();
        while let Some(chunks) = server.poll_recording().unwrap() {
            file.extend_from_slice(chunks);
        }
        (file, saved)
    }

    /// Makes one edit of every sort.
    fn host(&self, server: &mut Server<G>, age: u32, [first, second, third]: [BodyId; 3]) {
        let motion = server.world().body(third).unwrap().motion();
        let aloft = Motion::at(motion.position + Vec3::Y * 3.0).with_spin(Vec3::Z * 2.0);
        match age {
            3 => {
                let guest = server.add_peer().unwrap();
                server.assign(guest, Some(second)).unwrap();
            }
            7 => {
                let (kind, state, _) = self.bodies.last().unwrap().clone();
                server.spawn(kind, state, aloft.with_velocity(Vec3::X * 4.0)).unwrap();
            }
            12 => server.set_shared(self.shared.clone()).unwrap(),
            17 => server.set_motion(third, motion.with_velocity(Vec3::X * -2.0)).unwrap(),
            24 => {
                let state = (self.edit)(server.state(third).unwrap().clone());
                server.set_state(third, state).unwrap();
            }
            33 => server.record_note("good game, très bien".as_bytes()).unwrap(),
            45 => server.shove(first, Vec3::new(2.0, 3.0, -1.0)).unwrap(),
            51 => server.despawn(BodyId(third.0 + 1)).unwrap(),
            56 => server.teleport(third, aloft).unwrap(),
            64 => server.remove_peer(server.peer_of(second).unwrap()).unwrap(),
            _ => {}
        }
    }
}

/// The server's world, saved with a push of every sort queued and every mover triggered.
fn with_pushes<G: Game>(server: &Server<G>, [_, second, third]: [BodyId; 3]) -> Vec<u8> {
    let save = |world: &backspin::world::World| {
        let mut saved = vec![0; world.saved_len()];
        world.save(&mut saved).unwrap();
        saved
    };
    let mut world = reading::restored(&save(server.world()));
    let mass = world.body(second).unwrap().mass_properties().mass();
    let mut body = world.body_mut(second).unwrap();
    body.apply_force(Vec3::new(30.0, 0.0, -20.0) * mass).unwrap();
    body.apply_torque(Vec3::new(0.0, 4.0, 1.0) * mass).unwrap();
    world.teleport(third, world.body(third).unwrap().motion()).unwrap();
    let mut body = world.body_mut(third).unwrap();
    body.add_spin(Vec3::Y * 1.5).and_then(|()| body.shift(Vec3::Y * 0.1)).unwrap();
    for mover in server.world().bodies().filter(|body| body.is_mover()) {
        world.body_mut(mover.id()).unwrap().trigger();
    }
    save(&world)
}
