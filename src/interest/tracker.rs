//! The tables of entities and observers, and the questions that they answer.

use core::fmt;
use core::time::Duration;

use super::course::LastCourse;
use super::grid::Grid;
use super::pair::Pair;
use super::slots::{EntitySlot, ObserverSlot};
use super::{Cell, Entity, InterestConfig, InterestError, Observer, Visibility};
use crate::math::Position;
use crate::order::Order;
use crate::storage::Storage;

/// Keeps track of which entities each observer sees.
///
/// Set the entities and observers that changed, then [`update`](Self::update). Answers are as of
/// the last update. The same calls give the same answers and events on every machine.
///
/// ```
/// use std::time::Duration;
///
/// use backspin::geometry::{Level, Piece, Shape};
/// use backspin::interest::{Entity, Interest, InterestConfig, Observer, Visibility};
/// use backspin::math::{Pose, Vec3};
///
/// let wall = Shape::Cuboid { half_extents: Vec3::new(0.5, 10.0, 10.0) };
/// let level = Level::new(&[Piece::solid(wall, Pose::at(Vec3::X * 10.0))])?;
///
/// let mut interest = Interest::new(InterestConfig::new(), 100, 1, 32)?;
/// interest.set_observer(0, Observer::new(Vec3::ZERO))?;
/// for (id, x) in [(1, -30.0), (2, 30.0), (3, -300.0)] {
///     interest.set_entity(Entity::new(id, Vec3::X * x).with_radius(0.5))?;
/// }
/// interest.update(Duration::ZERO, &level, |event| println!("{event:?}"));
///
/// assert!(interest.visible(0).eq([1]));
/// assert_eq!(interest.visibility(0, 2), Visibility::Occluded);
/// assert_eq!(interest.visibility(0, 3), Visibility::OutOfRange);
/// # Ok::<(), Box<dyn std::error::Error>>(())
/// ```
pub struct Interest<'a> {
    pub(super) config: InterestConfig,
    pub(super) entities: Storage<'a, EntitySlot>,
    pub(super) order: Order<'a>,
    pub(super) grid: Grid<'a>,
    pub(super) observers: Storage<'a, ObserverSlot>,
    /// Each observer has `nearby` of these, and keeps those in use in id order.
    pub(super) pairs: Storage<'a, Pair>,
    pub(super) nearby: usize,
    /// Scratch, one for each entity.
    pub(super) candidates: Storage<'a, Pair>,
    pub(super) updated_at: Option<Duration>,
    pub(super) updates: u64,
    /// Who has the first claim on the next update's rays.
    pub(super) first_observer: usize,
}

impl Interest<'_> {
    /// Adds an entity, or replaces the one with its id. Adding is quickest in rising order of id.
    /// One that is at rest, and is left as it is, costs nothing while no observer is near.
    ///
    /// # Errors
    /// If a value is out of range, or the entity is new and there is no room.
    pub fn set_entity(&mut self, entity: Entity) -> Result<(), InterestError> {
        entity.check()?;
        let full = InterestError::Full { capacity: self.entities.len() };
        let index = self.order.insert(entity.id).ok_or(full)?;
        let slot = &mut self.entities[index as usize];
        if !slot.is_used || slot.entity != entity {
            self.grid.note_change(index, slot);
            (slot.entity, slot.is_used) = (entity, true);
        }
        Ok(())
    }

    /// Removes an entity, and says whether it was there. The next update reports that it left, even if
    /// another has its id by then.
    pub fn remove_entity(&mut self, id: u32) -> bool {
        let Some(index) = self.order.remove(id) else { return false };
        let slot = &mut self.entities[index as usize];
        self.grid.note_change(index, slot);
        (slot.last_course, slot.is_used) = (LastCourse::NEW, false);
        true
    }

    /// Puts an observer at `index`, or moves the one that is there.
    ///
    /// # Errors
    /// If a value or the index is out of range.
    pub fn set_observer(&mut self, index: usize, observer: Observer) -> Result<(), InterestError> {
        observer.check()?;
        let missing = InterestError::NoSuchObserver { index, capacity: self.observers.len() };
        self.observers.get_mut(index).ok_or(missing)?.observer = Some(observer);
        Ok(())
    }

    /// Removes an observer, and says whether it was there. Its view ends at once, with no events.
    pub fn remove_observer(&mut self, index: usize) -> bool {
        let slot = self.observers.get_mut(index);
        slot.is_some_and(|slot| core::mem::replace(slot, ObserverSlot::EMPTY).observer.is_some())
    }

    /// The ids of the entities that an observer sees, in rising order. None if it is not there.
    pub fn visible(&self, observer: usize) -> impl Iterator<Item = u32> + Clone {
        self.pairs_of(observer).iter().filter(|pair| pair.is_visible).map(|pair| pair.id)
    }

    /// Whether an observer sees an entity, or why not.
    pub fn visibility(&self, observer: usize, entity: u32) -> Visibility {
        if let Some(pair) = self.pair(observer, entity) {
            return if pair.is_visible { Visibility::Visible } else { Visibility::Occluded };
        }
        let observer = self.observers.get(observer).and_then(|slot| slot.observer.as_ref());
        let (Some(observer), Some(slot)) = (observer, self.order.slot_of(entity)) else {
            return Visibility::Unknown;
        };
        let entity = &self.entities[slot as usize].entity;
        let gap = entity.course.gap_from(observer.course.position);
        let reason = observer.regard(entity, gap, false, &self.config);
        reason.filter(|&reason| reason != Visibility::Visible).unwrap_or(Visibility::Withheld)
    }

    /// The cell that holds a point of the world frame.
    pub fn cell_at(&self, position: impl Into<Position>) -> Cell {
        self.grid.cell_at(position.into())
    }

    /// The ids of the entities whose centres are in a cell, in rising order.
    pub fn members(&self, cell: Cell) -> impl Iterator<Item = u32> {
        self.grid.members(cell)
    }

    /// The ids of the entities whose centres are in a cell or in the 26 around it, cell by cell.
    pub fn neighbourhood(&self, cell: Cell) -> impl Iterator<Item = u32> {
        cell.neighbourhood().flat_map(|cell| self.grid.members(cell))
    }

    fn pairs_of(&self, observer: usize) -> &[Pair] {
        let slot = self.observers.get(observer);
        slot.map_or(&[], |slot| &self.pairs[observer * self.nearby..][..slot.len])
    }

    fn pair(&self, observer: usize, entity: u32) -> Option<&Pair> {
        let pairs = self.pairs_of(observer);
        pairs.binary_search_by_key(&entity, |pair| pair.id).ok().map(|place| &pairs[place])
    }
}

impl fmt::Debug for Interest<'_> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let mut interest = f.debug_struct("Interest");
        interest.field("config", &self.config).field("entities", &self.order.rows().len());
        interest.finish_non_exhaustive()
    }
}
