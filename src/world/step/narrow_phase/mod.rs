//! The narrow phase: finds the contact manifolds of what touches at the start of a tick.
//!
//! Each pair has one owner, which looks for its manifolds and holds them. Owners go in id order, and
//! each ranks its manifolds by value, so the list is in an order that depends on no cache.

mod candidates;
mod collide;
mod manifold;
mod patch;

pub(super) use candidates::{Candidates, ContactPoint, PairSurface};
pub(super) use collide::{Reach, between, with_level};
pub(super) use manifold::Manifold;
pub(super) use patch::{MAX_POINTS, Patch, Patches};

use core::ops::ControlFlow;

use bytemuck::{Pod, Zeroable};

use super::context::{LEVEL, Step};
use super::island::Cause;
use super::moves::Flags;
use super::scene::Scene;
use super::twist::Twist;
use super::{crush, island, pairs, swamped};
use crate::math::{Lanes, Pose, Vec3, max, min};
use crate::world::Body;
use crate::world::cells::carve;
use crate::world::state::{Contact, Status};
use crate::world::tolerance::{
    BURIED_FRACTION, LEFTOVER_TICKS, MAX_CONTACTS, SLOP, SWAMPED_COUNT, WARM_START_COSINE,
    deepest_graze,
};
use manifold::Load;

/// The level gets this many of a body's manifolds if it needs them, and one pair at most this many.
const LEVEL_SHARE: usize = 3;
/// How many manifolds beyond its quota a body offers to the other bodies in them.
const MAX_SURPLUS: usize = 4;

/// The manifolds of a tick, at the front of the pool.
pub(super) struct Manifolds<'s> {
    pub(super) list: &'s mut [Manifold],
    /// Room for a number for each manifold.
    pub(super) keys: &'s mut [u32],
    /// What is left of the pool.
    pub(super) spare: &'s mut [Lanes],
}

/// A manifold between two bodies, with what decides whether it is kept.
struct Offer {
    /// Least first: its place among its pair's, then more points, loaded, old, and by id.
    rank: (u8, u8, bool, bool, u32),
    manifold: Manifold,
    /// It is new, and closes fast enough to be a hit.
    is_struck: bool,
}

type Offers = heapless::Vec<Offer, { MAX_CONTACTS + MAX_SURPLUS }>;

/// The slots of the bodies whose manifolds a body had no room for, and then the level's.
#[derive(Clone, Copy, Pod, Zeroable)]
#[repr(C)]
struct Surplus([u32; MAX_SURPLUS]);

struct NarrowPhase<'n, 's, 'a> {
    scene: &'n mut Scene<'s, 'a>,
    step: &'n Step<'n>,
    list: &'n mut [Manifold],
    len: usize,
}

/// Finds every manifold, and joins the islands. It leaves the busy bodies in id order.
pub(super) fn collide<'s>(
    scene: &mut Scene<'_, '_>,
    mut records: &mut [Lanes],
    mut pool: &'s mut [Lanes],
    step: &Step<'_>,
) -> Manifolds<'s> {
    scene.sort_busy();
    let bodies = &*scene.bodies;
    let (owners, surpluses) = (scene.busy.len, carve::<Surplus>(&mut records, bodies.len()));
    let list = carve(&mut &mut *pool, MAX_CONTACTS * bodies.len());
    let mut phase = NarrowPhase { scene, step, list, len: 0 };

    for place in 0..owners {
        let slot = phase.scene.busy.get(place);
        phase.add_owned(slot, &mut surpluses[slot]);
    }
    if phase.len > 0 {
        phase.add_level_under_balls();
        for place in 0..owners {
            let slot = phase.scene.busy.get(place);
            if phase.scene.moves[slot].is(Flags::HAS_SURPLUS) {
                phase.hand_over(slot, &surpluses[slot]);
            }
        }
    }
    let len = phase.len;
    let words = len * size_of::<Manifold>() / size_of::<u32>();
    let (list, keys) = carve::<u32>(&mut pool, words + len).split_at_mut(words);
    Manifolds { list: bytemuck::cast_slice_mut(list), keys, spare: pool }
}

