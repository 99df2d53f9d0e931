//! Typed runs of plain values, cut from a run of aligned cells.

use bytemuck::Pod;

use crate::math::Lanes;

/// Takes room for `count` plain values from the front of `cells`, which has it. They hold whatever
/// the cells did.
#[cfg_attr(not(target_os = "none"), inline(always))]
pub(super) fn carve<'c, T: Pod>(cells: &mut &'c mut [Lanes], count: usize) -> &'c mut [T] {
    let bytes = count * size_of::<T>();
    let (front, rest) = core::mem::take(cells).split_at_mut(bytes.div_ceil(size_of::<Lanes>()));
    *cells = rest;
    bytemuck::cast_slice_mut(&mut bytemuck::must_cast_slice_mut::<_, u8>(front)[..bytes])
}

/// [`carve`], to read what was written there.
#[cfg_attr(not(target_os = "none"), inline(always))]
pub(super) fn carve_shared<'c, T: Pod>(cells: &mut &'c [Lanes], count: usize) -> &'c [T] {
    let bytes = count * size_of::<T>();
    let (front, rest) = cells.split_at(bytes.div_ceil(size_of::<Lanes>()));
    *cells = rest;
    bytemuck::cast_slice(&bytemuck::must_cast_slice::<_, u8>(front)[..bytes])
}
