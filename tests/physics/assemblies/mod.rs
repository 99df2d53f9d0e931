//! Joined bodies, and the chain and the ragdoll that their tests share.

mod blows;
mod loads;
mod state;

use backspin::dynamics::Motion;
use backspin::math::{Pose, Quat, Rng, Vec3};
use backspin::world::{BodyBuilder, BodyId, Joint, World, WorldConfig};

use crate::joints::{POST, on};
use crate::scene::*;

const LINK: f32 = 0.5;

fn roomy(config: WorldConfig) -> World<'static> {
    World::new_with_parts(config, 128, 256 * Joint::PART_SLOTS).unwrap()
}

/// Twenty capsules of 1 kg that run from the origin along `direction`, and then a ball of this mass.
fn chain(config: WorldConfig, direction: Vec3, weight: f32, is_anchored: bool) -> World<'static> {
    let (mut world, half) = (roomy(config), Vec3::Y * 0.5 * LINK);
    let rotation = Quat::from_rotation_arc(Vec3::Y, direction);
    for id in 0..=20 {
        let mut link = BodyBuilder::new();
        if id < 20 {
            link.capsule(0.05, 0.5 * LINK - 0.05)
        } else {
            link.sphere(0.24).mass(weight)
        };
        if id > 0 || is_anchored {
            link.joint(Joint::ball(
                Pose::at(-half),
                if id == 0 { POST } else { on(id - 1, half) },
                Vec3::Y,
            ));
        }
        add(
            &mut world,
            &link,
            Motion::at(direction * LINK * (id as f32 + 0.5)).with_rotation(rotation),
        );
    }
    world
}

/// Nine capsules with limited joints, whose ids start at `first`.
fn ragdoll(first: u32, at: Vec3, rng: &mut Rng) -> Vec<(BodyId, BodyBuilder, Motion)> {
    let (turn, velocity) = (rotation(rng), rng.direction() * rng.range(0.0, 15.0));
    let mut parts =
        vec![(BodyId(first), BodyBuilder::new().capsule(0.16, 0.2).mass(35.0).clone(), Vec3::ZERO)];
    for root in [v(-0.28, 0.3, 0.0), v(0.28, 0.3, 0.0), v(-0.1, -0.36, 0.0), v(0.1, -0.36, 0.0)] {
        let (top, upper) = (Pose::at(Vec3::Y * 0.18), first + parts.len() as u32);
        let shoulder =
            Joint::ball(top, on(first, root), Vec3::Y).with_swing_limit(1.2).with_limits(-0.5, 0.5);
        let elbow = Joint::hinge(top, on(upper, -top.position), Vec3::X).with_limits(0.0, 2.2);
        for (joint, step) in [(shoulder, 0), (elbow, 1)] {
            let limb = BodyBuilder::new()
                .capsule(0.06, 0.12)
                .mass(4.0)
                .damping(0.1, 1.0)
                .joint(joint)
                .clone();
            parts.push((
                BodyId(upper + step),
                limb,
                root - top.position * (1.0 + 2.0 * step as f32),
            ));
        }
    }
    let placed = |(id, body, place): (_, _, Vec3)| {
        (id, body, Motion::at(at + turn * place).with_rotation(turn).with_velocity(velocity))
    };
    parts.into_iter().map(placed).collect()
}
