//! The simulated link does what it is set to.

use std::time::Duration;

use backspin::net::{Link, LinkConfig, LinkSlot, MAX_DATAGRAM};

use crate::rig::ms;

const COUNT: u64 = 40_000;

/// Sends a numbered datagram each millisecond, and returns each arrival's number and delay.
fn arrivals(config: LinkConfig) -> Vec<(u64, u64)> {
    let (mut slots, mut arrivals) = ([LinkSlot::EMPTY; 64], Vec::new());
    let mut link = Link::new_in(config, &mut slots).unwrap();
    for now in 0..COUNT + 100 {
        if now < COUNT {
            link.send(ms(now), &now.to_le_bytes());
        }
        while let Some(bytes) = link.receive(ms(now)) {
            let number = u64::from_le_bytes(bytes.try_into().unwrap());
            arrivals.push((number, now - number));
        }
    }
    assert_eq!(link.overflowed(), 0);
    arrivals
}

fn share(count: usize) -> f64 {
    count as f64 / COUNT as f64
}

#[test]
fn a_plain_delay_keeps_every_datagram_in_order() {
    let arrivals = arrivals(LinkConfig::new().with_delay(ms(5)));
    assert!(arrivals.into_iter().eq((0..COUNT).map(|number| (number, 5))));
}

#[test]
fn losses_have_their_share_and_their_run_length() {
    // Independent losses of share p come in runs of 1 / (1 - p).
    for (burst, run_length) in [(1.0, 1.25), (4.0, 4.0)] {
        let arrivals = arrivals(LinkConfig::new().with_loss(0.2).with_burst(burst));
        let lost = COUNT as usize - arrivals.len();
        let runs = arrivals.windows(2).filter(|pair| pair[1].0 - pair[0].0 > 1).count();
        assert!((share(lost) - 0.2).abs() < 0.015);
        assert!((lost as f64 / runs as f64 / run_length - 1.0).abs() < 0.06);
    }
    assert!(arrivals(LinkConfig::new().with_loss(1.0)).is_empty());
}

#[test]
fn jitter_duplication_and_reordering_have_their_size_and_follow_the_seed() {
    let jittery = LinkConfig::new().with_delay(ms(10)).with_jitter(ms(4));
    let delays: Vec<_> = arrivals(jittery).iter().map(|arrival| arrival.1).collect();
    // Polling each millisecond rounds a delay up, by half of one on average.
    assert!(delays.iter().all(|delay| (6..=14).contains(delay)));
    assert!((share(delays.iter().sum::<u64>() as usize) - 10.5).abs() < 0.05);
    assert!(
        arrivals(jittery) == arrivals(jittery)
            && arrivals(jittery) != arrivals(jittery.with_seed(1))
    );

    assert!((share(arrivals(LinkConfig::new().with_duplication(0.1)).len()) - 1.1).abs() < 0.01);
    let reordered = arrivals(LinkConfig::new().with_reordering(0.1));
    assert!((share(reordered.iter().filter(|arrival| arrival.1 == 50).count()) - 0.1).abs() < 0.01);
}

#[test]
fn what_does_not_fit_is_counted_and_bad_settings_are_named() {
    let mut slots = [LinkSlot::EMPTY];
    let mut link = Link::new_in(LinkConfig::new(), &mut slots).unwrap();
    for datagram in [&[0; MAX_DATAGRAM + 1][..], b"kept", b"no slot"] {
        link.send(Duration::MAX, datagram);
    }
    assert_eq!((link.overflowed(), link.receive(Duration::MAX)), (2, Some(&b"kept"[..])));

    let good = LinkConfig::new();
    for (bad, name) in [
        (good.with_loss(f32::NAN), "loss"),
        (good.with_burst(0.0), "burst"),
        (good.with_duplication(1.5), "duplication"),
        (good.with_reordering(-0.1), "reordering"),
        (good.with_delay(Duration::MAX), "delay"),
        (good.with_jitter(Duration::MAX), "jitter"),
    ] {
        assert_eq!((link.set_config(bad).unwrap_err().name(), link.config()), (name, good));
    }
}
