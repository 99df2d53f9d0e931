//! The host's own data, as a value that the Rust API can hold.

use std::ffi::c_void;

use serde::de::{self, DeserializeOwned};
use serde::{Deserialize, Deserializer, Serialize, Serializer};

use crate::boundary::*;

/// Up to `N` bytes, and then zeros, aligned for any of the host's structs.
///
/// It has no length. So a callback can read its whole struct whatever a peer has sent, and the
/// default is a struct of zeros. The zeros at the end are not serialised.
#[derive(Clone, Copy, PartialEq)]
#[repr(C, align(8))]
pub struct Bytes<const N: usize>([u8; N]);

impl<const N: usize> Bytes<N> {
    /// `bytes` are at most `N`.
    fn new(bytes: &[u8]) -> Self {
        let mut all = Self::default();
        all.0[..bytes.len()].copy_from_slice(bytes);
        all
    }

    pub(crate) fn read(bytes: In<c_void>, len: u32, name: &str) -> Outcome<Self> {
        limited::<N>(bytes.bytes(len, name)?, name).map(Self::new)
    }

    /// Fills all `len` bytes of the host's struct. It fails if more than zeros would be cut off.
    pub(crate) fn write(&self, buffer: Out<c_void>, len: u32) -> Outcome {
        write_padded(self.used(), buffer, len)
    }

    /// As [`write`](Self::write), but cuts off whatever a peer has sent beyond the host's struct.
    pub(crate) fn write_start(&self, buffer: Out<c_void>, len: u32) -> Outcome {
        write_padded(&self.0[..N.min(len as usize)], buffer, len)
    }

    pub(crate) fn used(&self) -> &[u8] {
        trimmed(&self.0)
    }

    pub(crate) fn as_mut_slice(&mut self) -> &mut [u8] {
        &mut self.0
    }

    pub(crate) fn as_ptr(&self) -> *const c_void {
        std::ptr::from_ref(self).cast()
    }

    pub(crate) fn as_mut_ptr(&mut self) -> *mut c_void {
        std::ptr::from_mut(self).cast()
    }
}

/// As [`Bytes`], for a value that is large and never changes. It remembers where its zeros begin, so that
/// comparing, serialising and copying it out cost no more than the bytes that are used.
#[derive(Clone)]
pub struct Frozen<const N: usize> {
    bytes: Bytes<N>,
    used: usize,
}

impl<const N: usize> Frozen<N> {
    /// `bytes` are at most `N`.
    #[inline]
    fn new(bytes: &[u8]) -> Self {
        let used = trimmed(bytes);
        let mut all = Self { bytes: Bytes::default(), used: used.len() };
        all.bytes.0[..used.len()].copy_from_slice(used);
        all
    }

    /// Gives `take` the host's value. It is not returned, since a `Result` would copy it.
    #[inline]
    pub(crate) fn read<T>(
        bytes: In<c_void>,
        len: u32,
        name: &str,
        take: impl FnOnce(Self) -> Outcome<T>,
    ) -> Outcome<T> {
        take(Self::new(limited::<N>(bytes.bytes(len, name)?, name)?))
    }

    /// Whether it is these bytes, and then zeros.
    pub(crate) fn is(&self, bytes: &[u8]) -> bool {
        self.used() == trimmed(bytes)
    }

    /// As [`Bytes::write`].
    pub(crate) fn write(&self, buffer: Out<c_void>, len: u32) -> Outcome {
        write_padded(self.used(), buffer, len)
    }

    pub(crate) fn as_ptr(&self) -> *const c_void {
        self.bytes.as_ptr()
    }

    /// The value that `fill` writes over zeros, if it says that it has written one.
    pub(crate) fn filled_by(fill: impl FnOnce(*mut c_void) -> bool) -> Option<Self> {
        let mut bytes = Bytes::default();
        fill(bytes.as_mut_ptr()).then(|| Self { used: trimmed(&bytes.0).len(), bytes })
    }

    fn used(&self) -> &[u8] {
        &self.bytes.0[..self.used]
    }
}

