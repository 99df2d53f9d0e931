//! The variables of a linear program, in blocks of two for SIMD.

use super::packed::Packed;
use super::wrench::{ROWS, Wrench};
use crate::math::Pair;

pub(super) const LANES: usize = 2;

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
pub(super) struct Block {
    pub(super) effects: [Pair; ROWS],
    pub(super) costs: Pair,
    pub(super) lows: Pair,
    pub(super) highs: Pair,
}

impl Block {
    /// One variable, beside a spare lane that has no effect and no range.
    #[inline]
    fn of(column: &Column) -> Self {
        let ([a, b, c, d, e, f], first) = (column.effect, |value| Pair([value, 0.0]));
        let effects = [first(a), first(b), first(c), first(d), first(e), first(f)];
        Self {
            effects,
            costs: Pair::splat(column.cost),
            lows: first(column.low),
            highs: first(column.high),
        }
    }

    #[cfg_attr(not(target_os = "none"), inline(always))]
    pub(super) fn column(&self, lane: usize) -> Column {
        let [a, b, c, d, e, f] = &self.effects;
        let effect = [a.0[lane], b.0[lane], c.0[lane], d.0[lane], e.0[lane], f.0[lane]];
        Column {
            effect,
            cost: self.costs.0[lane],
            low: self.lows.0[lane],
            high: self.highs.0[lane],
        }
    }

    #[inline]
    fn set(&mut self, lane: usize, column: &Column) {
        (0..ROWS).for_each(|row| self.effects[row].0[lane] = column.effect[row]);
        (self.costs.0[lane], self.lows.0[lane]) = (column.cost, column.low);
        self.highs.0[lane] = column.high;
    }

    /// Each effect's dot product with a wrench that is [spread](Packed::spread).
    #[cfg_attr(not(target_os = "none"), inline(always))]
    pub(super) fn dot(&self, with: &[Pair; ROWS]) -> Pair {
        let two =
            |row: usize| self.effects[row] * with[row] + self.effects[row + 1] * with[row + 1];
        two(0) + two(2) + two(4)
    }

    /// Adds to `sums` the effects of the variables at `values`.
    #[cfg_attr(not(target_os = "none"), inline(always))]
    pub(super) fn add_effects(&self, values: Pair, sums: &mut [Pair; ROWS]) {
        sums.iter_mut().zip(self.effects).for_each(|(sum, effects)| *sum = *sum + effects * values);
    }

    /// The wrench that such sums make.
    #[inline]
    pub(super) fn total([a, b, c, d, e, f]: [Pair; ROWS]) -> Packed {
        Packed([a.sums(b), c.sums(d), e.sums(f)])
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
    pub(super) fn new() -> Self {
        Self { blocks: heapless::Vec::new(), len: 0 }
    }

    #[inline]
    pub(super) fn push(&mut self, column: &Column) {
        let is_second = !self.len.is_multiple_of(LANES);
        match self.blocks.last_mut().filter(|_| is_second) {
            Some(block) => block.set(1, column),
            None => {
                let pushed = self.blocks.push(Block::of(column));
                debug_assert!(pushed.is_ok(), "the capacity covers every variable");
            }
        }
        self.len += 1;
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
        self.blocks.iter().flat_map(|block| &block.highs.0)
    }

    #[inline]
    pub(super) fn blocks(&self) -> &[Block] {
        &self.blocks
    }

    /// The support function: the greatest dot product with `wrench` that the variables can give.
    pub(super) fn support(&self, wrench: &Wrench) -> f64 {
        let wrench = Packed::new(*wrench).spread();
        let add = |sum: Pair, block: &Block| {
            let rates = block.dot(&wrench);
            sum + (rates * block.highs).max(rates * block.lows)
        };
        self.blocks.iter().fold(Pair::ZERO, add).sum()
    }
}
