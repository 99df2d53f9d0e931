//! Reading OBJ files.

use backspin_import::{ImportError, Importer, Model};

use crate::exporter::{Point, corners, triangles};

const VERTICES: &str = "v 0 0 0\nv 0 0 2\nv 1.5 0 2\nv 1.5 0 0\n";
const TRIANGLES: [[Point; 3]; 2] = [
    [[0.0, 0.0, 0.0], [0.0, 0.0, 2.0], [1.5, 0.0, 2.0]],
    [[0.0, 0.0, 0.0], [1.5, 0.0, 2.0], [1.5, 0.0, 0.0]],
];

fn parse(bytes: &[u8]) -> Result<Model, ImportError> {
    Importer::new().read(bytes)
}

fn plain() -> String {
    format!("{VERTICES}f 1 2 3 4\n")
}

#[track_caller]
fn assert_is_the_quad(file: impl AsRef<[u8]>) {
    let shown = String::from_utf8_lossy(file.as_ref());
    let obj = parse(file.as_ref()).unwrap_or_else(|error| panic!("{shown:?}: {error}"));
    assert_eq!(triangles(&obj), TRIANGLES, "{shown:?}");
    assert_eq!(obj.warnings(), [""; 0], "{shown:?}");
}

fn error(file: impl AsRef<[u8]>) -> String {
    parse(file.as_ref()).unwrap_err().to_string()
}

/// The area of each triangle as seen from above, negative if it faces down.
fn areas_from_above(outline: &[Point]) -> Vec<f64> {
    let vertices: String = outline.iter().map(|[x, y, z]| format!("v {x} {y} {z}\n")).collect();
    let corners: String = (1..=outline.len()).map(|corner| format!(" {corner}")).collect();
    let obj = parse(format!("{vertices}f{corners}\n").as_bytes()).unwrap();
    let area = |[a, b, c]: &[Point; 3]| {
        ((b[2] - a[2]) * (c[0] - a[0]) - (b[0] - a[0]) * (c[2] - a[2])) / 2.0
    };
    triangles(&obj).iter().map(area).collect()
}

#[test]
fn any_line_ends_and_spacing_are_read() {
    for end in ["\n", "\r\n", "\r", "\r\r\n", " \t\n\n", " # note\n", "#C:\\models\\\n"] {
        assert_is_the_quad(plain().replace('\n', end));
    }
    for gap in ["\t", "   ", "\u{a0}", " \\\n", "\\\r\n\t"] {
        assert_is_the_quad(plain().replace(' ', gap));
    }
    for tail in ["", "\n\u{1a}", "\n\0", " \\"] {
        assert_is_the_quad(format!("  {}{tail}", plain().trim_end()));
    }
}

#[test]
fn any_common_encoding_is_read() {
    assert_is_the_quad(format!("\u{feff}{}", plain()));
    assert_is_the_quad([b"# mod\xe8le \x85\xa0\no W\xfcrfel\n", plain().as_bytes()].concat());
    for order in [u16::to_le_bytes, u16::to_be_bytes] {
        let text = format!("\u{feff}# 床\r\n{}", plain());
        let marked: Vec<_> = text.encode_utf16().flat_map(order).collect();
        assert_is_the_quad(&marked);
        assert!(error(&marked[2..]).contains("UTF-16 without a byte-order mark"));
    }
}

#[test]
fn objects_groups_and_materials_name_the_meshes() {
    let faces = "f 1 2 3\no old hall\nusemtl ice\nf 1 3 4\nf 1 2 3\nusemtl mud\nf 1 1 1\ng\tyard\nf 1 3 4\n";
    let model = parse(format!("{VERTICES}{faces}").as_bytes()).unwrap();
    let meshes = model.meshes().iter();
    let found: Vec<_> =
        meshes.map(|it| (it.name(), it.material_name(), corners(it).collect())).collect();
    let [a, b] = TRIANGLES;
    assert_eq!(
        found,
        [("", "", vec![a]), ("old hall", "ice", vec![b, a]), ("yard", "mud", vec![b])]
    );
}

#[test]
fn every_form_of_index_is_read() {
    for face in ["1/1 2/2 3/3 4/4", "1//9 2//9 3//9 4//9", "1/1/1 2/1/1 3/1/1 4//", "-4 -3/-1 3 -1"]
    {
        assert_is_the_quad(format!("{VERTICES}f {face}\n"));
    }
    assert_is_the_quad(format!("{VERTICES}f -4 -3 -2 -1\nv 9 9 9\n"));
    assert_is_the_quad(format!("f 1 2 3 4\n{VERTICES}"));
    assert_is_the_quad(format!("{VERTICES}{VERTICES}f 1 6 3\nf 5 7 4\n"));
}

#[test]
fn every_form_of_vertex_is_read() {
    for vertex in ["1.5 0 2 1", "1.5 0 2 0.2 0.4 0.6", "+15E-1 -0. 2.0e+000", "1,500000 0,0 2"] {
        assert_is_the_quad(plain().replace("1.5 0 2", vertex));
    }
    assert_is_the_quad(plain().to_uppercase());
}

