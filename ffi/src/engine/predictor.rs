//! The client's end of the loop of moves and verdicts

use std::ffi::c_void;

use backspin::net::{MAX_DATAGRAM, Pass, PredictionConfig, Predictor, Route};
use backspin::{InvalidValue, Tick};

use super::sparse::Sparse;
use crate::boundary::*;
use crate::bytes::Bytes;

/// The most bytes in a predictor's input.
pub const BS_MAX_PREDICTED_INPUT_LEN: u32 = 127;
/// The most bytes in a predictor's state. Without its runs of zeros it must also fit a datagram, which about seven
/// balls do.
pub const BS_MAX_PREDICTED_STATE_LEN: u32 = 8192;

pub(super) type Input = Bytes<{ BS_MAX_PREDICTED_INPUT_LEN as usize }>;
type State = Sparse<{ BS_MAX_PREDICTED_STATE_LEN as usize }>;

/// The settings of a predictor and its authority. Give both the same. Null stands for the defaults.
#[derive(Clone, Copy)]
#[repr(C)]
pub struct BsPredictionConfig {
    /// The size of this struct.
    pub size: u32,
    /// Ticks a second, from 20 to 240: 60.
    pub tick_rate: u32,
    /// Verdicts a second, from 1 to 240: 30.
    pub verdict_rate: u32,
    /// The longest datagram that the transport carries, from 512 bytes: 1,200.
    pub max_datagram: u32,
    /// How many ticks early an input should arrive, from 1 to 16: 1.
    pub input_margin: u32,
    /// The tick at which the authority starts: 0.
    pub first_tick: Tick,
    /// How far past the last verdict a predictor runs before it waits, from 0.25 to 60 s: 2 s.
    pub horizon: BsTime,
}

impl Growable for BsPredictionConfig {}

impl Default for BsPredictionConfig {
    fn default() -> Self {
        Self {
            size: 0,
            tick_rate: 60,
            verdict_rate: 30,
            max_datagram: MAX_DATAGRAM as u32,
            input_margin: 1,
            first_tick: Tick(0),
            horizon: 2 * BS_SECOND,
        }
    }
}

impl In<BsPredictionConfig> {
    pub(crate) fn to_rust(self) -> Outcome<PredictionConfig> {
        let given = self.read_or_default()?;
        Ok(PredictionConfig::new()
            .with_tick_rate(narrow(given.tick_rate, "the tick rate")?)
            .with_verdict_rate(given.verdict_rate)
            .with_max_datagram(given.max_datagram as usize)
            .with_input_margin(given.input_margin)
            .with_first_tick(given.first_tick)
            .with_horizon(duration(given.horizon)))
    }
}

/// How a predictor stands.
#[derive(Clone, Copy)]
#[repr(C)]
pub struct BsPredictorStatus {
    /// The size of this struct.
    pub size: u32,
    /// The next tick to be predicted.
    pub tick: Tick,
    /// The tick before which the last verdict's state stood.
    pub verdict_tick: Tick,
    /// Whether it has run as far past that as it may.
    pub is_waiting: BsBool,
    /// The mean round trip.
    pub ping: BsTime,
}

impl Growable for BsPredictorStatus {}

/// One of `BS_ROUTE_*`: which pair of parts a datagram is for.
pub type BsRoute = u32;
/// A predictor or an authority.
pub const BS_ROUTE_MOVES: BsRoute = 0;
/// A replica or a replicator.
pub const BS_ROUTE_ENTITIES: BsRoute = 1;

/// Writes the player's input for `tick` over zeros.
pub type BsMoveInputFn =
    Option<extern "C-unwind" fn(user: *mut c_void, tick: Tick, input: *mut c_void)>;
/// Runs one move as the server does, changing `state` in place. In a replay, play no sounds or effects.
pub type BsSimulateFn = Option<
    extern "C-unwind" fn(
        user: *mut c_void,
        state: *mut c_void,
        input: *const c_void,
        tick: Tick,
        is_replay: BsBool,
    ),
>;

/// Runs the host's own simulation ahead of the server, sends its inputs, and replays them when it was wrong. Inputs
/// and states are the host's structs, as a game's data are.
pub struct BsPredictor;

impl Handle for BsPredictor {
    type Object = Predictor<'static, Input, State>;
}

/// Sets the defaults.
#[unsafe(no_mangle)]
pub extern "C" fn bs_prediction_config_init(
    config: Out<BsPredictionConfig>,
    size: u32,
) -> BsStatus {
    config.init(size)
}

/// Which pair of parts a datagram is for, so that both can share one socket, or `BS_NONE`.
#[unsafe(no_mangle)]
pub extern "C" fn bs_route_of(datagram: In<c_void>, len: u32, route: Out<BsRoute>) -> BsStatus {
    guard(|| {
        route.fill(|| match found(Route::of(datagram.bytes(len, "datagram")?))? {
            Route::Moves => Ok(BS_ROUTE_MOVES),
            Route::Entities => Ok(BS_ROUTE_ENTITIES),
            _ => Ok(BS_UNKNOWN),
        })
    })
}

