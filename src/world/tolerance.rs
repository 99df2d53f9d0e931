//! Every tolerance and per-body limit of the step. Changing one changes the simulation's bits.

use crate::math::min;

// Limits for each body. None is shared, so a body's result never depends on a distant one's needs.

/// The most contact manifolds that one body holds. In a pile it holds about three: those with the
/// bodies under it. Any more go to those bodies, if they have room.
pub(super) const MAX_CONTACTS: usize = 5;
/// The most hits that one body records in a tick. Either body of a pair may record theirs.
pub(super) const MAX_HITS: usize = 4;
/// The most zones and sensors that a body is in or passes through in one tick.
pub(super) const MAX_ZONES: usize = 8;

// Touching.

/// Surfaces this close, in metres, are touching, and a sweep ignores penetration this shallow. That
/// is what lets a ball roll over the internal edges of a floor. It is a tenth of the least radius.
pub(crate) const SLOP: f32 = 1e-3;

/// An edge counts as this fraction of the slop further away than it is, so that rounding never
/// prefers it to the face beside it. Its normal would lean, and make a sliding ball hop.
pub(super) const EDGE_HANDICAP: f32 = 0.25;
/// Normals with at least this cosine (0.3 degrees) are the same but for rounding.
pub(super) const SAME_NORMAL_COSINE: f32 = 0.999_99;
/// Points whose normals have at least the first cosine form one manifold. If that gives too many
/// manifolds, the next is tried: 2, 6, 20 and 45 degrees.
pub(super) const PATCH_COSINES: [f32; 4] = [0.9994, 0.995, 0.94, 0.7];
/// A gap under this, in metres, counts as none. Otherwise rounding would shake a resting stack.
pub(super) const CLOSED_GAP: f32 = 5e-5;
/// A manifold takes over the load of one in the last tick whose normal has at least this cosine.
pub(super) const WARM_START_COSINE: f32 = 0.9;
/// A surface that pushes with no more than this, in N s, does not bear the body. With zero, what
/// rounding leaves behind would decide, and flush-to-zero changes that.
pub(super) const NO_PUSH: f32 = 1e-15;

/// The level is searched this far, in metres, around a ball's free move. Friction bends the move by
/// less, so the same search usually shows that no sweep is needed.
pub(super) const SEARCH_MARGIN: f32 = 0.01;
/// A longer move than this, in metres, is always swept. The box around it would hold too much.
pub(super) const MAX_SEARCHED_MOVE: f32 = 1.0;

// Bodies that were placed inside each other.

/// Overlaps are eased apart at no more than this speed, in m/s, which bodies do not keep.
pub(super) const PUSH_OUT_SPEED: f32 = 2.0;
/// A buried body is not swept against others that it closes on by less than this fraction of their
/// inner radius, or they would hem it in. It pushes them as contacts in the next tick.
pub(super) const EASING_FRACTION: f32 = 0.25;
/// No move takes bodies further into each other than this fraction of their inner radius, so those
/// that are deeper were placed so.
pub(super) const BURIED_FRACTION: f32 = 0.5;
/// A part that is this fraction of its inner radius into a triangle was placed across it.
pub(super) const ACROSS_FRACTION: f32 = 0.8;
/// A body that is buried in this many others has no useful contacts, and drifts out of the heap.
pub(super) const SWAMPED_COUNT: usize = 4;
/// A fast body in a heap of more swamped bodies than this is swept against the level alone.
pub(super) const MAX_SWEPT_HEAP: u32 = 256;
/// Normals with at most this cosine (120 degrees) oppose each other.
pub(super) const OPPOSED_COSINE: f32 = -0.5;

// The contact solver.

/// The sub-steps of an island in one tick are one of these. The first is for a lone body with one
/// manifold, or a lone ball with two, which have little load to pass on.
pub(super) const SUBSTEPS: [u32; 8] = [2, 4, 6, 8, 12, 16, 32, 64];
/// An island takes enough sub-steps that no contact's load, unopposed for one of them, would move
/// the lighter body by more than this fraction of its inner radius.
pub(super) const SUBSTEP_STRAIN: f32 = 8e-4;
/// Loads from the last tick are scaled down if they would change a body's speed by more than this in
/// a sub-step, in m/s. That may unbalance the next body, so it is done up to this many times.
pub(super) const MAX_WARM_KICK: f32 = 0.25;
pub(super) const WARM_START_ROUNDS: u32 = 4;
/// A squeezed body has at least the inertia of the mass that it bears, divided by this.
pub(super) const SQUEEZED_MASS_RATIO: f32 = 32.0;
/// That inertia holds at most this share of its island's energy, which it reaches at twice the load's speed.
pub(super) const LENT_ENERGY_SHARE: f32 = 4.0 / SQUEEZED_MASS_RATIO;
/// Penetration of more than this many slops is corrected, down to the second figure.
pub(super) const CORRECTED_SLOPS: [f32; 2] = [0.5, 0.25];
/// A body that moves faster than this, in m/s, is left in by up to this many slops. Each impact leaves
/// about one, and its contacts will soon have changed.
pub(super) const UNCORRECTED_WHILE_MOVING: (f32, f32) = (0.25, 2.0);
/// The share of such penetration that is removed in a tick.
pub(super) const CORRECTION_RATE: f32 = 0.5;

// Joints.

