//! Finds the cells of a level's height fields in a region, or along a path.

use super::bvh::{self, ChildRef, Item, OverlapTest, SlabTest};
use super::field::FieldRecord;
use super::packet::{Keep, Packet, for_each_entered};
use super::slot::cells;
use super::triangle::Triangle;
use super::{Collider, Convex, Level, Region, Vantage};
use crate::dynamics::Material;
use crate::math::Mask;

impl Level<'_> {
    /// Visits the fields' triangles that `is_near` chooses, in the layers of `mask`, and of one `piece` if that is given.
    pub(super) fn fields_overlapping<const N: usize>(
        &self,
        (vantage, region): (Vantage, &Region<N>),
        (piece, mask): (Option<u32>, u32),
        is_near: &dyn Fn(&Packet) -> Mask,
        visit: &mut dyn FnMut(&Collider<'_>),
    ) {
        let (slots, test) = (self.slots(), OverlapTest::new(region));
        bvh::overlapping(slots, self.layout.tile_root, &test, None, |tile: &Item| {
            let field = &self.layout.fields(cells(slots))[tile.labels()[0] as usize];
            if field.surface.layers & mask != 0 && piece.is_none_or(|it| it == field.surface.piece)
            {
                field.packets((cells(slots), tile), region, &mut |packet| {
                    for lane in is_near(packet).lanes() {
                        self.field_collider(field, (packet, lane), vantage).inspect(|it| visit(it));
                    }
                });
            }
        });
    }

    /// [`Self::cast`] for the fields.
    pub(super) fn fields_along<const N: usize>(
        &self,
        (vantage, region): (Vantage, &Region<N>),
        (mask, limit): (u32, &mut f32),
        keep: Keep<'_>,
        visit: &mut dyn FnMut(&Collider<'_>, f32) -> f32,
    ) {
        if self.layout.tile_root == ChildRef::NOTHING {
            return;
        }
        let (slots, test) = (self.slots(), SlabTest::new(region));
        bvh::along(slots, self.layout.tile_root, &test, limit, |tile: &Item, _, limit| {
            let field = &self.layout.fields(cells(slots))[tile.labels()[0] as usize];
            if field.surface.layers & mask == 0 {
                return;
            }
            field.packets((cells(slots), tile), region, &mut |packet| {
                let kept = (packet, keep(packet, vantage));
                for_each_entered(kept, &test, limit, |lane, enter, limit| {
                    if let Some(collider) = self.field_collider(field, (packet, lane), vantage) {
                        *limit = visit(&collider, enter);
                    }
                });
            });
        });
    }

    /// `None` if rounding has left the triangle no area.
    fn field_collider(
        &self,
        field: &FieldRecord,
        (packet, lane): (&Packet, usize),
        vantage: Vantage,
    ) -> Option<Collider<'static>> {
        let convex = Convex::Triangle(Triangle::with_area(packet.corners(lane))?);
        let (triangle, mut surface) = (packet.tags[lane], field.surface.of(self.first_piece));
        let data = field.data(cells(self.slots()));
        if let Some(&material) = data.cells.get(triangle as usize / 2) {
            let values = &data.palette[2 * usize::from(material)..];
            surface.material = Material::new(values[0], values[1]);
        }
        Some(Collider { convex, vantage, surface, triangle })
    }
}