/// Makes a predictor for one connection. With the default settings it takes 1 MB.
#[unsafe(no_mangle)]
pub extern "C" fn bs_predictor_create(
    config: In<BsPredictionConfig>,
    memory: In<BsMemory>,
    predictor: Out<Mut<BsPredictor>>,
) -> BsStatus {
    create(memory, predictor, |pool| Ok(Predictor::new_from(config.to_rust()?, pool)?))
}

/// Frees a predictor.
#[unsafe(no_mangle)]
pub extern "C" fn bs_predictor_destroy(predictor: Mut<BsPredictor>) -> BsStatus {
    predictor.destroy()
}

/// Takes in a datagram from the authority. It acts on the state at the next advance.
#[unsafe(no_mangle)]
pub extern "C" fn bs_predictor_handle_packet(
    predictor: Mut<BsPredictor>,
    now: BsTime,
    datagram: In<c_void>,
    len: u32,
) -> BsStatus {
    guard(|| {
        Ok(predictor.write()?.handle_packet(duration(now), datagram.bytes(len, "datagram")?)?)
    })
}

/// Corrects the state by the newest verdict, and then makes the moves that are due at `now`.
#[unsafe(no_mangle)]
pub extern "C" fn bs_predictor_advance(
    predictor: Mut<BsPredictor>,
    now: BsTime,
    input: BsMoveInputFn,
    simulate: BsSimulateFn,
    user: *mut c_void,
) -> BsStatus {
    guard(|| {
        let (read, simulate) = (required(input, "input")?, required(simulate, "simulate")?);
        let input = |tick| {
            let mut input = Input::default();
            read(user, tick, input.as_mut_ptr());
            input
        };
        let simulate = |state: &mut State, input: &Input, pass: Pass| {
            simulate(user, state.0.as_mut_ptr(), input.as_ptr(), pass.tick, pass.is_replay.into());
            Ok::<_, InvalidValue>(())
        };
        Ok(predictor.write()?.advance(duration(now), input, simulate)?)
    })
}

/// Makes the next advance replay every move since the last verdict, because something outside the state has changed.
#[unsafe(no_mangle)]
pub extern "C" fn bs_predictor_replay(predictor: Mut<BsPredictor>) -> BsStatus {
    guard(|| predictor.write().map(|mut predictor| predictor.replay()))
}

/// The next datagram for the authority, or `BS_NONE`. `capacity` is at least `BS_MAX_DATAGRAM`.
#[unsafe(no_mangle)]
pub extern "C" fn bs_predictor_poll_transmit(
    predictor: Mut<BsPredictor>,
    buffer: Out<c_void>,
    capacity: u32,
    len: Out<u32>,
) -> BsStatus {
    guard(|| {
        let inbox = buffer.inbox(capacity, MAX_DATAGRAM, len)?;
        inbox.deliver(found(predictor.write()?.poll_transmit(&mut [0; MAX_DATAGRAM]))?)
    })
}

/// How it stands, or `BS_NONE` until the first verdict has been taken.
#[unsafe(no_mangle)]
pub extern "C" fn bs_predictor_status(
    predictor: Ref<BsPredictor>,
    status: Out<BsPredictorStatus>,
    size: u32,
) -> BsStatus {
    guard(|| {
        let predictor = predictor.read()?;
        let (tick, (verdict_tick, _)) = found(predictor.tick().zip(predictor.verdict()))?;
        let (is_waiting, ping) =
            (predictor.is_waiting().into(), nanoseconds(predictor.clock().ping()));
        status.fill_sized(size, || {
            Ok(BsPredictorStatus { size, tick, verdict_tick, is_waiting, ping })
        })
    })
}

/// Copies the states before and after the last move, each of `len` bytes, and says how far a frame at `now` is from
/// the first to the second, from 0 to 1. It gives `BS_NONE` until the first verdict has been taken.
#[unsafe(no_mangle)]
pub extern "C" fn bs_predictor_states(
    predictor: Ref<BsPredictor>,
    now: BsTime,
    previous: Out<c_void>,
    present: Out<c_void>,
    len: u32,
    fraction: Out<f32>,
) -> BsStatus {
    guard(|| {
        fraction.fill(|| {
            let predictor = predictor.read()?;
            let (before, after, fraction) = found(predictor.between_ticks(duration(now)))?;
            before
                .0
                .write(previous, len)
                .and_then(|()| after.0.write(present, len))
                .map(|()| fraction)
        })
    })
}

/// If the last advance corrected the state, copies what that was and what it became, each of `len` bytes. Otherwise
/// it gives `BS_NONE`.
#[unsafe(no_mangle)]
pub extern "C" fn bs_predictor_correction(
    predictor: Ref<BsPredictor>,
    before: Out<c_void>,
    after: Out<c_void>,
    len: u32,
) -> BsStatus {
    guard(|| {
        let predictor = predictor.read()?;
        let (mistaken, corrected) = found(predictor.correction())?;
        mistaken.0.write(before, len).and_then(|()| corrected.0.write(after, len))
    })
}
