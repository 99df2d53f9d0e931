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
        let json = serde_json::from_str(text.trim_end_matches('\0'));
        let mut json =
            json.map_err(|cause| Invalid.because(format!("the JSON is damaged: {cause}")))?;
        restore_integers(&mut json);
        let Header { asset, extensions_required } = typed(&json)?;
        check_version(&asset.version.as_str().map_or(asset.version.to_string(), str::to_owned))?;
        extensions::check_required(&extensions_required)?;
        typed(json)
    }
}

/// glTF lets an integer be written as `3.0` or `3e0`, which serde takes only as a float.
fn restore_integers(json: &mut Value) {
    match json {
        Value::Array(items) => items.iter_mut().for_each(restore_integers),
        Value::Object(members) => members.values_mut().for_each(restore_integers),
        _ => {
            if let Some(number) = json.as_f64().filter(|&number| number as u64 as f64 == number) {
                *json = (number as u64).into();
            }
        }
    }
}

/// An error gives the path to the value, such as `nodes[3].mesh`.
fn typed<'de, T: Deserialize<'de>>(json: impl Deserializer<'de>) -> Result<T> {
    serde_path_to_error::deserialize(json).map_err(|error| {
        let (path, cause) = (quoted(&error.path().to_string()), error.inner());
        Invalid.because(format!("the JSON is not valid glTF at {path}: {cause}"))
    })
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
