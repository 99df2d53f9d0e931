//! The layout of a saved server, which `docs/formats.md` describes. The match in it is a keyframe's state.

use core::fmt;

use super::PeerId;
use crate::format::{Reader, Tag, Writer};
use crate::game::{CHILD_IDS, is_child};
use crate::math::Position;
use crate::world::BodyId;
use crate::{FormatError, SIMULATION_REVISION};

const MAGIC: Tag = *b"BSPS";
const VERSION: u16 = 1;
const HEADER: Tag = *b"HEAD";
const MATCH: Tag = *b"GAME";
const SPAWNERS: Tag = *b"KIDS";
const PEERS: Tag = *b"PEER";

// The bits of a peer's flags.
const IS_ALL_SEEING: u8 = 1 << 0;
const HAS_LEFT: u8 = 1 << 1;
const HAS_FORMER_BODY: u8 = 1 << 2;

/// What [`Server::save`](super::Server::save) wrote, with its checksums checked. It says which game and level
/// to give to [`Server::restore`](super::Server::restore), and needs neither itself.
#[derive(Clone)]
pub struct SavedServer<'b> {
    revision: u32,
    pub(super) header: Header,
    pub(super) state: Reader<'b>,
    spawners: Reader<'b>,
    peers: Reader<'b>,
    pub(super) is_migration: bool,
}

#[derive(Clone, Copy)]
pub(super) struct Header {
    pub(super) game: u64,
    pub(super) level: u64,
    pub(super) salt: u64,
    pub(super) next_id: BodyId,
    pub(super) peers_added: u64,
}

/// `Former` is the kind and state of the body that it last had.
pub(super) struct SavedPeer<Former> {
    pub(super) id: PeerId,
    pub(super) body: Option<BodyId>,
    pub(super) focus: Position,
    pub(super) is_all_seeing: bool,
    pub(super) has_left: bool,
    pub(super) former: Option<Former>,
}

impl<'b> SavedServer<'b> {
    /// Reads through `bytes` once.
    ///
    /// # Errors
    /// If they are not a saved server, or are cut short, damaged or of a later release.
    pub fn open(bytes: &'b [u8]) -> Result<Self, FormatError> {
        let mut input = Reader::new(bytes);
        input.header(MAGIC, VERSION)?;
        let head = input.chunk(HEADER)?;
        let (revision, words, next_id, peers_added): (_, [_; 3], BodyId, u64) =
            head.clone().take_last()?;
        head.require(next_id <= *CHILD_IDS.start() && i64::try_from(peers_added).is_ok())?;
        let [game, level, salt] = words.map(u64::from_le_bytes);
        let saved = Self {
            revision: u32::from_le_bytes(revision),
            header: Header { game, level, salt, next_id, peers_added },
            state: input.chunk(MATCH)?,
            spawners: input.chunk(SPAWNERS)?,
            peers: input.chunk(PEERS)?,
            is_migration: false,
        };
        input.finish()?;
        saved.spawners().try_for_each(|it| it.map(drop))?;
        saved.peers().try_for_each(|it| it.map(drop))?;
        Ok(saved)
    }

    /// Sets whether it may be restored under another [`Game::identity`](crate::game::Game::identity), level or
    /// world settings, as after a patch. The match then goes on under the new ones. The game must still read
    /// the saved kinds and states, and list the same child kinds.
    #[must_use]
    pub fn with_migration(self, is_migration: bool) -> Self {
        Self { is_migration, ..self }
    }

    /// The [`SIMULATION_REVISION`] that saved it. Any is restored, but the match steps bit for bit as it would
    /// have only if that is this build's.
    pub fn revision(&self) -> u32 {
        self.revision
    }

    /// Its game's [`identity`](crate::game::Game::identity).
    pub fn game_identity(&self) -> u64 {
        self.header.game
    }

    /// Its level's [`digest`](crate::geometry::Level::digest).
    pub fn level_digest(&self) -> u64 {
        self.header.level
    }

    /// Each body that rules spawned, with the one whose rules did. Stop at the first error.
    pub(super) fn spawners(&self) -> impl Iterator<Item = Result<[BodyId; 2], FormatError>> {
        let mut input = self.spawners.clone();
        core::iter::from_fn(move || {
            (!input.is_empty()).then(|| {
                let [child, parent] = input.take()?;
                input.require(is_child(child)).map(|()| [child, parent])
            })
        })
    }

    /// In the order of their indices. Stop at the first error.
    pub(super) fn peers(
        &self,
    ) -> impl Iterator<Item = Result<SavedPeer<[Reader<'b>; 2]>, FormatError>> {
        let (mut input, mut last) = (self.peers.clone(), None);
        core::iter::from_fn(move || {
            (!input.is_empty()).then(|| {
                let (index, serial, flags, body, focus): (u32, u64, u8, _, [f64; 3]) =
                    input.take()?;
                let focus = Position::from(focus);
                input.require(
                    last.replace(index) < Some(index)
                        && serial < self.header.peers_added
                        && flags & !(IS_ALL_SEEING | HAS_LEFT | HAS_FORMER_BODY) == 0
                        && focus.check("focus").is_ok(),
                )?;
                let former = match flags & HAS_FORMER_BODY {
                    0 => None,
                    _ => Some([input.section()?, input.section()?]),
                };
                let id = PeerId { index: index as usize, serial };
                let [is_all_seeing, has_left] = [IS_ALL_SEEING, HAS_LEFT].map(|it| flags & it != 0);
                Ok(SavedPeer { id, body, focus, is_all_seeing, has_left, former })
            })
        })
    }

    /// The error for parts that do not agree with each other.
    pub(super) fn inconsistent(&self) -> FormatError {
        self.state.malformed()
    }
}

pub(super) fn write<'g, Kind: serde::Serialize + 'g, State: serde::Serialize + 'g>(
    Header { game, level, salt, next_id, peers_added }: Header,
    state: impl FnOnce(&mut Writer<'_>),
    spawners: impl Iterator<Item = [BodyId; 2]>,
    peers: impl Iterator<Item = SavedPeer<&'g (Kind, State)>>,
    out: &mut Writer<'_>,
) {
    out.header(MAGIC, VERSION);
    let words = [game, level, salt].map(u64::to_le_bytes);
    let head = (SIMULATION_REVISION.to_le_bytes(), words, next_id, peers_added);
    out.chunk(HEADER, |out| out.put(&head));
    out.chunk(MATCH, state);
    out.chunk(SPAWNERS, |out| spawners.for_each(|pair| out.put(&pair)));
    out.chunk(PEERS, |out| {
        for SavedPeer { id, body, focus, is_all_seeing, has_left, former } in peers {
            let bit = |flag, is_set| if is_set { flag } else { 0 };
            let flags = bit(IS_ALL_SEEING, is_all_seeing)
                | bit(HAS_LEFT, has_left)
                | bit(HAS_FORMER_BODY, former.is_some());
            out.put(&(id.index as u32, id.serial, flags, body, focus.to_array()));
            if let Some((kind, state)) = former {
                out.section(|out| out.put(kind));
                out.section(|out| out.put(state));
            }
        }
    });
}

impl fmt::Debug for SavedServer<'_> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("SavedServer").field("revision", &self.revision).finish_non_exhaustive()
    }
}
