//! Status codes

use std::cell::Cell;
use std::ffi::c_char;
use std::fmt::{Display, Write};
use std::panic::{AssertUnwindSafe, catch_unwind};

use backspin::game::SpawnError;
use backspin::geometry::LevelError;
use backspin::interest::InterestError;
use backspin::net::{ClientError, MessageError, MoveError, PacketError, PartError, ServerError};
use backspin::replay::{RecordError, ReplayError, SelfCheckError};
use backspin::world::WorldError;
use backspin::{FormatError, InvalidValue};

/// What became of a call. Errors are negative, and `bs_last_error` names their cause.
pub type BsStatus = i32;

/// The call did its work, and wrote its outputs.
pub const BS_OK: BsStatus = 0;
/// There is nothing to give, such as no hit or no datagram. No output was written.
pub const BS_NONE: BsStatus = 1;
/// From `bs_self_test`: the bits were right, but this thread flushes denormal numbers to zero.
pub const BS_FLUSHES_TO_ZERO: BsStatus = 2;
/// A pointer is null or misaligned, or a handle is of another type.
pub const BS_ERROR_POINTER: BsStatus = -1;
/// A value is not finite, or is out of its range.
pub const BS_ERROR_INVALID: BsStatus = -2;
/// A struct's size is impossible, or it sets fields that this release does not have.
pub const BS_ERROR_STRUCT_SIZE: BsStatus = -3;
/// An output buffer is too short.
pub const BS_ERROR_BUFFER_TOO_SHORT: BsStatus = -4;
/// The allocator has no room.
pub const BS_ERROR_OUT_OF_MEMORY: BsStatus = -5;
/// A capacity that was chosen at creation, or a quota, is used up.
pub const BS_ERROR_FULL: BsStatus = -6;
/// There is no such body, peer, entity, observer, tick or listed kind.
pub const BS_ERROR_NOT_FOUND: BsStatus = -7;
/// The id or the body is already taken.
pub const BS_ERROR_TAKEN: BsStatus = -8;
/// The handle is in use by a call that has not returned, on this thread or another.
pub const BS_ERROR_BUSY: BsStatus = -9;
/// The call is not possible in the handle's present state.
pub const BS_ERROR_STATE: BsStatus = -10;
/// Stored bytes are damaged, or are not of this format.
pub const BS_ERROR_FORMAT: BsStatus = -11;
/// A datagram was refused. That is normal on a real network.
pub const BS_ERROR_PACKET: BsStatus = -12;
/// Two sides, or a recording and its player, have different games, levels or revisions. Or the host
/// was built for an ABI that the library no longer has.
pub const BS_ERROR_MISMATCH: BsStatus = -13;
/// The simulation gave other bits than it should have.
pub const BS_ERROR_DESYNC: BsStatus = -14;
/// The library has a fault, or a callback unwound. A handle that was being changed can only be
/// destroyed.
pub const BS_ERROR_INTERNAL: BsStatus = -15;

const MESSAGE_LEN: usize = 512;

thread_local! {
    static MESSAGE: Cell<[u8; MESSAGE_LEN]> = const { Cell::new([0; MESSAGE_LEN]) };
}

/// The cause of this thread's latest error, in UTF-8, or "" if there has been none. It is never null.
/// The text is the library's, and changes with the thread's next error.
#[unsafe(no_mangle)]
pub extern "C" fn bs_last_error() -> *const c_char {
    MESSAGE.with(|message| message.as_ptr().cast_const().cast())
}

/// A status other than [`BS_OK`], whose message has been stored.
#[derive(Debug)]
pub struct Failure(BsStatus);

pub(crate) type Outcome<T = ()> = Result<T, Failure>;