/// Whether the narrow phase would find that two bodies touch.
pub(super) fn are_touching(owner: &Body, other: &Body, step: &Step<'_>) -> bool {
    let mut patches = Patches::new();
    find_patches(owner, other, step, &mut patches);
    !patches.is_empty()
}

impl NarrowPhase<'_, '_, '_> {
    /// Adds the manifolds that the body in `slot` owns.
    fn add_owned(&mut self, slot: usize, surplus: &mut Surplus) {
        let (planned, start) = (&self.scene.moves[slot], self.len);
        if self.scene.bodies[slot].is_mover() {
            return;
        }
        let mut offers = Offers::new();
        if planned.is(Flags::OWNS_PAIRS) {
            self.find_pairs(slot, &mut offers);
        }
        let planned = &self.scene.moves[slot];
        if planned.is(Flags::NEAR_LEVEL) || (planned.is(Flags::TOUCHES_LEVEL) && !offers.is_empty())
        {
            self.add_level(slot, MAX_CONTACTS.saturating_sub(offers.len()).max(LEVEL_SHARE));
        }

        *surplus = Surplus([LEVEL; MAX_SURPLUS]);
        let mut spare_places = surplus.0.iter_mut();
        for offer in &offers {
            let other = offer.manifold.other;
            if self.room(slot) > 0 {
                self.accept(offer);
            } else if offer.rank.0 == 0 && !self.scene.bodies[other as usize].is_mover() {
                self.join(slot, other as usize);
                self.scene.moves[slot].flags |= Flags::HAS_SURPLUS;
                spare_places.next().into_iter().for_each(|place| *place = other);
            }
        }
        if self.scene.moves[slot].is(Flags::BY_MOVER) || self.scene.bodies[slot].is_crushed() {
            crush::judge(self.scene, slot, &mut self.list[start..self.len]);
        }
    }

    /// Ranks the manifolds of the pairs that a body owns. A body in a heap of buried ones gets none.
    fn find_pairs(&mut self, slot: usize, offers: &mut Offers) {
        let Scene { bodies, moves, broad_phase, links, .. } = &mut *self.scene;
        let (body, step) = (&bodies[slot], self.step);
        let mut buried_in = heapless::Vec::<&Body, SWAMPED_COUNT>::new();
        let (mut is_buried, mut patches) = (false, Patches::new());
        let limit = if body.state.is(Status::SWAMPED) { 1 } else { SWAMPED_COUNT };
        let search = broad_phase.try_overlapping(&broad_phase.get(slot), |other_slot| {
            let other = &bodies[other_slot];
            if other_slot == slot || !pairs::collide(body, other, step) {
                return ControlFlow::Continue(());
            }
            let is_asleep = moves[other_slot].is(Flags::AT_REST) && !other.is_mover();
            let is_owned = pairs::owns(body, other, step) && !is_asleep;
            // Of two that drift alike, the one with the lesser id stops first.
            let is_in_the_way = !other.state.is(Status::SWAMPED) || other.id < body.id;
            if (body.state.is(Status::SWAMPED) && is_in_the_way)
                || (is_owned && !other.state.is(Status::SWAMPED))
            {
                if body.may_touch(other) {
                    let is_deep = find_patches(body, other, step, &mut patches)
                        && swamped::can_bury(other, body);
                    is_buried |= is_deep;
                    buried_in.extend(is_deep.then_some(other));
                    if is_owned && !other.state.is(Status::SWAMPED) {
                        offer(&mut patches, [(slot, body), (other_slot, other)], step, offers);
                    }
                }
            } else if !other.state.is(Status::SWAMPED)
                && swamped::are_concentric(body, other)
                && swamped::can_bury(other, body)
            {
                // Counting these too lets every body of a new heap stop after a few neighbours.
                buried_in.extend([other]);
            }
            if buried_in.len() < limit { ControlFlow::Continue(()) } else { ControlFlow::Break(()) }
        });
        if search.is_break() {
            buried_in.iter().for_each(|other| links.note_effect(body, Cause::InHeap(other.id)));
            drop(buried_in);
            offers.clear();
            swamped::drift(&mut self.scene.bodies[slot], &mut self.scene.moves[slot], step);
            self.scene.cover_move(slot, step);
        } else {
            let offered = offers.iter().map(|offer| &bodies[offer.manifold.other as usize]);
            buried_in.iter().copied().chain(offered).for_each(|other| links.note(body, other));
            moves[slot].flags |= Flags::BURIED.when(is_buried);
        }
    }

    /// Adds up to `room` manifolds of a body with the level.
    fn add_level(&mut self, slot: usize, room: usize) {
        let (body, step, mut patches) = (&self.scene.bodies[slot], self.step, Patches::new());
        let center = body.center_offset();
        let level = (step.level_of(slot), &mut self.scene.level_caches[slot]);
        with_level(body, level, reach(room, body.is_ball(), step), step, &mut patches);
        self.scene.moves[slot].clear(Flags::NEAR_LEVEL | Flags::TOUCHES_LEVEL);

        let mut unused = all_of(&body.state.contacts);
        for patch in &mut patches {
            let body = &self.scene.bodies[slot];
            let load = take_match(body, None, patch.normal, &mut unused).map(Load::of);
            let is_held = load.is_some_and(|it| it.force != Vec3::ZERO) || is_trapped(body);
            let bounce_speed = step.bounce_speed + leftover_speed(body, patch.normal, step);
            let belt = step.level.belt_of(patch.surface.piece);
            if keep_resting(patch, body.twist(), center, is_held, bounce_speed) {
                let mut manifold = Manifold::new(
                    patch,
                    center,
                    [slot as u32, Manifold::PIECE | patch.surface.piece],
                );
                load.inspect(|load| manifold.take_over(load));
                let is_kicked = body.velocity().dot(patch.normal) < 0.5 * patch.surface.kick;
                let planned = &mut self.scene.moves[slot];
                planned.flags |= Flags::TOUCHES_LEVEL
                    | Flags::CARRIED.when(!belt.is_zero())
                    | Flags::ON_BUMPER.when(patch.surface.kick > 0.0 && is_kicked);
                planned.penetration = max(patch.depth(), planned.penetration);
                self.add(&manifold);
            } else {
                self.scene.moves[slot].flags |= Flags::SWEEPS_LEVEL;
            }
        }
    }

    /// A ball that another body's manifold has brought into the solver needs its own with the level.
    fn add_level_under_balls(&mut self) {
        for place in 0..self.len {
            let other = self.list[place].other as usize;
            let needs = |it: &super::Move| it.is(Flags::TOUCHES_LEVEL) && it.counts.manifolds == 0;
            if self.scene.moves.get(other).is_some_and(needs) {
                self.add_level(other, LEVEL_SHARE);
            }
        }
    }

    /// Gives the pairs that a body had no room for to their other bodies.
    #[cold]
    fn hand_over(&mut self, slot: usize, surplus: &Surplus) {
        for other in surplus.0.into_iter().take_while(|&it| it != LEVEL).map(|it| it as usize) {
            let planned = &self.scene.moves[other];
            if planned.is(Flags::TOUCHES_LEVEL) && planned.counts.manifolds == 0 {
                self.add_level(other, LEVEL_SHARE);
            }
            let (bodies, mut patches, mut offers) =
                (&*self.scene.bodies, Patches::new(), Offers::new());
            find_patches(&bodies[other], &bodies[slot], self.step, &mut patches);
            offer(&mut patches, [other, slot].map(|it| (it, &bodies[it])), self.step, &mut offers);
            for offer in offers.iter().take(self.room(other)) {
                self.accept(offer);
            }
        }
    }

    #[inline]
    fn room(&self, slot: usize) -> usize {
        MAX_CONTACTS - usize::from(self.scene.moves[slot].counts.manifolds)
    }

    #[inline]
    fn accept(&mut self, offer: &Offer) {
        self.add(&offer.manifold);
        if offer.is_struck {
            self.scene.moves[offer.manifold.owner as usize].flags |= Flags::STRUCK;
        }
    }

    /// Its owner has room for it.
    #[inline]
    fn add(&mut self, manifold: &Manifold) {
        let (owner, other) = (manifold.owner as usize, manifold.other as usize);
        self.list[self.len] = *manifold;
        self.len += 1;
        self.scene.moves[owner].counts.manifolds += 1;
        self.scene.enlist(owner, Flags::SOLVED);
        match self.scene.bodies.get(other) {
            None => {}
            Some(mover) if mover.is_mover() => {
                self.scene.moves[owner].flags |=
                    Flags::BY_MOVER | Flags::CARRIED.when(!mover.is_asleep());
            }
            Some(_) => {
                self.join(owner, other);
                let thickness = self.scene.bodies[other].definition.inner_radius;
                let is_deep = manifold.depth()
                    > BURIED_FRACTION
                        * min(thickness, self.scene.bodies[owner].definition.inner_radius);
                let is_buried = is_deep && self.scene.moves[owner].is(Flags::BURIED);
                self.scene.moves[other].flags |= Flags::SOLVED | Flags::BURIED.when(is_buried);
            }
        }
    }

    #[inline]
    fn join(&mut self, owner: usize, other: usize) {
        self.scene.enlist(other, Flags::NONE);
        island::join(self.scene.moves, owner, other);
    }
}

