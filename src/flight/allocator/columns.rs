//! The variables of a linear program, in blocks of four so that work on them compiles to SIMD.

use core::array;

use super::wrench::{ROWS, Wrench, max};

pub(super) const LANES: usize = 4;
pub(super) type Lanes = [f64; LANES];

/// One variable. Its `effect` should have a length near 1, and `low <= 0 <= high`.
#[derive(Clone, Copy, Debug)]
pub(in crate::flight) struct Column {
    pub(in crate::flight) effect: Wrench,
    /// For each unit either side of zero.
    pub(in crate::flight) cost: f64,
    pub(in crate::flight) low: f64,
    pub(in crate::flight) high: f64,
}

#[derive(Clone, Copy, Debug)]
#[repr(align(16))]
pub(super) struct Block {
    pub(super) effects: [Lanes; ROWS],
    pub(super) costs: Lanes,
    pub(super) lows: Lanes,
    pub(super) highs: Lanes,
}

impl Block {
    /// Spare lanes have no effect and no range.
    pub(super) const SPARE: Self = Self {
        effects: [[0.0; LANES]; ROWS],
        costs: [1.0; LANES],
        lows: [0.0; LANES],
        highs: [0.0; LANES],
    };

    #[inline]
    pub(super) fn column(&self, lane: usize) -> Column {
        let effect = array::from_fn(|row| self.effects[row][lane]);
        Column { effect, cost: self.costs[lane], low: self.lows[lane], high: self.highs[lane] }
    }

    #[inline]
    pub(super) fn set(&mut self, lane: usize, column: &Column) {
        (0..ROWS).for_each(|row| self.effects[row][lane] = column.effect[row]);
        (self.costs[lane], self.lows[lane]) = (column.cost, column.low);
        self.highs[lane] = column.high;
    }

    /// Each effect's dot product with `wrench`.
    #[cfg_attr(not(target_os = "none"), inline(always))]
    pub(super) fn dot(&self, wrench: &Wrench) -> Lanes {
        let term = |row: usize, lane: usize| self.effects[row][lane] * wrench[row];
        let pair = |row, lane| term(row, lane) + term(row + 1, lane);
        array::from_fn(|lane| pair(0, lane) + pair(2, lane) + pair(4, lane))
    }
}

/// Up to `BLOCKS * LANES` variables.
#[derive(Clone, Debug)]
pub(super) struct Columns<const BLOCKS: usize> {
    blocks: heapless::Vec<Block, BLOCKS>,
    len: usize,
}

impl<const BLOCKS: usize> Columns<BLOCKS> {
    #[inline]
    pub(super) const fn new() -> Self {
        Self { blocks: heapless::Vec::new(), len: 0 }
    }

    #[inline]
    pub(super) fn push(&mut self, column: &Column) {
        if self.len.is_multiple_of(LANES) {
            let pushed = self.blocks.push(Block::SPARE);
            debug_assert!(pushed.is_ok(), "the capacity covers every variable");
        }
        if let Some(block) = self.blocks.get_mut(self.len / LANES) {
            block.set(self.len % LANES, column);
            self.len += 1;
        }
    }

    #[inline]
    pub(super) const fn len(&self) -> usize {
        self.len
    }

    #[inline]
    pub(super) fn get(&self, index: usize) -> Column {
        self.blocks[index / LANES].column(index % LANES)
    }

    /// The upper bounds, and then those of any spare lanes.
    #[inline]
    pub(super) fn highs(&self) -> impl Iterator<Item = &f64> {
        self.blocks.iter().flat_map(|block| &block.highs)
    }

    #[inline]
    pub(super) fn blocks(&self) -> &[Block] {
        &self.blocks
    }

    /// The support function: the greatest dot product with `wrench` that the variables can give.
    pub(super) fn support(&self, wrench: &Wrench) -> f64 {
        let [a, b, c, d] = self.blocks.iter().fold([0.0; LANES], |sums: Lanes, block| {
            let rates = block.dot(wrench);
            let most =
                |lane: usize| max(rates[lane] * block.highs[lane], rates[lane] * block.lows[lane]);
            array::from_fn(|lane| sums[lane] + most(lane))
        });
        (a + c) + (b + d)
    }
}
