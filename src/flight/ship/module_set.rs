//! Sets of a ship's modules.

use core::{array, fmt, iter};

use super::module::{MAX_MODULES, Module};
use crate::geometry::Part;

const WORDS: usize = MAX_MODULES / 64;

/// Some of a ship's modules, by index: those that are attached, or those of a severed piece.
///
/// It is 64 bytes of plain data, to be kept in a game's state and rolled back with it. When sent it
/// takes 1 byte for a whole ship, about 2 for each run of neighbouring indices, and at most 66. The
/// default is [`ALL`](Self::ALL).
///
/// ```
/// use backspin::flight::ModuleSet;
///
/// let damaged = ModuleSet::ALL.without(3);
/// assert!(!damaged.contains(3));
/// assert_eq!(damaged.with(3), ModuleSet::ALL);
/// assert_eq!(ModuleSet::ALL.difference(damaged), ModuleSet::NONE.with(3));
/// ```
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub struct ModuleSet {
    /// Module `i` is in the set if bit `i % 64` of word `i / 64` is set.
    pub(super) words: [u64; WORDS],
}

impl ModuleSet {
    /// Every index under [`MAX_MODULES`], and so every module of any ship.
    pub const ALL: Self = Self { words: [u64::MAX; WORDS] };
    /// No module.
    pub const NONE: Self = Self { words: [0; WORDS] };

    /// Those of `modules` that carry an engine. Its [`iter`](Self::iter) gives the module of each of
    /// [`Burn::engine_throttles`](crate::flight::Burn::engine_throttles).
    pub fn engines(modules: &[Module]) -> Self {
        let carriers = modules.iter().enumerate().filter(|(_, module)| module.engine().is_some());
        carriers.fold(Self::NONE, |set, (index, _)| set.with(index))
    }

    /// Whether the module at `index` is in the set. None from [`MAX_MODULES`] up is.
    #[inline]
    pub const fn contains(self, index: usize) -> bool {
        index < MAX_MODULES && self.words[index / 64] >> (index % 64) & 1 != 0
    }

    /// This set with the module at `index`, if that is under [`MAX_MODULES`].
    #[inline]
    #[must_use]
    pub const fn with(mut self, index: usize) -> Self {
        self.insert(index);
        self
    }

    #[inline]
    pub(super) const fn insert(&mut self, index: usize) {
        if index < MAX_MODULES {
            self.words[index / 64] |= 1 << (index % 64);
        }
    }

    /// This set without the module at `index`.
    #[inline]
    #[must_use]
    pub const fn without(mut self, index: usize) -> Self {
        if index < MAX_MODULES {
            self.words[index / 64] &= !(1 << (index % 64));
        }
        self
    }

    /// The modules that are in either set.
    #[must_use]
    pub fn union(self, other: Self) -> Self {
        Self { words: array::from_fn(|word| self.words[word] | other.words[word]) }
    }

    /// The modules that are in both sets.
    #[must_use]
    pub fn intersection(self, other: Self) -> Self {
        Self { words: array::from_fn(|word| self.words[word] & other.words[word]) }
    }

    /// The modules of this set that are not in `other`.
    #[must_use]
    pub fn difference(self, other: Self) -> Self {
        Self { words: array::from_fn(|word| self.words[word] & !other.words[word]) }
    }

    /// How many indices the set holds. [`ALL`](Self::ALL) holds 512, so count the modules of one
    /// ship with [`select`](Self::select).
    pub fn len(self) -> usize {
        self.words.iter().map(|word| word.count_ones() as usize).sum()
    }

    /// Whether this is [`NONE`](Self::NONE).
    pub fn is_empty(self) -> bool {
        self == Self::NONE
    }

    /// The indices in the set, in rising order.
    pub fn iter(self) -> impl Iterator<Item = usize> + Clone {
        self.words.into_iter().enumerate().flat_map(|(word, mut bits)| {
            iter::from_fn(move || {
                let lowest = (bits != 0).then(|| word * 64 + bits.trailing_zeros() as usize);
                bits &= bits.wrapping_sub(1);
                lowest
            })
        })
    }

    /// Those of `modules` that are in the set, each with its index.
    ///
    /// No set can describe a list of over [`MAX_MODULES`]. Such a list is given whole, so that the
    /// world or the ship that takes it refuses it.
    pub fn select(self, modules: &[Module]) -> impl Iterator<Item = (usize, &Module)> + Clone {
        let is_too_long = modules.len() > MAX_MODULES;
        modules.iter().enumerate().filter(move |&(index, _)| is_too_long || self.contains(index))
    }

    /// The modules that [`select`](Self::select) gives, as the parts of a
    /// [compound body](crate::world::BodyBuilder::compound). It has the mass properties of the
    /// [`Ship`](crate::flight::Ship) that they make.
    pub fn parts(self, modules: &[Module]) -> impl Iterator<Item = Part> + Clone {
        self.select(modules).map(|(_, it)| Part::new(it.shape(), it.pose(), it.mass()))
    }

    /// The index of the module that is at index `part` among this set's [`parts`](Self::parts).
    ///
    /// A hit names a part of the body as it was in the step. So look up all of a tick's hits in the
    /// set as it was then, before any of them removes a module.
    ///
    /// ```
    /// use backspin::flight::ModuleSet;
    ///
    /// assert_eq!(ModuleSet::ALL.without(0).without(2).module_of_part(1), Some(3));
    /// ```
    pub fn module_of_part(self, part: usize) -> Option<usize> {
        self.iter().nth(part)
    }

    /// How many of the set's indices are under `index`, which is under [`MAX_MODULES`].
    pub(super) fn rank(&self, index: usize) -> usize {
        let whole: u32 = self.words[..index / 64].iter().map(|word| word.count_ones()).sum();
        (whole + (self.words[index / 64] & !(u64::MAX << (index % 64))).count_ones()) as usize
    }
}

impl Default for ModuleSet {
    fn default() -> Self {
        Self::ALL
    }
}

/// Lists the members, or the others if they are fewer.
impl fmt::Debug for ModuleSet {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let is_sparse = self.len() <= MAX_MODULES / 2;
        f.write_str(if is_sparse { "ModuleSet of " } else { "ModuleSet of all but " })?;
        let listed = if is_sparse { *self } else { Self::ALL.difference(*self) };
        f.debug_list().entries(listed.iter()).finish()
    }
}