/// A manifold also takes the points that could close within the tick too slowly to bounce.
#[inline]
fn reach(room: usize, is_ball: bool, step: &Step<'_>) -> Reach {
    let lead = if is_ball { 0.0 } else { min(step.bounce_speed * step.dt, 4.0 * SLOP) };
    Reach { margin: SLOP + lead, room }
}

/// Finds the patches of two bodies as they stand. Returns whether they are buried in each other.
#[inline]
fn find_patches(owner: &Body, other: &Body, step: &Step<'_>, patches: &mut Patches) -> bool {
    let ours = Pose::new(Vec3::ZERO, owner.state.motion.rotation);
    let sides = [(owner, ours), (other, other.pose().relative_to(owner.position()))];
    let is_buried = between(sides, reach(LEVEL_SHARE, owner.is_ball(), step), step, patches);
    if let Some(normal) = crush::lost_side(owner, other, patches) {
        let surface = PairSurface { friction: 0.0, ..patches[0].surface };
        let gap = -patches[0].depth();
        patches.clear();
        let _ = patches.push(Patch::single(owner.center_offset(), gap, normal, surface));
    }
    is_buried
}

/// Ranks among `offers` those of a pair's patches that are resting contacts.
#[inline]
fn offer(
    patches: &mut Patches,
    [(slot, owner), (other_slot, other)]: [(usize, &Body); 2],
    step: &Step<'_>,
    offers: &mut Offers,
) {
    if patches.is_empty() {
        return;
    }
    let (center, apart) = (owner.center_offset(), owner.center_from(other));
    let theirs = other.twist();
    let relative = owner.twist() - Twist { velocity: theirs.at(apart.aligned()), ..theirs };
    let mut unused = [owner, other].map(|body| all_of(&body.state.contacts));
    // No sweep stopped bodies that are deeper than this, and the next one may not either.
    let thinner = min(owner.definition.inner_radius, other.definition.inner_radius);
    let unswept_depth = deepest_graze(thinner) + 2.0 * SLOP;
    let mut place = 0;
    for patch in patches {
        let own = take_match(owner, Some(other), patch.normal, &mut unused[0]).map(Load::of);
        let load = own.or_else(|| {
            let Load { force, torque } =
                Load::of(take_match(other, Some(owner), -patch.normal, &mut unused[1])?);
            Some(Load { force: -force, torque: apart.cross(force) - torque })
        });
        let is_loaded = load.is_some_and(|it| it.force != Vec3::ZERO);
        let is_held =
            is_loaded || is_trapped(owner) || other.is_jammed() || patch.depth() > unswept_depth;
        let leftover = max(
            leftover_speed(owner, patch.normal, step),
            leftover_speed(other, -patch.normal, step),
        );
        let bounce_speed = step.bounce_speed + leftover;
        if keep_resting(patch, relative, center, is_held, bounce_speed) {
            let mut manifold = Manifold::new(patch, center, [slot as u32, other_slot as u32]);
            // A load turns with what it rests on. If the solver had to turn it, that would take a
            // steady slip, and a stack would creep round a turntable.
            let spin = if other.is_ball() { 0.0 } else { other.spin().dot(patch.normal) };
            load.inspect(|load| manifold.take_over(&load.turned(patch.normal * (spin * step.dt))));
            let size = if other.is_mover() { 0 } else { 1 + MAX_POINTS - patch.len() };
            let is_idle = !is_loaded && patch.depth() <= SLOP;
            let rank = (place, size as u8, is_idle, load.is_none(), other.id.0);
            let closes = |(point, _)| {
                -relative.at(point - center.aligned()).dot(patch.normal.aligned()) > bounce_speed
            };
            let is_struck = is_held && load.is_none() && patch.points().any(closes);
            insert(offers, Offer { rank, manifold, is_struck });
            place += 1;
        }
    }
}

