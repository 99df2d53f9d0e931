//! Plays every golden scene and prints its digest. `tests/cross/run` compares them between targets.

#![no_std]
#![cfg_attr(not(feature = "hosted"), no_main)]

mod bump;
mod platform;
#[forbid(unsafe_code)]
mod scenes;
#[path = "../../../src/self_test/scenes.rs"]
mod self_test;

// The self-test's scenes look for these at the root of their crate.
use backspin::{control, dynamics, flight, geometry, math, world};
use platform::print_line;

#[cfg(feature = "hosted")]
fn main() {
    platform::start();
}

fn run() {
    for (name, play) in scenes::ALL {
        let (mut rng, mut digest) = (math::Rng::new(core::hint::black_box(1)), math::Digest::new());
        match play(&mut rng, &mut digest) {
            Ok(()) => print_line(format_args!("{name} {:016x}", digest.finish())),
            Err(failure) => print_line(format_args!("{name} failed: {failure}")),
        }
    }
    // The library holds what these should be. They are printed so that it can be renewed.
    for scene in &self_test::SCENES {
        match scene.digest() {
            Some(digest) => print_line(format_args!("self_test/{} {digest:016x}", scene.name)),
            None => print_line(format_args!("self_test/{} failed: a call was refused", scene.name)),
        }
    }
    match backspin::self_test() {
        Ok(()) => print_line(format_args!("self_test ok")),
        Err(backspin::SelfTestError::FlushToZero { results: true, operands: true, .. }) => {
            print_line(format_args!("self_test flushing"));
        }
        Err(error) => print_line(format_args!("self_test failed: {error}")),
    }
}
