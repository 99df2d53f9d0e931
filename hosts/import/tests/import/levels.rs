//! From a model to a level.

use backspin::geometry::{Layers, Level, LevelError, Piece};
use backspin::math::{Position, Vec3};
use backspin_import::Importer;

use crate::exporter::File;

#[test]
fn a_hit_names_its_mesh() {
    let storeys = "v 0 0 0\nv 0 0 9\nv 9 0 0\nv 0 4 0\nv 0 4 9\nv 9 4 0\no cellar\nf 1 2 3\no loft\nf 4 5 6\n";
    let model = Importer::new().read(storeys.as_bytes()).unwrap();
    let level = model.level().unwrap();
    for (height, name) in [(3.0, "cellar"), (7.0, "loft")] {
        let (from, to) = (Vec3::new(1.0, height, 1.0), Vec3::new(1.0, -1.0, 1.0));
        let hit = level.cast_ray(from, to, Layers::ALL).unwrap().unwrap();
        assert_eq!((hit.distance, model.meshes()[hit.piece.unwrap() as usize].name()), (3.0, name));
    }
}

#[test]
fn glb_obj_and_a_piece_of_the_same_triangle_have_one_digest() {
    let vertices = [Vec3::X, Vec3::Y * 2.0, Vec3::Z * 3.0];
    let digest = Level::new(&[Piece::mesh(&vertices, &[[0, 1, 2]])]).unwrap().digest();
    for bytes in [File::triangle().glb(), b"v 1 0 0\nv 0 2 0\nv 0 0 3\nf 1 2 3\n".to_vec()] {
        assert_eq!(Importer::new().read(&bytes).unwrap().level().unwrap().digest(), digest);
    }
}

#[test]
fn a_far_model_keeps_its_place_and_its_precision() {
    for far in [5e3, 4e5, 5e6, -3e8] {
        let height = far + 0.1234;
        let mut model = Importer::new()
            .read(format!("v 0 0 {height}\nv 9 0 {height}\nv 0 9 {height}\nf 1 2 3\n").as_bytes())
            .unwrap();
        let [from, to] = [2.0, -2.0].map(|z| Position::new(1.0, 1.0, far + z));
        let hit = model.level().unwrap().cast_ray(from, to, Layers::ALL).unwrap().unwrap();
        assert!((hit.point.z - height).abs() < 1e-4, "{:?}", hit.point);

        model.map_positions(|at| Position::new(at.x, at.y, at.z - far));
        assert!((model.meshes()[0].vertices()[2].z - 0.1234).abs() < 1e-6);
    }
}

#[test]
fn a_model_that_no_level_can_hold_is_refused() {
    let level = |file: &[u8]| Importer::new().read(file).unwrap().level().map(drop);
    let too_wide = level(b"v 0 0 0\nv 3e6 0 0\nv 0 9 0\nf 1 2 3\n");
    assert!(matches!(too_wide, Err(LevelError::InvalidVertex { .. })));
    let too_far = level(b"v 0 0 1e9\nv 9 0 1e9\nv 0 9 1e9\nf 1 2 3\n");
    assert!(too_far.unwrap_err().to_string().contains("origin"));
}
