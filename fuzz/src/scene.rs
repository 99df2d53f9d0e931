//! Levels and bodies from the whole of every allowed range.

use backspin::dynamics::{MassProperties, Material, Motion};
use backspin::geometry::{Aabb, Hull, Layers, Level, Part, Piece, Shape, ZoneEffect};
use backspin::math::{Mat3, Pose, Vec3};
use backspin::world::{Anchor, BodyBuilder, BodyId, Easing, Joint, Mover, WorldConfig};

use crate::draw::Draw;
use crate::hull;
use crate::joint::Frames;

/// The most part slots that one drawn body takes, with three hulls and eight joints.
pub const MOST_PARTS: usize = 40 + 3 * 32 + 8 * Joint::PART_SLOTS;

/// Where a scene is and how large, so that the things in it meet.
#[derive(Clone, Copy, Debug)]
pub struct Stage {
    pub center: Vec3,
    pub scale: f32,
}

/// Vertices and the triangles between them.
#[derive(Debug)]
pub struct Mesh {
    pub vertices: Vec<Vec3>,
    pub triangles: Vec<[u32; 3]>,
}

impl Stage {
    pub fn draw(draw: &mut Draw) -> Self {
        let distance = draw.pick(&[0.0, 0.0, 0.0, 0.0, 100.0, 9e3, 1e5, 9.8e5]);
        Self { center: draw.vector(distance), scale: draw.mostly(1.0, 0.01, 1e4) }
    }

    pub fn config(&self, draw: &mut Draw) -> WorldConfig {
        let reach = draw.pick(&[2e6, 2e6, 1e4, 5.0 * self.scale]);
        let Aabb { min, max } = Aabb::around(self.center, reach);
        let config = WorldConfig::new()
            .with_bounds(Aabb::new(min.max(Vec3::splat(-9.9e5)), max.min(Vec3::splat(9.9e5))))
            .with_tick_rate(draw.pick(&[20, 20, 60, 60, 97, 240]))
            .with_sleeping(!draw.one_in(4));
        if !draw.one_in(4) {
            return config;
        }
        config
            .with_gravity(draw.vector(1.0) * draw.decades(1e-3, 5e3))
            .with_up(draw.direction())
            .with_bounce_threshold(draw.pick(&[0.0, 1.0, 100.0]))
    }

    pub fn point(&self, draw: &mut Draw) -> Vec3 {
        let point = self.center + draw.vector(2.0 * self.scale);
        point.min(Vec3::splat(1e6)).max(Vec3::splat(-1e6))
    }

    pub fn pose(&self, draw: &mut Draw) -> Pose {
        Pose::new(self.point(draw), draw.rotation())
    }

    pub fn motion(&self, draw: &mut Draw) -> Motion {
        let Pose { position, rotation } = self.pose(draw);
        let motion = Motion::at(position).with_rotation(rotation);
        if !draw.one_in(2) {
            return motion;
        }
        motion
            .with_velocity(draw.direction() * draw.mostly(5.0, 1e-3, 1e4))
            .with_spin(draw.direction() * draw.mostly(1.0, 1e-3, 1e6))
    }

    pub fn shape(&self, draw: &mut Draw) -> Shape {
        let form = draw.below(4);
        let mut length = || (self.scale * draw.mostly(0.5, 0.01, 10.0)).clamp(0.01, 1e4);
        match form {
            0 => Shape::Sphere { radius: length() },
            1 => Shape::Cuboid { half_extents: Vec3::new(length(), length(), length()) },
            2 => Shape::Capsule { radius: length(), half_height: length() - 0.01 },
            _ => Shape::Cylinder { radius: length(), half_height: length() },
        }
    }

    /// One time in `odds`, unless its points are refused.
    pub fn hull(&self, draw: &mut Draw, odds: usize) -> Option<Hull> {
        draw.one_in(odds).then(|| Hull::new(&hull::points(draw, self.scale)).ok())?
    }

    /// A pose in a body's frame.
    fn local_pose(&self, draw: &mut Draw) -> Pose {
        Pose::new(draw.vector(self.scale), draw.rotation())
    }

    fn mass_properties(&self, draw: &mut Draw) -> Option<MassProperties> {
        let mass = draw.mostly(1.0, 1e-4, 1e9);
        let moments = [(); 3].map(|()| mass * self.scale.powi(2) * draw.mostly(0.1, 1e-4, 100.0));
        let inertia = Mat3::from_diagonal(moments.into()).rotated(draw.rotation());
        MassProperties::new(mass, draw.vector(0.5 * self.scale), inertia).ok()
    }

    /// A body that may own joints, to the level or to any of `partners`. Their frames seldom agree.
    pub fn joined_body(&self, draw: &mut Draw, partners: &[u32]) -> BodyBuilder {
        let mut body = self.body(draw);
        for _ in 0..draw.pick(&[0, 0, 0, 0, 0, 0, 0, 0, 1, 1, 1, 1, 1, 2, 2, 8]) {
            let other = if draw.one_in(4) {
                Anchor::Level(self.pose(draw).into())
            } else {
                Anchor::Body(BodyId(draw.pick(partners)), self.local_pose(draw))
            };
            let (own, scale) = (self.local_pose(draw), self.scale);
            body.joint(Frames { own, other, apart: scale, scale }.any(draw));
        }
        body
    }

