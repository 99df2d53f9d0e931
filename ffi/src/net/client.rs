//! The client

use std::ffi::c_void;

use backspin::Tick;
use backspin::net::{Client, ClientStats, MAX_DATAGRAM, MAX_MESSAGE_LEN, ViewEvent};
use backspin::world::BodyId;

use super::config::{BsCapacity, BsClientConfig};
use super::game::{BsGame, Input};
use super::peers::*;
use crate::boundary::*;
use crate::world::bodies::BsBodyPose;
use crate::world::events::BsEvent;
use crate::world::handle::BsWorld;
use crate::world::level::BsLevel;

/// One player's side of a match. In each frame, hand it every datagram that has come in, advance it,
/// poll it for datagrams until there is none, and draw its poses.
pub struct BsClient;

impl Handle for BsClient {
    type Object = Client<'static, BsGame>;
}

/// Writes the player's controls for `tick` into `input`, which is `BS_MAX_INPUT_LEN` zeros. The client
/// is busy meanwhile, so read what is needed from it beforehand.
pub type BsInputFn =
    Option<extern "C-unwind" fn(user: *mut c_void, tick: Tick, input: *mut c_void)>;

/// A client's running totals. A correction is a snapshot that differs from the prediction in any bit.
#[derive(Clone, Copy)]
#[repr(C)]
pub struct BsClientStats {
    /// The size of this struct.
    pub size: u32,
    /// The recent share of the server's datagrams that never came.
    pub loss: f32,
    /// The mean round trip.
    pub ping: BsTime,
    /// Its mean deviation.
    pub jitter: BsTime,
    /// How far behind the arriving snapshots the bodies that are only seen are drawn.
    pub interpolation_delay: BsTime,
    /// Snapshots accepted.
    pub snapshots: u64,
    /// Snapshots that agreed with the prediction.
    pub approvals: u64,
    /// Snapshots that did not.
    pub corrections: u64,
    /// Ticks simulated again.
    pub ticks_replayed: u64,
    /// Of datagrams to the server.
    pub bytes_sent: u64,
    /// Of accepted datagrams from it.
    pub bytes_received: u64,
    /// Events that found the log full.
    pub events_dropped: u64,
    /// The furthest that a body was from its prediction in the last correction, in metres.
    pub latest_correction: f32,
    /// The greatest of those so far.
    pub largest_correction: f32,
    /// How many ticks the prediction is past the confirmed world.
    pub ticks_ahead: u64,
    /// How many bodies the newest snapshot left out, for lack of places for bodies or kinds.
    pub crowded_out: u64,
    /// The game's messages that the server has not acknowledged.
    pub undelivered_messages: u32,
    /// Not used.
    pub padding: u32,
    /// The ticks simulated again, counted once for each body that was replayed.
    pub moves_replayed: u64,
    /// How often the confirmed world did not come to the server's hash. Anything but zero is a fault in the game.
    pub wrong_hashes: u64,
}

impl Growable for BsClientStats {}

impl From<ClientStats> for BsClientStats {
    fn from(stats: ClientStats) -> Self {
        Self {
            size: 0,
            loss: stats.loss,
            ping: nanoseconds(stats.ping),
            jitter: nanoseconds(stats.jitter),
            interpolation_delay: nanoseconds(stats.interpolation_delay),
            snapshots: stats.snapshots,
            approvals: stats.approvals,
            corrections: stats.corrections,
            ticks_replayed: stats.ticks_replayed,
            bytes_sent: stats.bytes_sent,
            bytes_received: stats.bytes_received,
            events_dropped: stats.events_dropped,
            latest_correction: stats.latest_correction,
            largest_correction: stats.largest_correction,
            ticks_ahead: stats.ticks_ahead.into(),
            crowded_out: stats.crowded_out.into(),
            undelivered_messages: stats.undelivered_messages,
            padding: 0,
            moves_replayed: stats.moves_replayed,
            wrong_hashes: stats.wrong_hashes,
        }
    }
}

