//! Sets of modules against the standard library's sets, their bytes, and the largest ships.

use std::collections::BTreeSet;

use backspin::dynamics::Motion;
use backspin::flight::{FlightInput, MAX_MODULES, Module, ModuleSet, Ship};
use backspin::geometry::Shape;
use backspin::math::{Pose, Rng, Vec3};
use backspin::world::{BodyBuilder, BodyId, World, WorldConfig, WorldMemory};

use crate::ships::{Flight, pod};

fn set_of(indices: impl IntoIterator<Item = usize>) -> ModuleSet {
    indices.into_iter().fold(ModuleSet::NONE, ModuleSet::with)
}

/// From empty to full, scattered or in runs, and ending anywhere.
fn random_indices(rng: &mut Rng) -> BTreeSet<usize> {
    let (end, switch) = (rng.below(700) as usize, rng.unit().powi(4));
    let mut is_in = rng.chance(0.5);
    let mut is_member = |index| {
        is_in ^= index < end && rng.chance(switch);
        is_in
    };
    (0..MAX_MODULES).filter(|&index| is_member(index)).collect()
}

fn sent(set: ModuleSet) -> Vec<u8> {
    postcard::to_slice(&set, &mut [0; 66]).unwrap().to_vec()
}

#[test]
fn set_operations_agree_with_the_standard_librarys() {
    let mut rng = Rng::new(1);
    for _ in 0..100 {
        let (a, b) = (random_indices(&mut rng), random_indices(&mut rng));
        let (ours, other) = (set_of(a.clone()), set_of(b.clone()));
        assert!(ours.union(other).iter().eq(&a | &b));
        assert!(ours.intersection(other).iter().eq(&a & &b));
        assert!(ours.difference(other).iter().eq(&a - &b));
        assert_eq!((ours.len(), ours.is_empty()), (a.len(), a.is_empty()));
        let part = rng.below(300) as usize;
        assert_eq!(ours.module_of_part(part), a.iter().nth(part).copied());
    }
}

#[test]
fn every_set_arrives_as_it_was_sent_in_at_most_66_bytes() {
    let mut rng = Rng::new(2);
    for _ in 0..1000 {
        let set = set_of(random_indices(&mut rng));
        let followed = [sent(set), vec![7]].concat();
        assert_eq!(postcard::take_from_bytes(&followed), Ok((set, &[7][..])));
        let text = serde_json::to_string(&set).unwrap();
        assert_eq!(serde_json::from_str::<ModuleSet>(&text).unwrap(), set);
    }
}

#[test]
fn whole_ships_and_small_pieces_are_short_when_sent() {
    assert_eq!(sent(ModuleSet::ALL).len(), 1);
    for index in 0..MAX_MODULES - 5 {
        assert!(sent(set_of(index..index + 5)).len() <= 6);
        assert!(sent(set_of([index / 3, index / 2, index])).len() <= 10);
    }
}

#[test]
fn sets_of_128_bits_are_read_with_their_meaning() {
    let mut rng = Rng::new(3);
    let read = |absent: u128| {
        postcard::from_bytes::<ModuleSet>(postcard::to_slice(&absent, &mut [0; 19]).unwrap())
            .unwrap()
    };
    for _ in 0..500 {
        let absent = (0..128).filter(|_| rng.chance(0.5)).fold(0u128, |bits, bit| bits | 1 << bit);
        let absent = absent >> (rng.below(2) * rng.below(128));
        let set = read(absent);
        assert!((0..128).all(|index| set.contains(index) == (absent >> index & 1 == 0)));
    }
    assert_eq!([0, u128::MAX].map(read), [ModuleSet::ALL, ModuleSet::NONE]);
    assert_eq!([8, !8].map(read), [ModuleSet::ALL.without(3), ModuleSet::NONE.with(3)]);
}

#[test]
fn malformed_sets_are_refused() {
    let too_wide = [[0xff; 18].as_slice(), &[4]].concat();
    for bytes in [&[0x80][..], &[0x82, 0, 1], &[0xc1, 0, 1], &[0x83, 0, 255, 255, 2], &too_wide] {
        assert!(postcard::from_bytes::<ModuleSet>(bytes).is_err(), "{bytes:?}");
    }
}

/// Every fourth module is an engine.
fn large_ship(count: usize) -> Vec<Module> {
    let mut rng = Rng::new(4);
    let module = |index| {
        let position = rng.direction() * 6.0;
        if index % 4 == 3 {
            return pod(position, rng.direction(), 900.0);
        }
        Module::new(Shape::Sphere { radius: 0.5 }, Pose::at(position), 10.0).unwrap()
    };
    (0..count).map(module).collect()
}

#[test]
fn largest_ship_has_a_throttle_for_each_module_and_for_each_engine() {
    let modules = large_ship(512);
    let ship = Ship::assemble(&modules, ModuleSet::ALL.without(7).without(500)).unwrap();
    assert_eq!(ship.mass_properties().mass(), 5100.0);
    let burn = Flight::new(ship).tick(FlightInput::default().with_stick(Vec3::Z));
    assert_eq!((burn.throttles().len(), burn.throttles()[7]), (512, 0.0));
    assert!(burn.engine_throttles().eq(burn.throttles().iter().copied().skip(3).step_by(4)));

    let engines =
        ModuleSet::engines(&modules).iter().map(|it| modules[it].placed_engine().unwrap());
    let pushes = engines.zip(burn.engine_throttles()).map(|(it, by)| it.direction * (by * 900.0));
    let force = pushes.fold(Vec3::ZERO, |sum, push| sum + push);
    assert!(force.z > 1e4 && force.distance(burn.force()) < 1.0);
}

#[test]
fn one_module_too_many_is_refused_whatever_is_attached() {
    let modules = large_ship(513);
    for attached in [ModuleSet::ALL, ModuleSet::ALL.without(2), ModuleSet::NONE.with(0)] {
        assert_eq!(Ship::assemble(&modules, attached).unwrap_err().name(), "modules");
        assert_eq!(attached.pieces(&modules, 0.0).err().unwrap().name(), "modules");
        assert_eq!(attached.parts(&modules).count(), 513);
        let mut memory = Box::new(WorldMemory::<1, 600>::new());
        let mut world = World::new_in(WorldConfig::new(), &mut memory).unwrap();
        let mut body = BodyBuilder::new();
        let refusal =
            world.insert(BodyId(0), body.compound(attached.parts(&modules)), Motion::default());
        assert!(refusal.unwrap_err().to_string().contains("parts"));
    }
}
