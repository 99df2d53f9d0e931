//! Graph colouring, which sets the order in which manifolds are solved.
//!
//! Manifolds of one colour share no body that can be moved, so they can be solved at once, in any
//! grouping. Colours are given greedily in the list's order, which follows ids. So an island's result
//! depends on that island alone, though it shares SIMD lanes with others.

use bytemuck::{Pod, Zeroable};

use crate::world::step::narrow_phase::Manifold;
use crate::world::step::scene::Scene;
use crate::world::tolerance::MAX_CONTACTS;

/// A body's manifolds with other bodies beyond this many are solved one at a time.
const PAIR_COLORS: u32 = 24;
const FIRST_MOVER_COLOR: u32 = PAIR_COLORS + 1;
const FIRST_LEVEL_COLOR: u32 = FIRST_MOVER_COLOR + MAX_CONTACTS as u32;

const COLOR_SHIFT: u32 = 23;
const EFFORT_SHIFT: u32 = 29;
const _: () =
    assert!(FIRST_LEVEL_COLOR as usize + MAX_CONTACTS <= 1 << (EFFORT_SHIFT - COLOR_SHIFT));
const _: () = assert!(MAX_CONTACTS << 20 <= 1 << COLOR_SHIFT);

/// A manifold's effort, colour and place in the list, as one number that sorts by those.
#[derive(Clone, Copy, Pod, Zeroable)]
#[repr(transparent)]
pub(super) struct Key(u32);

/// What the other side of a manifold is, in the order of solving. The level goes last, so that it
/// wins any squeeze.
#[derive(Clone, Copy, PartialEq, PartialOrd)]
pub(super) enum Kind {
    /// Another body, for the first colour and for the later ones.
    FirstPair,
    LaterPair,
    Mover,
    Level,
}

/// The colours that a body has used.
#[derive(Clone, Copy, Pod, Zeroable)]
#[repr(C)]
pub(super) struct UsedColors {
    /// A bit for each colour of its manifolds with other bodies.
    colors: u32,
    /// How many it has with movers, and with the level.
    fixed: [u16; 2],
}

impl Kind {
    /// Whether the other side can be moved.
    #[inline]
    pub(super) const fn is_pair(self) -> bool {
        matches!(self, Self::FirstPair | Self::LaterPair)
    }
}

impl Key {
    #[inline]
    pub(super) const fn place(self) -> u32 {
        self.0 & ((1 << COLOR_SHIFT) - 1)
    }

    #[inline]
    pub(super) const fn effort(self) -> u32 {
        self.0 >> EFFORT_SHIFT
    }

    #[inline]
    const fn color(self) -> u32 {
        (self.0 & ((1 << EFFORT_SHIFT) - 1)) >> COLOR_SHIFT
    }

    #[inline]
    pub(super) const fn kind(self) -> Kind {
        match self.color() {
            0 => Kind::FirstPair,
            1..FIRST_MOVER_COLOR => Kind::LaterPair,
            FIRST_MOVER_COLOR..FIRST_LEVEL_COLOR => Kind::Mover,
            FIRST_LEVEL_COLOR.. => Kind::Level,
        }
    }

    /// Whether two manifolds of one effort can be solved at once.
    #[inline]
    pub(super) const fn goes_with(&self, other: &Self) -> bool {
        self.color() == other.color() && self.color() != PAIR_COLORS
    }
}

/// Fills `keys`, one for each manifold, and sorts them.
pub(super) fn color(
    scene: &Scene<'_, '_>,
    manifolds: &[Manifold],
    used_colors: &mut [UsedColors],
    keys: &mut [Key],
) {
    scene.busy.iter().for_each(|slot| used_colors[slot] = UsedColors::zeroed());
    for (place, (manifold, key)) in (0..).zip(manifolds.iter().zip(&mut *keys)) {
        let (owner, other) = (manifold.owner as usize, manifold.other as usize);
        let color = if manifold.is_with_level() || scene.bodies[other].is_mover() {
            let is_level = manifold.is_with_level();
            let count = &mut used_colors[owner].fixed[usize::from(is_level)];
            *count += 1;
            u32::from(*count - 1) + if is_level { FIRST_LEVEL_COLOR } else { FIRST_MOVER_COLOR }
        } else {
            let color = (used_colors[owner].colors | used_colors[other].colors).trailing_ones();
            for slot in [owner, other].into_iter().filter(|_| color < PAIR_COLORS) {
                used_colors[slot].colors |= 1 << color;
            }
            color
        };
        *key = Key(u32::from(scene.moves[owner].counts.effort) << EFFORT_SHIFT
            | color << COLOR_SHIFT
            | place);
    }
    // As plain numbers, which saves a microcontroller another copy of the sort.
    bytemuck::must_cast_slice_mut::<_, u32>(keys).sort_unstable();
}
