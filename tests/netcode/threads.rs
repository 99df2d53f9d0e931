//! A server's work for its peers may run on the host's threads.

use std::sync::atomic::{AtomicUsize, Ordering};

use backspin::interest::InterestConfig;
use backspin::net::*;

use crate::marbles::{Kind, Veil};
use crate::rig::*;

/// Runs each job but the last on a thread of its own, and leaves that one. It counts them.
struct Threads(AtomicUsize);

impl Workers for Threads {
    fn run(&self, jobs: &mut [Job<'_>]) {
        self.0.fetch_max(jobs.len(), Ordering::Relaxed);
        std::thread::scope(|scope| {
            jobs.iter_mut().rev().skip(1).for_each(|job| _ = scope.spawn(|| job.run()));
        });
    }
}

#[test]
fn the_datagrams_are_the_same_on_any_number_of_threads() {
    static THREADS: Threads = Threads(AtomicUsize::new(0));
    let play = |threads: usize| {
        let interest = InterestConfig::new().with_view_distance(5.0, 6.0);
        let capacity = Capacity::new().with_bodies(16).with_visible(16).with_threads(threads);
        let mut rig = Rig::with(ServerConfig::new().with_interest(interest), capacity);
        rig.level = room(8.0);
        rig.server.set_workers((threads > 1).then_some(&THREADS));
        for step in 0..12 {
            let veil = if step % 5 == 0 { Veil::Stealth } else { Veil::None };
            let place = on_floor((step / 4 * 3) as f32 - 3.0, (step % 4 * 3) as f32 - 4.5);
            rig.join(bad_link(), Kind { veil, ..Kind::bouncy() }, place);
        }
        rig.run(2.0, restless);
        rig.players.into_iter().map(|player| player.sent).collect::<Vec<_>>()
    };
    let alone = play(1);
    assert!(alone.iter().all(|sent| sent.len() > 40));
    assert!(alone == play(2) && alone == play(4) && alone == play(64));
    assert!(THREADS.0.load(Ordering::Relaxed) >= 11);
}
