//! A server of 1,000 players: against 0.1.0, and on two threads.

use backspin::net::{Job, Workers};
use rayon::ThreadPoolBuilder;
use rayon::prelude::*;

use crate::{mean, print_row, race};

pub mod new {
    use backspin::geometry::Level;
    use backspin::math::Vec3;
    use backspin::world::{Body, World};
    pub use crowd::*;

    mod crowd {
        include!("../../scale/crowd.rs");
    }

    fn view<'a>(level: &'a Level<'a>, world: &'a World<'a>, me: &'a Body) -> arena::View<'a> {
        arena::View { level, world, me, origin: level.origin(), home: Vec3::ZERO }
    }
}

pub mod old {
    use backspin::geometry::Level;
    use backspin::math::Vec3;
    use backspin::world::{Body, World};
    pub use crowd::*;
    use {old_arena as arena, old_backspin as backspin};

    mod crowd {
        use {old_arena as arena, old_backspin as backspin};

        include!("../../scale/crowd.rs");
    }

    fn view<'a>(level: &'a Level<'a>, world: &'a World<'a>, me: &'a Body) -> arena::View<'a> {
        arena::View { level, world, me, home: Vec3::ZERO }
    }
}

const PLAYERS: usize = 1000;
const THREADS: usize = 2;
/// A thread that ends its job early takes another.
const JOBS: usize = 16 * THREADS;

/// The pool that the server itself runs in.
struct Rayon;

impl Workers for Rayon {
    fn run(&self, jobs: &mut [Job<'_>]) {
        jobs.par_iter_mut().with_max_len(1).for_each(Job::run);
    }
}

pub fn print_rows() {
    let pool = ThreadPoolBuilder::new().num_threads(THREADS).build().unwrap();
    let (level, old_level) = (new::level(), old::level());
    let capacity = new::capacity(PLAYERS).with_threads(JOBS);
    let ours = new::Recording::of_match((PLAYERS, capacity), &level, |_| {});
    let theirs = old::Recording::of_match((PLAYERS, old::capacity(PLAYERS)), &old_level, |_| {});

    let [old, one, two] =
        race([&|| theirs.replay(&old_level, |_| {}), &|| ours.replay(&level, |_| {}), &|| {
            pool.install(|| ours.replay(&level, |server| server.set_workers(Some(&Rayon))))
        }]);
    let dearest = |times: &[_]| times[times.len() - 1];
    print_row("Dearest tick, 1,000 players", [dearest(&one), dearest(&old)], "of 0.1.0");
    print_row("Mean tick", [mean(&one), mean(&old)], "of 0.1.0");
    print_row("Dearest tick on two threads", [dearest(&two), dearest(&one)], "on one");
}
