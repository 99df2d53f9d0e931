//! Who drove which body in a recording, and which of them was the person.

use backspin::replay::{Mark, Recording};
use serde::{Deserialize, Serialize};

/// A note of the recording, in JSON. It names a player and not a body, since a respawn gives a new one.
#[derive(Serialize, Deserialize)]
pub(crate) struct PersonNote {
    pub(crate) person: usize,
}

#[derive(Serialize)]
pub(crate) struct Players {
    /// None if the recording does not say, as when only bots played.
    person: Option<usize>,
    /// Each body that a player was given, with that player.
    drivers: Vec<(u32, usize)>,
}

impl Players {
    pub(crate) fn of(recording: &Recording<Vec<u8>>) -> Self {
        // Other hosts write notes of their own.
        let note = recording.notes().find_map(|(_, note)| serde_json::from_slice(note).ok());
        let drivers = recording.marks().filter_map(|(_, mark)| match mark {
            Mark::Assigned(player, Some(body)) => Some((body.0, player)),
            _ => None,
        });
        Self { person: note.map(|PersonNote { person }| person), drivers: drivers.collect() }
    }
}
