//! What a ship costs among rocks, as it grows from 50 to 500 modules.

use crate::scenes::rocks::{Field, SHIPS, TICKS};
use crate::timing::{print_row, race, time};

pub fn print_rows() {
    let whole = |modules| {
        let mut field = Field::new(modules);
        time(|| (0..TICKS).for_each(|_| field.tick())) / (SHIPS * TICKS)
    };
    let times = race(|| whole(500), || whole(50));
    print_row("A game's tick, for each ship of 500 modules", times, "with 50");

    let step = |modules| {
        let mut flight = Field::new(modules).record();
        assert!(flight.hits > 10, "ships of {modules} modules hit only {} rocks", flight.hits);
        time(|| flight.step_through()) / (SHIPS * TICKS)
    };
    print_row("The step alone, for each such ship", race(|| step(500), || step(50)), "with 50");
}
