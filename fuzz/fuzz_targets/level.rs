//! Any pieces are refused, or make a level whose tree finds what a search of every piece finds.

#![no_main]

use backspin::dynamics::Material;
use backspin::geometry::{Level, LevelError, LevelHit, LevelSlot, Piece, Shape, ZoneEffect};
use backspin::math::{Pose, Quat, Vec3};
use backspin_fuzz::draw::Draw;
use backspin_fuzz::scene::{Mesh, Stage};
use backspin_fuzz::script::{Operation, assert_valid, cast, roomy_world};
use backspin_fuzz::show;

libfuzzer_sys::fuzz_target!(|bytes: &[u8]| check(&mut Draw::new(bytes)));

fn check(draw: &mut Draw) {
    let stage = Stage::draw(draw);
    let queries = draw.list(6, |draw| Query::draw(draw, &stage));
    let mesh = wild_mesh(draw, &stage);
    let hull = stage.hull(draw, 2);
    let others = draw.list(6, |draw| {
        if draw.one_in(8) { wild_piece(draw, &stage) } else { stage.piece(draw, hull.as_ref()) }
    });
    let pieces = [&others[..], &[Piece::mesh(&mesh.vertices, &mesh.triangles)]].concat();
    show(&pieces);

    let needed = Level::slots_needed(&pieces);
    let mut slots = vec![LevelSlot::EMPTY; needed];
    let level = match Level::new(&pieces) {
        Ok(level) => level,
        Err(error) => return assert_eq!(Level::new_in(&pieces, &mut slots).err(), Some(error)),
    };
    if let Some(too_few) = slots.get_mut(1..) {
        assert_eq!(Level::new_in(&pieces, too_few).err(), Some(LevelError::NoRoom { needed }));
    }
    let borrowed = Level::new_in(&pieces, &mut slots).unwrap();
    assert_eq!((borrowed.digest(), borrowed.bounds()), (level.digest(), level.bounds()));

    let triangles = mesh.triangles.chunks(1).map(|one| Piece::mesh(&mesh.vertices, one));
    let singles = others.iter().copied().chain(triangles).map(|it| Level::new(&[it]).unwrap());
    let singles: Vec<_> = singles.collect();
    for query in queries {
        show(&query);
        let hit = query.ask(&level);
        assert_eq!(query.ask(&borrowed), hit);
        let mut each: Vec<_> = singles.iter().filter_map(|single| query.ask(single)).collect();
        each.sort_by(|a, b| a.distance.total_cmp(&b.distance));
        // Two pieces may tie, so only the distances are compared.
        let distance = hit.map(|hit| hit.distance);
        let agree = if query.may_rest(&level) {
            // What a shape rests on may hide other pieces, and too many supports stop it at once.
            distance.is_none_or(|tree| tree == 0.0 || each.iter().any(|it| it.distance == tree))
        } else {
            distance == each.first().map(|hit| hit.distance)
        };
        assert!(agree, "{query:?}: the tree gives {hit:?}, and a search {each:?}");
        if let Some(hit) = hit.filter(|hit| hit.piece == Some(others.len() as u32)) {
            let corners = mesh.triangles[hit.triangle as usize].map(|i| mesh.vertices[i as usize]);
            query.assert_is_near(hit, corners);
        }
    }

    let config = stage.config(draw);
    let (mut world, mut spare) = (roomy_world(config, 0), roomy_world(config, 0));
    for operation in cast(draw, &stage).iter().take(2).chain([&Operation::Step; 4]) {
        show(operation);
        operation.apply(&mut world, &level);
        assert_valid(&world, &mut spare);
    }
}

/// A soup, a heap of copies, or a row whose sizes grow so fast that a tree over it is lopsided.
fn wild_mesh(draw: &mut Draw, stage: &Stage) -> Mesh {
    let mut mesh = stage.mesh(draw, 40);
    if draw.one_in(4) {
        let (corners, growth) = ([(); 3].map(|()| draw.vector(1e6)), 1.0 - 0.9 * draw.fraction());
        for step in 0..draw.below(200) {
            let first = mesh.vertices.len() as u32;
            mesh.vertices.extend(corners.map(|corner| corner * growth.powi(step as i32)));
            mesh.triangles.push([first, first + 1, first + 2]);
        }
    }
    if draw.one_in(4) {
        let vertex = draw.below(mesh.vertices.len());
        mesh.vertices[vertex] = wild_vector(draw);
    }
    if draw.one_in(32) {
        mesh.triangles.push(draw.any());
    }
    mesh
}