    /// It may still be refused, as a needle is for its inertia, or a mover for its speed.
    pub fn body(&self, draw: &mut Draw) -> BodyBuilder {
        let mut body = BodyBuilder::new();
        body.shape(self.shape(draw)).mass(draw.mostly(1.0, 1e-4, 1e9)).material(material(draw));
        if draw.one_in(4) {
            let most = draw.pick(&[4, 4, 4, 24]);
            body.compound((0..=draw.below(most)).map(|_| {
                let pose = self.local_pose(draw);
                Part::new(self.shape(draw), pose, draw.mostly(1.0, 1e-4, 1e9))
            }));
        }
        if let Some(hull) = self.hull(draw, 5) {
            body.hull(&hull);
        }
        if let Some(hull) = self.hull(draw, 10) {
            for _ in 0..=draw.below(2) {
                body.add_hull(&hull, self.local_pose(draw), draw.mostly(1.0, 1e-4, 1e9));
            }
        }
        if let Some(mass) = draw.one_in(8).then(|| self.mass_properties(draw)).flatten() {
            body.mass_properties(mass);
        }
        if draw.one_in(10) {
            body.lock_translation(draw.any());
        }
        match draw.below(10) {
            4 => body.lock_rotation(draw.any()),
            5 => body.damping(draw.decades(1e-2, 1e4), draw.decades(1e-2, 1e4)),
            6 => body.gravity_scale(100.0 * draw.signed()),
            7 => body.layers(Layers::new(draw.below(4) as u32, draw.below(4) as u32)),
            8 | 9 => body.mover(&self.mover(draw)),
            _ => &mut body,
        };
        match draw.below(8) {
            6 => body.sensor(),
            7 => body.sensor_parts(draw.list(3, |draw| (self.shape(draw), self.local_pose(draw)))),
            _ => &mut body,
        };
        body
    }

    fn mover(&self, draw: &mut Draw) -> Mover {
        let ticks = |draw: &mut Draw| draw.pick(&[10, 1, 2, 4, 30, 1_000_000]);
        let (start, travel) = (self.pose(draw), draw.vector(2.0 * self.scale));
        let mover = match draw.below(5) {
            0 => Mover::lift(start, travel, ticks(draw), ticks(draw)),
            1 => Mover::turntable(start, draw.direction(), 4 + draw.below(100) as u32),
            2 => Mover::flipper(start, draw.direction(), 3.0 * draw.signed(), ticks(draw), 2),
            3 => Mover::crusher(start, travel, ticks(draw), ticks(draw), 3),
            _ => {
                let ends = draw.list(4, |draw| self.pose(draw)).into_iter().chain([start]);
                ends.fold(Mover::path(start), |path, end| {
                    let easing = draw.pick(&[Easing::Steady, Easing::Smooth, Easing::Falling]);
                    path.to(end, ticks(draw), easing)
                })
            }
        };
        if draw.one_in(4) { mover.with_phase(draw.any()) } else { mover }
    }

    /// A soup of triangles that share corners, some of them slivers or with no area.
    pub fn mesh(&self, draw: &mut Draw, most_triangles: usize) -> Mesh {
        let count = 3 + draw.below(most_triangles);
        let vertices = (0..count).map(|_| self.point(draw)).collect();
        let triangles =
            draw.list(most_triangles, |draw| [(); 3].map(|()| draw.below(count) as u32));
        Mesh { vertices, triangles }
    }

    /// Any piece but a mesh, which may be the `hull`.
    pub fn piece<'a>(&self, draw: &mut Draw, hull: Option<&'a Hull>) -> Piece<'a> {
        let piece = match (draw.below(6), hull) {
            (1, Some(hull)) => Piece::hull(hull, self.pose(draw)),
            (0 | 1, _) => Piece::solid(self.shape(draw), self.pose(draw)),
            (2, _) => Piece::plane(self.point(draw), draw.direction()),
            (form, _) => {
                let effect = match form {
                    3 => ZoneEffect::None,
                    4 => ZoneEffect::Boost(draw.direction() * draw.decades(0.1, 9_999.0)),
                    _ => ZoneEffect::Mud(draw.decades(0.1, 1e4)),
                };
                Piece::zone(self.shape(draw), self.pose(draw), effect)
            }
        };
        piece
            .with_material(material(draw))
            .with_kick(draw.mostly(0.0, 1e-3, 1e3))
            .with_conveyor(belt(draw))
            .with_layers(draw.pick(&[1, 1, 2, 3]))
    }

    /// A floor, some triangles, and a few other pieces.
    pub fn level(&self, draw: &mut Draw) -> Level<'static> {
        let (mesh, hull) = (self.mesh(draw, 6), self.hull(draw, 2));
        let mut pieces = draw.list(6, |draw| self.piece(draw, hull.as_ref()));
        pieces.push(Piece::mesh(&mesh.vertices, &mesh.triangles).with_material(material(draw)));
        let floor = Piece::plane(self.center - Vec3::Y * 1.5 * self.scale, Vec3::Y);
        pieces.push(floor.with_conveyor(belt(draw)));
        crate::show(&pieces);
        Level::new(&pieces).expect("every piece is in range")
    }
}

/// A conveyor's velocity, which is mostly zero.
pub fn belt(draw: &mut Draw) -> Vec3 {
    if draw.one_in(8) { draw.direction() * draw.mostly(2.0, 1e-3, 299.9) } else { Vec3::ZERO }
}

pub fn material(draw: &mut Draw) -> Material {
    if !draw.one_in(2) {
        return Material::DEFAULT;
    }
    Material::new(draw.fraction(), draw.decades(0.01, 100.0) - 0.01)
}
