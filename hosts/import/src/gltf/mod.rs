//! glTF 2, as JSON or in a GLB container.

mod accessor;
mod deform;
mod document;
mod extensions;
mod hierarchy;
mod instances;
mod scene;
mod source;
mod surface;
mod transform;

use crate::Model;
use crate::error::ErrorKind::{Invalid, NoSurface};
use crate::error::Result;
use crate::folder::ReadBeside;
use document::{Document, check_version, item};
use gltf::Glb;
use scene::Plan;
use source::Source;

/// A GLB file begins with its magic, version and length, of four bytes each.
const GLB_HEADER_SIZE: usize = 12;

/// The chunks of a GLB file.
pub(crate) fn unpack(bytes: &[u8]) -> Result<Glb<'_>> {
    let word = |index: usize| bytes.as_chunks().0.get(index).copied().map(u32::from_le_bytes);
    word(1).map_or(Ok(()), |version| check_version(&version.to_string()))?;
    // The library subtracts the header from the declared length, and does not check that it can.
    if !word(2).is_some_and(|length| (GLB_HEADER_SIZE..=bytes.len()).contains(&(length as usize))) {
        let size = bytes.len();
        return Err(Invalid.because(format!(
            "the GLB file is cut short or damaged: it has {size} bytes, and its header says otherwise"
        )));
    }
    Glb::from_slice(bytes)
        .map_err(|cause| Invalid.because(format!("the GLB file is damaged: {cause}")))
}

/// Reads the default scene.
pub(crate) fn read(
    json: &str,
    binary_chunk: Option<&[u8]>,
    beside: ReadBeside,
    max_triangles: usize,
) -> Result<Model> {
    let document = Document::parse(json)?;
    let mut warnings = Vec::new();
    match (document.scene, document.scenes.len()) {
        (_, 0) => return Err(NoSurface.because("the file has no scene")),
        (None, count @ 2..) => {
            warnings.push(format!("took the first of {count} scenes, as none is the default"));
        }
        _ => {}
    }
    let scene = document.scene.unwrap_or(0);
    let plan = Plan::new(&document, &item(&document.scenes, "scene", scene)?.nodes, max_triangles)?;
    let source = Source::new(&document, binary_chunk, beside);
    let meshes = plan.meshes(&source)?;
    if meshes.is_empty() {
        let cause =
            format!("scene {scene} has no triangle with an area; points and lines are skipped");
        return Err(NoSurface.because(cause));
    }
    Ok(Model { meshes, warnings, buffer_files: source.into_file_names() })
}
