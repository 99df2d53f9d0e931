//! One cube of space.

/// A key has this many bits for each of a cell's numbers, which is ample for any position.
pub(super) const KEY_BITS: u32 = 30;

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

impl Cell {
    /// The cell of a `level` that holds this one.
    pub(super) fn coarsened(self, level: u8) -> Self {
        let number = |number: i32| if level == EVERYWHERE { 0 } else { number >> (2 * level) };
        Self { x: number(self.x), y: number(self.y), z: number(self.z) }
    }

    /// A number in the order of the levels, then of their cells, and then of `id`.
    pub(super) fn key(self, level: u8, id: u32) -> u128 {
        let half = 1 << (KEY_BITS - 1);
        let field = |number: i32| (number.clamp(-half, half - 1) + half) as u128;
        let numbers = [self.x, self.y, self.z].into_iter();
        numbers.fold(level.into(), |key: u128, it| key << KEY_BITS | field(it)) << 32
            | u128::from(id)
    }

    /// The 3 x 3 x 3 cells about this one.
    pub(super) fn neighbourhood(self) -> impl Iterator<Item = Self> {
        let rows = span(self.x).flat_map(move |x| span(self.y).map(move |y| (x, y)));
        rows.flat_map(move |(x, y)| span(self.z).map(move |z| Self { x, y, z }))
    }
}

/// The coarsest level is one cell, which every observer looks at.
pub(super) const EVERYWHERE: u8 = 15;

pub(super) fn span(middle: i32) -> core::ops::RangeInclusive<i32> {
    middle.saturating_sub(1)..=middle.saturating_add(1)
}
