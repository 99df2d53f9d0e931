//! The pieces of a level, from the collision shapes of static nodes.

use backspin::dynamics::Material;
use backspin::geometry::{HeightField, Hull, Level, LevelError, Piece, Shape, ZoneEffect};
use backspin::math::{Pose, Quat, Vec3};
use godot::classes::{
    Area3D, ConcavePolygonShape3D, CsgShape3D, GridMap, HeightMapShape3D, Shape3D, StaticBody3D,
    WorldBoundaryShape3D,
};
use godot::prelude::*;

use super::solid::{Solid, solid};
use super::terrain::Terrain;
use super::tree::shapes_of;
use crate::convert::{DEFAULT_MATERIAL, material, vec3, vector3};

/// What a [`Piece`] borrows.
enum Geometry {
    Solid(Shape, Pose),
    Zone(Shape, Pose),
    Hull(Box<Hull>, Vec3),
    Mesh(Vec<Vec3>, Vec<[u32; 3]>),
    Terrain(Terrain),
    Plane { point: Vec3, normal: Vec3 },
}

#[derive(Clone, Copy)]
struct Surface {
    material: Material,
    layers: u32,
    conveyor: Vec3,
}

#[derive(Default)]
pub struct Bakery {
    pieces: Vec<(Geometry, Surface)>,
    /// The node of each piece.
    pub nodes: Vec<Gd<Node3D>>,
}

impl Bakery {
    /// Adds whatever static collision `node` itself has.
    pub fn add(&mut self, node: &Gd<Node>) -> Result<(), String> {
        let surface = |material, layers| Surface { material, layers, conveyor: Vec3::ZERO };
        if let Ok(body) = node.clone().try_cast::<StaticBody3D>() {
            let conveyor = vec3(body.get_constant_linear_velocity());
            let surface = Surface {
                conveyor,
                ..surface(
                    material(body.get_physics_material_override()),
                    body.get_collision_layer(),
                )
            };
            for (shape, transform) in shapes_of(&body.clone().upcast()) {
                self.add_shape(
                    body.clone().upcast(),
                    &shape,
                    body.get_global_transform() * transform,
                    surface,
                )?;
            }
        } else if let Ok(area) = node.clone().try_cast::<Area3D>() {
            self.add_area(&area);
        } else if let Ok(mut csg) = node.clone().try_cast::<CsgShape3D>() {
            if csg.is_root_shape() && csg.is_using_collision() {
                let shape = csg.bake_collision_shape().ok_or("its CSG has no shape")?;
                let surface = surface(DEFAULT_MATERIAL, csg.get_collision_layer());
                self.add_shape(
                    csg.clone().upcast(),
                    &shape.upcast(),
                    csg.get_global_transform(),
                    surface,
                )?;
            }
        } else if let Ok(grid) = node.clone().try_cast::<GridMap>() {
            self.add_cells(
                &grid,
                surface(material(grid.get_physics_material()), grid.get_collision_layer()),
            )?;
        }
        Ok(())
    }

    pub fn level(&self) -> Result<Level<'static>, String> {
        let fields: Vec<_> =
            self.pieces.iter().map(|(geometry, surface)| geometry.field(surface)).collect();
        let pieces = self.pieces.iter().zip(&fields).map(|((geometry, surface), field)| {
            let piece = geometry.piece(field).with_layers(surface.layers);
            piece.with_material(surface.material).with_conveyor(surface.conveyor)
        });
        Level::new(&pieces.collect::<Vec<_>>()).map_err(|error| match error {
            LevelError::InvalidPiece { piece, cause } => {
                format!("{}: {cause}", self.nodes[piece].get_path())
            }
            LevelError::InvalidVertex { piece, .. } => {
                format!("{}: {error}", self.nodes[piece].get_path())
            }
            _ => error.to_string(),
        })
    }

    fn push(&mut self, node: Gd<Node3D>, geometry: Geometry, surface: Surface) {
        self.pieces.push((geometry, surface));
        self.nodes.push(node);
    }

    fn add_shape(
        &mut self,
        node: Gd<Node3D>,
        shape: &Gd<Shape3D>,
        transform: Transform3D,
        surface: Surface,
    ) -> Result<(), String> {
        if let Some(geometry) = Geometry::of(shape, transform)? {
            self.push(node, geometry, surface);
        }
        Ok(())
    }

    /// An area may be there for sound or light, so one that cannot be a zone does not stop the bake.
    fn add_area(&mut self, area: &Gd<Area3D>) {
        if !area.is_monitoring() || area.get_collision_mask() == 0 {
            return;
        }
        // Every body meets the zone. Its signals go only to those in the area's mask.
        let surface =
            Surface { material: DEFAULT_MATERIAL, layers: u32::MAX, conveyor: Vec3::ZERO };
        for (shape, transform) in shapes_of(&area.clone().upcast()) {
            match solid(&shape, area.get_global_transform() * transform) {
                Ok(Some(Solid::Primitive(shape, pose))) => self.push(
                    area.clone().upcast(),
                    Geometry::Zone(within_limits(shape), pose),
                    surface,
                ),
                _ => godot_warn!(
                    "{}: bodies do not sense its {}. They sense boxes, and evenly scaled spheres, capsules and cylinders.",
                    area.get_path(),
                    shape.get_class()
                ),
            }
        }
    }

    fn add_cells(&mut self, grid: &Gd<GridMap>, surface: Surface) -> Result<(), String> {
        let Some(library) = grid.get_mesh_library() else { return Ok(()) };
        let mut cells: Vec<_> = grid.get_used_cells().iter_shared().collect();
        cells.sort_by_key(|cell| cell.to_tuple());
        let items = library.get_item_list();
        for cell in cells.into_iter().filter(|&cell| items.contains(grid.get_cell_item(cell))) {
            let basis =
                grid.get_cell_item_basis(cell).scaled(Vector3::splat(grid.get_cell_scale()));
            let place =
                grid.get_global_transform() * Transform3D::new(basis, grid.map_to_local(cell));
            // The list alternates between a shape and its transform.
            let list: Vec<_> =
                library.get_item_shapes(grid.get_cell_item(cell)).iter_shared().collect();
            for [shape, local] in list.as_chunks().0 {
                if let (Ok(shape), Ok(local)) = (shape.try_to(), local.try_to::<Transform3D>()) {
                    self.add_shape(grid.clone().upcast(), &shape, place * local, surface)?;
                }
            }
        }
        Ok(())
    }
}