/// Runs the body of an exported function, so that nothing unwinds out of it.
pub(crate) fn guard(call: impl FnOnce() -> Outcome) -> BsStatus {
    // A panic poisons each handle that was being changed, so its broken state is never seen.
    let outcome = catch_unwind(AssertUnwindSafe(call)).unwrap_or_else(|panic| {
        let text = panic.downcast_ref::<String>().map(String::as_str);
        let text = text.or(panic.downcast_ref::<&str>().copied()).unwrap_or("no message");
        Err(fail(BS_ERROR_INTERNAL, format_args!("a panic was caught: {text}")))
    });
    outcome.map_or_else(|Failure(status)| status, |()| BS_OK)
}

pub(crate) fn fail(status: BsStatus, cause: impl Display) -> Failure {
    MESSAGE.set(c_string(cause));
    Failure(status)
}

/// Text and then at least one zero. What is too long keeps the pieces that fitted.
pub(crate) fn c_string(value: impl Display) -> [u8; MESSAGE_LEN] {
    let mut text = heapless::String::<{ MESSAGE_LEN - 1 }>::new();
    let _ = write!(text, "{value}");
    let mut bytes = [0; MESSAGE_LEN];
    bytes[..text.len()].copy_from_slice(text.as_bytes());
    bytes
}

pub(crate) fn invalid(cause: impl Display) -> Failure {
    fail(BS_ERROR_INVALID, cause)
}

/// The error for a `value` that is none of an enumeration's constants.
pub(crate) fn unknown(enumeration: &str, value: u32) -> Failure {
    invalid(format_args!("{value} is not a {enumeration}"))
}

/// The error for an id that names nothing.
pub(crate) fn missing(what: impl Display, id: u32) -> Failure {
    fail(BS_ERROR_NOT_FOUND, format_args!("there is no {what} {id}"))
}

/// The value, or [`BS_NONE`].
pub(crate) fn found<T>(value: Option<T>) -> Outcome<T> {
    value.ok_or(Failure(BS_NONE))
}

/// Gives each error of the Rust API its status, and keeps its message.
macro_rules! statuses {
    ($($error:ty { $($pattern:pat => $status:expr,)* })*) => {$(
        impl From<$error> for Failure {
            fn from(error: $error) -> Self {
                fail(match error { $($pattern => $status,)* }, error)
            }
        }
    )*};
}

