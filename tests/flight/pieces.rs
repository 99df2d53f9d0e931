//! Which modules hold together, against parry's distances.

use backspin::flight::{Module, ModuleSet};
use backspin::geometry::Shape;
use backspin::math::{Pose, Quat, Rng, Vec3};

fn cube(position: Vec3, turn: Quat) -> Module {
    let shape = Shape::Cuboid { half_extents: Vec3::splat(0.5) };
    Module::new(shape, Pose::new(turn * position, turn), 10.0).unwrap()
}

#[test]
fn block_of_flush_cubes_falls_in_two_where_a_layer_is_gone() {
    let turn = Quat::from_scaled_axis(Vec3::new(0.3, -1.0, 0.5));
    let place =
        |index: usize| Vec3::from([index % 8, index / 8 % 8, index / 64].map(|it| it as f32));
    let block: Vec<_> = (0..512).map(|index| cube(place(index), turn)).collect();
    assert!(ModuleSet::ALL.pieces(&block, 0.0).unwrap().eq([ModuleSet::ALL]));

    let layers = |xs: &[usize]| {
        (0..512).filter(|it| xs.contains(&(it % 8))).fold(ModuleSet::NONE, ModuleSet::with)
    };
    let cut = ModuleSet::ALL.difference(layers(&[2]));
    let halves = [layers(&[0, 1]), layers(&[3, 4, 5, 6, 7])];
    assert!(cut.pieces(&block, 0.99).unwrap().eq(halves));
    assert!(cut.pieces(&block, 1.0).unwrap().eq([cut]));
    assert_eq!(cut.piece_with(511, &block, 0.0), Ok(halves[1]));
    assert_eq!(cut.piece_with(2, &block, 0.0), Ok(ModuleSet::NONE));
    assert_eq!(cut.piece_with(0, &block, f32::NAN).unwrap_err().name(), "gap");
}

fn distance(a: &Module, b: &Module) -> f64 {
    use parry3d_f64::math::{Pose, Rotation, Vector};
    use parry3d_f64::shape::SharedShape;
    let placed = |module: &Module| {
        let shape = match module.shape() {
            Shape::Sphere { radius } => SharedShape::ball(radius.into()),
            Shape::Capsule { radius, half_height } => {
                SharedShape::capsule_y(half_height.into(), radius.into())
            }
            Shape::Cuboid { half_extents: it } => {
                SharedShape::cuboid(it.x.into(), it.y.into(), it.z.into())
            }
            other => panic!("{other:?}"),
        };
        let position = Vector::from_array(module.pose().position.to_array().map(f64::from));
        let rotation = Rotation::from_array(module.pose().rotation.to_array().map(f64::from));
        (Pose::from_parts(position, rotation.normalize()), shape)
    };
    let ((pose_a, a), (pose_b, b)) = (placed(a), placed(b));
    parry3d_f64::query::distance(&pose_a, &*a, &pose_b, &*b).unwrap().distance
}

/// For each module, the lowest index among those that a chain of gaps of at most `gap` reaches.
fn roots(modules: &[Module], gap: f64) -> Vec<usize> {
    let mut roots: Vec<_> = (0..modules.len()).collect();
    for (a, b) in (0..modules.len()).flat_map(|a| (0..a).map(move |b| (a, b))) {
        if distance(&modules[a], &modules[b]) <= gap {
            let (low, high) = (roots[a].min(roots[b]), roots[a].max(roots[b]));
            roots.iter_mut().filter(|root| **root == high).for_each(|root| *root = low);
        }
    }
    roots
}

#[test]
fn scattered_shapes_are_joined_where_an_independent_library_finds_them_near() {
    for seed in 0..10 {
        let mut rng = Rng::new(seed);
        let mut module = |index: u32| {
            let size = Vec3::from([(); 3].map(|()| rng.range(0.2, 0.9)));
            let shape = match index % 3 {
                0 => Shape::Sphere { radius: size.x },
                1 => Shape::Capsule { radius: 0.5 * size.x, half_height: size.y },
                _ => Shape::Cuboid { half_extents: size },
            };
            let turn = Quat::from_scaled_axis(rng.direction() * 2.0);
            Module::new(shape, Pose::new(rng.direction() * rng.range(1.0, 4.0), turn), 1.0).unwrap()
        };
        let modules: Vec<_> = (0..30).map(&mut module).collect();
        let pieces: Vec<_> = ModuleSet::ALL.pieces(&modules, 0.05).unwrap().collect();
        assert!(pieces.len() > 1 && pieces.iter().map(|it| it.len()).sum::<usize>() == 30);
        // Boxes that are 5 cm apart on their best axis can be √3 times that apart at their corners.
        let (surely, perhaps) = (roots(&modules, 0.05), roots(&modules, 0.09));
        for (piece, index) in pieces.iter().flat_map(|it| it.iter().map(move |index| (it, index))) {
            assert!(piece.contains(surely[index]), "seed {seed}");
            assert_eq!(perhaps[index], perhaps[piece.iter().next().unwrap()], "seed {seed}");
        }
    }
}
