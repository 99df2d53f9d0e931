//! What the tests build their worlds from.

use std::f32::consts::TAU;

use backspin::control::{SkaterController, SkaterInput, SkaterState};
use backspin::dynamics::{Material, Motion};
use backspin::geometry::{Hull, Level, Part, Piece, Shape};
use backspin::math::{Pose, Position, Quat, Rng, Vec3};
use backspin::world::{Body, BodyBuilder, BodyId, Event, World, WorldConfig};

pub const G: f32 = 9.81;
pub const DT: f32 = 1.0 / 60.0;
pub const BALL: BodyId = BodyId(0);
pub const ICE: Material = Material::new(0.0, 0.0);
pub const ELASTIC: Material = Material::new(1.0, 0.0);

pub fn v(x: f32, y: f32, z: f32) -> Vec3 {
    Vec3::new(x, y, z)
}

pub fn ball(radius: f32, material: Material) -> BodyBuilder {
    BodyBuilder::new().sphere(radius).material(material).clone()
}

pub fn weightless() -> WorldConfig {
    WorldConfig::new().with_gravity(Vec3::ZERO)
}

/// A world of equal bodies, with ids counting from zero.
pub fn world_of(config: WorldConfig, body: &BodyBuilder, motions: &[Motion]) -> World<'static> {
    let mut world = World::new_with_parts(config, motions.len() + 1, 256).unwrap();
    for (motion, id) in motions.iter().zip(0..) {
        world.insert(BodyId(id), body, *motion).unwrap();
    }
    world
}

pub fn lone(body: &BodyBuilder, motion: Motion) -> World<'static> {
    world_of(WorldConfig::new(), body, &[motion])
}

pub fn motion(world: &World<'_>, id: u32) -> Motion {
    world.body(BodyId(id)).unwrap().motion()
}

pub fn run(world: &mut World<'_>, level: &Level<'_>, ticks: u32) {
    (0..ticks).for_each(|_| world.step(level));
}

pub fn cuboid(center: Vec3, half_extents: Vec3) -> Piece<'static> {
    Piece::solid(Shape::Cuboid { half_extents }, Pose::at(center))
}

/// A closed room of planes, from the floor at y = 0 up to twice its half width.
pub fn room(half_width: f32, material: Material) -> Level<'static> {
    let middle = Vec3::Y * half_width;
    let walls = [Vec3::X, -Vec3::X, Vec3::Y, -Vec3::Y, Vec3::Z, -Vec3::Z]
        .map(|normal| Piece::plane(middle - normal * half_width, normal).with_material(material));
    Level::new(&walls).unwrap()
}

#[derive(Default, Clone)]
pub struct Mesh {
    pub vertices: Vec<Vec3>,
    pub triangles: Vec<[u32; 3]>,
}

impl Mesh {
    /// Unit cells from `-half` to `half` on x and z.
    pub fn grid(half: i32, height: impl Fn(f32, f32) -> f32) -> Self {
        let mut mesh = Self::default();
        for (x, z) in (-half..half).flat_map(|x| (-half..half).map(move |z| (x as f32, z as f32))) {
            let corners = [(x, z), (x + 1.0, z), (x + 1.0, z + 1.0), (x, z + 1.0)];
            mesh.quad(corners.map(|(x, z)| v(x, height(x, z), z)));
        }
        mesh
    }

    /// A flat floor of square cells, which goes at least `reach` each way from the origin.
    pub fn flat(cell: f32, reach: f32) -> Self {
        let mut mesh = Self::grid((reach / cell).ceil() as i32, |_, _| 0.0);
        mesh.vertices.iter_mut().for_each(|vertex| *vertex *= cell);
        mesh
    }

    /// A flat disc of triangles that all meet at the origin.
    pub fn fan(triangles: u32, radius: f32) -> Self {
        let rim = |i: u32| yaw(TAU * (i % triangles) as f32 / triangles as f32) * Vec3::X * radius;
        let mut mesh = Self::default();
        (0..triangles).for_each(|i| mesh.triangle([Vec3::ZERO, rim(i), rim(i + 1)]));
        mesh
    }