/// Makes a client that has not yet joined. `config` and `capacity` may be null.
#[unsafe(export_name = "bs_client_create_abi2")]
pub extern "C" fn bs_client_create(
    game: In<BsGame>,
    config: In<BsClientConfig>,
    capacity: In<BsCapacity>,
    memory: In<BsMemory>,
    client: Out<Mut<BsClient>>,
) -> BsStatus {
    create(memory, client, |pool| {
        Ok(Client::new_from(game.to_rust()?, config.to_rust()?, capacity.to_rust()?, pool)?)
    })
}

/// Frees a client, without a word to its server.
#[unsafe(no_mangle)]
pub extern "C" fn bs_client_destroy(client: Mut<BsClient>) -> BsStatus {
    client.destroy()
}

/// Takes in a datagram from the server. One that is refused changes nothing.
#[unsafe(no_mangle)]
pub extern "C" fn bs_client_handle_packet(
    client: Mut<BsClient>,
    now: BsTime,
    datagram: In<c_void>,
    len: u32,
) -> BsStatus {
    guard(|| Ok(client.write()?.handle_packet(duration(now), datagram.bytes(len, "datagram")?)?))
}

/// Takes in what the server has said, replays what that has proved wrong, and predicts the ticks that
/// are due by `now`, asking for each one's `input`. `ticks`, for how many there were, may be null. After
/// `BS_ERROR_MISMATCH` or `BS_ERROR_FULL`, what did not fit was skipped and the rest was done. The
/// second is also given once when the round trip is longer than the client can predict.
#[unsafe(no_mangle)]
pub extern "C" fn bs_client_advance(
    client: Mut<BsClient>,
    now: BsTime,
    level: Ref<BsLevel>,
    input: BsInputFn,
    user: *mut c_void,
    ticks: Out<u32>,
) -> BsStatus {
    guard(|| {
        let read_input = required(input, "input")?;
        let input = |tick| {
            let mut input = Input::default();
            read_input(user, tick, input.as_mut_ptr());
            input
        };
        ticks.fill_if_wanted(|| {
            Ok(client.write()?.advance(duration(now), &*level.read()?, input)?)
        })
    })
}

/// How many inputs are due at `now`. A host with its own fixed loop steps the client that many times.
#[unsafe(no_mangle)]
pub extern "C" fn bs_client_ticks_due(
    client: Mut<BsClient>,
    now: BsTime,
    ticks: Out<u32>,
) -> BsStatus {
    guard(|| ticks.fill(|| Ok(client.write()?.ticks_due(duration(now)))))
}

/// As `bs_client_advance`, but takes one input whether or not it is due. It gives `BS_NONE` if it could
/// not: while not connected, or while prediction waits for a snapshot.
#[unsafe(no_mangle)]
pub extern "C" fn bs_client_step(
    client: Mut<BsClient>,
    now: BsTime,
    level: Ref<BsLevel>,
    input: In<c_void>,
    len: u32,
) -> BsStatus {
    guard(|| {
        let input = Input::read(input, len, "input")?;
        found(client.write()?.step(duration(now), &*level.read()?, input)?.then_some(()))
    })
}

/// The next datagram for the server, or `BS_NONE`. `capacity` is at least `BS_MAX_DATAGRAM`.
#[unsafe(no_mangle)]
pub extern "C" fn bs_client_poll_transmit(
    client: Mut<BsClient>,
    buffer: Out<c_void>,
    capacity: u32,
    len: Out<u32>,
) -> BsStatus {
    guard(|| {
        let inbox = buffer.inbox(capacity, MAX_DATAGRAM, len)?;
        inbox.deliver(found(client.write()?.poll_transmit(&mut [0; MAX_DATAGRAM]))?)
    })
}

/// Queues one of the game's own messages for the server. Messages arrive once and in order.
#[unsafe(no_mangle)]
pub extern "C" fn bs_client_send_message(
    client: Mut<BsClient>,
    message: In<c_void>,
    len: u32,
) -> BsStatus {
    guard(|| Ok(client.write()?.send_message(message.bytes(len, "message")?)?))
}

