//! A damaged saved world is refused and changes nothing, or is a world like any other.

#![no_main]

use backspin::world::{WorldConfig, WorldError};
use backspin_fuzz::damage::damaged_file;
use backspin_fuzz::draw::Draw;
use backspin_fuzz::scene::Stage;
use backspin_fuzz::script::{Operation, assert_valid, cast, operations, roomy_world, saved};
use backspin_fuzz::show;

libfuzzer_sys::fuzz_target!(|bytes: &[u8]| check(&mut Draw::new(bytes)));

/// Worlds in version 1 of the format, which only an earlier release can write.
const OLD_WORLDS: [&[u8]; 6] = [
    include_bytes!("../../tests/fixtures/v1/collector.world"),
    include_bytes!("../../tests/fixtures/v1/crowd.world"),
    include_bytes!("../../tests/fixtures/v1/pinball.world"),
    include_bytes!("../../tests/fixtures/v1/ships.world"),
    include_bytes!("../../tests/fixtures/v1/skate.world"),
    include_bytes!("../../tests/fixtures/world-v1.bin"),
];

fn check(draw: &mut Draw) {
    let old = draw.one_in(3).then(|| draw.pick(&OLD_WORLDS));
    let spare = if old.is_some() { 56 } else { 0 };
    let stage = Stage::draw(draw);
    let (mut world, level) = (roomy_world(stage.config(draw), spare), stage.level(draw));
    if old.is_none() {
        for operation in cast(draw, &stage).iter().chain(&operations(draw, &stage, 3)) {
            operation.apply(&mut world, &level);
        }
    }
    let original = old.map_or_else(|| saved(&world), <[u8]>::to_vec);
    let mut twin = roomy_world(WorldConfig::new(), spare + 3);

    // Building the world is the slow part, so each is damaged in several ways.
    for _ in 0..=draw.below(16) {
        let file = damaged_file(draw, &original);
        show(&file);
        world.restore(&original).unwrap();
        let before = saved(&world);
        if world.restore(&file).is_err() {
            assert_eq!(saved(&world), before, "a refusal changed the world");
            continue;
        }
        show(&(world.config(), world.bodies().collect::<Vec<_>>()));
        for operation in operations(draw, &stage, 1).iter().take(2).chain([&Operation::Step; 2]) {
            show(operation);
            assert_valid(&world, &mut twin);
            let outcome = operation.apply(&mut world, &level);
            // Only the twin has room for one more body.
            if !matches!(
                outcome.result,
                Err(WorldError::Full { .. } | WorldError::PartsFull { .. })
            ) {
                assert_eq!(operation.apply(&mut twin, &level), outcome);
            }
        }
        assert_valid(&world, &mut twin);
    }
}
