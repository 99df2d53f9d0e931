//! Ships that are flown, rammed, shot and repaired.

use std::time::Duration;

use arena::host::stage::Stage;
use arena::host::{Referee, Setup, capacity};
use arena::ships::{Blueprint, Condition, Gunner, Input, Kind, Ships, State};
use arena::{Prop, Sample};
use backspin::dynamics::{Material, Motion};
use backspin::flight::{FlightInput, ModuleSet, Ship};
use backspin::geometry::{Level, Shape};
use backspin::math::{Pose, Quat, Rng, Vec3};
use backspin::net::Server;
use backspin::world::{Body, BodyBuilder, BodyId, EventKind, World};

use crate::duo::Duo;

const SHIPS: Ships = Ships::FIGHTERS;

fn blueprint(seed: u64) -> Blueprint {
    Blueprint::seeded(&mut Rng::new(seed))
}

fn launch(duo: &mut Duo<Ships>, seed: u64, motion: Motion) -> BodyId {
    duo.server
        .spawn(Kind::Ship(blueprint(seed)), State::Ship(Condition::default()), motion)
        .unwrap()
}

fn rock(position: Vec3) -> Prop {
    Prop::solid(Shape::Sphere { radius: 3.0 }, Pose::at(position), Material::DEFAULT)
}

fn ahead() -> Input {
    let flight = FlightInput::default().with_aim(Vec3::Z).with_stick(Vec3::Z).with_damping(true);
    Input { flight, fire: false }
}

fn firing() -> Input {
    Input { flight: FlightInput::default().with_aim(Vec3::Z), fire: true }
}

fn condition(state: Option<&State>) -> &Condition {
    let Some(State::Ship(condition)) = state else { panic!("{state:?} is no ship's") };
    condition
}

fn design(ships: Ships) -> Blueprint {
    let (Kind::Ship(blueprint), _) = ships.new_player(&mut Rng::new(0)) else { panic!("a shot") };
    blueprint
}

/// The modules of each piece of debris that the server has.
fn debris(duo: &Duo<Ships>) -> Vec<Vec<usize>> {
    let pieces = duo.server.world().bodies().filter_map(|body| {
        match (duo.server.kind(body.id())?, duo.server.state(body.id())?) {
            (Kind::Ship(blueprint), State::Debris(it)) => {
                Some(it.attached().select(blueprint.modules()).map(|(index, _)| index).collect())
            }
            _ => None,
        }
    });
    let mut pieces: Vec<_> = pieces.collect();
    pieces.sort();
    pieces
}

/// Sends one shot along -z at a point, from 5 m away, and plays until it has landed.
fn shoot(duo: &mut Duo<Ships>, own: BodyId, at: Vec3) {
    let motion = Motion::at(at + Vec3::Z * 5.0).with_velocity(Vec3::Z * -Ships::MUZZLE_SPEED);
    duo.server.spawn(Kind::Shot, State::Shot, motion).unwrap();
    duo.play(own, duo.server.tick().0 + 6, Input::default());
}

#[test]
fn every_ship_is_lopsided_fits_its_spawn_and_can_spare_any_module() {
    for seed in 0..20 {
        let blueprint = blueprint(seed);
        let (modules, id) = (blueprint.modules(), BodyId(0));
        let mut world = World::new_with_parts(SHIPS.world_config(), 1, modules.len()).unwrap();
        let mut body = BodyBuilder::new();
        world.insert(id, body.compound(ModuleSet::ALL.parts(modules)), Motion::default()).unwrap();
        let (body, ship) = (world.body(id).unwrap(), Ship::assemble(modules, ModuleSet::ALL));
        assert_eq!(body.mass_properties(), ship.unwrap().mass_properties());
        assert!(body.bounding_radius() <= SHIPS.player_radius());
        assert!(body.mass_properties().center().x > 0.03);
        for lost in 1..modules.len() {
            let damaged = Ship::assemble(modules, ModuleSet::ALL.without(lost)).unwrap();
            assert_eq!(damaged.authority().uncontrolled().next(), None, "{seed}, {lost}");
        }
    }
}

