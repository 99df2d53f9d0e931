//! A fixed run of slots that the host lends, or that we allocate once.

use core::ops::{Deref, DerefMut};

#[derive(Debug)]
pub(crate) enum Storage<'a, T> {
    Borrowed(&'a mut [T]),
    #[cfg(feature = "alloc")]
    Owned(alloc::boxed::Box<[T]>),
}

#[cfg(feature = "alloc")]
impl<T> Storage<'_, T> {
    /// Allocates `count` slots, one at a time so that the stack never holds more than one.
    /// Returns `None` if the allocator has no room.
    pub(crate) fn allocate(count: usize, empty: impl FnMut() -> T) -> Option<Self> {
        let mut slots = alloc::vec::Vec::new();
        slots.try_reserve_exact(count).ok()?;
        slots.resize_with(count, empty);
        Some(Self::Owned(slots.into_boxed_slice()))
    }
}

impl<T> Deref for Storage<'_, T> {
    type Target = [T];

    #[inline]
    fn deref(&self) -> &[T] {
        match self {
            Self::Borrowed(slots) => slots,
            #[cfg(feature = "alloc")]
            Self::Owned(slots) => slots,
        }
    }
}

impl<T> DerefMut for Storage<'_, T> {
    #[inline]
    fn deref_mut(&mut self) -> &mut [T] {
        match self {
            Self::Borrowed(slots) => slots,
            #[cfg(feature = "alloc")]
            Self::Owned(slots) => slots,
        }
    }
}
