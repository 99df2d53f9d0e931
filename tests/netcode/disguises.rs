//! Spawned bodies that others may not see as they are.

use backspin::dynamics::Motion;
use backspin::geometry::{Level, Piece};
use backspin::math::Vec3;
use backspin::net::*;
use backspin::replay::Playback;
use backspin::world::BodyId;

use crate::battle::*;
use crate::rig::{Rig, round_trip};

/// Breaks the last module off a new fighter, and disguises that piece as a whole one.
fn disguised_piece(rig: &mut Rig<Battle>) -> BodyId {
    let ship = rig.spawn(fighter(), Motion::at(Vec3::Y * 8.0));
    rig.server.set_input(ship, Input { jettison: 3, ..Input::default() }).unwrap();
    rig.server.step(rig.now, &rig.level);
    let piece = rig.state(ship).last_child.unwrap();
    rig.server.despawn(ship).unwrap();
    rig.server.set_state(piece, State { is_disguised: true, ..rig.state(piece).clone() }).unwrap();
    piece
}

#[test]
fn a_piece_that_seems_to_have_more_parts_is_predicted_only_where_those_fit() {
    for (parts, relevance) in [(5, Relevance::Seen), (8, Relevance::Predicted)] {
        let mut rig = space(Capacity::new());
        rig.client_capacity = Capacity::new().with_parts(parts);
        rig.join(round_trip(100), fighter(), Motion::at(Vec3::Y * -8.0));
        let piece = disguised_piece(&mut rig);
        rig.run(1.5, at_ease);
        assert_eq!(rig.client().relevance(piece), relevance);
    }
}

#[test]
fn the_pose_track_has_a_piece_that_its_redacted_state_gives_more_parts() {
    let mut rig = space(Capacity::new());
    let ship = rig.spawn(fighter(), Motion::default());
    rig.server.set_input(ship, Input { jettison: 3, ..Input::default() }).unwrap();
    rig.run(0.2, at_ease);
    let piece = rig.state(ship).last_child.unwrap();
    rig.server.set_state(piece, State { is_disguised: true, ..rig.state(piece).clone() }).unwrap();
    rig.run(0.2, at_ease);
    // With another level it cannot simulate.
    let level = Level::new(&[Piece::plane(Vec3::Y * -1e3, Vec3::Y)]).unwrap();
    let mut playback = Playback::new(Battle, recording(&mut rig), &level, Capacity::new()).unwrap();
    playback.seek(rig.server.tick(), &level).unwrap();
    assert_eq!(playback.losses().next(), None);
    assert_eq!(playback.state(piece).unwrap().attached, State::default().attached);
}
