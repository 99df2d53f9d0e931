//! Bodies that hang one from another in empty space, the first from a fixed point at the origin.

use std::f32::consts::{FRAC_1_SQRT_2, FRAC_PI_2};

use backspin::dynamics::{Material, Motion};
use backspin::geometry::{Level, Shape};
use backspin::math::{Pose, Quat, Vec3, WorldPose, sin_cos};
use backspin::world::{Anchor, BodyBuilder, BodyId, Joint, World, WorldConfig};

use super::shoved::MASS;

/// Of every link.
pub const MATERIAL: Material = Material::new(0.0, 0.5);
/// In the world, and in the frame of each link that starts in the plane across it.
pub const HINGE_AXIS: Vec3 = Vec3::Z;

/// From one joint of a chain to the next, in metres.
const PITCH: f32 = 0.5;
const LINK_RADIUS: f32 = 0.05;
const LOAD_RADIUS: f32 = 0.25;
const BOB_RADIUS: f32 = 0.1;

/// A body, and the joint that it hangs from.
pub struct Link {
    pub shape: Shape,
    pub mass: f32,
    pub start: Pose,
    /// The joint's frame in this link's.
    pub own: Pose,
    /// The same in the frame of the link before, or of the world.
    pub other: Pose,
}

/// A scene, in terms that any engine can build. Links collide, unless a joint is between them.
#[derive(Default)]
pub struct Chain {
    pub links: Vec<Link>,
    /// Whether the joints are hinges, or ball joints.
    pub is_hinged: bool,
    /// From the first joint to the last, in metres.
    pub length: f32,
    /// Where the next link's joint would be.
    end: Vec3,
}

impl Chain {
    /// Capsules that start at rest in a quarter turn of a helix, so that they swing in no one plane.
    /// It dips at 45 degrees. From level the end whips round, and not every engine holds together.
    pub fn swinging(links: u32) -> Self {
        let heading = |link| sin_cos(FRAC_PI_2 * link as f32 / links as f32);
        Self::of_capsules(
            (0..links).map(heading).map(|(z, x)| Vec3::new(x, -1.0, z) * FRAC_1_SQRT_2),
        )
    }

    /// Capsules in a straight line, and at their end a ball of `load` times the mass of one.
    pub fn loaded(links: u32, load: f32, direction: Vec3) -> Self {
        let mut chain = Self::of_capsules((0..links).map(|_| direction));
        chain.hang(Shape::Sphere { radius: LOAD_RADIUS }, load * MASS, direction * LOAD_RADIUS);
        chain
    }

    /// A ball that starts level with its hinge, `length` metres from it.
    pub fn pendulum(length: f32) -> Self {
        let mut chain = Self { is_hinged: true, ..Self::default() };
        chain.hang(Shape::Sphere { radius: BOB_RADIUS }, MASS, Vec3::X * length);
        chain
    }

    fn of_capsules(directions: impl Iterator<Item = Vec3>) -> Self {
        let shape = Shape::Capsule { radius: LINK_RADIUS, half_height: PITCH / 2.0 - LINK_RADIUS };
        let mut chain = Self::default();
        for direction in directions {
            chain.hang(shape, MASS, direction * (PITCH / 2.0));
            chain.length += PITCH;
        }
        chain
    }

    /// Adds a link whose centre is `arm` from its joint, with its y axis towards that.
    fn hang(&mut self, shape: Shape, mass: f32, arm: Vec3) {
        let rotation = Quat::from_rotation_arc(Vec3::Y, -arm / arm.length());
        let (start, joint) = (Pose::new(self.end + arm, rotation), Pose::new(self.end, rotation));
        let within = |it: Pose| Pose::new(it.to_local(self.end), it.rotation.inverse() * rotation);
        let other = self.links.last().map_or(joint, |last| within(last.start));
        self.links.push(Link { shape, mass, start, own: Pose::at(Vec3::Y * arm.length()), other });
        self.end += arm * 2.0;
    }
}

/// An engine that runs the scene.
pub trait Swung {
    fn new(chain: &Chain) -> Self;

    fn run(&mut self, ticks: u32);
}

/// The scene in backspin, with default settings but for sleeping, which is off in every engine.
pub struct Backspin {
    pub world: World<'static>,
    level: Level<'static>,
}

impl Swung for Backspin {
    fn new(chain: &Chain) -> Self {
        let (config, links) = (WorldConfig::new().with_sleeping(false), chain.links.len());
        let mut world = World::new_with_parts(config, links, links * Joint::PART_SLOTS).unwrap();
        for (id, link) in (0_u32..).zip(&chain.links) {
            let anchor = match id.checked_sub(1) {
                Some(before) => Anchor::Body(BodyId(before), link.other),
                None => Anchor::Level(WorldPose::from(link.other)),
            };
            let joint = if chain.is_hinged {
                Joint::hinge(link.own, anchor, HINGE_AXIS)
            } else {
                Joint::ball(link.own, anchor, Vec3::Y)
            };
            let mut body = BodyBuilder::new();
            body.shape(link.shape).mass(link.mass).material(MATERIAL).joint(joint);
            let motion = Motion::at(link.start.position).with_rotation(link.start.rotation);
            world.insert(BodyId(id), &body, motion).unwrap();
        }
        Self { world, level: Level::empty() }
    }

    fn run(&mut self, ticks: u32) {
        for _ in 0..ticks {
            self.world.step(&self.level);
        }
    }
}
