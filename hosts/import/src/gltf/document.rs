//! The parts of a glTF file's JSON that decide its geometry.
//!
//! The root of the `gltf` crate is not used, since it refuses a whole file for an empty scene, or for an
//! animation or a texture that relies on an extension. Nor is its node, which rounds a translation to `f32`.

use std::collections::BTreeMap;
use std::sync::Arc;

use gltf::json::{self, Index, Value};
use serde::{Deserialize, Deserializer};

use super::extensions;
use crate::error::ErrorKind::{Invalid, Unsupported};
use crate::error::{Result, quoted};

#[derive(Default, Deserialize)]
#[serde(default, rename_all = "camelCase")]
pub(super) struct Document {
    pub(super) accessors: Vec<json::Accessor>,
    pub(super) buffers: Vec<json::Buffer>,
    pub(super) buffer_views: Vec<json::buffer::View>,
    pub(super) meshes: Vec<json::Mesh>,
    pub(super) skins: Vec<json::Skin>,
    pub(super) materials: Vec<Material>,
    pub(super) nodes: Vec<Node>,
    pub(super) scenes: Vec<Scene>,
    pub(super) scene: Option<usize>,
    pub(super) extensions_used: Vec<String>,
}

#[derive(Deserialize)]
pub(super) struct Material {
    #[serde(default, deserialize_with = "shared_name")]
    pub(super) name: Arc<str>,
}

#[derive(Deserialize)]
pub(super) struct Scene {
    #[serde(default)]
    pub(super) nodes: Vec<usize>,
}

#[derive(Default, Deserialize)]
#[serde(default)]
pub(super) struct Node {
    #[serde(deserialize_with = "shared_name")]
    pub(super) name: Arc<str>,
    pub(super) children: Vec<usize>,
    pub(super) mesh: Option<usize>,
    pub(super) skin: Option<usize>,
    pub(super) weights: Option<Vec<f32>>,
    pub(super) matrix: Option<[f64; 16]>,
    pub(super) translation: Option<[f64; 3]>,
    pub(super) rotation: Option<[f64; 4]>,
    pub(super) scale: Option<[f64; 3]>,
    pub(super) extensions: NodeExtensions,
}

#[derive(Default, Deserialize)]
pub(super) struct NodeExtensions {
    #[serde(rename = "EXT_mesh_gpu_instancing")]
    pub(super) instancing: Option<Instancing>,
}

#[derive(Deserialize)]
pub(super) struct Instancing {
    pub(super) attributes: BTreeMap<String, Index<json::Accessor>>,
}

/// What tells whether the rest can be understood.
#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
struct Header {
    asset: Asset,
    #[serde(default)]
    extensions_required: Vec<String>,
}

#[derive(Deserialize)]
struct Asset {
    /// Some files of glTF 1 have a number here.
    version: Value,
}

impl Document {
    pub(super) fn parse(text: &str) -> Result<Self> {
        // Some exporters pad a GLB's JSON with zeros in place of spaces.
        let text = text.trim_end_matches('\0');
        let invalid = |cause| Invalid.because(format!("the JSON is not valid glTF: {cause}"));
        let Header { asset, extensions_required } = serde_json::from_str(text).map_err(invalid)?;
        check_version(&asset.version.as_str().map_or(asset.version.to_string(), str::to_owned))?;
        extensions::check_required(&extensions_required)?;
        serde_json::from_str(text).map_err(invalid)
    }
}

pub(super) fn check_version(version: &str) -> Result<()> {
    if version.split('.').next() != Some("2") {
        let cause = format!("the file is glTF version {}; export it as glTF 2", quoted(version));
        return Err(Unsupported.because(cause));
    }
    Ok(())
}

/// The item of one of the document's lists that an index in the file names.
pub(super) fn item<'a, T>(list: &'a [T], noun: &str, index: usize) -> Result<&'a T> {
    let missing = || format!("there is no {noun} {index}, as the file has {}", list.len());
    list.get(index).ok_or_else(|| Invalid.because(missing()))
}

fn shared_name<'de, D: Deserializer<'de>>(from: D) -> std::result::Result<Arc<str>, D::Error> {
    Ok(Option::<String>::deserialize(from)?.unwrap_or_default().into())
}