/// A joint's load changes its speed by this share of what it would do to the heaviest body that is joined to it. So joints
/// that say the same thing share the load. The second figure is for joints that form a ring.
pub(super) const JOINT_GIVE: [f32; 2] = [1e-4, 1e-3];
/// Joints that form a ring stretch as stiff springs do, by up to this in metres or radians. So a bridge that is built taut
/// can sag enough to bear its load.
pub(super) const RING_STRETCH: f32 = 0.02;
/// Moves that end with their joints closed to within this, in metres or radians, need only one more correction.
pub(super) const JOINT_TOLERANCE: f32 = 2e-4;
/// A joint that is further apart closes by this share in a tick, and at the push-out speed at least.
pub(super) const MENDING_RATE: f32 = 0.25;
/// A joint that turning takes off its straight line by more than this share of its size in a tick, as half a radian does,
/// turns too far for its load to be foreseen.
pub(super) const JOINT_BEND: f32 = 0.15;
/// A taut link has enough inertia that it flutters by no more than the root of this, in radians a tick. At 4 it would grow.
pub(super) const TAUT_STIFFNESS: f32 = 1.5;
/// The impacts in one tick that act on a whole assembly. After those it gives way as one.
pub(super) const MAX_ASSEMBLY_IMPACTS: u8 = 24;

// Continuous collision.

/// The impacts of one body in one tick that are resolved exactly. After those it gives way.
pub(super) const MAX_IMPACTS: u8 = 12;
/// How often a body gives way in one tick. After that bodies pass into it, until the solver parts
/// them in the next.
pub(super) const MAX_YIELDS: u8 = 12;
/// A spent body may be left with the speed that its forces give it in this many ticks.
pub(super) const LEFTOVER_TICKS: f32 = 3.0;
/// A spent body stops if it slides along this many surfaces of the level in a row.
pub(super) const MAX_SLIDES: u8 = 6;
/// An impact does not count against a body that is this many times heavier than the other.
pub(super) const HEAVY_RATIO: f32 = 2.0;
/// An impact with a body that is this many times heavier counts for the second figure. Bouncing to and
/// fro under that one would take too long to slow it.
pub(super) const OVERWHELMING: (f32, u8) = (16.0, 4);
/// After this many changes of course in a tick, impacts with lighter bodies change only a body's
/// velocity. Each change means sweeping it against all its neighbours again.
pub(super) const MAX_COURSE_CHANGES: u16 = 32;
/// A body cannot give way into the level if the push and the level's normal have at most this
/// cosine (148 degrees). In a wider wedge it is squeezed out.
pub(super) const WEDGED_COSINE: f32 = -0.85;
/// A body is backed by the one that it last gave way to, against pushes with at most this cosine.
pub(super) const BACKED_COSINE: f32 = -0.3;

/// A sweep allows at least this many slops of further penetration, so a shorter move needs none.
pub(super) const LEAST_SWEPT_SLOPS: f32 = 0.125;
/// A ball that is already in too deep may sink this many slops further, so that rounding does not hit.
pub(super) const DEEP_BALL_SLOPS: f32 = 0.25;
/// However hard a body is squeezed, the sweep keeps this fraction of its radius clear.
pub(super) const CORE_FRACTION: f32 = 0.5;
/// Once a part is this fraction of its inner radius into the level, its centre is kept as far from
/// any triangle.
pub(super) const GUARDED_FRACTION: f32 = 0.25;
/// Bodies that the solver holds apart may penetrate by up to this fraction of their inner radius more
/// than they did, before the sweep steps in.
pub(super) const SOLVER_LEEWAY: f32 = 0.1;

/// Turning bodies may graze each other by this much, in metres, and by at most this fraction of their
/// inner radius, with no impact. They are a contact in the next tick. Following two turning edges to
/// within the slop would take many steps.
const MAX_GRAZE: f32 = 0.01;
const GRAZE_FRACTION: f32 = 0.05;

/// The graze for bodies of which the thinner has this inner radius.
#[inline]
pub(super) fn deepest_graze(inner_radius: f32) -> f32 {
    min(MAX_GRAZE, GRAZE_FRACTION * inner_radius)
}

/// The most manifolds that one impact pushes on in turn, and the most passes that share a push among
/// a manifold's points.
pub(super) const IMPACT_ROUNDS: u32 = 8;
pub(super) const PRESSURE_PASSES: u32 = 12;

/// Facets whose normals have at least this cosine (15 degrees) are taken for one smooth curve.
pub(crate) const CREASE_COSINE: f32 = 0.966;
/// A body is following a facet if it crosses it at under this fraction of the speed at which it
/// meets the next one.
pub(super) const FOLLOWING_FRACTION: f32 = 0.5;

// Sleep.

/// A body is still while none of its points moves faster than this, in m/s.
pub(super) const STILL_SPEED: f32 = 0.025;
/// An island that rests on nothing must be under this, which is less than any speed that a state can
/// hold. With zero, flush-to-zero would decide, because the square of 1e-20 m/s is subnormal.
pub(super) const NO_SPEED: f32 = 1e-15;
/// Bodies fall asleep when they have been still for a second divided by this.
pub(super) const NAPS_PER_SECOND: u16 = 2;
/// A sleeper ignores a change of its own gravity by less than this fraction. A gravity that follows the
/// position changes a little with the last move before sleep, and would wake the body at once.
pub(super) const UNFELT_GRAVITY_CHANGE: f32 = 2e-3;
/// A body that its own gravity presses on another may sleep there, if that one is this many times heavier.
/// Such gravity has no reaction, so the two never quite stop drifting.
pub(super) const PLANET_MASS_RATIO: f32 = 100.0;

// Crushing.

/// A body that cannot give way is crushed once a mover is in it by this fraction of its inner radius.
pub(super) const CRUSH_FRACTION: f32 = 0.05;
/// A mover presses on each point of a crushed body with at most this, in m/s², so the level holds.
pub(super) const CRUSH_ACCELERATION: f32 = 100.0;

/// A body waits when its move comes this near to a chunk that is not loaded, in metres. That is further than a
/// controller feels for its ground, and than any but a violent hit deflects a body within a tick.
pub(super) const WAITING_DISTANCE: f32 = 1.0;
