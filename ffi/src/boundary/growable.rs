//! Structs that start with their own size, so that later releases can add fields at the end.

use std::{ptr, slice};

use super::pointer::{check, short_name};
use super::{BS_ERROR_STRUCT_SIZE, In, Out, Outcome, fail};

/// No struct will grow past this many bytes. A larger size was never set.
const MAX_SIZE: usize = 4096;

/// A `repr(C)` struct whose first field is `size: u32`. If the host gives it, its default stands in
/// for the fields that an older host does not know.
pub trait Growable: Copy {}

/// A whole number of alignments cuts no number or pointer in two.
fn checked_size<T>(size: u32) -> Outcome<usize> {
    let (size, name) = (size as usize, short_name::<T>());
    if (1..=MAX_SIZE).contains(&size) && size % align_of::<T>() == 0 {
        return Ok(size);
    }
    Err(fail(BS_ERROR_STRUCT_SIZE, format_args!("{size} is not the size of any {name}")))
}

impl<T: Growable + Default> In<T> {
    /// Reads a struct of any release.
    pub(crate) fn read_sized(self) -> Outcome<T> {
        let size = self.size()?;
        // SAFETY: the host has put a struct of `size` bytes there, and it has no padding.
        let bytes = unsafe { slice::from_raw_parts(self.0.cast::<u8>(), size) };
        let (known, unknown) = bytes.split_at(size.min(size_of::<T>()));
        if unknown.iter().any(|&byte| byte != 0) {
            return Err(fail(
                BS_ERROR_STRUCT_SIZE,
                format_args!("the {} sets fields of a later release", short_name::<T>()),
            ));
        }
        let mut value = T::default();
        // SAFETY: `known` is no longer than a `T`, and any bits are a value of each field.
        unsafe { ptr::copy_nonoverlapping(known.as_ptr(), (&raw mut value).cast(), known.len()) };
        Ok(value)
    }

    /// As [`read_sized`](Self::read_sized), where null stands for the defaults.
    pub(crate) fn read_or_default(self) -> Outcome<T> {
        if self.is_null() { Ok(T::default()) } else { self.read_sized() }
    }

    /// Reads an array of them, whose stride is the size of the first.
    pub(crate) fn read_each(self, count: u32) -> impl Iterator<Item = Outcome<T>> {
        (0..count as usize).map(move |index| {
            let stride = self.size()?;
            let item = In(self.0.wrapping_byte_add(index * stride));
            if item.size()? != stride {
                return Err(fail(
                    BS_ERROR_STRUCT_SIZE,
                    format_args!("{} {index} differs in size", short_name::<T>()),
                ));
            }
            item.read_sized()
        })
    }

    fn size(self) -> Outcome<usize> {
        check(self.0, "input")?;
        checked_size::<T>(In(self.0.cast::<u32>()).read()?)
    }
}

impl<T: Growable> Out<T> {
    /// As [`fill`](Self::fill), into a struct of any release. Fields that we do not have are zeroed.
    pub(crate) fn fill_sized(self, size: u32, produce: impl FnOnce() -> Outcome<T>) -> Outcome {
        check(self.0, "output")?;
        let (len, value) = (checked_size::<T>(size)?, produce()?);
        let start = self.0.cast::<u8>();
        // SAFETY: the host has made room for `len` bytes there, aligned for a `T`, which starts with
        // a `u32`.
        unsafe {
            start.write_bytes(0, len);
            start.copy_from_nonoverlapping((&raw const value).cast(), len.min(size_of::<T>()));
            start.cast::<u32>().write(size);
        }
        Ok(())
    }

    /// As [`fill_sized`](Self::fill_sized), for an output that the host may do without.
    pub(crate) fn fill_sized_if_wanted(
        self,
        size: u32,
        produce: impl FnOnce() -> Outcome<T>,
    ) -> Outcome {
        if self.0.is_null() { produce().map(drop) } else { self.fill_sized(size, produce) }
    }

    /// The body of every `_init` function.
    pub(crate) fn init(self, size: u32) -> super::BsStatus
    where
        T: Default,
    {
        super::guard(|| self.fill_sized(size, || Ok(T::default())))
    }
}