/// The next message from the server, or `BS_NONE`. `capacity` is at least `BS_MAX_MESSAGE_LEN`.
#[unsafe(no_mangle)]
pub extern "C" fn bs_client_poll_message(
    client: Mut<BsClient>,
    buffer: Out<c_void>,
    capacity: u32,
    len: Out<u32>,
) -> BsStatus {
    guard(|| {
        buffer
            .inbox(capacity, MAX_MESSAGE_LEN, len)?
            .deliver(found(client.write()?.poll_message(&mut [0; MAX_MESSAGE_LEN]))?)
    })
}

/// Leaves the match. Go on with the calls of each frame until `bs_client_connection` gives the end,
/// which takes at most 5 s. Queued messages are delivered meanwhile.
#[unsafe(no_mangle)]
pub extern "C" fn bs_client_disconnect(client: Mut<BsClient>) -> BsStatus {
    guard(|| client.write().map(|mut client| client.disconnect()))
}

/// Whether the client has joined, or why its connection has ended. To play again, make a new one.
#[unsafe(no_mangle)]
pub extern "C" fn bs_client_connection(
    client: Ref<BsClient>,
    connection: Out<BsConnection>,
) -> BsStatus {
    guard(|| {
        let client = client.read()?;
        let open = if client.is_joined() { BS_CONNECTION_JOINED } else { BS_CONNECTION_JOINING };
        connection.fill(|| Ok(client.disconnection().map_or(open, ended)))
    })
}

/// The body that this client's inputs drive, or `BS_NONE` until one is being predicted.
#[unsafe(no_mangle)]
pub extern "C" fn bs_client_body(client: Ref<BsClient>, id: Out<BodyId>) -> BsStatus {
    guard(|| id.fill(|| found(client.read()?.body())))
}

/// The predicted bodies, to read. The world lasts as long as the client does.
#[unsafe(no_mangle)]
pub extern "C" fn bs_client_world(client: Ref<BsClient>, world: Out<Ref<BsWorld>>) -> BsStatus {
    guard(|| world.fill(|| client.alias()))
}

/// Lists where to draw each known body in the frame at `now`, in id order, with corrections smoothed.
#[unsafe(no_mangle)]
pub extern "C" fn bs_client_poses(
    client: Ref<BsClient>,
    now: BsTime,
    poses: Out<BsBodyPose>,
    capacity: u32,
    count: Out<u32>,
) -> BsStatus {
    guard(|| poses.fill_list(capacity, count, client.read()?.poses(duration(now)).map(Into::into)))
}

/// One of `BS_VIEW_EVENT_*`. Skip any other: later releases may add some.
pub type BsViewEventKind = u32;
/// The body has a kind and a pose: it was spawned, or has come into view.
pub const BS_VIEW_EVENT_ENTERED: BsViewEventKind = 0;
/// It is gone: despawned, hidden, or predicted and never spawned.
pub const BS_VIEW_EVENT_LEFT: BsViewEventKind = 1;
/// It has another kind.
pub const BS_VIEW_EVENT_REFITTED: BsViewEventKind = 2;

/// The next body that has come among those poses, gone from them or been refitted, or `BS_NONE`.
#[unsafe(no_mangle)]
pub extern "C" fn bs_client_poll_view_event(
    client: Mut<BsClient>,
    id: Out<BodyId>,
    kind: Out<BsViewEventKind>,
) -> BsStatus {
    guard(|| {
        id.check().and(kind.check())?;
        let mut client = client.write()?;
        let (body, what) =
            found(std::iter::from_fn(|| client.poll_view_event()).find_map(|event| match event {
                ViewEvent::Entered(id) => Some((id, BS_VIEW_EVENT_ENTERED)),
                ViewEvent::Left(id) => Some((id, BS_VIEW_EVENT_LEFT)),
                ViewEvent::Refitted(id) => Some((id, BS_VIEW_EVENT_REFITTED)),
                _ => None,
            }))?;
        id.fill(|| Ok(body)).and(kind.fill(|| Ok(what)))
    })
}