#[test]
fn what_does_not_collide_is_ignored() {
    let head =
        "mtllib no such file.mtl\no a\ng\ns off\nvt 0 1\nvn nan 1 0\nusemtl C:\\textures\\\n";
    assert_is_the_quad(format!("{head}{}l 1 2 3\np 4\n", plain()));
}

#[test]
fn faces_without_area_are_dropped() {
    assert_is_the_quad(format!("{}v 0 0 1\nf 1 1 2\nf 1 5 2\nf 3 3 3 3\n", plain()));
    assert_is_the_quad(format!("{VERTICES}f 1 2 2 3 4 1\n"));
}

#[test]
fn skipped_surfaces_are_reported() {
    let obj =
        parse(format!("{}f 1 2\nf 2 3\nsurf 0 1 0 1 1 2 3 4\nface 1 2 3\n", plain()).as_bytes());
    let expected = [
        "line 6: skipped a face with fewer than 3 corners (and 1 more)",
        "line 8: skipped a free-form surface, which must be exported as polygons",
        "line 9: skipped a statement that is not part of OBJ",
    ];
    assert_eq!(obj.unwrap().warnings(), expected);
}

#[test]
fn concave_faces_are_covered_exactly_and_keep_their_winding() {
    // A 3 by 3 square with a 1 by 2 notch.
    let notched = [(0, 0), (0, 3), (1, 3), (1, 1), (2, 1), (2, 3), (3, 3), (3, 0)];
    for (offset, warp) in [(0.0, 0.0), (0.0, 0.1), (5e6, 0.1)] {
        let place = |(x, z): (i32, i32)| {
            [f64::from(x) + offset, warp * f64::from(x * z), f64::from(z) + offset]
        };
        let mut outline = notched.map(place);
        for facing in [1.0, -1.0] {
            for _ in 0..outline.len() {
                let areas = areas_from_above(&outline);
                assert!(areas.iter().all(|area| area * facing >= 0.0), "{areas:?}");
                assert_eq!(areas.iter().sum::<f64>(), 7.0 * facing);
                outline.rotate_left(1);
            }
            outline.reverse();
        }
    }
}

#[test]
fn far_coordinates_keep_their_millimetres() {
    let obj = parse(b"v 500000.001 0 5400000.002\nv 0 0 1\nv 1 0 0\nf 1 2 3\n").unwrap();
    assert_eq!(triangles(&obj)[0][0], [500_000.001, 0.0, 5_400_000.002]);
}

#[test]
fn a_broken_line_is_named_with_its_cause() {
    for (line, cause) in [
        ("v 1 2\n", "a vertex needs 3 coordinates with spaces between, but this has 2"),
        ("v 1 two 3\n", "`two` is not a number"),
        ("v 1 2 3 v 4 5 6\n", "`v` is not a number"),
        ("v 1 NaN 3\n", "the coordinate `NaN` is not finite"),
        ("v 1e999 2 3\n", "the coordinate `1e999` is not finite"),
        ("v1 2 3\n", "expected `v` or `f` and then a space, but found `v1`"),
        ("f 0 1 2\n", "the face uses vertex 0, but vertices are numbered from 1"),
        ("f 1 2 5\n", "the face uses vertex 5, but the file has 4"),
        ("f 1 2 -5\n", "the face uses vertex -5, but only 4 come before it"),
        ("f 1 2 3.5\n", "`3.5` is not a vertex number"),
        ("f 1 2 /3\n", "`/3` is not a vertex number"),
        ("f 1 2", "the file ends in the middle of a face"),
    ] {
        for end in ["\n", "\r\n", "\r"] {
            let file = format!("# a \\\ng a \\\n b\n{VERTICES}{line}").replace('\n', end);
            assert_eq!(error(file), format!("line 8: {cause}"));
        }
    }
}

#[test]
fn a_file_with_no_surface_says_why() {
    for (file, cause) in [
        ("", "empty"),
        ("# nothing\n", "no vertices"),
        (VERTICES, "no faces"),
        ("v 0 0 0\nv 1 0 0\nf 1 2\n", "line 3: skipped a face with fewer than 3 corners"),
        ("v 0 0 0\nv 1 0 0\nv 2 0 0\nf 1 2 3\n", "zero area"),
        ("v 0 0 0\r\n\0\0\0", "line 2: found binary data"),
        ("Kaydara FBX Binary  \0\x1a\0", "or is not glTF, GLB or OBJ; it begins `Kaydara FBX"),
        (
            "solid cube\nfacet normal 0 0 1\n",
            "the file is not glTF, GLB or OBJ; it begins `solid cube`",
        ),
        ("ply\nend_header\n0 0 1\n", "it begins `ply`"),
        ("version https://git-lfs.github.com/spec/v1\n", "it begins `version https://git-lfs"),
    ] {
        assert!(error(file).contains(cause), "{}", error(file));
    }
}
