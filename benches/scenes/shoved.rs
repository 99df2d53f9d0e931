//! Equal bodies shoved at random about a walled floor: what the scenes of balls and crates share.

use backspin::dynamics::{Material, Motion};
use backspin::geometry::{Hull, Level, Piece, Shape};
use backspin::math::{Pose, Vec3};
use backspin::world::{BodyBuilder, BodyId, World, WorldConfig};

use super::noise;
use super::terrain::Mesh;

/// Ticks for the bodies to land and pick up speed before anything is timed.
pub const WARM_UP_TICKS: u32 = 300;
/// Ticks that are timed.
pub const TIMED_TICKS: u32 = 600;
/// Ticks for which each body keeps its force and torque.
pub const PUSH_TICKS: u32 = 30;
/// Ticks replayed by one rollback: a round trip of 400 ms.
pub const ROLLBACK_TICKS: u32 = 24;
/// Of each body, in kg.
pub const MASS: f32 = 1.0;
/// backspin's default, which the peers are given.
pub const GRAVITY: Vec3 = Vec3::new(0.0, -9.81, 0.0);
/// backspin's default, which the peers are given.
pub const TICK_SECONDS: f32 = 1.0 / 60.0;

const WALL_HEIGHT: f32 = 20.0;
const WALL_THICKNESS: f32 = 1.0;
const MAX_FORCE: f32 = 15.0;
const MAX_TORQUE: f32 = 3.0;

/// What a body is made of.
pub enum Form {
    Shape(Shape),
    Hull(Box<Hull>),
}

impl Form {
    pub fn is_ball(&self) -> bool {
        matches!(self, Self::Shape(Shape::Sphere { .. }))
    }
}

/// A scene, in terms that any engine can build.
pub struct Layout {
    /// The length of the floor's edge, in metres.
    pub side: f32,
    /// What does not move, each with its centre.
    pub solids: Vec<(Shape, Vec3)>,
    /// Ground that is made of triangles.
    pub mesh: Option<Mesh>,
    /// Of every body.
    pub form: Form,
    /// Of every body, solid and triangle.
    pub material: Material,
    pub starts: Vec<Vec3>,
    /// Whether the bodies get a [`Push`], or are left to gravity.
    pub is_shoved: bool,
}

impl Layout {
    pub fn bodies(&self) -> u32 {
        self.starts.len() as u32
    }

    pub fn level(&self) -> Level<'static> {
        let solids =
            self.solids.iter().map(|&(shape, centre)| Piece::solid(shape, Pose::at(centre)));
        let mesh = self.mesh.iter().map(|(vertices, triangles)| Piece::mesh(vertices, triangles));
        let pieces: Vec<_> =
            solids.chain(mesh).map(|piece| piece.with_material(self.material)).collect();
        Level::new(&pieces).unwrap()
    }

    pub fn body(&self) -> BodyBuilder {
        let mut body = BodyBuilder::new();
        match &self.form {
            Form::Shape(shape) => body.shape(*shape),
            Form::Hull(hull) => body.hull(hull),
        };
        body.mass(MASS).material(self.material);
        body
    }
}

/// A square floor at a height of zero, and then its four walls.
pub fn pen(side: f32) -> Vec<(Shape, Vec3)> {
    let cuboid = |x, y, z| Shape::Cuboid { half_extents: Vec3::new(x, y, z) };
    let (thick, high) = (WALL_THICKNESS / 2.0, WALL_HEIGHT / 2.0);
    let out = side / 2.0 + thick;
    let long = out + thick;
    let mut solids = vec![(cuboid(long, thick, long), Vec3::new(0.0, -thick, 0.0))];
    for out in [-out, out] {
        solids.push((cuboid(thick, high, long), Vec3::new(out, high, 0.0)));
        solids.push((cuboid(long, high, thick), Vec3::new(0.0, high, out)));
    }
    solids
}