impl Geometry {
    /// `None` for a shape with no surface, such as a separation ray or an empty mesh.
    fn of(shape: &Gd<Shape3D>, transform: Transform3D) -> Result<Option<Self>, String> {
        Ok(if let Some(solid) = solid(shape, transform)? {
            match solid {
                Solid::Primitive(shape, pose) => Some(Self::Solid(shape, pose)),
                Solid::Points(points, origin) => Self::convex(&points, origin),
            }
        } else if let Ok(mesh) = shape.clone().try_cast::<ConcavePolygonShape3D>() {
            Self::soup(mesh.get_faces().as_slice().iter().map(|&corner| vec3(transform * corner)))
        } else if let Ok(map) = shape.clone().try_cast::<HeightMapShape3D>() {
            Self::height_map(&map, transform)
        } else if let Ok(boundary) = shape.clone().try_cast::<WorldBoundaryShape3D>() {
            let Plane { normal, d } = boundary.get_plane();
            let point = vec3(transform * (normal * d / normal.length_squared()));
            Some(Self::Plane {
                point,
                normal: vec3(transform.basis.inverse().transposed() * normal)
                    .normalize_or(Vec3::ZERO),
            })
        } else {
            None
        })
    }

    /// A hull, or the mesh of its surface if it is too thin or has too many corners to be one.
    fn convex(points: &[Vec3], origin: Vec3) -> Option<Self> {
        if let Ok(hull) = Hull::new(points) {
            return Some(Self::Hull(Box::new(hull), origin));
        }
        let points: Vec<_> =
            points.iter().map(|point| point.to_array().map(f64::from).into()).collect();
        let (corners, triangles) = parry3d_f64::transformation::try_convex_hull(&points).ok()?;
        let corners =
            corners.iter().map(|it| origin + Vec3::from(it.to_array().map(|it| it as f32)));
        Some(Self::Mesh(corners.collect(), triangles))
    }

    /// A mesh with three corners of its own for each triangle.
    fn soup(corners: impl Iterator<Item = Vec3>) -> Option<Self> {
        let corners: Vec<_> = corners.collect();
        let triangles: Vec<_> =
            (0..corners.len() as u32 / 3).map(|it| [3 * it, 3 * it + 1, 3 * it + 2]).collect();
        (!triangles.is_empty()).then_some(Self::Mesh(corners, triangles))
    }

    /// A height field, or the mesh of its triangles if it is turned or mirrored.
    fn height_map(map: &Gd<HeightMapShape3D>, transform: Transform3D) -> Option<Self> {
        let (columns, rows) = (map.get_map_width() as usize, map.get_map_depth() as usize);
        if columns < 2 || rows < 2 {
            return None;
        }
        let terrain = Terrain::new(map.get_map_data().to_vec(), columns);
        let scale = Vector3::new(
            transform.basis.rows[0].x,
            transform.basis.rows[1].y,
            transform.basis.rows[2].z,
        );
        if transform.basis == Basis::from_scale(scale) && scale.x > 0.0 && scale.z > 0.0 {
            return Some(Self::Terrain(terrain.placed(scale, transform)));
        }
        let corners =
            terrain.field(&[DEFAULT_MATERIAL]).triangles().flat_map(|(_, corners)| corners);
        Self::soup(corners.map(|corner| vec3(transform * vector3(corner))))
    }

    fn field<'a>(&'a self, surface: &'a Surface) -> HeightField<'a> {
        match self {
            Self::Terrain(terrain) => terrain.field(std::slice::from_ref(&surface.material)),
            _ => HeightField::new(&[], 0, [0.0; 2]),
        }
    }

    /// `field` is what [`Self::field`] gave, which a piece can only borrow.
    fn piece<'a>(&'a self, field: &'a HeightField<'a>) -> Piece<'a> {
        match self {
            &Self::Solid(shape, pose) => Piece::solid(shape, pose),
            &Self::Zone(shape, pose) => Piece::zone(shape, pose, ZoneEffect::None),
            Self::Hull(hull, origin) => Piece::hull(hull, Pose::new(*origin, Quat::IDENTITY)),
            Self::Mesh(corners, triangles) => Piece::mesh(corners, triangles),
            Self::Terrain(_) => Piece::height_field(field),
            &Self::Plane { point, normal } => Piece::plane(point, normal),
        }
    }
}

/// A zone may be a sheet, or as wide as the world.
fn within_limits(shape: Shape) -> Shape {
    let size = |metres: f32| backspin::math::clamp(metres, 0.01, 1e4);
    match shape {
        Shape::Sphere { radius } => Shape::Sphere { radius: size(radius) },
        Shape::Cuboid { half_extents } => {
            Shape::Cuboid { half_extents: half_extents.to_array().map(size).into() }
        }
        Shape::Cylinder { radius, half_height } => {
            Shape::Cylinder { radius: size(radius), half_height: size(half_height) }
        }
        Shape::Capsule { radius, half_height } => {
            Shape::Capsule { radius: size(radius), half_height: size(half_height) }
        }
        _ => shape,
    }
}