/// Puts an offer in its place. If the list is full, its last one gives way.
#[inline]
fn insert(offers: &mut Offers, offer: Offer) {
    let place = offers.iter().take_while(|kept| kept.rank < offer.rank).count();
    if place < offers.len() {
        offers.truncate(offers.capacity() - 1);
    }
    let _ = offers.insert(place, offer);
}

/// Drops the points that close fast enough to bounce, which are left to continuous collision, and
/// returns whether the patch still touches. `relative` is the twist at `center`, against the other's.
///
/// A touching point stays if the patch `is_held`: it already bears load, or bouncing has just failed
/// to settle one of its bodies.
#[inline]
fn keep_resting(
    patch: &mut Patch,
    relative: Twist,
    center: Vec3,
    is_held: bool,
    bounce_speed: f32,
) -> bool {
    let (normal, center) = (patch.normal.aligned(), center.aligned());
    let (approach, tilt) = (relative.velocity.dot(normal), normal.cross(relative.spin));
    patch.retain(|position, gap| {
        (is_held && gap <= SLOP) || approach + (position - center).dot(tilt) >= -bounce_speed
    });
    patch.depth() >= -SLOP
}

#[inline]
fn is_trapped(body: &Body) -> bool {
    body.is_jammed() || body.is_crushed()
}

