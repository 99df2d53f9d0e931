//! A client's clock runs evenly, and its inputs keep counting, whatever the link and the server do.

use std::time::Duration;

use backspin::dynamics::Motion;
use backspin::math::{Rng, Vec3};
use backspin::net::*;

use crate::marbles::Kind;
use crate::rig::*;

#[test]
fn a_coasting_player_is_drawn_at_an_even_speed() {
    for (rate, jitter) in [(30, 3), (30, 30), (60, 3), (60, 30), (144, 10), (240, 3), (240, 30)] {
        let mut rig = Rig::in_space(Capacity::new().with_predicted(1));
        rig.frame = Duration::from_secs(1) / rate;
        let link = round_trip(150).with_jitter(ms(jitter));
        let own = rig.join(link, Kind::default(), Motion::default().with_velocity(Vec3::X * 10.0));
        rig.run(5.0, idle);
        let places: Vec<_> = (0..15 * rate)
            .map(|_| {
                rig.run_frame(idle);
                rig.drawn(own).unwrap().position.x
            })
            .collect();
        let speeds = places.windows(2).map(|pair| (pair[1] - pair[0]) * f64::from(rate));
        let uneven = speeds.filter(|speed| (speed / 10.0 - 1.0).abs() > 0.02).count();
        assert!(uneven * 100 < places.len(), "{uneven} at {rate} Hz with {jitter} ms");
    }
}

/// The share of the inputs that are missed in so many seconds.
fn missed(rig: &mut Rig, seconds: f64) -> f64 {
    let before = rig.peer_stats().inputs_missed;
    rig.run(seconds, restless);
    (rig.peer_stats().inputs_missed - before) as f64 / (60.0 * seconds)
}

#[test]
fn inputs_are_on_time_over_an_uplink_that_bunches_them_and_the_lead_falls_afterwards() {
    for is_batched in [false, true] {
        let mut rig = Rig { frame: ms(4), ..Rig::new() };
        rig.join(round_trip(80), Kind::default(), on_floor(0.0, 0.0));
        rig.run(5.0, restless);
        let calm = rig.stats().ticks_ahead;

        let (mut dice, mut pause) = (Rng::new(1), Duration::ZERO..Duration::ZERO);
        rig.players[0].up_gate.set(move |_, now| {
            if now >= pause.end {
                let (gap, length) = (dice.below(400).into(), u64::from(20 + dice.below(81)));
                let start = if is_batched { now } else { now + ms(gap) };
                pause = start..start + ms(if is_batched { 100 } else { length });
            }
            Some(if pause.contains(&now) { pause.end } else { now })
        });
        rig.run(5.0, restless);
        let share = missed(&mut rig, 20.0);
        assert!(share < 0.01 && rig.stats().ticks_ahead > calm + 2, "{share}, {:?}", rig.stats());

        rig.players[0].up_gate.set(|_, now| Some(now));
        assert_eq!(missed(&mut rig, 20.0), 0.0);
        assert!(rig.stats().ticks_ahead <= calm + 2, "{calm}, {:?}", rig.stats());
    }
}

#[test]
fn input_counts_again_within_a_round_trip_and_a_fifth_of_a_second_of_a_servers_stall() {
    for ping in [20, 100, 400] {
        let mut rig = Rig::new();
        rig.join(round_trip(ping), Kind::default(), on_floor(0.0, 0.0));
        rig.run(3.0, restless);
        for _ in 0..180 {
            rig.now += rig.frame;
            rig.run_clients(restless);
        }
        let before = rig.stats().corrections;
        rig.run((ping + 200) as f64 / 1e3, restless);
        let link = rig.peer_stats();
        assert!(link.budget == 256 && link.ping < ms(ping + 40), "{link:?}");
        assert_eq!(missed(&mut rig, 3.0), 0.0, "{ping} ms");
        assert!(rig.stats().corrections < before + 20);
        rig.assert_predictions_come_true(restless);
    }
}
