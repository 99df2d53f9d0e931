//! Cubic cells, kept as lists of entities sorted by cell, so that empty space costs nothing.
//!
//! There are two lists. The *active* one is sorted again in each update. An entity that has stood still for a
//! while goes to the *settled* one, where it costs nothing until it changes or an observer comes near.
//!
//! An entity that is large, or is seen from afar, is filed at a coarser *level*, whose cells are 4, 16 or more
//! times as wide. At its level it is always among the 3 x 3 x 3 cells about any observer that it is in range of.

use super::cell::{Cell, EVERYWHERE, KEY_BITS, span};
use super::slots::{EntitySlot, GridList};
use super::{Entity, InterestConfig, InterestEvent};
use crate::math::{Position, Vec3};
use crate::storage::Storage;

/// An entity's range may fill this share of a cell. The rest covers the rounding of distances.
const USABLE_SHARE: f32 = 0.9999;

/// An entity as it was at the last update.
#[derive(Clone, Copy)]
pub(super) struct GridEntry {
    key: u128,
    cell: Cell,
    /// Its place in the table of entities.
    pub(super) slot: u32,
    /// Its centre, roughly, and the distance from there at which it can still be seen. That is negative in a
    /// row that is yet to be filed, and in a settled one whose entity has since changed.
    centre: Vec3,
    range: f32,
}

impl GridEntry {
    pub(super) const EMPTY: Self =
        Self { key: 0, cell: Cell { x: 0, y: 0, z: 0 }, slot: 0, centre: Vec3::ZERO, range: -1.0 };

    pub(super) const fn id(&self) -> u32 {
        self.key as u32
    }

    fn is_filed(&self) -> bool {
        self.range >= 0.0
    }

    /// False only if its entity is out of range of `eye`. It saves a look at the entity. `rounding` is more
    /// than that of the eye and of a place near it, in metres.
    pub(super) fn may_be_seen_from(&self, eye: Vec3, rounding: f32) -> bool {
        let reach = 1.001 * self.range + rounding;
        (self.centre - eye).length_squared() <= reach * reach && self.is_filed()
    }
}

/// Entrys in the order of their keys.
struct List<'a> {
    rows: Storage<'a, GridEntry>,
    len: usize,
    /// Bit `n` is set if any is at level `n`.
    levels: u16,
    /// The least and the greatest y of their cells. Most levels have only one or two.
    floors: [i32; 2],
}

impl<'a> List<'a> {
    const fn new(rows: Storage<'a, GridEntry>) -> Self {
        Self { rows, len: 0, levels: 0, floors: [0; 2] }
    }

    /// Makes the list those of the first `len` rows that `is_kept`, which may change them.
    fn rebuild(&mut self, len: usize, mut is_kept: impl FnMut(&mut GridEntry) -> bool) {
        (self.len, self.levels, self.floors) = (0, 0, [i32::MAX, i32::MIN]);
        for place in 0..len {
            let mut row = self.rows[place];
            if is_kept(&mut row) {
                self.levels |= 1 << (row.key >> (3 * KEY_BITS + 32));
                self.floors = [self.floors[0].min(row.cell.y), self.floors[1].max(row.cell.y)];
                self.rows[self.len] = row;
                self.len += 1;
            }
        }
        self.rows[..self.len].sort_unstable_by_key(|row| row.key);
    }

    fn levels(&self) -> impl Iterator<Item = u8> {
        let rest =
            core::iter::successors(Some(self.levels), |bits| Some(bits & bits.wrapping_sub(1)));
        rest.take_while(|&bits| bits != 0).map(|bits| bits.trailing_zeros() as u8)
    }

    fn between(&self, first: u128, last: u128) -> impl Iterator<Item = &GridEntry> {
        let rows = &self.rows[..self.len];
        rows[rows.partition_point(|row| row.key < first)..]
            .iter()
            .take_while(move |row| row.key <= last)
    }

    /// Visits those in the 3 x 3 x 3 cells about `cell`, at each level. Three cells in a row along z are one run.
    fn for_each_around(&self, cell: Cell, visit: &mut impl FnMut(&GridEntry)) {
        for level in self.levels() {
            let [lowest, highest] = self.floors.map(|y| Cell { y, ..cell }.coarsened(level).y);
            let middle = cell.coarsened(level);
            for x in span(middle.x) {
                for y in span(middle.y).filter(|y| (lowest..=highest).contains(y)) {
                    let key = |z, id| Cell { x, y, z }.key(level, id);
                    self.between(key(middle.z - 1, 0), key(middle.z + 1, u32::MAX))
                        .for_each(&mut *visit);
                }
            }
        }
    }
}

pub(super) struct Grid<'a> {
    scale: Scale,
    settled: List<'a>,
    /// After its sorted rows come so many `arrivals`: the other entities that have changed since the last update.
    active: List<'a>,
    arrivals: usize,
    /// How many rows have been sorted for nothing since the last were settled.
    wasted: usize,
}

/// What decides where an entity is filed.
#[derive(Clone, Copy)]
struct Scale {
    cell_size: f32,
    leave: f32,
}

impl Scale {
    fn cell_at(self, position: Position) -> Cell {
        let number = |metres: f64| libm::floor(metres / f64::from(self.cell_size)) as i32;
        let [x, y, z] = position.to_array().map(number);
        Cell { x, y, z }
    }