#[test]
fn ramming_a_rock_and_losing_a_module_are_predicted() {
    for seed in 0..3 {
        let mut duo = Duo::new(SHIPS, [rock(Vec3::new(0.5, 0.3, 14.0))]);
        let ship = launch(&mut duo, seed, Motion::default());
        duo.play(ship, 200, ahead());
        duo.assert_foresaw(|event| matches!(event.kind, EventKind::Hit { speed: 4.0.., .. }));
        assert_ne!(condition(duo.server.state(ship)).ticks_to_repair(), 0);
    }
}

#[test]
fn ramming_an_idle_ship_is_predicted() {
    for seed in 0..3 {
        let mut duo = Duo::new(SHIPS, []);
        let rammer = launch(&mut duo, seed, Motion::default());
        let idler = launch(&mut duo, seed + 10, Motion::at(Vec3::new(0.3, 0.1, 10.0)));
        duo.play(rammer, 200, ahead());
        duo.assert_foresaw(|event| event.other == Some(idler));
        assert!(duo.server.world().body(idler).unwrap().velocity().z > 2.0);
        assert_ne!(condition(duo.server.state(idler)).ticks_to_repair(), 0);
    }
}

#[test]
fn a_soft_hit_breaks_nothing_and_a_hard_one_is_repaired_in_time() {
    for (speed, breaks) in [(Ships::HARD_HIT - 0.5, false), (Ships::HARD_HIT + 0.5, true)] {
        let mut duo = Duo::new(SHIPS, [rock(Vec3::Z * 4.5)]);
        let ship = launch(&mut duo, 1, Motion::default().with_velocity(Vec3::Z * speed));
        let mut is_whole_at = |tick| {
            duo.play(ship, tick, Input::default());
            condition(duo.server.state(ship)).attached() == ModuleSet::ALL
        };
        assert_eq!(is_whole_at(u32::from(Condition::REPAIR_TICKS)), !breaks);
        assert!(is_whole_at(u32::from(Condition::REPAIR_TICKS) + 30));
    }
}

#[test]
fn a_client_reads_the_throttles_that_push_a_remote_ship() {
    let mut duo = Duo::new(SHIPS, []);
    let own = launch(&mut duo, 0, Motion::default());
    let remote = launch(&mut duo, 1, Motion::at(Vec3::X * 9.0));
    let mut speeds = Vec::new();
    for tick in 1..=120 {
        duo.server.set_input(remote, ahead()).unwrap();
        duo.play(own, tick, Input::default());
        speeds.push(duo.server.world().body(remote).unwrap().velocity());
    }
    let Some(Kind::Ship(blueprint)) = duo.client.kind(remote) else { panic!("no ship") };
    let modules = blueprint.modules();
    let thrusts =
        condition(duo.client.state(remote)).throttles(blueprint).map(|(module, throttle)| {
            let engine = modules[module].placed_engine().unwrap();
            engine.direction * (engine.max_thrust * throttle)
        });
    let force = thrusts.fold(Vec3::ZERO, |sum, thrust| sum + thrust);
    let mass: f32 = modules.iter().map(|module| module.mass()).sum();
    let acceleration = (speeds[119] - speeds[118]) * 60.0;
    assert!(acceleration.z > 5.0 && (force / mass).distance(acceleration) < 0.1, "{force:?}");
}

