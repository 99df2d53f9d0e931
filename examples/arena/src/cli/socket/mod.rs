//! A match between processes, over UDP and on the wall clock.
//!
//! An address is taken on trust and nothing is encrypted. A shipped game needs both from its
//! transport.

mod door;
mod join;
mod serve;

use std::io::{self, ErrorKind};
use std::net::{SocketAddr, UdpSocket};
use std::time::Duration;

use backspin::Tick;
use backspin::math::Position;
use backspin::net::MAX_DATAGRAM;
use serde::{Deserialize, Serialize};

pub(super) use join::join;
pub(super) use serve::serve;

/// The sleep between frames.
const FRAME: Duration = Duration::from_millis(1);
/// How long either side waits past the end of the match for the other.
const OVERTIME: Duration = Duration::from_secs(10);
/// A frame takes no more datagrams than this, so that a flood cannot stop the clock.
const DATAGRAMS_PER_FRAME: usize = 4096;

/// The server's message to a client that it has no place for.
const FULL: &[u8] = b"full";

/// The server's message to each client that joins.
#[derive(Serialize, Deserialize)]
struct Schedule {
    game: String,
    quiet_from: Tick,
    end: Tick,
    /// Where its player is, so that it can load the ground there.
    start: Position,
}

/// Hands `take` each datagram that is waiting, with its sender.
fn receive(
    socket: &UdpSocket,
    mut take: impl FnMut(SocketAddr, &[u8]) -> anyhow::Result<()>,
) -> anyhow::Result<()> {
    // One byte more, so that a datagram that is too long is not cut to a length that passes.
    let mut buffer = [0; MAX_DATAGRAM + 1];
    for _ in 0..DATAGRAMS_PER_FRAME {
        match or_lost(socket.recv_from(&mut buffer))? {
            Some((len, sender)) => take(sender, &buffer[..len])?,
            None => break,
        }
    }
    Ok(())
}

/// `None` for the failures that mean no more than a lost datagram.
fn or_lost<T>(result: io::Result<T>) -> io::Result<Option<T>> {
    use ErrorKind::*;
    /// How Windows reports a datagram that is longer than the buffer.
    const WSAEMSGSIZE: i32 = 10040;
    result.map(Some).or_else(|error| match error.kind() {
        WouldBlock | Interrupted | ConnectionRefused | ConnectionReset => Ok(None),
        HostUnreachable | NetworkUnreachable => Ok(None),
        _ if error.raw_os_error() == Some(WSAEMSGSIZE) => Ok(None),
        _ => Err(error),
    })
}
