//! What a game conceals reaches only the body's owner.

use backspin::dynamics::Motion;
use backspin::math::Vec3;
use backspin::net::*;
use backspin::world::{BodyId, EventKind};

use crate::marbles::{Form, Input, Kind, State, Veil};
use crate::rig::*;

/// A rival, and beside it the owner of a pocket.
fn pair(mut rig: Rig, pocket: &[u8]) -> (Rig, BodyId) {
    let sensing = Kind { reach: 2.0, ..Kind::bouncy() };
    rig.level = room(4.0);
    rig.join(round_trip(150), sensing.clone(), on_floor(0.0, 0.0));
    let owner = rig.join(round_trip(150), sensing, on_floor(1.5, 0.0));
    rig.server.set_state(owner, State { pocket: pocket.to_vec(), ..State::default() }).unwrap();
    (rig, owner)
}

#[test]
fn no_byte_to_another_peer_depends_on_a_pocket_or_on_what_is_stowed() {
    for new_rig in [Rig::new, Rig::aloof] {
        let play = |pocket: &[u8], item: u8| {
            let (mut rig, owner) = pair(new_rig(), pocket);
            rig.watch(round_trip(50));
            rig.run(4.0, |player, tick| Input {
                stow: if player == 1 && tick.0 % 9 == 0 { item } else { 0 },
                ..restless(player, tick)
            });
            assert!(item == 0 || rig.state(owner).pocket.len() > pocket.len() + 15);
            assert_eq!(rig.players[0].client.state(owner).unwrap().pocket, [0u8; 0]);
            [0, 2].map(|other| std::mem::take(&mut rig.players[other].sent))
        };
        let plain = play(&[], 0);
        assert!(plain == play(&[0xAB; 40], 0xCD) && plain == play(&[1], 2));
    }
}

#[test]
fn the_owner_predicts_its_secret_and_the_use_of_it_costs_the_others_a_correction() {
    let (mut rig, owner) = pair(Rig::new(), &[5]);
    rig.run(2.0, idle);
    let corrections = |rig: &Rig| [0, 1].map(|it| rig.players[it].client.stats().corrections);
    let before = corrections(&rig);
    rig.run(0.1, |player, _| Input { stow: 7 * player as u8, ..Input::default() });
    assert_eq!(rig.players[1].client.state(owner).unwrap().pocket[..3], [5, 7, 7]);
    assert_eq!(rig.state(owner).pocket[..1], [5]);
    rig.run(1.0, idle);
    assert_eq!(corrections(&rig), before);

    rig.run(0.1, |player, _| Input::pressed(player == 1));
    rig.run(0.3, idle);
    // Three times the usual hop of 1 m/s, which would rise 5 cm.
    assert!(rig.drawn(owner).unwrap().position.y > 0.7);
    assert_eq!(rig.client().relevance(owner), Relevance::Predicted);
    rig.run(2.0, idle);
    let [theirs, ours] = corrections(&rig);
    assert!(theirs > before[0] && ours == before[1], "{before:?} to {theirs} and {ours}");
    rig.assert_converged();
}

#[test]
fn an_edit_of_a_pocket_reaches_its_owner_and_changes_no_byte_to_another_peer() {
    let play = |item: u8| {
        let (mut rig, owner) = pair(Rig::new(), &[1]);
        rig.run(1.0, restless);
        let state = State { pocket: vec![item], ..rig.state(owner).clone() };
        rig.server.set_state(owner, state).unwrap();
        rig.run(1.0, restless);
        assert_eq!(rig.players[1].client.state(owner).unwrap().pocket, [item]);
        std::mem::take(&mut rig.players[0].sent)
    };
    assert!(play(1) == play(2));
}

#[test]
fn a_body_that_loses_its_secret_mass_has_no_wrong_hash() {
    let mut rig = Rig::new();
    rig.watch(round_trip(50));
    let sack = rig.spawn(Kind { form: Form::Sack, ..Kind::default() }, on_floor(0.0, 0.0));
    for _ in 0..180 {
        let tick = rig.server.tick();
        let stow = [1, 0, 0, u8::MAX, 0, 0, 0][tick.0 as usize % 7];
        rig.server.set_input(sack, Input { stow, ..restless(0, tick) }).unwrap();
        rig.run_frame(idle);
    }
    assert_eq!(rig.client().relevance(sack), Relevance::Predicted);
}

#[test]
fn what_a_body_hit_while_it_was_hidden_is_not_told_when_paused_frames_go_on() {
    for is_despawned in [false, true] {
        let mut rig = Rig::new();
        let own = rig.join(round_trip(50), Kind::default(), on_floor(0.0, 0.0));
        let riddle = rig.spawn(Kind { veil: Veil::Riddle, ..Kind::default() }, on_floor(5.0, 0.0));
        let show = |rig: &mut Rig, is_shown: bool| {
            rig.server
                .set_state(own, State { presses: is_shown.into(), ..State::default() })
                .unwrap();
        };
        show(&mut rig, true);
        rig.run(1.0, idle);
        rig.players[0].up_gate.set(|_, _| None);
        rig.run(5.2, idle);

        show(&mut rig, false);
        rig.run(0.1, idle);
        let falling = Motion::at(Vec3::new(20.0, 0.7, 0.0)).with_velocity(Vec3::Y * -5.0);
        rig.server.teleport(riddle, falling).unwrap();
        rig.run(0.1, idle);
        if is_despawned {
            rig.server.despawn(riddle).unwrap();
        } else {
            rig.server.teleport(riddle, on_floor(5.0, 0.0)).unwrap();
            show(&mut rig, true);
        }
        rig.players[0].up_gate.set(|_, now| Some(now));
        rig.run(1.0, idle);
        let is_there = |kind| matches!(kind, EventKind::Hit { point, .. } if point.x > 19.0);
        assert!(rig.true_events.iter().any(|event| is_there(event.kind)));
        assert!(!rig.players[0].events.iter().any(|event| is_there(event.kind)));
    }
}
