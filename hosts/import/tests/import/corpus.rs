//! Files that other programs wrote.

use std::fs;
use std::path::{Path, PathBuf};

use backspin_import::ErrorKind::{self, Invalid, NoSurface, Unreadable, Unsupported};
use backspin_import::Importer;

use crate::exporter::{assert_near, assert_refused, triangles};
use crate::reference::{Measures, area, gltf_triangles, obj_triangles};

/// Where Debian's `assimp-testmodels` puts them.
const ASSIMP_MODELS: &str = "/usr/share/assimp/models";

/// Parts of the paths of assimp's files that must be refused, each with the cause. All others must load.
const REFUSED: &[(&str, ErrorKind, &str)] = &[
    ("models/glTF/", Unsupported, "glTF version `1"),
    ("glTF2/draco/", Unsupported, "Draco"),
    ("BoxWithInfinites", Invalid, "a vertex is not finite"),
    ("glTF2/IncorrectVertexArrays/", Invalid, "do not make a whole number of triangles"),
    ("IndexOutOfRange/", Invalid, "a triangle uses vertex"),
    ("MissingBin/", Unreadable, "cannot read `BoxTextured0.bin`"),
    ("RecursiveNodes/", Invalid, "cycle"),
    ("sceneWrongType", Invalid, "invalid type"),
    ("badArray", Invalid, "invalid type"),
    ("NoScene", NoSurface, "no scene"),
    ("SceneWithoutNodes", NoSurface, "no triangle"),
    ("PrimitiveMode_00", NoSurface, "points and lines"),
    ("PrimitiveMode_01", NoSurface, "points and lines"),
    ("PrimitiveMode_02", NoSurface, "points and lines"),
    ("PrimitiveMode_03", NoSurface, "points and lines"),
    ("PrimitiveMode_07", NoSurface, "points and lines"),
    ("PrimitiveMode_08", NoSurface, "points and lines"),
    ("PrimitiveMode_09", NoSurface, "points and lines"),
    ("PrimitiveMode_10", NoSurface, "points and lines"),
    ("number_formats", Invalid, "line 11: `3.1+e2` is not a number"),
    ("point_cloud", NoSurface, "no faces"),
    ("testline", NoSurface, "no faces"),
    ("testpoints", NoSurface, "no faces"),
    ("invalid/empty", NoSurface, "empty"),
    ("invalid/malformed.obj", Invalid, "the face uses vertex"),
];

fn public_level(name: &str) -> PathBuf {
    let data = std::env::var_os("BACKSPIN_DATA").expect("BACKSPIN_DATA is not set");
    // Cargo runs tests in their package, but a relative path is meant from the workspace.
    Path::new(env!("CARGO_MANIFEST_DIR")).join("../..").join(data).join("levels").join(name)
}

#[test]
#[ignore = "needs BACKSPIN_DATA"]
fn the_public_glb_files_have_the_triangles_that_another_reader_finds() {
    for (name, count) in [("zdm2", 58_772), ("track-corner", 1136)] {
        let path = public_level(&format!("{name}.glb"));
        let model = Importer::new().open(&path).unwrap();
        let mut expected = gltf_triangles(&path).unwrap();
        assert_eq!(expected.len(), count);
        let mut found = triangles(&model);
        // Whether a sliver has any area depends on the last bit of a rotation.
        for triangles in [&mut found, &mut expected] {
            triangles.retain(|triangle| area(triangle).length() > 1e-9);
        }
        assert_near(&found, &expected, 1e-4);
        assert_eq!((model.meshes()[0].name(), model.warnings().len()), (name, 0));
        assert!(model.level().is_ok());
    }
}

#[test]
#[ignore = "needs BACKSPIN_DATA"]
fn the_public_obj_files_have_the_area_and_bounds_that_tobj_finds() {
    for name in ["dungeon.obj", "nav_test.obj"] {
        let path = public_level(name);
        let found = Measures::of(&triangles(&Importer::new().open(&path).unwrap()));
        let expected = Measures::of(&obj_triangles(&path).unwrap());
        assert!(found.is_near(&expected), "{name}: {found:?} is not {expected:?}");
    }
}

fn models_under(path: PathBuf) -> Vec<PathBuf> {
    if path.is_dir() {
        return fs::read_dir(path)
            .unwrap()
            .flat_map(|it| models_under(it.unwrap().path()))
            .collect();
    }
    let has = |ending: &&str| path.extension().is_some_and(|it| it.eq_ignore_ascii_case(ending));
    Vec::from_iter(["gltf", "glb", "obj"].iter().any(has).then_some(path))
}

#[test]
#[ignore = "needs assimp-testmodels: run hosts/import/check"]
fn assimp_models_load_as_in_other_libraries_or_are_refused_by_name() {
    let (mut loaded, mut compared, mut refused) = (0, 0, 0);
    for path in models_under(ASSIMP_MODELS.into()) {
        let (name, outcome) = (path.to_str().unwrap(), Importer::new().open(&path));
        println!("{name}: {:?}", outcome.as_ref().map(|model| triangles(model).len()));
        if let Some(&(_, kind, cause)) = REFUSED.iter().find(|(part, ..)| name.contains(part)) {
            assert_refused(outcome, kind, cause);
            refused += 1;
            continue;
        }
        let model = outcome.unwrap();
        assert!(model.level().is_ok());
        loaded += 1;
        let found = triangles(&model);
        if name.contains("PrimitiveMode") {
            // Lists, strips and fans of the same square, which is 1 m wide and faces +z.
            let areas: Vec<_> = found.iter().map(|triangle| area(triangle).to_array()).collect();
            assert_eq!(areas, [[0.0, 0.0, 0.5]; 2]);
        }
        let reference = if name.ends_with(".obj") { obj_triangles } else { gltf_triangles };
        if let Some(expected) = reference(&path) {
            let (found, expected) = (Measures::of(&found), Measures::of(&expected));
            assert!(found.is_near(&expected), "{found:?} is not {expected:?}");
            compared += 1;
        }
    }
    println!("{loaded} loaded, {compared} of them compared, and {refused} refused");
    assert!(compared >= 30 && refused >= REFUSED.len());
}
