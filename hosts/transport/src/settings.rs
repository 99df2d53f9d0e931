//! How QUIC is set up to carry a game's datagrams.

use std::any::Any;
use std::io;
use std::sync::Arc;
use std::time::{Duration, Instant};

use quinn_proto::congestion::{Controller, ControllerFactory};
use quinn_proto::rustls::pki_types::CertificateDer;
use quinn_proto::{ClientConfig, EndpointConfig, ServerConfig, TransportConfig, VarInt};

use crate::Token;
use crate::connection_ids::ConnectionIds;

/// The name in each server's certificate. The certificate itself is what a token pins.
pub(crate) const SERVER_NAME: &str = "backspin";

/// The longest UDP payload that every IPv6 path carries.
pub(crate) const MAX_PACKET: u16 = 1232;

const IDLE_TIMEOUT_MS: u32 = 30_000;
const KEEP_ALIVE: Duration = Duration::from_secs(5);
/// A lost packet of the handshake is sent again after three times this.
const INITIAL_RTT: Duration = Duration::from_millis(150);
/// For the datagrams of one connection that wait in either direction.
const DATAGRAM_BUFFER: usize = 256 << 10;
/// The one stream carries a token's secret.
const STREAM_WINDOW: u32 = 256;

pub(crate) fn endpoint(ids: ConnectionIds) -> EndpointConfig {
    let mut config = EndpointConfig::default();
    config.cid_generator(move || Box::new(ids.clone()));
    config
}

/// A server with a new key, which never leaves its process, and the certificate of that key.
pub(crate) fn server() -> io::Result<(ServerConfig, CertificateDer<'static>)> {
    let keys =
        rcgen::generate_simple_self_signed([SERVER_NAME.into()]).map_err(io::Error::other)?;
    let certificate = keys.cert.der().clone();
    let config = ServerConfig::with_single_cert(vec![certificate.clone()], keys.signing_key.into());
    let mut config = config.map_err(io::Error::other)?;
    // A queued newcomer has nothing to send but its hello again.
    config.transport_config(transport(1)).incoming_buffer_size(4 * u64::from(MAX_PACKET));
    Ok((config, certificate))
}

pub(crate) fn client(token: &Token) -> io::Result<ClientConfig> {
    let trusted = Arc::new(token.trusted().map_err(io::Error::other)?);
    let mut config = ClientConfig::with_root_certificates(trusted).map_err(io::Error::other)?;
    config.transport_config(transport(0));
    Ok(config)
}

fn transport(incoming_streams: u32) -> Arc<TransportConfig> {
    let mut config = TransportConfig::default();
    config
        .max_concurrent_bidi_streams(VarInt::from_u32(0))
        .max_concurrent_uni_streams(incoming_streams.into())
        .stream_receive_window(STREAM_WINDOW.into())
        .max_idle_timeout(Some(VarInt::from_u32(IDLE_TIMEOUT_MS).into()))
        .keep_alive_interval(Some(KEEP_ALIVE))
        .initial_rtt(INITIAL_RTT)
        .initial_mtu(MAX_PACKET)
        .min_mtu(MAX_PACKET)
        .mtu_discovery_config(None)
        .datagram_receive_buffer_size(Some(DATAGRAM_BUFFER))
        .datagram_send_buffer_size(DATAGRAM_BUFFER)
        .congestion_controller_factory(Arc::new(FixedWindow));
    Arc::new(config)
}

/// Leaves the rate to backspin, which keeps to a budget and lowers it when a queue builds.
///
/// QUIC's own controllers take every loss for congestion. On a lossy wireless link they fall to two packets for each round
/// trip, and snapshots would wait behind each other.
#[derive(Clone)]
struct FixedWindow;

impl Controller for FixedWindow {
    fn on_congestion_event(&mut self, _: Instant, _: Instant, _: bool, _: u64) {}

    fn on_mtu_update(&mut self, _: u16) {}

    /// A second of 32 Mbit/s.
    fn window(&self) -> u64 {
        4 << 20
    }

    fn initial_window(&self) -> u64 {
        self.window()
    }

    fn clone_box(&self) -> Box<dyn Controller> {
        Box::new(Self)
    }

    fn into_any(self: Box<Self>) -> Box<dyn Any> {
        self
    }
}

impl ControllerFactory for FixedWindow {
    fn build(self: Arc<Self>, _: Instant, _: u16) -> Box<dyn Controller> {
        Box::new(Self)
    }
}
