//! From a model to a level.

use backspin::geometry::{Layers, Level, LevelError, Piece};
use backspin::math::{Position, Vec3};
use backspin_import::Importer;
use serde_json::json;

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
fn a_far_model_is_a_level_once_it_is_moved_and_has_lost_nothing() {
    let mut model =
        File::triangle().with("/nodes/0/translation", json!([0, 0, 5e6 + 0.125])).model();
    assert!(matches!(model.level(), Err(LevelError::InvalidVertex { .. })));
    model.map_positions(|at| Position::new(at.x, at.y, at.z - 5e6));
    assert_eq!(model.meshes()[0].vertices()[2], Vec3::Z * 3.125);
    assert!(model.level().is_ok());
}
