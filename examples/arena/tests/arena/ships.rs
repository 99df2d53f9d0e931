//! Ships that are flown, rammed and broken.

use arena::ships::{Blueprint, Condition, Ships};
use arena::{Prop, Sample};
use backspin::dynamics::{Material, Motion};
use backspin::flight::{FlightInput, ModuleSet, Ship};
use backspin::geometry::{Level, Shape};
use backspin::math::{Pose, Quat, Rng, Vec3};
use backspin::world::{BodyBuilder, BodyId, EventKind, World};

use crate::duo::Duo;

fn blueprint(seed: u64) -> Blueprint {
    Blueprint::seeded(&mut Rng::new(seed))
}

fn launch(duo: &mut Duo<Ships>, seed: u64, motion: Motion) -> BodyId {
    duo.server.spawn(blueprint(seed), Condition::default(), motion).unwrap()
}

fn rock(position: Vec3) -> Prop {
    Prop::solid(Shape::Sphere { radius: 3.0 }, Pose::at(position), Material::DEFAULT)
}

fn ahead() -> FlightInput {
    FlightInput::default().with_aim(Vec3::Z).with_stick(Vec3::Z).with_damping(true)
}

#[test]
fn every_ship_is_lopsided_fits_its_spawn_and_can_spare_any_module() {
    for seed in 0..20 {
        let blueprint = blueprint(seed);
        let (modules, id) = (blueprint.modules(), BodyId(0));
        let mut world = World::new_with_parts(Ships.world_config(), 1, modules.len()).unwrap();
        let mut body = BodyBuilder::new();
        world.insert(id, body.compound(ModuleSet::ALL.parts(modules)), Motion::default()).unwrap();
        let (body, ship) = (world.body(id).unwrap(), Ship::assemble(modules, ModuleSet::ALL));
        assert_eq!(body.mass_properties(), ship.unwrap().mass_properties());
        assert!(body.bounding_radius() <= Ships::PLAYER_RADIUS);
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
        let mut duo = Duo::new(Ships, [rock(Vec3::new(0.5, 0.3, 14.0))]);
        let ship = launch(&mut duo, seed, Motion::default());
        duo.play(ship, 200, ahead());
        duo.assert_foresaw(|event| matches!(event.kind, EventKind::Hit { speed: 4.0.., .. }));
        assert_ne!(duo.server.state(ship).unwrap().attached(), ModuleSet::ALL);
    }
}

#[test]
fn ramming_an_idle_ship_is_predicted() {
    for seed in 0..3 {
        let mut duo = Duo::new(Ships, []);
        let rammer = launch(&mut duo, seed, Motion::default());
        let idler = launch(&mut duo, seed + 10, Motion::at(Vec3::new(0.3, 0.1, 10.0)));
        duo.play(rammer, 200, ahead());
        duo.assert_foresaw(|event| event.other == Some(idler));
        assert!(duo.server.world().body(idler).unwrap().velocity().z > 2.0);
        assert_ne!(duo.server.state(idler).unwrap().attached(), ModuleSet::ALL);
    }
}

#[test]
fn a_soft_hit_breaks_nothing_and_a_hard_one_is_repaired_in_time() {
    for (speed, breaks) in [(Ships::HARD_HIT - 0.5, false), (Ships::HARD_HIT + 0.5, true)] {
        let mut duo = Duo::new(Ships, [rock(Vec3::Z * 4.5)]);
        let ship = launch(&mut duo, 1, Motion::default().with_velocity(Vec3::Z * speed));
        let mut is_whole_at = |tick| {
            duo.play(ship, tick, FlightInput::default());
            duo.server.state(ship).unwrap().attached() == ModuleSet::ALL
        };
        assert_eq!(is_whole_at(u32::from(Ships::REPAIR_TICKS)), !breaks);
        assert!(is_whole_at(u32::from(Ships::REPAIR_TICKS) + 30));
    }
}

#[test]
fn a_client_reads_the_throttles_that_push_a_remote_ship() {
    let mut duo = Duo::new(Ships, []);
    let own = launch(&mut duo, 0, Motion::default());
    let remote = launch(&mut duo, 1, Motion::at(Vec3::X * 9.0));
    let mut speeds = Vec::new();
    for tick in 1..=120 {
        duo.server.set_input(remote, ahead()).unwrap();
        duo.play(own, tick, FlightInput::default());
        speeds.push(duo.server.world().body(remote).unwrap().velocity());
    }
    let modules = duo.client.kind(remote).unwrap().modules();
    let flames = modules.iter().zip(duo.client.state(remote).unwrap().throttles());
    let thrusts = flames.filter_map(|(module, throttle)| {
        module.placed_engine().map(|engine| engine.direction * (engine.max_thrust * throttle))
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
    let mut world = World::new_with_parts(Ships.world_config(), 1, modules.len()).unwrap();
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
