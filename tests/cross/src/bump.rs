//! A lender for targets that have no heap.

use core::mem::{MaybeUninit, take};

use backspin::Lender;

/// Lends from the front of a buffer.
pub struct Bump<'a>(pub &'a mut [MaybeUninit<u8>]);

impl<'a> Lender<'a> for Bump<'a> {
    fn lend<T: 'a>(&mut self, count: usize, mut empty: impl FnMut() -> T) -> Option<&'a mut [T]> {
        let padding = self.0.as_ptr().align_offset(align_of::<T>());
        let (block, rest) =
            take(&mut self.0).split_at_mut_checked(padding + count * size_of::<T>())?;
        self.0 = rest;
        let first = block[padding..].as_mut_ptr().cast::<T>();
        // SAFETY: the block is ours alone, aligned and long enough, and each slot is written before it is lent.
        unsafe {
            (0..count).for_each(|index| first.add(index).write(empty()));
            Some(core::slice::from_raw_parts_mut(first, count))
        }
    }
}
