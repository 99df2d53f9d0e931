//! From the nodes of a scene to meshes in the world.

use std::sync::Arc;

use backspin::math::Position;

use super::deform::{Skin, morph};
use super::document::{Document, item};
use super::hierarchy::{Hierarchy, describe};
use super::instances::Instances;
use super::source::Source;
use super::surface::{Patch, Surface};
use super::transform::Transform;
use crate::Mesh;
use crate::error::ErrorKind::{Invalid, TooLarge};
use crate::error::{ImportError, Result};
use crate::limits::check_triangles;
use crate::mesh::Label;
use crate::renumber::Renumberer;

/// Nodes times primitives. A mesh of one triangle takes many times the memory of a triangle in a large one.
const MAX_MESHES: u64 = 1 << 20;

/// A mesh of the file, which any number of nodes may show.
struct Prototype<'a> {
    name: Arc<str>,
    weights: &'a [f32],
    surfaces: Vec<Surface<'a>>,
    triangles: u64,
}

impl<'a> Prototype<'a> {
    fn of(document: &'a Document, index: usize) -> Result<Self> {
        let mesh = item(&document.meshes, "mesh", index)?;
        let surfaces = mesh.primitives.iter().map(|primitive| Surface::of(document, primitive));
        let surfaces: Vec<_> = surfaces.filter_map(Result::transpose).collect::<Result<_>>()?;
        Ok(Self {
            name: mesh.name.as_deref().unwrap_or_default().into(),
            weights: mesh.weights.as_deref().unwrap_or_default(),
            triangles: surfaces.iter().map(|surface| surface.triangles as u64).sum(),
            surfaces,
        })
    }
}

/// A scene that is known to be within the limits, from its JSON alone.
pub(super) struct Plan<'a> {
    hierarchy: Hierarchy,
    /// By the index of the mesh. Those that the scene does not show are not checked.
    prototypes: Vec<Option<Prototype<'a>>>,
    /// The nodes that show triangles.
    shown: Vec<usize>,
}

impl<'a> Plan<'a> {
    pub(super) fn new(
        document: &'a Document,
        roots: &[usize],
        max_triangles: usize,
    ) -> Result<Self> {
        let hierarchy = Hierarchy::of(document, roots)?;
        let mut prototypes: Vec<_> = document.meshes.iter().map(|_| None).collect();
        let (mut shown, mut triangles, mut meshes) = (Vec::new(), 0_u64, 0);
        for &index in &hierarchy.order {
            let node = &document.nodes[index];
            let Some(mesh) = node.mesh else { continue };
            let place = |error: ImportError| error.at(describe(document, index));
            if !matches!(prototypes.get(mesh), Some(Some(_))) {
                let prototype = Prototype::of(document, mesh).map_err(place)?;
                prototypes[mesh] = Some(prototype);
            }
            let instances = Instances::count(document, node).map_err(place)? as u64;
            let prototype = prototypes[mesh].as_ref();
            if let Some(prototype) = prototype.filter(|it| it.triangles > 0 && instances > 0) {
                triangles = triangles.saturating_add(prototype.triangles.saturating_mul(instances));
                meshes += prototype.surfaces.len() as u64;
                shown.push(index);
            }
        }
        check_triangles(triangles, max_triangles)?;
        if meshes > MAX_MESHES {
            let cause =
                format!("the nodes show {meshes} primitives, but the limit is {MAX_MESHES}");
            return Err(TooLarge.because(cause));
        }
        Ok(Self { hierarchy, prototypes, shown })
    }

    pub(super) fn meshes(&self, source: &Source) -> Result<Vec<Mesh>> {
        let (mut meshes, mut renumberer) = (Vec::new(), Renumberer::default());
        for &index in &self.shown {
            self.add_node(source, index, &mut renumberer, &mut meshes)
                .map_err(|error| error.at(describe(source.document, index)))?;
        }
        Ok(meshes)
    }

    fn add_node(
        &self,
        source: &Source,
        index: usize,
        renumberer: &mut Renumberer,
        meshes: &mut Vec<Mesh>,
    ) -> Result<()> {
        let node = &source.document.nodes[index];
        let Some(prototype) = node.mesh.and_then(|mesh| self.prototypes[mesh].as_ref()) else {
            return Ok(());
        };
        let name = if node.name.is_empty() { &prototype.name } else { &node.name };
        let weights = node.weights.as_deref().unwrap_or(prototype.weights);
        let instances = Instances::of(source, node)?;
        let skin = node.skin.map(|skin| Skin::posed(source, &self.hierarchy, skin)).transpose()?;
        // The joints alone place a skinned mesh.
        let to_world =
            if skin.is_some() { Transform::IDENTITY } else { self.hierarchy.transform(index)? };

        for surface in &prototype.surfaces {
            let mut patch = surface.read(source, renumberer)?;
            morph(source, surface.primitive, weights, &mut patch)?;
            if let Some(skin) = &skin {
                skin.apply(source, surface.primitive, &mut patch)?;
            }
            let material = match surface.primitive.material {
                Some(id) => item(&source.document.materials, "material", id.value())?.name.clone(),
                None => Arc::default(),
            };
            let label = Label { name: name.clone(), material };
            meshes.extend(place(label, &patch, &instances, &to_world)?);
        }
        Ok(())
    }
}

/// One mesh with a copy of the patch for each instance.
fn place(
    label: Label,
    patch: &Patch,
    instances: &Instances,
    to_world: &Transform,
) -> Result<Option<Mesh>> {
    let mut positions = Vec::with_capacity(instances.count * patch.points.len());
    let mut triangles = Vec::with_capacity(instances.count * patch.triangles.len());
    for instance in instances.transforms() {
        let (transform, first) = (to_world.after(&instance), positions.len() as u32);
        let order = if transform.mirrors() { [0, 2, 1] } else { [0, 1, 2] };
        positions.extend(patch.points.iter().map(|&point| Position::from(transform.apply(point))));
        triangles.extend(patch.triangles.iter().map(|corners| order.map(|n| first + corners[n])));
    }
    if !positions.iter().all(|position| position.is_finite()) {
        return Err(Invalid.because("a vertex is not finite"));
    }
    Ok(Mesh::new(label, positions, triangles))
}