    pub fn triangle(&mut self, corners: [Vec3; 3]) {
        let first = self.vertices.len() as u32;
        self.vertices.extend(corners);
        self.triangles.push([first, first + 1, first + 2]);
    }

    pub fn quad(&mut self, [a, b, c, d]: [Vec3; 4]) {
        self.triangle([a, b, c]);
        self.triangle([a, c, d]);
    }

    pub fn moved(mut self, pose: Pose) -> Self {
        self.vertices.iter_mut().for_each(|vertex| *vertex = pose.to_world(*vertex));
        self
    }

    pub fn piece(&self) -> Piece<'_> {
        Piece::mesh(&self.vertices, &self.triangles)
    }

    pub fn level(&self, material: Material) -> Level<'static> {
        Level::new(&[self.piece().with_material(material)]).unwrap()
    }
}

pub fn point_within(rng: &mut Rng, reach: f32) -> Vec3 {
    v(rng.range(-reach, reach), rng.range(-reach, reach), rng.range(-reach, reach))
}

pub fn rotation(rng: &mut Rng) -> Quat {
    Quat::from_axis_angle(rng.direction(), rng.range(0.0, TAU))
}

#[track_caller]
pub fn assert_near(actual: impl Into<f64>, expected: impl Into<f64>, tolerance: f32) {
    let (actual, expected, tolerance) = (actual.into(), expected.into(), f64::from(tolerance));
    assert!(
        (actual - expected).abs() <= tolerance,
        "{actual} is not within {tolerance} of {expected}"
    );
}

#[track_caller]
pub fn assert_close(actual: impl Into<Position>, expected: impl Into<Position>, tolerance: f32) {
    let (actual, expected) = (actual.into(), expected.into());
    assert!(
        actual.distance(expected) <= tolerance,
        "{actual:?} is not within {tolerance} of {expected:?}"
    );
}

pub fn block(half_extents: Vec3) -> BodyBuilder {
    BodyBuilder::new().cuboid(half_extents).clone()
}

/// A cube with sides of 1 m.
pub fn cube() -> BodyBuilder {
    block(Vec3::splat(0.5))
}

/// A ball and a box on the ends of a thin rod, with its centre of mass off its origin.
pub fn hammer() -> BodyBuilder {
    let parts = [
        Part::new(Shape::Capsule { radius: 0.08, half_height: 0.5 }, Pose::IDENTITY, 0.5),
        Part::new(Shape::Sphere { radius: 0.15 }, Pose::at(Vec3::Y * -0.5), 0.5),
        Part::new(Shape::Cuboid { half_extents: v(0.3, 0.12, 0.12) }, Pose::at(Vec3::Y * 0.5), 2.0),
    ];
    BodyBuilder::new().compound(parts).clone()
}

pub fn box_corners(half_extents: Vec3) -> [Vec3; 8] {
    let sign = |corner: usize, bit: usize| if corner >> bit & 1 == 0 { -1.0 } else { 1.0 };
    std::array::from_fn(|it| v(sign(it, 0), sign(it, 1), sign(it, 2)) * half_extents)
}

/// The hull of a tetrahedron and some more points, `count` in all, on an ellipsoid of at most this radius.
pub fn rock(rng: &mut Rng, count: usize, radius: f32) -> Hull {
    let (radii, turn) = (v(1.0, rng.range(0.5, 1.0), rng.range(0.5, 1.0)) * radius, rotation(rng));
    let spread = [0, 3, 5, 6].map(|corner| turn * box_corners(Vec3::splat(0.577))[corner]);
    let points = spread.into_iter().chain(std::iter::repeat_with(|| rng.direction()));
    Hull::new(&points.take(count).map(|it| it * radii).collect::<Vec<_>>()).unwrap()
}