/// Lists the events that the last advance or step found. Each that happens on the server is listed once.
#[unsafe(no_mangle)]
pub extern "C" fn bs_client_events(
    client: Ref<BsClient>,
    events: Out<BsEvent>,
    capacity: u32,
    count: Out<u32>,
) -> BsStatus {
    guard(|| events.fill_list(capacity, count, client.read()?.events().map(Into::into)))
}

/// Lists the events, as they were listed, that the last advance or step found not to have happened.
#[unsafe(no_mangle)]
pub extern "C" fn bs_client_withdrawn_events(
    client: Ref<BsClient>,
    events: Out<BsEvent>,
    capacity: u32,
    count: Out<u32>,
) -> BsStatus {
    guard(|| events.fill_list(capacity, count, client.read()?.withdrawn_events().map(Into::into)))
}

/// The tick of the confirmed world. An event that is 150 ms older and has not been withdrawn is certain.
#[unsafe(no_mangle)]
pub extern "C" fn bs_client_confirmed_tick(client: Ref<BsClient>, tick: Out<Tick>) -> BsStatus {
    guard(|| tick.fill(|| Ok(client.read()?.confirmed_tick())))
}

/// The digest of the server's level while this client is given another, or `BS_NONE`. The client then waits: it stays
/// connected, and takes no input. Go on with the calls of each frame, with the old level or an empty one.
#[unsafe(no_mangle)]
pub extern "C" fn bs_client_awaited_level(client: Ref<BsClient>, digest: Out<u64>) -> BsStatus {
    guard(|| digest.fill(|| found(client.read()?.awaited_level())))
}

/// Changes `is_extrapolating` of the client's settings during a match.
#[unsafe(no_mangle)]
pub extern "C" fn bs_client_set_extrapolation(
    client: Mut<BsClient>,
    is_extrapolating: BsBool,
) -> BsStatus {
    guard(|| client.write().map(|mut client| client.set_extrapolation(is_extrapolating != 0)))
}

/// How much this client knows of a body.
#[unsafe(no_mangle)]
pub extern "C" fn bs_client_relevance(
    client: Ref<BsClient>,
    id: BodyId,
    relevance: Out<BsRelevance>,
) -> BsStatus {
    guard(|| relevance.fill(|| Ok(self::relevance(client.read()?.relevance(id)))))
}

/// Copies the game state of a predicted body, or the redacted state of one that is only seen.
#[unsafe(no_mangle)]
pub extern "C" fn bs_client_state(
    client: Ref<BsClient>,
    id: BodyId,
    state: Out<c_void>,
    len: u32,
) -> BsStatus {
    guard(|| {
        client.read()?.state(id).ok_or_else(|| missing("state of body", id.0))?.write(state, len)
    })
}

/// Copies the kind of a known body.
#[unsafe(no_mangle)]
pub extern "C" fn bs_client_kind(
    client: Ref<BsClient>,
    id: BodyId,
    kind: Out<c_void>,
    len: u32,
) -> BsStatus {
    guard(|| client.read()?.kind(id).ok_or_else(|| missing("known body", id.0))?.write(kind, len))
}

/// Copies the data of the whole match, as of the last snapshot.
#[unsafe(no_mangle)]
pub extern "C" fn bs_client_shared(
    client: Ref<BsClient>,
    shared: Out<c_void>,
    len: u32,
) -> BsStatus {
    guard(|| client.read()?.shared().write(shared, len))
}

/// The running totals.
#[unsafe(no_mangle)]
pub extern "C" fn bs_client_stats(
    client: Ref<BsClient>,
    stats: Out<BsClientStats>,
    size: u32,
) -> BsStatus {
    guard(|| stats.fill_sized(size, || Ok(client.read()?.stats().into())))
}
