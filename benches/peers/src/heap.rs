//! The system's allocator, with counters.

use std::alloc::{GlobalAlloc, Layout, System};
use std::cell::Cell;

// Plain counters rather than atomics: only the peers allocate while they are timed, so any cost
// here would count against them.
thread_local! {
    static LIVE_BYTES: Cell<usize> = const { Cell::new(0) };
    static ALLOCATIONS: Cell<usize> = const { Cell::new(0) };
}

struct Counting;

#[global_allocator]
static HEAP: Counting = Counting;

fn count(freed: usize, taken: usize) {
    LIVE_BYTES.set(LIVE_BYTES.get().wrapping_sub(freed).wrapping_add(taken));
    ALLOCATIONS.set(ALLOCATIONS.get() + usize::from(taken > 0));
}

// SAFETY: every call is passed to `System` unchanged, and counting neither allocates nor unwinds.
unsafe impl GlobalAlloc for Counting {
    unsafe fn alloc(&self, layout: Layout) -> *mut u8 {
        count(0, layout.size());
        unsafe { System.alloc(layout) }
    }

    unsafe fn alloc_zeroed(&self, layout: Layout) -> *mut u8 {
        count(0, layout.size());
        unsafe { System.alloc_zeroed(layout) }
    }

    unsafe fn realloc(&self, block: *mut u8, layout: Layout, size: usize) -> *mut u8 {
        count(layout.size(), size);
        unsafe { System.realloc(block, layout, size) }
    }

    unsafe fn dealloc(&self, block: *mut u8, layout: Layout) {
        count(layout.size(), 0);
        unsafe { System.dealloc(block, layout) }
    }
}

/// The heap memory held by what `build` returns, in bytes.
pub fn held_by<T>(build: impl FnOnce() -> T) -> usize {
    let before = LIVE_BYTES.get();
    let _built = std::hint::black_box(build());
    LIVE_BYTES.get().wrapping_sub(before)
}

/// How often `work` allocates.
pub fn allocations_in(work: impl FnOnce()) -> usize {
    let before = ALLOCATIONS.get();
    work();
    ALLOCATIONS.get() - before
}
