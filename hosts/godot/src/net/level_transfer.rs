//! The server's level, for a client whose own bake has other bits.
//!
//! Godot works out transforms and CSG with the platform's arithmetic, so two machines may bake one scene differently.

use std::time::Duration;

use backspin::geometry::Level;

use super::channel::{Channel, Packet, REPEAT, SERVER, now};
use crate::scene::Map;

/// It fits a reliable message of every `MultiplayerPeer`.
const PART_LEN: usize = 60_000;
/// About six million triangles.
const MAX_FILE_LEN: usize = 256 << 20;

pub fn send_level(channel: &mut Channel, peer: i32, map: &Map) {
    let mut file = vec![0; map.level.saved_len()];
    if file.len() > MAX_FILE_LEN || map.level.save(&mut file).is_err() {
        return channel.send(
            peer,
            &Packet::Dismissal("the level differs from the server's, which is too large to send"),
        );
    }
    let (digest, layout, last) = (map.level.digest(), map.layout, (file.len() - 1) / PART_LEN);
    for (index, bytes) in file.chunks(PART_LEN).enumerate() {
        channel.send(peer, &Packet::LevelPart { digest, layout, is_last: index == last, bytes });
    }
}

/// A client's copy of the server's level.
#[derive(Default)]
pub struct Download {
    wanted: Option<u64>,
    ask_at: Duration,
    file: Vec<u8>,
    /// The level, and its layout.
    pub done: Option<(Level<'static>, u64)>,
}

impl Download {
    /// Asks for the level with this digest, until it starts to come.
    pub fn request(&mut self, channel: &mut Channel, digest: u64) {
        if self.wanted != Some(digest) {
            *self = Self { wanted: Some(digest), ..Self::default() };
        }
        if self.file.is_empty() && now() >= self.ask_at {
            self.ask_at = now() + REPEAT;
            channel.send(SERVER, &Packet::LevelWanted(digest));
        }
    }

    pub fn take_part(&mut self, packet: &Packet) -> Result<(), String> {
        let &Packet::LevelPart { digest, layout, is_last, bytes } = packet else { return Ok(()) };
        if self.wanted != Some(digest) || self.done.is_some() {
            return Ok(());
        }
        if self.file.len() + bytes.len() > MAX_FILE_LEN {
            return Err(format!("the server's level is over {} MB", MAX_FILE_LEN >> 20));
        }
        self.file.extend_from_slice(bytes);
        if is_last {
            let level = Level::load(&std::mem::take(&mut self.file));
            self.done = Some((
                level.map_err(|cause| format!("the server's level cannot be read: {cause}"))?,
                layout,
            ));
        }
        Ok(())
    }
}
