//! A fixed run of slots that the host lends, or that we allocate once.

use core::ops::{Deref, DerefMut};

/// The host's own allocator, such as an arena, for capacities that are known only at run time.
///
/// Each `new_from` constructor takes a few runs of slots from one, and never asks again.
///
/// ```
/// use backspin::Lender;
/// use backspin::world::{World, WorldConfig};
///
/// /// Lends for the life of the program.
/// struct Leak;
///
/// impl<'a> Lender<'a> for Leak {
///     fn lend<T: 'a>(&mut self, count: usize, empty: impl FnMut() -> T) -> Option<&'a mut [T]> {
///         Some(Vec::leak(std::iter::repeat_with(empty).take(count).collect()))
///     }
/// }
///
/// let world = World::new_from(WorldConfig::new(), 100, 0, &mut Leak)?;
/// assert_eq!(world.capacity(), 100);
/// # Ok::<(), backspin::world::WorldError>(())
/// ```
pub trait Lender<'a> {
    /// `count` slots, each made by `empty`, or `None` if there is no room. Any other number of
    /// slots counts as `None`. The borrower does not drop them.
    fn lend<T: 'a>(&mut self, count: usize, empty: impl FnMut() -> T) -> Option<&'a mut [T]>;
}

/// A [`Lender`] or the [`Heap`], so that one constructor serves both.
pub(crate) trait Source<'a> {
    fn take<T>(&mut self, count: usize, empty: impl FnMut() -> T) -> Option<Storage<'a, T>>;
}

impl<'a, L: Lender<'a>> Source<'a> for L {
    fn take<T>(&mut self, count: usize, empty: impl FnMut() -> T) -> Option<Storage<'a, T>> {
        self.lend(count, empty).filter(|slots| slots.len() == count).map(Storage::Borrowed)
    }
}

#[cfg(feature = "alloc")]
pub(crate) struct Heap;

#[cfg(feature = "alloc")]
impl<'a> Source<'a> for Heap {
    fn take<T>(&mut self, count: usize, empty: impl FnMut() -> T) -> Option<Storage<'a, T>> {
        Storage::allocate(count, empty)
    }
}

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

impl<T> AsRef<[T]> for Storage<'_, T> {
    fn as_ref(&self) -> &[T] {
        self
    }
}

impl<T> AsMut<[T]> for Storage<'_, T> {
    fn as_mut(&mut self) -> &mut [T] {
        self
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