    fn grid_entry(self, entity: &Entity, slot: u32) -> GridEntry {
        let range = match entity.is_always_relevant {
            true => f32::INFINITY,
            false => self.leave * entity.view_scale + entity.course.bounding_radius(),
        };
        let fits =
            |&level: &u8| range <= self.cell_size * USABLE_SHARE * (1u32 << (2 * level)) as f32;
        let (level, cell) =
            ((0..EVERYWHERE).find(fits).unwrap_or(EVERYWHERE), self.cell_at(entity.position()));
        let (key, centre) =
            (cell.coarsened(level).key(level, entity.id), entity.position().to_vec3());
        GridEntry { key, cell, slot, centre, range }
    }
}

impl<'a> Grid<'a> {
    /// Each list has a row for every slot of the table of entities.
    pub(super) fn new(
        config: &InterestConfig,
        [settled, active]: [Storage<'a, GridEntry>; 2],
    ) -> Self {
        let scale = Scale { cell_size: config.cell_size(), leave: config.leave };
        Self {
            scale,
            settled: List::new(settled),
            active: List::new(active),
            arrivals: 0,
            wasted: 0,
        }
    }

    pub(super) fn cell_at(&self, position: Position) -> Cell {
        self.scale.cell_at(position)
    }

    /// Call it before the entity in a `slot` is added, changed or removed.
    pub(super) fn note_change(&mut self, slot: u32, old: &mut EntitySlot) {
        let row = match core::mem::replace(&mut old.grid_list, GridList::Changed) {
            GridList::Changed | GridList::Active => return,
            GridList::Settled => self.scale.grid_entry(&old.entity, slot),
            GridList::Neither => GridEntry { slot, ..GridEntry::EMPTY },
        };
        self.active.rows[self.active.len + self.arrivals] = row;
        self.arrivals += 1;
    }

    /// Reports who has changed cell since the last [`refile`](Self::refile).
    pub(super) fn report_moves(
        &self,
        entities: &[EntitySlot],
        report: &mut impl FnMut(InterestEvent),
    ) {
        let rows = self.active.rows[..self.active.len + self.arrivals].iter();
        let moves = rows.filter_map(|row| {
            let now = Some(&entities[row.slot as usize]).filter(|slot| slot.is_used);
            let new = now.map(|slot| (slot.entity.id, self.cell_at(slot.entity.position())));
            let old = row.is_filed().then_some((row.id(), row.cell));
            (old != new || now.is_some_and(|slot| slot.last_course.is_newer_than(u64::MAX)))
                .then_some((old, new))
        });
        for (entity, cell) in moves.clone().filter_map(|(old, _)| old) {
            report(InterestEvent::LeftCell { entity, cell });
        }
        for (entity, cell) in moves.filter_map(|(_, new)| new) {
            report(InterestEvent::EnteredCell { entity, cell });
        }
    }

    /// Files the entities that are not settled, and calls `visit` with each of those.
    pub(super) fn refile(
        &mut self,
        entities: &mut [EntitySlot],
        mut visit: impl FnMut(&mut EntitySlot),
    ) {
        let Self { scale, settled, active, arrivals, wasted } = self;
        // Settling takes a sort of them all, so it waits until as much has been wasted.
        let (is_settling, mut settled_len) = (*wasted > settled.len + active.len, settled.len);
        let arrived = &active.rows[active.len..][..*arrivals];
        for row in arrived.iter().filter(|row| row.is_filed()) {
            let place = settled.rows[..settled.len].binary_search_by_key(&row.key, |it| it.key);
            place.into_iter().for_each(|place| settled.rows[place].range = -1.0);
        }
        if is_settling {
            settled.rebuild(settled_len, |row| row.is_filed());
            (settled_len, *wasted) = (settled.len, 0);
        }
        active.rebuild(active.len + core::mem::take(arrivals), |row| {
            let slot = &mut entities[row.slot as usize];
            let is_still =
                slot.grid_list == GridList::Active && slot.entity.velocity() == Vec3::ZERO;
            slot.grid_list = if slot.is_used { GridList::Active } else { GridList::Neither };
            if is_still && is_settling {
                (settled.rows[settled_len], slot.grid_list) = (*row, GridList::Settled);
                settled_len += 1;
            } else if slot.is_used {
                *wasted += usize::from(is_still);
                *row = scale.grid_entry(&slot.entity, row.slot);
                visit(slot);
            }
            slot.grid_list == GridList::Active
        });
        if is_settling {
            settled.rebuild(settled_len, |_| true);
        }
    }

    /// Visits all that an observer in `cell` may be in range of, and some more. Each comes once.
    pub(super) fn for_each_around(&self, cell: Cell, mut visit: impl FnMut(&GridEntry)) {
        [&self.settled, &self.active]
            .iter()
            .for_each(|list| list.for_each_around(cell, &mut visit));
    }

    /// The ids of those whose centres are in `cell`, in rising order.
    pub(super) fn members(&self, cell: Cell) -> impl Iterator<Item = u32> {
        let first_from = move |least: u32| {
            let runs = [&self.settled, &self.active]
                .into_iter()
                .flat_map(|list| list.levels().map(move |it| (list, it)));
            let firsts = runs.filter_map(|(list, level)| {
                let [first, last] =
                    [least, u32::MAX].map(|id| cell.coarsened(level).key(level, id));
                list.between(first, last).find(|row| row.cell == cell && row.is_filed())
            });
            firsts.map(GridEntry::id).min()
        };
        core::iter::successors(first_from(0), move |id| first_from(id.checked_add(1)?))
    }
}
