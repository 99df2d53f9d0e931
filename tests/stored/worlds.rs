//! Saved worlds.

use crate::fixture::Fixture;
use crate::reading;

fn fixtures() -> impl Iterator<Item = Fixture> {
    ["pinball", "skate", "ships", "crowd", "collector"].into_iter().flat_map(Fixture::all)
}

#[test]
fn every_setting_and_body_is_as_its_own_release_read_it() {
    for fixture in fixtures() {
        // A centre of mass is computed, not stored, so it may be rounded in another way.
        fixture.assert_reads("world", &reading::world(&fixture.bytes("world")), 1e-7);
    }
}

#[test]
fn queued_pushes_damping_and_movers_act_as_they_did() {
    for fixture in fixtures() {
        // The least of the pushes changes a number by 0.1. Integrators differ by far less.
        fixture.assert_reads("flights", &reading::flights(&fixture.bytes("world")), 2e-3);
    }
}

#[test]
fn an_old_world_that_is_saved_again_loses_nothing() {
    for fixture in fixtures() {
        let world = reading::restored(&fixture.bytes("world"));
        let mut saved = vec![0; world.saved_len()];
        world.save(&mut saved).unwrap();
        fixture.assert_reads("world", &reading::world(&saved), 1e-7);
        assert_eq!(reading::restored(&saved).digest(), world.digest());
    }
}
