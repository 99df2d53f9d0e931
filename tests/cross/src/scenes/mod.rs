//! The golden scenes. Each also requires that what it is meant to cover did happen.

mod bodies;
mod bowl;
mod flight;
mod frontier;
mod games;
mod network;
mod parts;
mod planet;
mod recording;
mod rest;
mod spawns;
mod swept;
mod works;

use core::error::Error;
use core::fmt::{self, Write};

use backspin::dynamics::Motion;
use backspin::math::{Digest, Rng};
use serde::Serialize;

type Scene = fn(&mut Rng, &mut Digest) -> Outcome;
type Outcome<T = ()> = Result<T, Failure>;

pub const ALL: [(&str, Scene); 19] = [
    ("maths", parts::maths),
    ("impulses", parts::impulses),
    ("allocator", parts::allocator),
    ("flight", flight::flight),
    ("steering", parts::steering),
    ("interest", parts::interest),
    ("balls", bodies::balls),
    ("boxes", bodies::boxes),
    ("rollback", bodies::rollback),
    ("rest", rest::rest),
    ("planet", planet::planet),
    ("skaters", games::skaters),
    ("ships", games::ships),
    ("datagrams", network::datagrams),
    ("recording", recording::recording),
    ("spawns", spawns::spawns),
    ("swept", swept::swept),
    ("works", works::works),
    ("frontier", frontier::frontier),
];

/// Why a scene has no digest.
pub struct Failure(heapless::String<112>);

impl Failure {
    fn new(cause: impl fmt::Display) -> Self {
        let mut text = heapless::String::new();
        // A cause that is cut short is still of use.
        let _ = write!(text, "{cause}");
        Self(text)
    }
}

impl<E: Error> From<E> for Failure {
    fn from(error: E) -> Self {
        Self::new(error)
    }
}

impl fmt::Display for Failure {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.0.fmt(f)
    }
}

fn require(holds: bool, or_else: impl fmt::Display) -> Outcome {
    if holds { Ok(()) } else { Err(Failure::new(or_else)) }
}

/// [`Digest::write`], for plain numbers and vectors, which it never refuses.
trait Add {
    fn add(&mut self, value: impl Serialize) -> &mut Self;
}

impl Add for Digest {
    fn add(&mut self, value: impl Serialize) -> &mut Self {
        self.write(&value).expect("postcard encodes numbers")
    }
}

fn add_motion(digest: &mut Digest, motion: &Motion) {
    digest.add(motion.position).add(motion.rotation);
    digest.add(motion.velocity).add(motion.spin);
}
