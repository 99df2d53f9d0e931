//! How long each of a game's types may be, and what its serde form must allow.

use postcard::Error;
use postcard::ser_flavors::Size;
use serde::Serialize;
use serde::de::DeserializeOwned;

use crate::InvalidValue;
use crate::math::Digest;

/// The most bytes that a [`Game::Input`](super::Game::Input) may take in postcard.
pub const MAX_INPUT_LEN: usize = 32;
/// The most bytes that a [`Game::State`](super::Game::State) may take in postcard.
pub const MAX_STATE_LEN: usize = 256;
/// The most bytes that a [`Game::Kind`](super::Game::Kind) may take in postcard.
pub const MAX_KIND_LEN: usize = 64_000;
/// The most bytes that a [`Game::Shared`](super::Game::Shared) may take in postcard.
pub const MAX_SHARED_LEN: usize = 256;

/// Most kinds are no longer than this. Buffers are sized by it, with an allowance for the longer ones.
pub(crate) const SHORT_KIND_LEN: usize = 8000;

/// How many bytes a value takes in postcard, or zero if it cannot be written.
pub(crate) fn encoded_len(value: &impl Serialize) -> usize {
    postcard::serialize_with_flavor::<_, _, usize>(value, Size::default()).unwrap_or(0)
}

/// Fails unless a kind is short enough, and comes back from its own bytes.
pub(crate) fn check_kind<Kind: Serialize + DeserializeOwned>(
    kind: &Kind,
) -> Result<(), InvalidValue> {
    check_len(kind, MAX_KIND_LEN, "kind", "at most 64,000 bytes in postcard")?;
    // Only a game that has long kinds needs the stack for them.
    if encoded_len(kind) <= SHORT_KIND_LEN {
        check_encoding::<_, SHORT_KIND_LEN>(kind, "kind")
    } else {
        check_encoding::<_, MAX_KIND_LEN>(kind, "kind")
    }
}

pub(crate) fn check_input(input: &impl Serialize) -> Result<(), InvalidValue> {
    check_len(input, MAX_INPUT_LEN, "input", "at most 32 bytes in postcard")
}

pub(crate) fn check_state(state: &impl Serialize) -> Result<(), InvalidValue> {
    check_len(state, MAX_STATE_LEN, "state", "at most 256 bytes in postcard")
}

pub(crate) fn check_shared(shared: &impl Serialize) -> Result<(), InvalidValue> {
    check_len(shared, MAX_SHARED_LEN, "shared data", "at most 256 bytes in postcard")
}

/// Fails unless postcard can write `value` in `limit` bytes, which is the `requirement`.
pub(crate) fn check_len(
    value: &impl Serialize,
    limit: usize,
    name: &'static str,
    requirement: &'static str,
) -> Result<(), InvalidValue> {
    let requirement = match postcard::serialize_with_flavor::<_, _, usize>(value, Size::default()) {
        Ok(len) if len <= limit => return Ok(()),
        Ok(_) => requirement,
        Err(Error::SerializeSeqLengthUnknown) => {
            "free of `#[serde(flatten)]` and of sequences without a length, which postcard cannot write"
        }
        Err(_) => "a value that postcard can write",
    };
    Err(InvalidValue::new(name, requirement))
}

/// Fails unless `value` comes back from its own bytes. One of over `LIMIT` bytes is not checked.
#[inline(never)]
pub(crate) fn check_encoding<T: Serialize + DeserializeOwned, const LIMIT: usize>(
    value: &T,
    name: &'static str,
) -> Result<(), InvalidValue> {
    let mut buffer = [0; LIMIT];
    let Ok(bytes) = postcard::to_slice(value, &mut buffer) else { return Ok(()) };
    check_decoding(value, bytes, name)
}

/// Fails unless `value` comes back from `bytes`, which are its own.
pub(crate) fn check_decoding<T: Serialize + DeserializeOwned>(
    value: &T,
    bytes: &[u8],
    name: &'static str,
) -> Result<(), InvalidValue> {
    let digest = |value: &T| Digest::new().write(value).ok().cloned();
    let mut from = postcard::Deserializer::from_bytes(bytes);
    let requirement = match (&T::deserialize(&mut from), from.finalize()) {
        (Ok(copy), Ok([])) if digest(copy) == digest(value) => return Ok(()),
        (Ok(_), Ok([])) => {
            "written in the same order each time, which a `HashMap` or `HashSet` is not"
        }
        (Err(Error::WontImplement), _) => {
            "free of untagged and internally tagged enums, which postcard cannot read"
        }
        _ => "readable from its own bytes in postcard, which `skip_serializing_if` prevents",
    };
    Err(InvalidValue::new(name, requirement))
}

/// Whether two values of at most `LIMIT` bytes are the same to the bit, which `==` does not say of floats.
pub(crate) fn have_same_bytes<T: Serialize, const LIMIT: usize>(a: &T, b: &T) -> bool {
    let [mut first, mut second] = [[0; LIMIT]; 2];
    postcard::to_slice(a, &mut first).ok() == postcard::to_slice(b, &mut second).ok()
}
