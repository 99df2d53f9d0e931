//! Wrong hashes: which bodies they may be of, and what the host is told of them.

use core::fmt;

use crate::Tick;
use crate::net::replication::hashes::Hashes;
use crate::net::transport::report::MAX_SUSPECTS;
use crate::storage::Storage;
use crate::world::{BodyId, Difference, World};

/// The host is told of this many before it polls. The first are the nearest to the cause.
const REPORTS: usize = 64;

/// A sign that the game's rules do not give the same bits on this client as on its server, from
/// [`poll_desync`](super::Client::poll_desync). The match goes on: each fault is repaired.
///
/// The usual causes are data kept outside `State`, the platform's own `sin` or `powf`, and a level or rules
/// that differ.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum Desync {
    /// A body was given the server's inputs, and did not come to the server's hash. Where more than 16 are
    /// predicted they share hashes, and each that may be the wrong one is named.
    #[non_exhaustive]
    WrongHash {
        /// The tick that the world then stood at.
        tick: Tick,
        /// The body.
        body: BodyId,
    },
    /// The rules were given the server's inputs, and spawned or despawned other bodies. The server is asked for
    /// all the predicted bodies anew.
    #[non_exhaustive]
    WrongBodies {
        /// The tick that the world then stood at.
        tick: Tick,
    },
    /// About a round trip later, the server's state has changed a field.
    #[non_exhaustive]
    Repaired {
        /// The tick of that state.
        tick: Tick,
        /// The body and the field.
        difference: Difference,
    },
}

impl fmt::Display for Desync {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::WrongHash { tick, body } => {
                write!(f, "body {body} had a wrong hash at tick {tick}")
            }
            Self::WrongBodies { tick } => {
                write!(f, "other bodies than the server's were spawned or despawned by tick {tick}")
            }
            Self::Repaired { tick, difference } => {
                write!(f, "tick {tick} repaired the {difference}")
            }
        }
    }
}

pub(super) struct Audit<'a> {
    /// The first `len` are the bodies that may be wrong, each with the tick since which.
    suspects: Storage<'a, (BodyId, Tick)>,
    len: usize,
    /// Where the next report starts, if it cannot name them all.
    turn: usize,
    pub(super) reports: heapless::Deque<Desync, REPORTS>,
    pub(super) wrong_hashes: u64,
}

impl<'a> Audit<'a> {
    /// There is a slot for each predicted body.
    pub(super) const fn new(suspects: Storage<'a, (BodyId, Tick)>) -> Self {
        Self { suspects, len: 0, turn: 0, reports: heapless::Deque::new(), wrong_hashes: 0 }
    }

    /// Compares our hashes of `world` with the server's, which are as many.
    pub(super) fn compare(&mut self, world: &World<'_>, ours: &Hashes, theirs: &[u8]) {
        let is_right = |group: usize| ours.bytes()[group] == theirs[group];
        let group_of = |id| world.index_of(id).map(|index| ours.group_of(index));
        self.retain(|id| group_of(id).is_some_and(|group| !is_right(group)));
        for group in (0..theirs.len()).filter(|&group| !is_right(group)) {
            // One that is waiting for its repair explains it.
            if self.suspects[..self.len].iter().any(|&(id, _)| group_of(id) == Some(group)) {
                continue;
            }
            self.wrong_hashes += 1;
            for (_, body) in
                world.bodies().enumerate().filter(|&(at, _)| ours.group_of(at) == group)
            {
                self.suspects[self.len] = (body.id(), world.tick());
                self.len += 1;
                self.report(Desync::WrongHash { tick: world.tick(), body: body.id() });
            }
        }
    }

    pub(super) fn note_wrong_birth_hash(&mut self, tick: Tick) {
        self.wrong_hashes += 1;
        self.report(Desync::WrongBodies { tick });
    }

    pub(super) fn report(&mut self, desync: Desync) {
        let _ = self.reports.push_back(desync);
    }

    /// Keeps the suspects that `may_be_wrong`.
    pub(super) fn retain(&mut self, may_be_wrong: impl Fn(BodyId) -> bool) {
        for place in (0..self.len).rev() {
            if !may_be_wrong(self.suspects[place].0) {
                self.len -= 1;
                self.suspects.swap(place, self.len);
            }
        }
    }

    /// The suspects that the next report names.
    pub(super) fn next_suspects(&mut self) -> heapless::Vec<(BodyId, Tick), MAX_SUSPECTS> {
        self.turn = (self.turn + MAX_SUSPECTS).checked_rem(self.len).unwrap_or(0);
        let (earlier, later) = self.suspects[..self.len].split_at(self.turn);
        later.iter().chain(earlier).copied().take(MAX_SUSPECTS).collect()
    }
}