fn wild_vector(draw: &mut Draw) -> Vec3 {
    Vec3::new(draw.hostile(), draw.hostile(), draw.hostile())
}

/// A piece with one value that may be out of range, or only just in it.
fn wild_piece(draw: &mut Draw, stage: &Stage) -> Piece<'static> {
    let (shape, pose, vector) = (stage.shape(draw), stage.pose(draw), wild_vector(draw));
    let Vec3 { x, y, z } = vector;
    match draw.below(11) {
        0 => Piece::plane(pose.position, vector),
        1 => Piece::plane(vector, draw.direction()),
        2 => Piece::solid(Shape::Cuboid { half_extents: vector }, pose),
        3 => Piece::solid(Shape::Capsule { radius: x, half_height: y }, pose),
        4 => Piece::solid(shape, Pose { position: vector, ..pose }),
        5 => Piece::solid(shape, Pose { rotation: Quat::from_xyzw(x, y, z, 1.0), ..pose }),
        6 => Piece::solid(shape, pose).with_material(Material::new(x, y)).with_kick(z),
        7 => Piece::zone(shape, pose, ZoneEffect::Boost(vector)),
        8 => Piece::solid(Shape::Cylinder { radius: x, half_height: y }, pose),
        9 => Piece::solid(shape, pose).with_conveyor(vector),
        _ => Piece::zone(shape, pose, ZoneEffect::Mud(x)),
    }
}

#[derive(Debug)]
struct Query {
    form: Form,
    from: Pose,
    to: Vec3,
    mask: u32,
}

#[derive(Debug)]
enum Form {
    Ray,
    Sweep(Shape),
    Nearest { within: f32 },
}

impl Query {
    fn draw(draw: &mut Draw, stage: &Stage) -> Self {
        let form = match draw.below(3) {
            0 => Form::Ray,
            1 => Form::Sweep(stage.shape(draw)),
            _ => Form::Nearest { within: draw.mostly(stage.scale, 1e-3, 1e6) },
        };
        let to = if draw.one_in(8) { draw.vector(1e6) } else { stage.point(draw) };
        Self { form, from: stage.pose(draw), to, mask: draw.pick(&[u32::MAX, 1, 2]) }
    }

    fn ask(&self, level: &Level<'_>) -> Option<LevelHit> {
        let Self { from, to, mask, .. } = *self;
        let hit = match self.form {
            Form::Ray => level.cast_ray(from.position, to, mask),
            Form::Sweep(shape) => level.sweep(&shape, from, to, mask),
            Form::Nearest { within } => level.nearest(from.position, within, mask),
        };
        hit.expect("the query is in range").inspect(|hit| {
            assert!(hit.distance.is_finite() && hit.point.is_finite(), "{hit:?}");
            assert!((hit.normal.length() - 1.0).abs() < 1e-3, "{hit:?}");
        })
    }

    /// Whether it sweeps a shape that starts within a millimetre of the level.
    fn may_rest(&self, level: &Level<'_>) -> bool {
        let Form::Sweep(shape) = self.form else { return false };
        let grow = |size: f32| (size + 1e-3 + 1e-6 * size).min(1e4);
        let grown = match shape {
            Shape::Sphere { radius } => Shape::Sphere { radius: grow(radius) },
            Shape::Capsule { radius, half_height } => {
                Shape::Capsule { radius: grow(radius), half_height }
            }
            Shape::Cuboid { half_extents } => {
                Shape::Cuboid { half_extents: half_extents.to_array().map(grow).into() }
            }
            Shape::Cylinder { radius, half_height } => {
                Shape::Cylinder { radius: grow(radius), half_height: grow(half_height) }
            }
            _ => shape,
        };
        level.sweep(&grown, self.from, self.from.position, self.mask).unwrap().is_some()
    }

    /// How far, in metres, rounding and the sweep's own tolerance can move a hit.
    fn slack(&self) -> f32 {
        2e-3 + 1e-5 * (self.from.position.length() + self.to.length())
    }

    /// Checks that a hit on a triangle is within the sphere around it.
    fn assert_is_near(&self, hit: LevelHit, corners: [Vec3; 3]) {
        let reach = corners.iter().map(|corner| corner.distance(corners[0])).fold(0.0, f32::max);
        let slack = self.slack() + 1e-5 * corners[0].length();
        assert!(
            hit.point.distance(corners[0]) <= 1.001 * reach + slack,
            "{hit:?} is off {corners:?}"
        );
    }
}