statuses! {
    InvalidValue { _ => BS_ERROR_INVALID, }
    FormatError { _ => BS_ERROR_FORMAT, }
    LevelError {
        LevelError::Format(_) => BS_ERROR_FORMAT,
        LevelError::NoRoom { .. } => BS_ERROR_OUT_OF_MEMORY,
        LevelError::WrongChunk { .. } => BS_ERROR_MISMATCH,
        _ => BS_ERROR_INVALID,
    }
    WorldError { error => world_status(error), }
    SpawnError {
        SpawnError::UnlistedKind => BS_ERROR_NOT_FOUND,
        SpawnError::OverQuota => BS_ERROR_FULL,
        _ => BS_ERROR_INVALID,
    }
    MoveError {
        MoveError::Full => BS_ERROR_FULL,
        _ => BS_ERROR_INVALID,
    }
    InterestError {
        InterestError::Full { .. } => BS_ERROR_FULL,
        InterestError::NoSuchObserver { .. } => BS_ERROR_NOT_FOUND,
        InterestError::OutOfMemory => BS_ERROR_OUT_OF_MEMORY,
        _ => BS_ERROR_INVALID,
    }
    PacketError {
        PacketError::UnknownPeer => BS_ERROR_NOT_FOUND,
        PacketError::Mismatch(_) | PacketError::Protocol(_) => BS_ERROR_MISMATCH,
        _ => BS_ERROR_PACKET,
    }
    PartError {
        PartError::OutOfMemory => BS_ERROR_OUT_OF_MEMORY,
        PartError::OtherSettings | PartError::Unreadable => BS_ERROR_MISMATCH,
        PartError::Packet(PacketError::Protocol(_)) => BS_ERROR_MISMATCH,
        PartError::Packet(_) => BS_ERROR_PACKET,
        PartError::NoSuchPeer(_) | PartError::NoSuchEntity(_) => BS_ERROR_NOT_FOUND,
        PartError::DuplicateId(_) => BS_ERROR_TAKEN,
        PartError::TooManyEntities | PartError::TooManyKinds => BS_ERROR_FULL,
        _ => BS_ERROR_INVALID,
    }
    MessageError {
        MessageError::Full => BS_ERROR_FULL,
        MessageError::Closed => BS_ERROR_STATE,
        _ => BS_ERROR_INVALID,
    }
    ServerError {
        ServerError::World(error) => world_status(error),
        ServerError::OutOfMemory => BS_ERROR_OUT_OF_MEMORY,
        ServerError::TooManyPeers | ServerError::TooManyKinds | ServerError::OutOfIds => BS_ERROR_FULL,
        ServerError::UnknownPeer => BS_ERROR_NOT_FOUND,
        ServerError::AlreadyAssigned(_) => BS_ERROR_TAKEN,
        ServerError::Format(_) => BS_ERROR_FORMAT,
        ServerError::NotNew => BS_ERROR_STATE,
        ServerError::OtherGame(_) | ServerError::OtherLevel(_) | ServerError::OtherWorldConfig => BS_ERROR_MISMATCH,
        _ => BS_ERROR_INVALID,
    }
    RecordError {
        RecordError::AlreadyRecording | RecordError::NotRecording => BS_ERROR_STATE,
        RecordError::OutOfMemory => BS_ERROR_OUT_OF_MEMORY,
        RecordError::Full(_) => BS_ERROR_FULL,
        RecordError::Format(_) => BS_ERROR_FORMAT,
        _ => BS_ERROR_INVALID,
    }
    ReplayError {
        ReplayError::Diverged { .. } => BS_ERROR_DESYNC,
        ReplayError::Format(_) => BS_ERROR_FORMAT,
        ReplayError::BufferTooShort { .. } => BS_ERROR_BUFFER_TOO_SHORT,
        ReplayError::World(error) => world_status(error),
        ReplayError::MissingChunk(_) | ReplayError::NoSuchTick(_) | ReplayError::NoSuchBody(_) => BS_ERROR_NOT_FOUND,
        _ => BS_ERROR_MISMATCH,
    }
    SelfCheckError {
        SelfCheckError::Desync { .. } | SelfCheckError::Restore(_) => BS_ERROR_DESYNC,
        SelfCheckError::BufferTooShort { .. } => BS_ERROR_FULL,
        _ => BS_ERROR_INVALID,
    }
    ClientError {
        ClientError::OutOfMemory => BS_ERROR_OUT_OF_MEMORY,
        ClientError::BadMessage(_) | ClientError::BadBody(_) => BS_ERROR_MISMATCH,
        ClientError::WrongLevel { .. } => BS_ERROR_MISMATCH,
        ClientError::MissingChunk { .. } => BS_ERROR_NOT_FOUND,
        ClientError::TooFewParts { .. } | ClientError::RoundTripTooLong { .. } => BS_ERROR_FULL,
        _ => BS_ERROR_INVALID,
    }
}

fn world_status(error: WorldError) -> BsStatus {
    match error {
        WorldError::NoSuchBody(_) => BS_ERROR_NOT_FOUND,
        WorldError::DuplicateId(_) => BS_ERROR_TAKEN,
        WorldError::Full { .. } | WorldError::QuotasFull { .. } | WorldError::PartsFull { .. } => {
            BS_ERROR_FULL
        }
        WorldError::OutOfMemory => BS_ERROR_OUT_OF_MEMORY,
        WorldError::BufferTooShort { .. } => BS_ERROR_BUFFER_TOO_SHORT,
        WorldError::Format(_) => BS_ERROR_FORMAT,
        _ => BS_ERROR_INVALID,
    }
}