/// The centre of a cell, in the smallest square grid over the floor that has `cells` of them.
pub fn on_grid(side: f32, cell: u32, cells: u32, height: f32) -> Vec3 {
    let columns = (cells - 1).isqrt() + 1;
    let centre = |index: u32| ((index as f32 + 0.5) / columns as f32 - 0.5) * side;
    Vec3::new(centre(cell % columns), height, centre(cell / columns))
}

/// What drives one body.
#[derive(Clone, Copy, Default)]
pub struct Push {
    pub force: Vec3,
    pub torque: Vec3,
}

impl Push {
    pub fn on(body: u32, tick: u32) -> Self {
        let draw = |axis| noise(body, tick / PUSH_TICKS * 4 + axis);
        Self {
            force: Vec3::new(draw(0), 0.0, draw(1)) * MAX_FORCE,
            torque: Vec3::new(draw(2), 0.0, draw(3)) * MAX_TORQUE,
        }
    }
}

/// The push on each body, drawn again only when it changes.
#[derive(Default)]
pub struct Pushes {
    pushes: Vec<Push>,
    /// How many times they had changed when they were drawn.
    drawn_for: Option<u32>,
}

impl Pushes {
    pub fn new(layout: &Layout) -> Self {
        let bodies = if layout.is_shoved { layout.starts.len() } else { 0 };
        Self { pushes: vec![Push::default(); bodies], drawn_for: None }
    }

    /// It is empty if the bodies are left to gravity.
    pub fn at(&mut self, tick: u32) -> &[Push] {
        if self.drawn_for != Some(tick / PUSH_TICKS) {
            self.drawn_for = Some(tick / PUSH_TICKS);
            for (body, push) in (0..).zip(&mut self.pushes) {
                *push = Push::on(body, tick);
            }
        }
        &self.pushes
    }
}

/// An engine that runs the scene.
pub trait Shoved {
    fn new(layout: &Layout) -> Self;

    /// Drives the bodies and steps, `ticks` times.
    fn run(&mut self, ticks: u32);

    /// The scene as it stands when timing starts.
    fn warmed_up(layout: &Layout) -> Self
    where
        Self: Sized,
    {
        let mut scene = Self::new(layout);
        scene.run(WARM_UP_TICKS);
        scene
    }
}

/// An engine that can also go back to an earlier tick.
pub trait Rewound: Shoved {
    /// All that a rollback needs.
    type Saved;

    fn save(&self) -> Self::Saved;

    fn restore(&mut self, saved: &Self::Saved);

    fn roll_back(&mut self, saved: &Self::Saved) {
        self.restore(saved);
        self.run(ROLLBACK_TICKS);
    }
}

/// The scene in backspin, with default settings but for sleeping, which is off in every engine.
pub struct Backspin {
    pub world: World<'static>,
    level: Level<'static>,
    pushes: Pushes,
}

impl Shoved for Backspin {
    fn new(layout: &Layout) -> Self {
        let (config, bodies) = (WorldConfig::new().with_sleeping(false), layout.starts.len());
        let body = layout.body();
        let mut world = World::new_with_parts(config, bodies, bodies * body.part_slots()).unwrap();
        for (id, &start) in (0..).zip(&layout.starts) {
            world.insert(BodyId(id), &body, Motion::at(start)).unwrap();
        }
        Self { world, level: layout.level(), pushes: Pushes::new(layout) }
    }

    fn run(&mut self, ticks: u32) {
        for _ in 0..ticks {
            for (id, push) in (0..).zip(self.pushes.at(self.world.tick().0)) {
                let mut body = self.world.body_mut(BodyId(id)).unwrap();
                body.apply_force(push.force).unwrap();
                body.apply_torque(push.torque).unwrap();
            }
            self.world.step(&self.level);
        }
    }
}

impl Rewound for Backspin {
    type Saved = Vec<u8>;

    fn save(&self) -> Vec<u8> {
        let mut saved = vec![0; self.world.saved_len()];
        let len = self.world.save(&mut saved).unwrap();
        saved.truncate(len);
        saved
    }

    fn restore(&mut self, saved: &Vec<u8>) {
        self.world.restore(saved).unwrap();
    }
}
