//! Which extensions a file may require.

use crate::error::ErrorKind::Unsupported;
use crate::error::{ImportError, Result, quoted};

/// A hidden node is solid all the same, since that is how a mesh is kept for collision alone.
const SUPPORTED: [&str; 3] =
    ["KHR_mesh_quantization", "EXT_mesh_gpu_instancing", "KHR_node_visibility"];

/// An extension is named `VENDOR_scope_feature`. One of these scopes moves no vertex of a scene at rest.
const HARMLESS_SCOPES: &str =
    "materials texture lights technique techniques packing animation audio xmp";

const COMPRESSIONS: [(&str, &str); 3] = [
    ("KHR_draco_mesh_compression", "Draco"),
    ("EXT_meshopt_compression", "meshopt"),
    ("KHR_meshopt_compression", "meshopt"),
];

pub(super) fn check_required(required: &[String]) -> Result<()> {
    let is_harmless =
        |name: &str| HARMLESS_SCOPES.split(' ').any(|scope| name.split('_').nth(1) == Some(scope));
    let mut names = required.iter().map(String::as_str);
    let Some(name) = names.find(|name| !SUPPORTED.contains(name) && !is_harmless(name)) else {
        return Ok(());
    };
    Err(compression_among(required).unwrap_or_else(|| {
        let name = quoted(name);
        Unsupported
            .because(format!("the file requires the extension {name}, which is not supported"))
    }))
}

/// The refusal of the first of these extensions that compresses geometry.
pub(super) fn compression_among(names: &[String]) -> Option<ImportError> {
    let (name, codec) = COMPRESSIONS.iter().find(|(name, _)| names.iter().any(|it| it == name))?;
    Some(Unsupported.because(format!(
        "the file needs {codec} compression ({name}), which is not supported; export it uncompressed"
    )))
}