/// The speed along a normal that a body may still have from its forces, if it used up its impacts in
/// the last tick. Giving way stopped its move, but not that. Were it to bounce again, a stack would
/// never become contacts.
#[inline]
fn leftover_speed(body: &Body, normal: Vec3, step: &Step<'_>) -> f32 {
    if !(body.state.is(Status::JAMMED) || body.state.is(Status::SPENT)) {
        return 0.0;
    }
    let pull = max(body.pull_against(normal, step), body.pull_against(-normal, step));
    LEFTOVER_TICKS * pull * step.dt
}

/// A bit for each contact.
#[inline]
fn all_of(contacts: &[Contact]) -> u32 {
    (1 << contacts.len()) - 1
}

/// The contact with `other`, among those of `body` in `unused`, whose normal is most like `normal`.
#[inline]
fn take_match<'b>(
    body: &'b Body,
    other: Option<&Body>,
    normal: Vec3,
    unused: &mut u32,
) -> Option<&'b Contact> {
    let (mut best, mut best_cosine) = (None, WARM_START_COSINE);
    for (place, contact) in body.state.contacts.iter().enumerate() {
        if *unused >> place & 1 == 1 && contact.other() == other.map(Body::id) {
            let cosine = contact.normal().dot(normal);
            if cosine > best_cosine {
                (best, best_cosine) = (Some(place), cosine);
            }
        }
    }
    *unused &= !(1 << best?);
    body.state.contacts.get(best?)
}

impl Load {
    #[inline]
    const fn of(contact: &Contact) -> Self {
        Self { force: contact.force, torque: contact.torque() }
    }

    /// After a small turn, given as a scaled axis.
    #[inline]
    fn turned(&self, turn: Vec3) -> Self {
        Self {
            force: self.force + turn.cross(self.force),
            torque: self.torque + turn.cross(self.torque),
        }
    }
}