#[test]
fn the_modules_that_remain_keep_their_places_and_velocities() {
    let (blueprint, id) = (blueprint(4), BodyId(0));
    let (modules, mut body) = (blueprint.modules(), BodyBuilder::new());
    let tumbling = Motion::at(Vec3::new(3.0, -2.0, 5.0))
        .with_rotation(Quat::from_scaled_axis(Vec3::new(0.3, 1.1, -0.6)))
        .with_velocity(Vec3::new(4.0, 1.0, -2.0))
        .with_spin(Vec3::new(2.0, -3.0, 1.5));
    let mut world = World::new_with_parts(SHIPS.world_config(), 1, modules.len()).unwrap();
    world.insert(id, body.compound(ModuleSet::ALL.parts(modules)), tumbling).unwrap();

    let mut attached = ModuleSet::ALL;
    for lost in [1, 4, 2, 9] {
        world.step(&Level::empty());
        let before = world.body(id).unwrap().motion();
        // The velocity of a rigid body's point, about a centre of mass found by the plain sum.
        let velocity_of = |motion: &Motion, attached: ModuleSet, local: Vec3| {
            let mass: f32 = attached.parts(modules).map(|part| part.mass).sum();
            let moments = attached.parts(modules).map(|part| part.pose.position * part.mass);
            let centre = moments.fold(Vec3::ZERO, |sum, moment| sum + moment) / mass;
            motion.velocity + motion.spin.cross(motion.rotation * (local - centre))
        };
        let remaining = attached.without(lost);
        world.redefine(id, body.compound(remaining.parts(modules))).unwrap();
        let after = world.body(id).unwrap().motion();

        assert!(world.parts(id).unwrap().eq(remaining.parts(modules)));
        assert_eq!(after.pose(), before.pose());
        assert!(after.velocity.distance(before.velocity) > 0.01);
        for place in remaining.parts(modules).map(|part| part.pose.position) {
            let was = velocity_of(&before, attached, place);
            assert!(velocity_of(&after, remaining, place).distance(was) < 1e-5);
        }
        attached = remaining;
    }
}

#[test]
fn a_ship_of_any_size_is_one_piece_that_fits_its_spawn_and_can_be_steered() {
    for count in (14..70).chain([127, 128, 300, 511, 512]) {
        let ships = Ships::with_modules(count).unwrap();
        let blueprint = design(ships);
        let modules = blueprint.modules();
        assert_eq!(modules.len(), count);
        assert_eq!(ModuleSet::engines(modules).len(), (count / 4).max(11));
        assert_eq!(ModuleSet::ALL.pieces(modules, 0.05).unwrap().count(), 1, "{count}");
        let ship = Ship::assemble(modules, ModuleSet::ALL).unwrap();
        assert_eq!(ship.authority().uncontrolled().next(), None, "{count}");

        let mut world = World::new_with_parts(ships.world_config(), 1, count).unwrap();
        let mut body = BodyBuilder::new();
        world
            .insert(BodyId(0), body.compound(ModuleSet::ALL.parts(modules)), Motion::default())
            .unwrap();
        let radius = world.body(BodyId(0)).unwrap().bounding_radius();
        assert!(radius <= ships.player_radius() + 1e-4, "{count}: {radius}");
    }
    assert!(Ships::with_modules(13).is_none() && Ships::with_modules(513).is_none());
}

#[test]
fn shots_and_the_damage_that_they_do_are_predicted() {
    let mut duo = Duo::new(SHIPS, []);
    let own = launch(&mut duo, 0, Motion::default());
    let target = launch(&mut duo, 1, Motion::at(Vec3::new(-0.55, 0.0, 20.0)));
    duo.play(own, 150, firing());
    duo.assert_foresaw(|event| event.body == target || event.other == Some(target));
    assert_ne!(condition(duo.server.state(target)).attached(), ModuleSet::ALL);
    assert!(!debris(&duo).is_empty());
    assert_eq!(condition(duo.server.state(own)).ticks_to_repair(), 0);
}

#[test]
fn a_shot_through_a_strut_severs_the_wing_and_no_module_is_lost_from_sight() {
    let ships = Ships::with_modules(14 + 4 * 12).unwrap();
    let (mut duo, blueprint) = (Duo::new(ships, []), design(ships));
    let whole = State::Ship(Condition::default());
    let ship = duo.server.spawn(Kind::Ship(blueprint.clone()), whole, Motion::default()).unwrap();
    // The four wings take blocks by turns, and this is the second of the first wing.
    let strut = 14 + 4;
    shoot(&mut duo, ship, blueprint.modules()[strut].pose().position);

    let wing: Vec<_> = (strut + 4..62).step_by(4).collect();
    assert_eq!(debris(&duo), [vec![strut], wing.clone()]);
    let kept = wing.iter().fold(ModuleSet::ALL.without(strut), |set, &index| set.without(index));
    assert_eq!(condition(duo.server.state(ship)).attached(), kept);

    duo.play(ship, 180, Input::default());
    let world = duo.server.world();
    let centre = |body: &Body| body.pose().to_world(body.mass_properties().center());
    let mut pieces = world.bodies().filter(|body| body.id() != ship);
    assert_eq!(world.len(), 3);
    assert!(pieces.all(|piece| centre(piece).distance(centre(world.body(ship).unwrap())) > 8.0));
}

