//! backspin's packets, on the scene tree's own multiplayer peer.

use std::cell::RefCell;
use std::rc::Rc;
use std::time::Duration;

use godot::classes::multiplayer_peer::{ConnectionStatus, TransferMode};
use godot::classes::node::ProcessMode;
use godot::classes::{ENetMultiplayerPeer, ENetPacketPeer, SceneMultiplayer, Time};
use godot::prelude::*;
use serde::{Deserialize, Serialize};

/// The server's peer id in Godot.
pub const SERVER: i32 = 1;
/// Sets these packets apart from a game's own `send_bytes`.
const MARK: [u8; 2] = [0xb5, 0x9e];
/// A client repeats a request this often, since the server may not have been ready for it.
pub const REPEAT: Duration = Duration::from_millis(250);
/// Before scripts and cameras, so that those see this frame's poses.
const PROCESS_PRIORITY: i32 = -100;
/// More packets than this in one frame are dropped.
const MAX_WAITING: usize = 1 << 16;

#[derive(Serialize, Deserialize)]
pub enum Packet<'a> {
    /// It is sent unreliably, and the rest reliably.
    Datagram(&'a [u8]),
    /// From a client, until it has joined.
    Arrival,
    /// From a client that is leaving.
    Farewell,
    /// From a client whose own bake does not have this digest.
    LevelWanted(u64),
    LevelPart {
        digest: u64,
        layout: u64,
        is_last: bool,
        bytes: &'a [u8],
    },
    /// Why the server will not serve this client.
    Dismissal(&'a str),
}

type Inbox = Rc<RefCell<Vec<(i32, PackedByteArray)>>>;

pub struct Channel {
    api: Gd<SceneMultiplayer>,
    inbox: Inbox,
    listener: Callable,
}

impl Channel {
    /// Also has `node` run first in each frame, and while the tree is paused, since a match does not pause.
    pub fn open(node: &mut Gd<Node>) -> Result<Self, String> {
        let api = node
            .is_inside_tree()
            .then(|| node.get_multiplayer())
            .flatten()
            .ok_or("it is not in the scene tree")?;
        let mut api: Gd<SceneMultiplayer> =
            api.try_cast().or(Err("its multiplayer API is not a SceneMultiplayer"))?;
        let inbox = Inbox::default();
        let tray = inbox.clone();
        let listener = Callable::from_fn("backspin", move |arguments: &[&Variant]| {
            if let [sender, bytes] = arguments
                && tray.borrow().len() < MAX_WAITING
            {
                tray.borrow_mut().push((sender.to(), bytes.to()));
            }
        });
        api.connect("peer_packet", &listener);
        node.set_process_mode(ProcessMode::ALWAYS);
        node.set_process_priority(PROCESS_PRIORITY);
        Ok(Self { api, inbox, listener })
    }

    pub fn status(&self) -> ConnectionStatus {
        let peer = self.api.clone().get_multiplayer_peer();
        peer.map_or(ConnectionStatus::DISCONNECTED, |peer| peer.get_connection_status())
    }

    pub fn is_server(&self) -> bool {
        self.status() != ConnectionStatus::DISCONNECTED && self.api.clone().is_server()
    }

    /// Those that are connected, and have passed any authentication that the game has set up.
    pub fn peers(&self) -> Vec<i32> {
        let is_connected = self.status() == ConnectionStatus::CONNECTED;
        if is_connected { self.api.clone().get_peers().to_vec() } else { Vec::new() }
    }

    /// What has come since the last call, each with its sender. [`Packet::read`] opens them.
    pub fn receive(&self) -> Vec<(i32, PackedByteArray)> {
        self.inbox.take()
    }

    pub fn send(&mut self, peer: i32, packet: &Packet) {
        let mode = if matches!(packet, Packet::Datagram(_)) {
            TransferMode::UNRELIABLE
        } else {
            TransferMode::RELIABLE
        };
        let bytes = postcard::to_extend(packet, MARK.to_vec()).expect("a vector has room");
        // A peer that cannot be sent to times out.
        _ = self.api.send_bytes_ex(&bytes.into()).id(peer).mode(mode).done();
    }

    /// ENet drops unreliable packets by itself when the round trip varies. backspin keeps to a budget of its own instead.
    pub fn stop_throttling(&self, peer: i32) {
        let enet = self
            .api
            .clone()
            .get_multiplayer_peer()
            .and_then(|it| it.try_cast::<ENetMultiplayerPeer>().ok());
        if let Some(mut peer) = enet.and_then(|enet| enet.get_peer(peer)) {
            peer.throttle_configure(5000, ENetPacketPeer::PACKET_THROTTLE_SCALE, 0);
        }
    }
}

impl Drop for Channel {
    fn drop(&mut self) {
        self.api.disconnect("peer_packet", &self.listener);
    }
}

impl<'a> Packet<'a> {
    /// `None` for the game's own bytes, and for junk.
    pub fn read(bytes: &'a PackedByteArray) -> Option<Self> {
        postcard::from_bytes(bytes.as_slice().strip_prefix(&MARK)?).ok()
    }
}

/// A clock that is never paused or scaled.
pub fn now() -> Duration {
    Duration::from_micros(Time::singleton().get_ticks_usec())
}
