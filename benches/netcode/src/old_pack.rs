//! The pack race, stepped by release 0.1.0.

use std::time::{Duration, Instant};

use arena::race::Race;
use arena::{Role, Sample};
use old_arena::skate::{Poise, Skate, Thing};
use old_backspin::control::SkaterInput;
use old_backspin::dynamics::{Material, Motion};
use old_backspin::geometry::{Level, Piece, Shape};
use old_backspin::math::{Pose, Quat, Vec3};
use old_backspin::net::{Capacity, Server, ServerConfig};

use crate::pack::{History, SKATERS, WARM_UP_FRAMES};

/// A round trip of 400 ms, and the buffers at its ends.
const TICKS: usize = 27;

fn vector(ours: backspin::math::Vec3) -> Vec3 {
    ours.to_array().into()
}

fn rotation(ours: backspin::math::Quat) -> Quat {
    let [x, y, z, w] = ours.to_array();
    Quat { x, y, z, w }
}

fn motion(ours: &backspin::dynamics::Motion) -> Motion {
    let placed = Motion::at(vector(ours.position.to_vec3())).with_rotation(rotation(ours.rotation));
    placed.with_velocity(vector(ours.velocity)).with_spin(vector(ours.spin))
}

fn level() -> Level<'static> {
    let piece = |prop: arena::Prop| {
        let (backspin::geometry::Shape::Cuboid { half_extents }, Role::Solid(material)) =
            (prop.shape, prop.role)
        else {
            panic!("the track is made of solid boxes");
        };
        let pose = Pose::new(vector(prop.pose.position), rotation(prop.pose.rotation));
        Piece::solid(Shape::Cuboid { half_extents: vector(half_extents) }, pose)
            .with_material(Material::new(material.restitution(), material.friction()))
    };
    Level::new(&Race.props().map(piece).collect::<Vec<_>>()).unwrap()
}

/// The time of each run of 27 ticks, with the match's inputs and no peers. Each starts with the waking
/// bodies where the match had them, so that it does the same work.
pub fn step_through(history: &History) -> Vec<Duration> {
    let (level, mut times) = (level(), Vec::new());
    let mut server = Server::new(Skate, ServerConfig::new(), Capacity::new()).unwrap();
    let spawn = |(index, (start, _)): (usize, &(_, bool))| {
        let thing = if index < SKATERS { Thing::Skater } else { Thing::Crate };
        server.spawn(thing, Poise::default(), motion(start)).unwrap()
    };
    let ids: Vec<_> = history.bodies[0].iter().enumerate().map(spawn).collect();
    for (run, bodies) in history.bodies.chunks_exact(TICKS).enumerate() {
        for (&id, (ours, _)) in ids.iter().zip(&bodies[0]).filter(|(_, (_, is_awake))| *is_awake) {
            server.teleport(id, motion(ours)).unwrap();
        }
        let mut time = Duration::ZERO;
        for tick in (run * TICKS..(run + 1) * TICKS).map(|tick| tick as u32) {
            for (seat, &id) in ids[..SKATERS].iter().enumerate() {
                let ours = history.inputs.get(&(seat, backspin::Tick(tick)));
                let (stick, push) = ours.map_or(([0; 2], 0), |it| (it.stick, it.push));
                server.set_input(id, SkaterInput { stick, push, ..<_>::default() }).unwrap();
            }
            let clock = Instant::now();
            server.step(Duration::from_secs(1) * tick / 60, &level);
            time += clock.elapsed();
        }
        times.extend((run * TICKS >= WARM_UP_FRAMES as usize).then_some(time));
    }
    times
}
