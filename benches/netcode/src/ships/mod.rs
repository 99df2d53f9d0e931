//! Ships in this release and in 0.1.0. Both run the same source, with `release` naming their crate.

mod pieces;

use std::time::Duration;

use crate::{mean, print_row, race};

#[path = "."]
mod new {
    use backspin as release;
    pub mod dogfight;
    pub mod fleet;
    use crate::session;
}

#[path = "."]
#[allow(clippy::duplicate_mod, clippy::useless_conversion)]
mod old {
    use old_backspin as release;
    pub mod dogfight;
    pub mod fleet;
    #[path = "../session.rs"]
    mod session;
}

pub fn print_tick_rows() {
    let per_ship = |times: &Vec<Duration>| mean(times) / new::fleet::SHIPS;
    let times = race([&|| new::fleet::fly(65, 64), &|| old::fleet::fly(65, 64)]);
    print_row("A 64-engine ship's whole tick", times.each_ref().map(per_ship), "of 0.1.0");

    for (few, many) in [(24, 24), (12, 125)] {
        let times = race([&|| new::fleet::pilot(500, many), &|| new::fleet::pilot(50, few)]);
        let measure = format!("Assembling and flying 500 modules with {many} engines");
        print_row(&measure, times.each_ref().map(per_ship), &format!("of 50 with {few}"));
    }
    let times = race([&|| new::fleet::fly(500, 24), &|| new::fleet::fly(50, 24)]);
    print_row(
        "The whole tick of 500 modules with 24 engines",
        times.each_ref().map(per_ship),
        "of 50",
    );
    println!("| Finding the pieces of 512 modules | {:.2?} | |", race([&pieces::split])[0][0]);
}

pub fn print_rollback_rows() {
    for (pilots, activity) in
        [("who steer a third of the time", 1.0 / 3.0), ("who never stop steering", 1.0)]
    {
        let (new, old) = (new::dogfight::play(activity), old::dogfight::play(activity));
        // A snapshot comes in every other frame.
        let rollbacks = race([&new, &old]).map(|frames| 2 * mean(&frames));
        print_row(
            &format!("A client's two frames with a rollback, among 8 pilots {pilots}"),
            rollbacks,
            "of 0.1.0",
        );
    }
}