pub fn floor() -> Level<'static> {
    Level::floor(Material::DEFAULT).unwrap()
}

pub fn awake() -> WorldConfig {
    WorldConfig::new().with_sleeping(false)
}

/// Steps, and returns the events.
pub fn collect(world: &mut World<'_>, level: &Level<'_>, ticks: u32) -> Vec<Event> {
    let step = |_| {
        world.step(level);
        world.events().collect::<Vec<_>>()
    };
    (0..ticks).flat_map(step).collect()
}

pub fn yaw(angle: f32) -> Quat {
    Quat::from_axis_angle(Vec3::Y, angle)
}

/// Inserts a body with the id after the greatest.
pub fn add(world: &mut World<'_>, body: &BodyBuilder, motion: Motion) -> BodyId {
    let id = BodyId(world.bodies().last().map_or(0, |last| last.id().0 + 1));
    world.insert(id, body, motion).unwrap();
    id
}

/// The way from the world's origin to a body's.
pub fn place(body: &Body) -> Vec3 {
    body.position() - Position::ORIGIN
}

pub fn place_of(world: &World<'_>, id: BodyId) -> Vec3 {
    place(world.body(id).unwrap())
}

/// How far a ball, capsule or box reaches from its origin along a unit vector.
pub fn extent(body: &Body, direction: Vec3) -> f32 {
    let local = (body.motion().rotation.inverse() * direction).abs();
    match body.shape() {
        Some(Shape::Sphere { radius }) => radius,
        Some(Shape::Capsule { radius, half_height }) => radius + half_height * local.y,
        Some(Shape::Cuboid { half_extents }) => half_extents.dot(local),
        other => panic!("no extent is known for {other:?}"),
    }
}

/// No point of the body moves faster than this.
pub fn top_speed(body: &Body) -> f32 {
    body.velocity().length() + body.spin().length() * body.bounding_radius()
}

/// How many bodies are awake, movers aside.
pub fn count_awake(world: &World<'_>) -> usize {
    world.bodies().filter(|body| !body.is_asleep() && !body.is_mover()).count()
}

/// Steps until all bodies sleep, and returns how many ticks that took. It must be at most `limit`.
#[track_caller]
pub fn run_to_sleep(world: &mut World<'_>, level: &Level<'_>, limit: u32, case: &str) -> u32 {
    for tick in 1..=limit {
        world.step(level);
        if count_awake(world) == 0 {
            return tick;
        }
    }
    let fastest = world.bodies().map(top_speed).fold(0.0, f32::max);
    panic!("{case}: {} awake after {limit} ticks, at up to {fastest} m/s", count_awake(world));
}

/// Another world, restored from a save of this one.
pub fn restored(world: &World<'_>) -> World<'static> {
    let mut copy = World::new_with_parts(WorldConfig::new(), world.len(), 256).unwrap();
    copy.restore(&crate::state::saved(world)).unwrap();
    copy
}

/// A body under the default skater controller.
pub struct Skater {
    pub id: BodyId,
    state: SkaterState,
}

impl Skater {
    const CONTROLLER: SkaterController = SkaterController::new();

    /// Adds one that stands on a floor at y = 0, and rolls along +x.
    pub fn add(world: &mut World<'_>, x: f32, z: f32, speed: f32) -> Self {
        let start =
            Motion::at(v(x, 0.9, z)).with_rotation(yaw(TAU / 4.0)).with_velocity(Vec3::X * speed);
        let id = add(world, Self::CONTROLLER.body(&mut BodyBuilder::new()), start);
        Self { id, state: SkaterState::default() }
    }

    pub fn drive(&mut self, world: &mut World<'_>, level: &Level<'_>, input: SkaterInput) {
        let mut view = world.view(self.id, level, Self::CONTROLLER.reach()).unwrap();
        Self::CONTROLLER.drive(&mut view, &mut self.state, input).unwrap();
    }
}
