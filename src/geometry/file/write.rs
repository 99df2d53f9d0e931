//! Writes a level's file.

use super::{
    HEAD, Head, MAGIC, PIECES, StoredEffect, StoredForm, StoredGrid, StoredPiece, StoredSurface,
    TREES, VERSION, bulk_checksum, triangles,
};
use crate::InvalidValue;
use crate::format::Writer;
use crate::geometry::height_field::Grid;
use crate::geometry::layout::Stored;
use crate::geometry::record::SolidRecord;
use crate::geometry::slot::cells;
use crate::geometry::solid::Form;
use crate::geometry::{Level, LevelError, Solid, ZoneEffect, bvh};

impl Level<'_> {
    /// How many bytes [`save`](Self::save) writes: about 42 for each triangle, and 5 for each cell of a height field.
    pub fn saved_len(&self) -> usize {
        let mut out = Writer::new(&mut []);
        self.write(&mut out);
        out.len()
    }

    /// Writes the level as a file for [`load`](Self::load), and returns its length. Every CPU writes the same bytes.
    ///
    /// # Errors
    /// If `buffer` is shorter than [`saved_len`](Self::saved_len), or this is a view of chunks or of a
    /// [`TriangleSource`](crate::geometry::TriangleSource). Save each chunk by itself.
    pub fn save(&self, buffer: &mut [u8]) -> Result<usize, LevelError> {
        let is_plain = self.chunks.is_none() && !self.has_source();
        InvalidValue::require(is_plain, "a level to save", "made of pieces alone")?;
        let mut out = Writer::new(buffer);
        self.write(&mut out);
        out.fitted().or(Err(LevelError::BufferTooShort { needed: out.len() }))
    }

    fn write(&self, out: &mut Writer<'_>) {
        let (layout, cells) = (&self.layout, cells(self.slots()));
        let (packets, pieces) = (layout.packets(cells), layout.piece_count());
        out.header(MAGIC, VERSION);
        let (origin, digest) = (self.origin.to_array(), self.pieces_digest.to_le_bytes());
        out.chunk(HEAD, |out| {
            out.put(&Head { origin, digest, pieces, leaves: packets.len() as u32 })
        });
        out.chunk(PIECES, |out| (0..pieces).for_each(|piece| self.write_piece(piece, out)));
        out.chunk(TREES, |out| {
            for root in [layout.packet_root, layout.solid_root, layout.zone_root] {
                bvh::write_shape(self.slots(), root, out);
            }
        });

        let start = out.len();
        packets.iter().for_each(|packet| triangles::write(packet, out));
        for field in layout.fields(cells) {
            let data = field.data(cells);
            data.heights.iter().for_each(|height| out.bytes(&height.to_le_bytes()));
            out.bytes(data.cells);
        }
        let checksum = bulk_checksum(out.written().get(start..).unwrap_or_default());
        out.bytes(&checksum);
    }

    fn write_piece(&self, piece: u32, out: &mut Writer<'_>) {
        let Some(stored) = self.stored(piece) else { return out.put(&StoredPiece::Nothing) };
        let (record, belt) = (stored.surface(), self.belt_of(piece));
        let material = record.of(0).material;
        let surface = StoredSurface {
            restitution: material.restitution(),
            friction: material.friction(),
            kick: record.kick,
            layers: record.layers,
            belt: (!belt.is_zero()).then_some(belt.to_array()),
        };
        match stored {
            Stored::Mesh(mesh) => {
                let (triangles, min, max) = (mesh.triangles, mesh.min, mesh.max);
                out.put(&StoredPiece::Mesh { surface, triangles, min, max });
            }
            Stored::Field(field) => {
                let Grid { corner, spacing, size, flags } = field.grid;
                let grid =
                    StoredGrid { corner: corner.to_array(), spacing, size, flags: flags as u8 };
                let (materials, has_cells) = (field.materials as u8, field.has_cells != 0);
                out.put(&StoredPiece::Field { surface, grid, materials, has_cells });
                field.data(cells(self.slots())).palette.iter().for_each(|value| out.put(value));
            }
            Stored::Plane(plane) => {
                out.put(&StoredPiece::Plane { surface, point: plane.point, normal: plane.normal });
            }
            Stored::Solid(solid) => self.write_solid((piece, solid), surface, None, out),
            Stored::Zone(zone) => {
                let effect = match zone.effect() {
                    ZoneEffect::None => StoredEffect::None,
                    ZoneEffect::Boost(gain) => StoredEffect::Boost(gain.to_array()),
                    ZoneEffect::Mud(rate) => StoredEffect::Mud(rate),
                };
                self.write_solid((piece, zone), surface, Some(effect), out);
            }
        }
    }

    fn write_solid(
        &self,
        (piece, record): (u32, &SolidRecord),
        surface: StoredSurface,
        effect: Option<StoredEffect>,
        out: &mut Writer<'_>,
    ) {
        let solid = record.solid(cells(self.slots()));
        let (center, axes) = (solid.center().to_array(), solid.frame.columns());
        let (leaf, axes) = (
            self.layout.leaf_of(cells(self.slots()), piece),
            axes.map(|it| it.packed().to_array()),
        );
        out.put(&StoredPiece::Solid { surface, leaf, center, axes, form: form_of(&solid), effect });
        if let Form::Hull(hull) = solid.form {
            hull.corners().for_each(|corner| out.put(&corner.to_array()));
        }
    }
}

fn form_of(solid: &Solid<'_>) -> StoredForm {
    let (sizes, radius) = (solid.half_extents(), solid.radius);
    match solid.form {
        Form::Hull(hull) => StoredForm::Hull { corners: hull.corner_count() as u8 },
        Form::Cylinder => StoredForm::Cylinder { radius: sizes.x, half_height: sizes.y },
        Form::RoundedBox if !solid.is_round() => {
            StoredForm::Cuboid { half_extents: sizes.to_array() }
        }
        Form::RoundedBox if solid.is_sphere() => StoredForm::Sphere { radius },
        Form::RoundedBox => StoredForm::Capsule { radius, half_height: sizes.y },
    }
}
