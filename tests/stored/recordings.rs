//! Recordings.

use arena::crowd::Crowd;
use arena::pinball::Pinball;
use arena::ships::Ships;
use arena::skate::Skate;
use backspin::game::Game;

use crate::collector::Collector;
use crate::fixture::Fixture;
use crate::reading;

fn assert_opens_whole<G: Game + Copy + 'static>(game: G, name: &'static str) {
    for fixture in Fixture::all(name) {
        let file = fixture.bytes("recording");
        fixture.assert_reads("contents", &reading::contents(&file), 0.0);
        // Velocities are differences of poses, which may be rounded in another way.
        fixture.assert_reads("track", &reading::track(game, &file), 1e-6);
    }
}

#[test]
fn pinball_opens_whole() {
    assert_opens_whole(Pinball, "pinball");
}

#[test]
fn skate_opens_whole() {
    assert_opens_whole(Skate, "skate");
}

#[test]
fn ships_opens_whole() {
    assert_opens_whole(Ships, "ships");
}

#[test]
fn crowd_opens_whole() {
    assert_opens_whole(Crowd, "crowd");
}

#[test]
fn a_game_that_holds_our_types_opens_whole() {
    assert_opens_whole(Collector, "collector");
}
