//! The area of interest alone, against 0.1.0.

use backspin::interest::Entity;

use crate::{mean, print_row, race, server};

mod new {
    include!("views.rs");
}

mod old {
    use {old_arena as arena, old_backspin as backspin};

    include!("views.rs");
}

pub fn print_rows() {
    let (level, old_level) = (server::new::level(), server::old::level());
    assert_eq!(new::on_hills(&level).1, 0, "no work may be left out");
    let case = format!("of 0.1.0, which left out {} tests", old::on_hills(&old_level).1);
    let times = race([&|| new::on_hills(&level).0, &|| old::on_hills(&old_level).0]);
    print_row("A pass for 500 players and 2,000 others", times.map(|it| mean(&it)), &case);

    let some_from_afar =
        |it: Entity| it.with_view_scale(if it.id().is_multiple_of(100) { 10.0 } else { 1.0 });
    let [many, few, old] = race([
        &|| new::at_rest(100_000, some_from_afar).0,
        &|| new::at_rest(10_000, some_from_afar).0,
        &|| old::at_rest(100_000, |it| it).0,
    ])
    .map(|times| mean(&times));
    print_row("A pass for one player among 100,000 at rest", [many, old], "of 0.1.0");
    print_row("The same", [many, few], "among 10,000");
}
