//! What a game conceals reaches only the body's owner.

use backspin::net::*;
use backspin::world::BodyId;

use crate::marbles::{Input, Kind, State};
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