impl<const N: usize> PartialEq for Frozen<N> {
    fn eq(&self, other: &Self) -> bool {
        self.used() == other.used()
    }
}

/// Without the zeros at the end.
fn trimmed(bytes: &[u8]) -> &[u8] {
    // States are serialised on every tick and are mostly zeros, so skip those by the word.
    let words = bytes.rchunks_exact(8).take_while(|word| *word == [0; 8]).count();
    let rest = &bytes[..bytes.len() - 8 * words];
    &rest[..rest.iter().rposition(|&byte| byte != 0).map_or(0, |last| last + 1)]
}

pub(crate) fn limited<'b, const N: usize>(bytes: &'b [u8], name: &str) -> Outcome<&'b [u8]> {
    let too_long = || invalid(format_args!("{name} must be at most {N} bytes"));
    Some(bytes).filter(|bytes| bytes.len() <= N).ok_or_else(too_long)
}

fn write_padded(used: &[u8], buffer: Out<c_void>, len: u32) -> Outcome {
    buffer.buffer(len, used.len().max(len as usize))?[..used.len()].copy_from_slice(used);
    Ok(())
}

impl<const N: usize> Default for Bytes<N> {
    fn default() -> Self {
        Self([0; N])
    }
}

impl<const N: usize> Serialize for Bytes<N> {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        serializer.serialize_bytes(trimmed(&self.0))
    }
}

impl<const N: usize> Serialize for Frozen<N> {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        serializer.serialize_bytes(self.used())
    }
}

impl<'de, const N: usize> Deserialize<'de> for Bytes<N> {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        borrow_bytes::<D, N>(deserializer).map(Self::new)
    }
}

impl<'de, const N: usize> Deserialize<'de> for Frozen<N> {
    #[inline]
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        borrow_bytes::<D, N>(deserializer).map(Self::new)
    }
}

fn borrow_bytes<'de, D: Deserializer<'de>, const N: usize>(from: D) -> Result<&'de [u8], D::Error> {
    match <&[u8]>::deserialize(from)? {
        bytes if bytes.len() <= N => Ok(bytes),
        bytes => Err(de::Error::invalid_length(bytes.len(), &"no more bytes than the type holds")),
    }
}

/// A value of the Rust API whose fields are private, as bytes for the host to keep. It is postcard,
/// in which zeros are the default of each such type.
pub(crate) fn pack<const N: usize>(value: &impl Serialize) -> [u8; N] {
    let mut bytes = [0; N];
    postcard::to_slice(value, &mut bytes).expect("the type's documented length is at most N");
    bytes
}

pub(crate) fn unpack<T: DeserializeOwned>(bytes: &[u8], name: &str) -> Outcome<T> {
    postcard::from_bytes(bytes).map_err(|_| invalid(format_args!("the bytes are not a {name}")))
}

/// Lets `change` work on the value that `bytes` hold.
pub(crate) fn repack<T: Serialize + DeserializeOwned, R, const N: usize>(
    bytes: &mut [u8; N],
    name: &str,
    change: impl FnOnce(&mut T) -> Outcome<R>,
) -> Outcome<R> {
    let mut value = unpack(bytes, name)?;
    let result = change(&mut value)?;
    *bytes = pack(&value);
    Ok(result)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn only_the_zeros_at_the_end_are_left_off_the_wire() {
        for len in 1..=21 {
            let mut bytes = Bytes::<21>::default();
            bytes.0[len - 1] = 9;
            let wire: [u8; 22] = pack(&bytes);
            assert_eq!((wire[0], wire[len]), (len as u8, 9));
            assert!(unpack::<Bytes<21>>(&wire[..=len], "test").unwrap() == bytes);
            let frozen = unpack::<Frozen<21>>(&wire, "test").unwrap();
            assert!(
                frozen.is(&bytes.0) && !frozen.is(&bytes.0[..len - 1]) && pack(&frozen) == wire
            );
            assert_eq!(unpack::<Bytes<10>>(&wire, "test").is_ok(), len <= 10);
        }
    }
}
