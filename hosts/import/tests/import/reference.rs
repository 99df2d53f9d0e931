//! What other libraries make of a sound file.

use std::fs;
use std::path::Path;

use glam::{DMat4, DVec3, Vec3};
use gltf::buffer::Source;
use gltf::mesh::Mode;
use gltf::{Gltf, Node};

use crate::exporter::Point;

/// Sums that do not depend on the order of triangles, nor on how flat or bent faces are cut.
#[derive(Debug)]
pub struct Measures {
    /// The sum of each triangle's area along its normal.
    area: DVec3,
    low: DVec3,
    high: DVec3,
}

impl Measures {
    pub fn of(triangles: &[[Point; 3]]) -> Self {
        let points = triangles.as_flattened().iter().copied().map(DVec3::from);
        let (low, high) = (points.clone().reduce(DVec3::min), points.reduce(DVec3::max));
        Self { area: triangles.iter().map(area).sum(), low: low.unwrap(), high: high.unwrap() }
    }

    pub fn is_near(&self, other: &Self) -> bool {
        let size = self.low.distance(self.high);
        self.area.distance(other.area) < 1e-5 * size * size
            && self.low.distance(other.low) + self.high.distance(other.high) < 1e-5 * size
    }
}

pub fn area(triangle: &[Point; 3]) -> DVec3 {
    let [a, b, c] = triangle.map(DVec3::from);
    (b - a).cross(c - a) / 2.0
}

/// By tobj, which cuts each face as a fan.
pub fn obj_triangles(path: &Path) -> Option<Vec<[Point; 3]>> {
    let options = tobj::LoadOptions {
        triangulate: true,
        ignore_lines: true,
        ignore_points: true,
        ..Default::default()
    };
    let triangles = tobj::load_obj(path, &options).ok()?.0.into_iter().flat_map(|model| {
        let tobj::Mesh { positions, indices, .. } = model.mesh;
        let point = |index: u32| positions.as_chunks().0[index as usize].map(f64::from);
        indices.as_chunks().0.iter().map(|corners| corners.map(point)).collect::<Vec<_>>()
    });
    Some(triangles.collect())
}

/// By the `gltf` crate's own nodes and readers, which the importer does not use. It gives `None` for anything but lists of
/// triangles with no skin.
pub fn gltf_triangles(path: &Path) -> Option<Vec<[Point; 3]>> {
    let file = Gltf::from_slice_without_validation(&fs::read(path).unwrap()).ok()?;
    let read = |buffer: gltf::Buffer| match buffer.source() {
        Source::Bin => file.blob.clone().unwrap(),
        Source::Uri(uri) => match data_url::DataUrl::process(uri) {
            Ok(data) => data.decode_to_vec().unwrap().0,
            Err(_) => fs::read(path.with_file_name(uri)).unwrap(),
        },
    };
    let (buffers, mut triangles) = (file.buffers().map(read).collect::<Vec<_>>(), Vec::new());
    for root in file.default_scene().or(file.scenes().next())?.nodes() {
        add_node(&root, DMat4::IDENTITY, &buffers, &mut triangles)?;
    }
    Some(triangles)
}

fn add_node(
    node: &Node,
    outer: DMat4,
    buffers: &[Vec<u8>],
    out: &mut Vec<[Point; 3]>,
) -> Option<()> {
    let local = node.transform().matrix().map(|column| column.map(f64::from));
    let transform = outer * DMat4::from_cols_array_2d(&local);
    let order = if transform.determinant() < 0.0 { [0, 2, 1] } else { [0, 1, 2] };
    for primitive in node.mesh().iter().flat_map(|mesh| mesh.primitives()) {
        if primitive.mode() != Mode::Triangles || node.skin().is_some() {
            return None;
        }
        let reader = primitive.reader(|buffer| Some(&buffers[buffer.index()]));
        let place = |point| transform.transform_point3(Vec3::from_array(point).into()).to_array();
        let points: Vec<_> = reader.read_positions()?.map(place).collect();
        let corners: Vec<_> = match reader.read_indices() {
            Some(indices) => indices.into_u32().map(|index| points[index as usize]).collect(),
            None => points,
        };
        out.extend(corners.as_chunks::<3>().0.iter().map(|corners| order.map(|n| corners[n])));
    }
    node.children().try_for_each(|child| add_node(&child, transform, buffers, out))
}
