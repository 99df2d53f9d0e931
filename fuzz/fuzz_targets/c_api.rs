//! Any calls of the C API, from `c_api/host.c`. None panics or leaks, and each error has a cause.

#![no_main]

use c_api as _;

unsafe extern "C" {
    fn play_host(data: *const u8, len: usize);
}

// SAFETY: it reads only those bytes, and keeps the rules of the C API.
libfuzzer_sys::fuzz_target!(|bytes: &[u8]| unsafe { play_host(bytes.as_ptr(), bytes.len()) });
