//! Pointers to the host's values, arrays and bytes.

use std::any::type_name;
use std::ffi::c_void;
use std::{ptr, slice};

use super::{BS_ERROR_BUFFER_TOO_SHORT, BS_ERROR_POINTER, Failure, Outcome, fail, narrow};

/// `const T *`: what the host gives.
#[derive(Clone, Copy)]
#[repr(transparent)]
pub struct In<T>(pub(super) *const T);

/// `T *`: room for a result, which may be uninitialised and may be where an input was.
#[repr(transparent)]
pub struct Out<T>(pub(super) *mut T);

/// `T *`: a value of the host's that a call changes.
#[repr(transparent)]
pub struct InOut<T>(*mut T);

/// `T` without its path.
pub(super) fn short_name<T>() -> &'static str {
    type_name::<T>().rsplit("::").next().unwrap_or_default().trim_end_matches('>')
}

pub(super) fn check<T>(pointer: *const T, role: &str) -> Outcome {
    let fault = match pointer {
        _ if pointer.is_null() => "null",
        _ if !pointer.is_aligned() => "misaligned",
        _ => return Ok(()),
    };
    let name = short_name::<T>();
    Err(fail(BS_ERROR_POINTER, format_args!("the pointer to the {name} {role} is {fault}")))
}

fn too_short(needed: usize, capacity: u32) -> Failure {
    fail(
        BS_ERROR_BUFFER_TOO_SHORT,
        format_args!("the buffer has room for {capacity}, and needs it for {needed}"),
    )
}

/// A callback that may not be null.
pub(crate) fn required<F>(callback: Option<F>, name: &str) -> Outcome<F> {
    callback.ok_or_else(|| fail(BS_ERROR_POINTER, format_args!("the `{name}` callback is null")))
}

impl<T> Default for In<T> {
    fn default() -> Self {
        Self(ptr::null())
    }
}

impl<T: Copy> In<T> {
    pub(crate) fn is_null(self) -> bool {
        self.0.is_null()
    }

    pub(crate) fn read(self) -> Outcome<T> {
        check(self.0, "input")?;
        // SAFETY: it is aligned and not null, so the host has put a `T` there.
        Ok(unsafe { self.0.read() })
    }

    /// An empty array may be null.
    pub(crate) fn slice<'call>(self, count: u32) -> Outcome<&'call [T]> {
        if count == 0 {
            return Ok(&[]);
        }
        check(self.0, "array")?;
        // SAFETY: the host has put `count` items there, and leaves them alone during the call.
        Ok(unsafe { slice::from_raw_parts(self.0, count as usize) })
    }
}

impl In<c_void> {
    pub(crate) fn bytes<'call>(self, len: u32, name: &str) -> Outcome<&'call [u8]> {
        In(self.0.cast::<u8>())
            .slice(len)
            .map_err(|_| fail(BS_ERROR_POINTER, format_args!("the pointer to the {name} is null")))
    }
}

impl<T> Out<T> {
    /// For a call that must not begin unless it can write here later.
    pub(crate) fn check(&self) -> Outcome {
        check(self.0, "output")
    }

    /// Writes what `produce` gives. The pointer is checked first, so that a call with nowhere to put
    /// its result does nothing.
    pub(crate) fn fill(self, produce: impl FnOnce() -> Outcome<T>) -> Outcome {
        check(self.0, "output")?;
        let value = produce()?;
        // SAFETY: it is aligned and not null, so the host has made room for a `T` there.
        unsafe { self.0.write(value) };
        Ok(())
    }

    /// As [`fill`](Self::fill), for an output that the host may do without by passing null.
    pub(crate) fn fill_if_wanted(self, produce: impl FnOnce() -> Outcome<T>) -> Outcome {
        if self.0.is_null() { produce().map(drop) } else { self.fill(produce) }
    }

    /// Writes as many of `items` as there is `capacity` for, and the number of all of them.
    pub(crate) fn fill_list(
        self,
        capacity: u32,
        count: Out<u32>,
        items: impl IntoIterator<Item = T>,
    ) -> Outcome {
        if capacity > 0 {
            check(self.0, "buffer")?;
        }
        let mut total = 0;
        count.fill(|| {
            for item in items {
                if total < capacity as usize {
                    // SAFETY: the host has made room for `capacity` items there.
                    unsafe { self.0.add(total).write(item) };
                }
                total += 1;
            }
            narrow(total, "the result")
        })?;
        if total > capacity as usize { Err(too_short(total, capacity)) } else { Ok(()) }
    }
}

impl Out<c_void> {
    /// Copies bytes out, and gives their number even if they do not fit.
    pub(crate) fn fill_bytes(self, capacity: u32, len: Out<u32>, bytes: &[u8]) -> Outcome {
        len.fill(|| narrow(bytes.len(), "the result"))?;
        self.buffer(capacity, bytes.len()).map(|buffer| buffer.copy_from_slice(bytes))
    }

    /// The first `needed` bytes of a buffer, zeroed.
    pub(crate) fn buffer<'call>(self, capacity: u32, needed: usize) -> Outcome<&'call mut [u8]> {
        let start = self.0.cast::<u8>();
        if needed > capacity as usize {
            return Err(too_short(needed, capacity));
        } else if needed == 0 {
            return Ok(&mut []);
        }
        check(start, "buffer")?;
        // SAFETY: the host has made room for `capacity` bytes there, which no other argument
        // overlaps. They are initialised before they are borrowed.
        unsafe {
            start.write_bytes(0, needed);
            Ok(slice::from_raw_parts_mut(start, needed))
        }
    }

    /// A buffer for what a queue gives, which is at most `longest` bytes. It is checked before the
    /// queue is polled, so that nothing is lost.
    pub(crate) fn inbox(self, capacity: u32, longest: usize, len: Out<u32>) -> Outcome<Inbox> {
        check(self.0.cast::<u8>(), "buffer").and(len.check())?;
        if longest > capacity as usize {
            return Err(too_short(longest, capacity));
        }
        Ok(Inbox { buffer: self, capacity, len })
    }
}

pub(crate) struct Inbox {
    buffer: Out<c_void>,
    capacity: u32,
    len: Out<u32>,
}

impl Inbox {
    pub(crate) fn deliver(self, bytes: &[u8]) -> Outcome {
        self.buffer.fill_bytes(self.capacity, self.len, bytes)
    }
}

impl<T: Copy> InOut<T> {
    /// The item at `index` of the array of `count` that starts here.
    pub(crate) fn item(&self, index: u32, count: u32) -> Outcome<Self> {
        assert!(index < count);
        check(self.0, "array").map(|()| Self(self.0.wrapping_add(index as usize)))
    }

    /// Lets `change` work on a copy, which is written back if all went well.
    pub(crate) fn update<R>(self, change: impl FnOnce(&mut T) -> Outcome<R>) -> Outcome<R> {
        let mut value = In(self.0).read()?;
        let result = change(&mut value)?;
        Out(self.0).fill(|| Ok(value)).map(|()| result)
    }
}

#[cfg(test)]
impl<T> Out<T> {
    pub(super) fn to(place: &mut T) -> Self {
        Self(place)
    }
}