#[test]
fn a_wreck_neither_flies_nor_fires_and_is_whole_again_in_three_seconds() {
    let mut duo = Duo::new(SHIPS, []);
    let ship = launch(&mut duo, 1, Motion::default());
    for _ in 0..blueprint(1).hull_strength() {
        assert!(!condition(duo.server.state(ship)).is_wrecked());
        duo.server.set_motion(ship, Motion::default()).unwrap();
        // Between the thrusters, to the front of the hull.
        shoot(&mut duo, ship, Vec3::new(0.27, -0.17, 0.0));
    }
    let (wreck, wrecked_at) = (condition(duo.server.state(ship)), duo.server.tick().0);
    assert!(wreck.is_wrecked() && wreck.hull(&blueprint(1)) == 0.0);

    let velocity = duo.server.world().body(ship).unwrap().velocity();
    let flat_out = Input { fire: true, ..ahead() };
    duo.play(ship, wrecked_at + u32::from(Condition::WRECK_TICKS) - 10, flat_out);
    assert_eq!(
        (duo.server.world().len(), duo.server.world().body(ship).unwrap().velocity()),
        (1, velocity)
    );
    duo.play(ship, wrecked_at + u32::from(Condition::WRECK_TICKS) + 5, flat_out);
    assert_eq!(condition(duo.server.state(ship)).hull(&blueprint(1)), 1.0);
    assert_eq!(duo.server.world().len(), 2);
}

#[test]
fn a_shot_along_the_lead_meets_a_crossing_target() {
    let mut world = World::new(SHIPS.world_config(), 2).unwrap();
    let (own, theirs) = (Vec3::new(3.0, -9.0, 1.0), Vec3::new(-20.0, 5.0, 12.0));
    let offset = Vec3::new(4.0, 2.0, 30.0);
    world.insert(BodyId(0), &BodyBuilder::new(), Motion::default().with_velocity(own)).unwrap();
    world.insert(BodyId(1), &BodyBuilder::new(), Motion::at(offset).with_velocity(theirs)).unwrap();
    let aim = Gunner::lead(world.body(BodyId(0)).unwrap(), world.body(BodyId(1)).unwrap()).unwrap();
    let closing = own + aim * Ships::MUZZLE_SPEED - theirs;
    assert!(closing.normalize_or(Vec3::ZERO).distance(offset.normalize_or(Vec3::ZERO)) < 1e-5);
}

#[test]
fn a_ship_that_flies_off_in_any_direction_is_held_at_the_edge_and_never_respawns() {
    for way in [Vec3::X, -Vec3::X, Vec3::Y, -Vec3::Y, Vec3::Z, -Vec3::Z] {
        let (stage, setup) = (Stage::built_in(&SHIPS, 1).unwrap(), Setup::new(1));
        let mut server = Server::new(SHIPS, SHIPS.server_config(), capacity(&SHIPS, 1, 0)).unwrap();
        let mut referee = Referee::new(&mut server, &stage, &setup).unwrap();
        let ship = referee.players()[0];
        server.set_motion(ship, Motion::at(way * 50.0).with_velocity(way * 900.0)).unwrap();
        let outward = FlightInput::default().with_aim(way).with_stick(Vec3::Z);
        for _ in 0..300 {
            server.set_input(ship, Input { flight: outward, fire: false }).unwrap();
            server.step(Duration::ZERO, &stage.level);
            referee.review(&mut server, &stage).unwrap();
        }
        let distance = server.world().body(ship).unwrap().position().to_vec3().length();
        assert!((Ships::EDGE - 5.0..Ships::EDGE + 1.0).contains(&distance), "{way:?}: {distance}");
        assert_eq!(referee.respawns, 0);
    }
}
