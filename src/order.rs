//! Things in the order of their ids. They stay in their slots as others come and go.

use crate::storage::Storage;

pub(crate) struct Order<'a> {
    /// The first `len` are each an id and its slot. The others hold the free slots.
    rows: Storage<'a, (u32, u32)>,
    len: usize,
}

/// Sorts slots or places by keys that all differ. Its callers share one copy of the sort, which takes 2 kB of flash.
pub(crate) fn sort_by_key(slots: &mut [u32], key: &dyn Fn(u32) -> u64) {
    slots.sort_unstable_by_key(|&slot| key(slot));
}

impl<'a> Order<'a> {
    pub(crate) fn new(mut rows: Storage<'a, (u32, u32)>) -> Self {
        rows.iter_mut().zip(0..).for_each(|(row, slot)| row.1 = slot);
        Self { rows, len: 0 }
    }

    /// Each id with its slot.
    pub(crate) fn rows(&self) -> &[(u32, u32)] {
        &self.rows[..self.len]
    }

    fn place_of(&self, id: u32) -> Result<usize, usize> {
        // Ids are often consecutive, and then the first guess is right.
        let guess = self.rows().first().map_or(0, |first| id.wrapping_sub(first.0) as usize);
        match self.rows().get(guess) {
            Some(row) if row.0 == id => Ok(guess),
            _ => self.rows().binary_search_by_key(&id, |row| row.0),
        }
    }

    pub(crate) fn slot_of(&self, id: u32) -> Option<u32> {
        self.place_of(id).ok().map(|place| self.rows[place].1)
    }

    /// The slot of `id`, which is given a free one if it has none. `None` if there is no room.
    pub(crate) fn insert(&mut self, id: u32) -> Option<u32> {
        let place = self.place_of(id).or_else(|place| {
            self.rows.get_mut(place..=self.len).ok_or(())?.rotate_right(1);
            (self.rows[place].0, self.len) = (id, self.len + 1);
            Ok::<_, ()>(place)
        });
        place.ok().map(|place| self.rows[place].1)
    }

    /// Returns the slot that `id` had.
    pub(crate) fn remove(&mut self, id: u32) -> Option<u32> {
        let place = self.place_of(id).ok()?;
        self.rows[place..self.len].rotate_left(1);
        self.len -= 1;
        Some(self.rows[self.len].1)
    }
}
