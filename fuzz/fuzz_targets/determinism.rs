//! However a world came to its state, it goes on in the same way, and stays finite. So does a match,
//! whatever its capacity.

#![no_main]

use backspin::replay::SelfCheck;
use backspin::world::WorldConfig;
use backspin_fuzz::draw::Draw;
use backspin_fuzz::rig::{CAPACITY, Edit, MOST_PARTS, Rig, Setup};
use backspin_fuzz::scene::Stage;
use backspin_fuzz::script::{cast, operations, roomy_world, saved};
use backspin_fuzz::show;

libfuzzer_sys::fuzz_target!(|bytes: &[u8]| check(&mut Draw::new(bytes)));

fn check(draw: &mut Draw) {
    if draw.one_in(4) { check_match(draw) } else { check_world(draw) }
}

/// A server that may be full agrees with one that has room to spare, and that rolls back every tick.
fn check_match(draw: &mut Draw) {
    let mut setup = Setup::draw(draw);
    let mut script: Vec<_> = setup.edits.drain(..).map(|edit| (edit, 0)).collect();
    script.extend(draw.list(16, |draw| (Edit::draw(draw), draw.pick(&[1, 0, 4, 25]))));
    let depth = draw.pick(&[1, 3]);
    show(&(&setup, depth, &script));

    let mut tight = Rig::new(&setup);
    setup.capacity = CAPACITY.with_bodies(100).with_parts(3 * MOST_PARTS);
    let mut roomy = Rig::new(&setup);
    roomy.server.start_self_check(SelfCheck::new(depth, setup.capacity).unwrap());
    for (edit, ticks) in &script {
        assert!(!tight.apply(edit) || roomy.apply(edit), "more room refused {edit:?}");
        for _ in 0..*ticks {
            tight.step_server();
            roomy.step_server();
            assert_eq!(tight.server.digest(), roomy.server.digest());
        }
    }
    roomy.server.self_check().unwrap();
}

fn check_world(draw: &mut Draw) {
    let (order, spare, rewind_to): ([u8; 8], _, _) = (draw.any(), draw.below(40), draw.below(256));
    let stage = Stage::draw(draw);
    let (config, level) = (stage.config(draw), stage.level(draw));
    let (cast, script) = (cast(draw, &stage), operations(draw, &stage, 16));
    show(&(config, &cast, &script));

    let mut straight = roomy_world(config, 0);
    cast.iter().for_each(|insert| drop(insert.apply(&mut straight, &level)));

    let mut permuted = roomy_world(config, spare);
    let mut shuffled: Vec<_> = order.iter().zip(&cast).collect();
    shuffled.sort_by_key(|(rank, _)| **rank);
    shuffled.iter().for_each(|(_, insert)| drop(insert.apply(&mut permuted, &level)));

    let mut history = Vec::new();
    for operation in &script {
        let (before, digest) = (saved(&straight), straight.digest());
        let outcome = operation.apply(&mut straight, &level);
        assert!(outcome.result.is_ok() || outcome.digest == digest, "a refusal changed the world");
        // A NaN in an event or a hit fails these too, since it does not equal itself.
        assert_eq!(operation.apply(&mut permuted, &level), outcome, "permuted: {operation:?}");

        let mut restored = roomy_world(WorldConfig::new(), 1);
        restored.restore(&before).expect("every value is finite and in range");
        assert_eq!(operation.apply(&mut restored, &level), outcome, "restored: {operation:?}");
        history.push((operation, before, outcome));
    }
    let end = saved(&straight);
    permuted.restore(&end).expect("every value is finite and in range");

    // The world's memory is now full of the future.
    let replayed = &history[rewind_to % history.len().max(1)..];
    if let Some((_, state, _)) = replayed.first() {
        straight.restore(state).unwrap();
    }
    for (operation, _, outcome) in replayed {
        assert_eq!(operation.apply(&mut straight, &level), *outcome, "rewound: {operation:?}");
    }
    assert_eq!(saved(&straight), end);
}
