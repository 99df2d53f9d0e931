//! The stored forms of a level's planes, solids, zones and meshes. Each is plain data, and a search
//! turns it back into a [`Collider`] as it visits.

use bytemuck::{Pod, Zeroable};

use super::bvh::Bounds;
use super::slot::Cell;
use super::solid::Form;
use super::{Aabb, Polytope, Solid, Surface, ZoneEffect};
use crate::dynamics::Material;
use crate::math::{Mat3A, Vec3, Vec3A};

/// What all the colliders of one piece share.
#[derive(Clone, Copy, Pod, Zeroable)]
#[repr(C)]
pub(super) struct SurfaceRecord {
    restitution: f32,
    friction: f32,
    pub(super) kick: f32,
    pub(super) piece: u32,
    pub(super) layers: u32,
}

impl SurfaceRecord {
    pub(super) const fn new(material: Material, kick: f32, piece: u32, layers: u32) -> Self {
        let (restitution, friction) = (material.restitution(), material.friction());
        Self { restitution, friction, kick, piece, layers }
    }

    /// In a level or a chunk whose pieces count from `first_piece`.
    #[cfg_attr(not(target_os = "none"), inline(always))]
    pub(super) const fn of(&self, first_piece: u32) -> Surface {
        let material = Material::new(self.restitution, self.friction);
        Surface { material, kick: self.kick, piece: first_piece + self.piece }
    }
}

#[derive(Clone, Copy, Pod, Zeroable)]
#[repr(C)]
pub(super) struct MeshRecord {
    pub(super) surface: SurfaceRecord,
    /// How many triangles the meshes before this one have, those with no area included.
    pub(super) first_triangle: u32,
    pub(super) triangles: u32,
    /// The corners of the box around its triangles.
    pub(super) min: [f32; 3],
    pub(super) max: [f32; 3],
    pub(super) padding: [u32; 3],
}

#[derive(Clone, Copy, Pod, Zeroable)]
#[repr(C)]
pub(super) struct PlaneRecord {
    pub(super) point: [f32; 3],
    pub(super) normal: [f32; 3],
    pub(super) surface: SurfaceRecord,
    padding: u32,
}

impl PlaneRecord {
    pub(super) fn new(point: Vec3, normal: Vec3, surface: SurfaceRecord) -> Self {
        Self { point: point.to_array(), normal: normal.to_array(), surface, padding: 0 }
    }
}

/// A solid or a zone.
#[derive(Clone, Copy, Pod, Zeroable)]
#[repr(C)]
pub(super) struct SolidRecord {
    center: Vec3A,
    axes: Mat3A,
    half_extents: Vec3A,
    radius: f32,
    pub(super) surface: SurfaceRecord,
    /// For a zone, which [`ZoneEffect`] it has, and that effect's values.
    effect: u32,
    effect_values: [f32; 3],
    /// Whether it is a cylinder or a hull, and the first cell of a hull.
    form: u32,
    pub(super) hull: u32,
}

impl SolidRecord {
    const BOOST: u32 = 1;
    const MUD: u32 = 2;
    const CYLINDER: u32 = 1;
    const HULL: u32 = 2;

    pub(super) fn new(solid: &Solid<'_>, surface: SurfaceRecord, effect: ZoneEffect) -> Self {
        let (effect, effect_values) = match effect {
            ZoneEffect::None => (0, [0.0; 3]),
            ZoneEffect::Boost(gain) => (Self::BOOST, gain.to_array()),
            ZoneEffect::Mud(rate) => (Self::MUD, [rate; 3]),
        };
        Self {
            center: solid.middle,
            axes: solid.frame,
            half_extents: solid.sizes,
            radius: solid.radius,
            surface,
            effect,
            effect_values,
            form: match solid.form {
                Form::RoundedBox => 0,
                Form::Cylinder => Self::CYLINDER,
                Form::Hull(_) => Self::HULL,
            },
            hull: 0,
        }
    }

    /// `cells` are all of the level's.
    #[cfg_attr(not(target_os = "none"), inline(always))]
    pub(super) fn solid<'c>(&self, cells: &'c [Cell]) -> Solid<'c> {
        let hull = || Polytope::new(bytemuck::must_cast_slice(&cells[self.hull as usize..]));
        let form = match self.form {
            Self::CYLINDER => Form::Cylinder,
            Self::HULL => Form::Hull(hull()),
            _ => Form::RoundedBox,
        };
        let (middle, frame, sizes) = (self.center, self.axes, self.half_extents);
        Solid { middle, frame, sizes, radius: self.radius, form }
    }

    /// Whether it is all zeros still. Every solid has some size.
    pub(super) fn is_vacant(&self) -> bool {
        self.radius == 0.0 && self.half_extents.packed() == Vec3::ZERO
    }

    /// The box that the tree holds for it.
    pub(super) fn bounds(&self) -> Bounds {
        let reach = (self.axes.abs() * self.half_extents + Vec3A::splat(self.radius)).packed();
        Bounds::padded(&Aabb::new(self.center.packed() - reach, self.center.packed() + reach))
    }

    pub(super) fn effect(&self) -> ZoneEffect {
        match self.effect {
            Self::BOOST => ZoneEffect::Boost(self.effect_values.into()),
            Self::MUD => ZoneEffect::Mud(self.effect_values[0]),
            _ => ZoneEffect::None,
        }
    }
}

/// A level has one of these for each conveyor, in the order of their pieces.
#[derive(Clone, Copy, Pod, Zeroable)]
#[repr(C)]
pub(super) struct ConveyorRecord {
    pub(super) piece: u32,
    pub(super) velocity: Vec3,
}
