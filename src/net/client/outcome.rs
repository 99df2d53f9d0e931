//! What is remembered of each predicted tick, to compare with the server's snapshot of it.

use crate::game::{Game, Simulation};
use crate::math::{Digest, Position, Vec3, max};
use crate::net::record::fingerprint;
use crate::net::snapshot::MAX_PREDICTED;
use crate::world::BodyId;

#[derive(Clone, Copy)]
struct Mark {
    id: BodyId,
    fingerprint: u64,
    /// From the outcome's origin.
    offset: Vec3,
}

/// The predicted bodies at one tick, in id order. A hash stands for each body's bits: a wrong
/// prediction is replaced whole, so the bits themselves are never needed.
pub(super) struct Outcome {
    marks: heapless::Vec<Mark, MAX_PREDICTED>,
    /// The first body's position. A client keeps thousands of marks, so they hold `f32` offsets from it.
    origin: Position,
}

impl Outcome {
    pub(super) const EMPTY: Self = Self { marks: heapless::Vec::new(), origin: Position::ORIGIN };

    pub(super) fn of<G: Game>(simulation: &Simulation<'_, G>) -> Self {
        let mut outcome = Self::EMPTY;
        for (index, body) in simulation.world.bodies().enumerate() {
            outcome.add(body.id(), fingerprint(simulation, index), body.position());
        }
        outcome
    }

    pub(super) fn add(&mut self, id: BodyId, fingerprint: u64, position: Position) {
        if self.marks.is_empty() {
            self.origin = position;
        }
        // Neither a snapshot nor a client's world holds more than there is room for.
        let _ = self.marks.push(Mark { id, fingerprint, offset: position - self.origin });
    }

    /// A hash of which bodies there are and all their bits.
    pub(super) fn digest(&self) -> u64 {
        let mut digest = Digest::new();
        for mark in &self.marks {
            digest.write_u32(mark.id.0).write_u64(mark.fingerprint);
        }
        digest.finish()
    }

    /// If a body that is in both differs, the furthest that any is out of place, in metres. The
    /// `teleported` ones were moved on purpose, so their distance is no error.
    pub(super) fn error_against(&self, truth: &Self, teleported: &[BodyId]) -> Option<f32> {
        let differing = self.marks.iter().filter_map(|ours| {
            let theirs = truth.marks.iter().find(|theirs| theirs.id == ours.id)?;
            (ours.fingerprint != theirs.fingerprint).then(|| {
                let was_moved = teleported.contains(&ours.id);
                let error = (self.origin + ours.offset).distance(truth.origin + theirs.offset);
                if was_moved { 0.0 } else { error }
            })
        });
        differing.reduce(max)
    }
}
