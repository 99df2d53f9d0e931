//! A simulated cube follows real ones that were tossed onto a table.
//!
//! The tosses were measured by Samuel Pfrommer, Mathew Halm and Michael Posa for "ContactNets"
//! (CoRL 2020), and published in the repository DAIRLab/contact-nets. The cube's size, mass, friction
//! and restitution are theirs too. Nothing here is tuned to the data.

use std::path::Path;

use backspin::dynamics::{Material, Motion};
use backspin::geometry::{Hull, Level, Piece};
use backspin::math::{Quat, Vec3};
use backspin::world::{BodyBuilder, WorldConfig};

use crate::scene::*;

const WIDTH: f32 = 0.1048;
const MASS: f32 = 0.37;
const MATERIAL: Material = Material::new(0.125, 0.18);
/// Samples a second.
const SAMPLE_RATE: u32 = 148;

/// The number of each sample of one toss, and what was measured. Only the first has velocities.
type Toss = Vec<(u32, Motion)>;

/// Reads lines of toss, sample, position, quaternion, velocity and spin, with z up.
fn measured_tosses() -> Vec<Toss> {
    let data = std::env::var_os("BACKSPIN_DATA").expect("BACKSPIN_DATA is not set");
    let text = std::fs::read_to_string(Path::new(&data).join("tosses/tosses.csv")).unwrap();
    let mut tosses: Vec<Toss> = Vec::new();
    for line in text.lines().skip(1) {
        let cells = line.split(',').filter(|cell| !cell.is_empty());
        let numbers: Vec<f32> = cells.map(|cell| cell.parse().unwrap()).collect();
        let vector = |first: usize| v(numbers[first], numbers[first + 1], numbers[first + 2]);
        let rotation = Quat::from_xyzw(numbers[5], numbers[6], numbers[7], numbers[8]);
        let mut motion = Motion::at(vector(2)).with_rotation(rotation.try_normalize().unwrap());
        if numbers.len() > 9 {
            motion = motion.with_velocity(vector(9)).with_spin(vector(12));
            tosses.push(Vec::new());
        }
        tosses.last_mut().unwrap().push((numbers[1] as u32, motion));
    }
    tosses
}

/// The mean distance and angle from the measured poses, of a cube that starts as the real one did.
fn mean_errors(toss: &Toss, tick_rate: u16, mut die: BodyBuilder) -> (f32, f32) {
    let config =
        WorldConfig::new().with_tick_rate(tick_rate).with_gravity(Vec3::Z * -G).with_up(Vec3::Z);
    let table = Level::new(&[Piece::plane(Vec3::ZERO, Vec3::Z).with_material(MATERIAL)]).unwrap();
    let (mut last_sample, start) = toss[0];
    let mut world = world_of(config, die.mass(MASS).material(MATERIAL), &[start]);
    let (mut distance, mut angle) = (0.0, 0.0);
    for &(sample, measured) in toss {
        run(&mut world, &table, (sample - last_sample) * u32::from(tick_rate) / SAMPLE_RATE);
        last_sample = sample;
        let simulated = motion(&world, 0);
        distance += (simulated.position - measured.position).length();
        angle += simulated.rotation.angle_between(measured.rotation);
    }
    (distance / toss.len() as f32, angle / toss.len() as f32)
}

#[test]
#[ignore = "needs BACKSPIN_DATA"]
fn public_tosses_of_a_real_cube_are_followed() {
    let tosses = measured_tosses();
    assert_eq!(tosses.len(), 285);
    let sizes = Vec3::splat(0.5 * WIDTH);
    let dice =
        [block(sizes), BodyBuilder::new().hull(&Hull::new(&box_corners(sizes)).unwrap()).clone()];
    for (tick_rate, die) in
        [148, 74].into_iter().flat_map(|rate| dice.iter().map(move |die| (rate, die)))
    {
        let errors = tosses.iter().map(|toss| mean_errors(toss, tick_rate, die.clone()));
        let (distance, angle) = errors.fold((0.0, 0.0), |sum, e| (sum.0 + e.0, sum.1 + e.1));
        let percent = 100.0 * distance / WIDTH / tosses.len() as f32;
        let degrees = angle.to_degrees() / tosses.len() as f32;
        let report =
            format!("{tick_rate} Hz: off by {percent}% of the width and {degrees} degrees");
        println!("{report}");
        assert!(percent <= 13.5 && degrees <= 18.5, "{report}");
    }
}
