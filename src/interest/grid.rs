//! Cubic cells, kept as a list of entities sorted by cell, so that empty space costs nothing.

use super::memory::EntitySlot;
use super::{InterestConfig, InterestEvent};
use crate::math::{Position, Vec3};
use crate::storage::Storage;

/// An entity is found through the cells if its radius and the leave distance fit this share of
/// one. The rest covers the rounding of distances.
const USABLE_SHARE: f32 = 0.9999;

/// A cube of the grid. With cells of side `s`, it reaches from `x * s` up to, but not including,
/// `(x + 1) * s`, and so on the other axes.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct Cell {
    /// Its number along x.
    pub x: i32,
    /// Its number along y.
    pub y: i32,
    /// Its number along z.
    pub z: i32,
}

/// An entity as it was at the last update.
impl Cell {
    /// A number in the order of the cells, and then of `id`. It is compared without a branch.
    fn key(self, id: u32) -> u128 {
        let field = |number: i32| u128::from(number.abs_diff(i32::MIN));
        field(self.x) << 96 | field(self.y) << 64 | field(self.z) << 32 | u128::from(id)
    }
}

#[derive(Clone, Copy)]
pub(super) struct Resident {
    cell: Cell,
    pub(super) id: u32,
    /// Its place in the table of entities.
    pub(super) index: u32,
    /// Its entity's sphere, roughly.
    centre: Vec3,
    radius: f32,
}

impl Resident {
    pub(super) const EMPTY: Self =
        Self { cell: Cell { x: 0, y: 0, z: 0 }, id: 0, index: 0, centre: Vec3::ZERO, radius: 0.0 };

    /// False only if its entity's sphere is over `range` from `point`. It saves a look at the entity.
    pub(super) fn may_be_within(&self, range: f32, point: Vec3) -> bool {
        /// More than the rounding of any two places, in metres.
        const ROUNDING: f32 = 0.5;
        let reach = 1.001 * (range + self.radius) + ROUNDING;
        (self.centre - point).length_squared() <= reach * reach
    }
}

pub(super) struct Grid<'a> {
    size: f32,
    /// The largest radius with which an entity in range is sure to be in the neighbourhood.
    widest: f32,
    /// The first `len` are in use, sorted by cell and then id.
    residents: Storage<'a, Resident>,
    len: usize,
    /// The least and the greatest y of their cells. Most levels have only one or two.
    floors: [i32; 2],
    /// The first `landmark_count` are the indices of those that matter beyond their neighbourhood.
    landmarks: Storage<'a, u32>,
    landmark_count: usize,
}

impl<'a> Grid<'a> {
    pub(super) fn new(
        config: &InterestConfig,
        residents: Storage<'a, Resident>,
        landmarks: Storage<'a, u32>,
    ) -> Self {
        let size = config.cell_size();
        let widest = size * USABLE_SHARE - config.leave;
        Self { size, widest, residents, len: 0, floors: [0; 2], landmarks, landmark_count: 0 }
    }

    pub(super) fn cell_at(&self, position: Position) -> Cell {
        let number = |metres: f64| libm::floor(metres / f64::from(self.size)) as i32;
        let [x, y, z] = position.to_array().map(number);
        Cell { x, y, z }
    }

    /// Reports who among `entities`, which are in id order, has changed cell since the last rebuild.
    pub(super) fn report_moves(
        &self,
        entities: &[EntitySlot],
        report: &mut impl FnMut(InterestEvent),
    ) {
        let cell_of = |slot: &EntitySlot| self.cell_at(slot.entity.position());
        for &Resident { cell, id, .. } in &self.residents[..self.len] {
            let place = entities.binary_search_by_key(&id, |slot| slot.entity.id);
            if !place.is_ok_and(|place| cell_of(&entities[place]) == cell) {
                report(InterestEvent::LeftCell { entity: id, cell });
            }
        }
        for slot in entities {
            let (cell, entity) = (cell_of(slot), slot.entity.id);
            let old = &self.residents[..self.len];
            if old.binary_search_by_key(&(cell, entity), |old| (old.cell, old.id)).is_err() {
                report(InterestEvent::EnteredCell { entity, cell });
            }
        }
    }

    /// Files `entities`.
    pub(super) fn rebuild(&mut self, entities: &[EntitySlot]) {
        (self.len, self.landmark_count) = (entities.len(), 0);
        self.floors = [i32::MAX, i32::MIN];
        for (EntitySlot { entity, .. }, index) in entities.iter().zip(0..) {
            let cell = self.cell_at(entity.position());
            self.floors = [self.floors[0].min(cell.y), self.floors[1].max(cell.y)];
            let (centre, radius) = (entity.position().to_vec3(), entity.radius());
            self.residents[index as usize] =
                Resident { cell, id: entity.id, index, centre, radius };
            if entity.is_always_relevant || entity.radius() > self.widest {
                self.landmarks[self.landmark_count] = index;
                self.landmark_count += 1;
            }
        }
        self.residents[..self.len].sort_unstable_by_key(|it| it.cell.key(it.id));
    }

    pub(super) fn landmarks(&self) -> &[u32] {
        &self.landmarks[..self.landmark_count]
    }

    /// Those in the cells from `first` to `last`, in the order of the list.
    pub(super) fn between(&self, first: Cell, last: Cell) -> impl Iterator<Item = &Resident> {
        let residents = &self.residents[..self.len];
        let start = residents.partition_point(|resident| resident.cell.key(0) < first.key(0));
        residents[start..].iter().take_while(move |resident| resident.cell.key(0) <= last.key(0))
    }

    /// Those in the 3 x 3 x 3 cells about `cell`. Three cells in a row along z are one run.
    pub(super) fn around(&self, cell: Cell) -> impl Iterator<Item = &Resident> {
        let span = |middle: i32| middle.saturating_sub(1)..=middle.saturating_add(1);
        let (first, last) = span(cell.z).into_inner();
        let floors = span(cell.y).filter(|y| (self.floors[0]..=self.floors[1]).contains(y));
        let rows = span(cell.x).flat_map(move |x| floors.clone().map(move |y| (x, y)));
        rows.flat_map(move |(x, y)| self.between(Cell { x, y, z: first }, Cell { x, y, z: last }))
    }
}
