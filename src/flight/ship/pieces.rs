//! Which modules hold together: the connected components of those that touch.

use super::module::{MAX_MODULES, Module};
use super::module_set::ModuleSet;
use crate::InvalidValue;
use crate::geometry::{Aabb, Convex, Solid};
use crate::invalid::Allowed;

const GAP: Allowed = Allowed(0.0..=1e4, "from 0 to 1e4 m");
/// Added to every gap, in metres, so that rounding does not part modules that are flush.
const FLUSH: f32 = 1e-3;

impl ModuleSet {
    /// The pieces that this set of `modules` falls into, in order of their lowest indices. Two
    /// modules are joined if their shapes are at most `gap` metres apart. Between the corners of two
    /// boxes, the gap is measured along the axis that parts them best.
    ///
    /// It uses 16 kB of stack. Call it when a module is lost, not on every tick.
    ///
    /// ```
    /// use backspin::flight::{Module, ModuleSet};
    /// use backspin::geometry::Shape;
    /// use backspin::math::{Pose, Vec3};
    ///
    /// let cube = Shape::Cuboid { half_extents: Vec3::splat(0.5) };
    /// let wing = [0.0, 1.0, 2.0, 3.0].map(|x| Module::new(cube, Pose::at(Vec3::X * x), 50.0).unwrap());
    /// let shot_through = ModuleSet::ALL.without(1);
    /// let ship = shot_through.piece_with(0, &wing, 0.05)?;
    /// let debris: Vec<_> = shot_through.difference(ship).pieces(&wing, 0.05)?.collect();
    /// assert_eq!(debris, [ModuleSet::NONE.with(2).with(3)]);
    /// # Ok::<(), backspin::InvalidValue>(())
    /// ```
    ///
    /// # Errors
    /// If there are over 512 modules, or `gap` is not from 0 to 1e4 m.
    pub fn pieces(
        self,
        modules: &[Module],
        gap: f32,
    ) -> Result<impl Iterator<Item = Self> + use<>, InvalidValue> {
        InvalidValue::require(modules.len() <= MAX_MODULES, "modules", "at most 512")?;
        GAP.check("gap", gap)?;
        let roots = self.roots(modules, gap + FLUSH);
        let is_root = move |&index: &usize| usize::from(roots[index]) == index;
        let count = modules.len();
        Ok((0..count).filter(is_root).map(move |root| {
            let members = (root..count).filter(|&index| usize::from(roots[index]) == root);
            members.fold(Self::NONE, Self::with)
        }))
    }

    /// The one of the [`pieces`](Self::pieces) that holds the module at `index`, such as the
    /// cockpit. It is empty if the set lacks that module.
    ///
    /// # Errors
    /// As for [`pieces`](Self::pieces).
    pub fn piece_with(
        self,
        index: usize,
        modules: &[Module],
        gap: f32,
    ) -> Result<Self, InvalidValue> {
        Ok(self.pieces(modules, gap)?.find(|piece| piece.contains(index)).unwrap_or(Self::NONE))
    }

    /// For each module of the set, the lowest index in its piece. For any other, `u16::MAX`.
    fn roots(self, modules: &[Module], gap: f32) -> [u16; MAX_MODULES] {
        let mut roots = [u16::MAX; MAX_MODULES];
        let mut boxes = heapless::Vec::<(Aabb, u16), MAX_MODULES>::new();
        let bounds = |module| solid(module).bounds().grown(0.5 * gap);
        boxes.extend(self.select(modules).map(|(index, module)| (bounds(module), index as u16)));

        // A flood fill. The boxes before `reached` are in some piece, and are its queue.
        let (mut reached, mut root) = (0, 0);
        for visited in 0..boxes.len() {
            if visited == reached {
                let lowest = (reached..boxes.len()).min_by_key(|&at| boxes[at].1);
                boxes.swap(reached, lowest.unwrap_or(reached));
                root = boxes[reached].1;
                reached += 1;
            }
            let (bounds, index) = boxes[visited];
            roots[usize::from(index)] = root;
            let first_unreached = reached;
            for other in first_unreached..boxes.len() {
                if bounds.overlaps(&boxes[other].0) && touch(modules, index, boxes[other].1, gap) {
                    boxes.swap(reached, other);
                    reached += 1;
                }
            }
        }
        roots
    }
}

fn solid(module: &Module) -> Solid<'static> {
    Solid::new(&module.shape(), &module.pose())
}

/// The lower index goes first, so that rounding gives one answer whichever of the two asks.
fn touch(modules: &[Module], a: u16, b: u16, gap: f32) -> bool {
    let [first, second] = [a.min(b), a.max(b)].map(|index| solid(&modules[usize::from(index)]));
    Convex::Solid(first).separation_within(&second, 0.0, gap).is_some()
}
