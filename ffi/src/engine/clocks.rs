//! Clocks, for a host that sends its own moves

use backspin::Tick;
use backspin::net::{ClientClock, Echo, ServerClock, TickTime};

use crate::boundary::*;

/// A moment in ticks. The world stands at tick `n` at the time `n`.
#[derive(Clone, Copy)]
#[repr(C)]
pub struct BsTickTime {
    /// The last whole tick at or before it.
    pub tick: Tick,
    /// How far past that it is, from 0 to 1.
    pub fraction: f32,
}

impl From<TickTime> for BsTickTime {
    fn from(time: TickTime) -> Self {
        Self { tick: time.tick(), fraction: time.ticks_since(time.tick().into()) }
    }
}

impl BsTickTime {
    pub(crate) fn to_rust(self) -> Outcome<TickTime> {
        let fraction = Some(self.fraction).filter(|it| (0.0..=1.0).contains(it));
        Ok(TickTime::from(self.tick)
            .shifted(fraction.ok_or_else(|| invalid("a fraction must be from 0 to 1"))?))
    }
}

/// Which ticks a client should have run by now.
#[repr(C)]
pub struct BsSchedule {
    /// The tick during which a datagram sent now is expected at the server.
    pub landing: Tick,
    /// Input for an earlier tick would come too late.
    pub first_input: Tick,
    /// The client's own time. Input should have been given for every tick before its `tick`.
    pub time: BsTickTime,
    /// The mean round trip.
    pub ping: BsTime,
}

/// A server's fixed-step accumulator. It starts at the first time that it is given.
pub struct BsServerClock;

impl Handle for BsServerClock {
    type Object = ServerClock;
}

/// Keeps a client just far enough ahead of its server that each input arrives before its tick.
pub struct BsClientClock;

impl Handle for BsClientClock {
    type Object = ClientClock;
}

/// Makes a clock for `tick_rate` ticks a second, from 20 to 240.
#[unsafe(no_mangle)]
pub extern "C" fn bs_server_clock_create(
    tick_rate: u32,
    memory: In<BsMemory>,
    clock: Out<Mut<BsServerClock>>,
) -> BsStatus {
    create(memory, clock, |_| Ok(ServerClock::new(narrow(tick_rate, "the tick rate")?)?))
}

/// Frees a server's clock.
#[unsafe(no_mangle)]
pub extern "C" fn bs_server_clock_destroy(clock: Mut<BsServerClock>) -> BsStatus {
    clock.destroy()
}

/// The time at `now`, for a world that stands at `tick`. The ticks from that one to the time's are due.
#[unsafe(no_mangle)]
pub extern "C" fn bs_server_clock_time(
    clock: Mut<BsServerClock>,
    now: BsTime,
    tick: Tick,
    time: Out<BsTickTime>,
) -> BsStatus {
    guard(|| time.fill(|| Ok(clock.write()?.time(duration(now), tick).into())))
}

/// Makes a clock for `tick_rate` ticks a second, whose inputs arrive `margin` ticks early, from 1 to 16.
#[unsafe(no_mangle)]
pub extern "C" fn bs_client_clock_create(
    tick_rate: u32,
    margin: u32,
    memory: In<BsMemory>,
    clock: Out<Mut<BsClientClock>>,
) -> BsStatus {
    create(memory, clock, |_| Ok(ClientClock::new(narrow(tick_rate, "the tick rate")?, margin)?))
}

/// Frees a client's clock.
#[unsafe(no_mangle)]
pub extern "C" fn bs_client_clock_destroy(clock: Mut<BsClientClock>) -> BsStatus {
    clock.destroy()
}

/// What to put in a datagram that is sent at `now`, for the server to echo.
#[unsafe(no_mangle)]
pub extern "C" fn bs_client_clock_stamp(now: BsTime) -> u32 {
    ClientClock::stamp(duration(now))
}

/// Takes an echo that came in at `now`: the datagram with `stamp` reached the server at its time `arrival`, which
/// `held` the answer for so long. The server misses the share `loss` of the client's datagrams.
#[unsafe(no_mangle)]
pub extern "C" fn bs_client_clock_observe(
    clock: Mut<BsClientClock>,
    now: BsTime,
    stamp: u32,
    arrival: BsTickTime,
    held: BsTime,
    loss: f32,
) -> BsStatus {
    guard(|| {
        let (mut clock, echo) =
            (clock.write()?, Echo::new(stamp, arrival.to_rust()?, duration(held)));
        clock.observe(duration(now), &echo);
        clock.set_loss(loss);
        Ok(())
    })
}

/// Moves the schedule on to `now`. It gives `BS_NONE` until the server has answered.
#[unsafe(no_mangle)]
pub extern "C" fn bs_client_clock_update(
    clock: Mut<BsClientClock>,
    now: BsTime,
    schedule: Out<BsSchedule>,
) -> BsStatus {
    guard(|| {
        schedule.fill(|| {
            let (mut clock, now) = (clock.write()?, duration(now));
            let (schedule, time) = found(clock.update(now).zip(clock.time(now)))?;
            let (landing, first_input) = (schedule.landing, schedule.first_input);
            Ok(BsSchedule {
                landing,
                first_input,
                time: time.into(),
                ping: nanoseconds(clock.ping()),
            })
        })
    })
}
