//! Finding a desync

use std::ffi::{c_char, c_void};

use backspin::Tick;
use backspin::net::Desync;
use backspin::replay::SelfCheck;
use backspin::world::{BodyId, Difference};

use super::playback::BsPlayback;
use crate::boundary::*;
use crate::net::client::BsClient;
use crate::net::server::BsServer;
use crate::world::handle::BsWorld;
use crate::world::level::BsLevel;

/// Is told of one thing in which two states differ. `what` is such as "velocity of body 3", and `body`
/// is `BS_NO_ID` for what belongs to the whole world.
pub type BsDifferenceFn =
    Option<extern "C-unwind" fn(user: *mut c_void, body: BodyId, what: *const c_char)>;

fn tell(report: BsDifferenceFn, user: *mut c_void, difference: Difference) {
    if let Some(report) = report {
        report(user, body_or_none(difference.body), c_string(difference).as_ptr().cast());
    }
}

/// Reports the next sign that the game's rules give other bits on this client than on its server, and gives
/// its tick, or gives `BS_NONE`. First comes such as "hash of body 3", and a round trip later each field that
/// the repair has changed. If the rules have spawned or despawned other bodies, it says so, for `BS_NO_ID`.
/// `report` may be null.
#[unsafe(no_mangle)]
pub extern "C" fn bs_client_poll_desync(
    client: Mut<BsClient>,
    report: BsDifferenceFn,
    user: *mut c_void,
    tick: Out<Tick>,
) -> BsStatus {
    guard(|| {
        tick.fill(|| match client.write()?.poll_desync() {
            Some(Desync::WrongHash { tick, body, .. }) => {
                let what = c_string(format_args!("hash of body {body}"));
                report.inspect(|report| report(user, body, what.as_ptr().cast()));
                Ok(tick)
            }
            Some(Desync::WrongBodies { tick, .. }) => {
                let what = c"bodies that were spawned or despawned";
                report.inspect(|report| report(user, body_or_none(None), what.as_ptr()));
                Ok(tick)
            }
            Some(Desync::Repaired { tick, difference, .. }) => {
                tell(report, user, difference);
                Ok(tick)
            }
            _ => found(None),
        })
    })
}

/// Reports everything in which a world differs from a saved one, in any bit, and counts it. `report`
/// and `count` may be null.
#[unsafe(no_mangle)]
pub extern "C" fn bs_world_diff(
    world: Ref<BsWorld>,
    saved: In<c_void>,
    len: u32,
    report: BsDifferenceFn,
    user: *mut c_void,
    count: Out<u32>,
) -> BsStatus {
    guard(|| {
        count.fill_if_wanted(|| {
            let (saved, mut count) = (saved.bytes(len, "saved world")?, 0);
            let report = |difference| {
                count += 1;
                tell(report, user, difference);
            };
            world.with(|world| Ok(world.diff(saved, report)?)).map(|()| count)
        })
    })
}

/// Simulates a whole recording, compares every tick, and leaves the playback at the end. If it diverges,
/// `report`, which may be null, is told what differs at the next keyframe.
#[unsafe(no_mangle)]
pub extern "C" fn bs_playback_verify(
    playback: Mut<BsPlayback>,
    level: Ref<BsLevel>,
    report: BsDifferenceFn,
    user: *mut c_void,
) -> BsStatus {
    guard(|| {
        Ok(playback
            .write()?
            .verify(&*level.read()?, |difference| tell(report, user, difference))?)
    })
}

/// Makes a server roll back each of the last `depth` ticks, from 1 to 256, and run it again, to find
/// rules that keep anything outside their state. It is slow, and for tests. The buffer holds `2 * depth`
/// states of the match. The memory is freed with the server, or when the next check starts. It cannot
/// start in `after_tick`.
#[unsafe(no_mangle)]
pub extern "C" fn bs_server_start_self_check(
    server: Mut<BsServer>,
    depth: u32,
    buffer_len: u32,
    memory: In<BsMemory>,
) -> BsStatus {
    guard(|| {
        server.attach(Attachment::SelfCheck, memory, |server, pool| {
            server.start_self_check(SelfCheck::new_in(
                depth,
                pool.slots(buffer_len as usize, || 0)?,
            )?);
            Ok(())
        })
    })
}

/// What the self-check has found. With `BS_ERROR_DESYNC`, the message names the tick, body and field.
#[unsafe(no_mangle)]
pub extern "C" fn bs_server_self_check(server: Ref<BsServer>) -> BsStatus {
    guard(|| Ok(server.read()?.self_check()?))
}
