//! How hard the solver works on each island.
//!
//! The solver's contacts yield by about `a h²` under a load that would accelerate their lighter body
//! at `a`. So an island takes enough sub-steps that this is small beside the body's size.
//!
//! That alone cannot hold a car on a matchbox: the load would bounce on it for ever. So a body that is
//! squeezed by a far heavier one is given a small share of that one's inertia. Its weight stays the
//! same, so nothing changes at rest. If the two move together, they are a few percent too sluggish.
//!
//! That inertia moves as the body does, and its energy comes from nowhere. So a body that is far faster
//! than its load gets less, or it would hit that load with thousands of times the energy that it has.

use bytemuck::{Pod, Zeroable};

use crate::math::{Vec3, max, min};
use crate::world::Body;
use crate::world::step::context::Step;
use crate::world::step::island;
use crate::world::step::joints::Joints;
use crate::world::step::moves::Flags;
use crate::world::step::narrow_phase::Manifold;
use crate::world::step::scene::Scene;
use crate::world::tolerance::{LENT_ENERGY_SHARE, SQUEEZED_MASS_RATIO, SUBSTEP_STRAIN, SUBSTEPS};

/// Loads are compared with weights in at least this gravity, in m/s².
const LEAST_GRAVITY: f32 = 1.0;

/// An island that is carried never sleeps, so its errors add up. It takes twice the sub-steps.
const CARRIED_CARE: f32 = 4.0;

/// What is gathered for each body.
#[derive(Clone, Copy, Pod, Zeroable)]
#[repr(C)]
pub(super) struct Tally {
    /// The sum of the normal loads on it, as vectors and as magnitudes, in newtons.
    net_load: Vec3,
    gross_load: f32,
    /// The rest are its island's, if it is the root. These two are masses, in kg.
    heaviest: f32,
    inverse_lightest: f32,
    /// The kinetic energy of its bodies, in joules. It is summed only if some island's masses are uneven.
    energy: f32,
    /// The greatest load that a manifold bore in the last tick, as an acceleration of its lighter
    /// body over that body's size.
    known_strain: f32,
    /// The same for manifolds that bore none, from their upper bodies' weights. They may all come
    /// to rest on each other, so these are summed.
    guessed_strain: f32,
    /// Nonzero if it rides a mover that is moving.
    is_carried: u32,
    /// Nonzero if it is more than one body.
    has_pairs: u32,
}

/// Sets the effort and the added inertia of each solved body's move.
pub(super) fn assess(
    scene: &mut Scene<'_, '_>,
    joints: &Joints<'_>,
    manifolds: &[Manifold],
    tallies: &mut [Tally],
    step: &Step<'_>,
) {
    let Scene { bodies, moves, busy, .. } = scene;
    for slot in busy.iter() {
        let planned = &mut moves[slot];
        let few = if bodies[slot].is_ball() { 2 } else { 1 };
        planned.counts.effort =
            u8::from(planned.counts.manifolds > few || planned.is(Flags::BY_MOVER));
    }
    // A joined body passes on the load of others, as one in a stack does.
    let is_joined = |slot: usize| !joints.is_empty() && joints.assembly_of(slot).is_some();
    let is_pair = |it: &Manifold| bodies.get(it.other as usize).is_some_and(|it| !it.is_mover());
    let pairs = manifolds.iter().filter(|it| is_pair(it) || is_joined(it.owner as usize));
    if pairs.clone().next().is_none() {
        return;
    }
    busy.iter().for_each(|slot| tallies[slot] = Tally::zeroed());
    let mut is_uneven = false;
    for slot in busy.iter() {
        if moves[slot].is(Flags::SOLVED) || is_joined(slot) {
            let (mass, island) =
                (bodies[slot].mass_properties(), &mut tallies[island::root(moves, slot)]);
            island.heaviest = max(mass.mass(), island.heaviest);
            island.inverse_lightest = max(mass.inverse_mass(), island.inverse_lightest);
            island.is_carried |= u32::from(moves[slot].is(Flags::CARRIED));
            is_uneven |= island.heaviest * island.inverse_lightest > SQUEEZED_MASS_RATIO;
        }
    }

    if is_uneven {
        manifolds.iter().for_each(|manifold| add_load(bodies, manifold, tallies, step));
        let energy_of = |slot: usize| bodies[slot].energy_with(bodies[slot].twist());
        for slot in busy.iter().filter(|&it| !bodies[it].is_mover()) {
            tallies[island::root(moves, slot)].energy += energy_of(slot);
        }
        for slot in busy.iter() {
            let gravity = max(bodies[slot].gravity_field(step.config).length(), LEAST_GRAVITY);
            let (Tally { net_load, gross_load, .. }, mass) =
                (tallies[slot], bodies[slot].mass_properties());
            let island = &tallies[island::root(moves, slot)];
            let borne = min(0.5 * (gross_load - net_load.length()) / gravity, island.heaviest);
            if island.heaviest * island.inverse_lightest > SQUEEZED_MASS_RATIO {
                let wanted = max(borne * mass.inverse_mass() / SQUEEZED_MASS_RATIO - 1.0, 0.0);
                // A load at rest has the energy of a fall by the body's size, so that quivering costs no inertia.
                let fall = max(borne, 0.0) * gravity * bodies[slot].bounding_radius();
                let (most, energy) = (LENT_ENERGY_SHARE * (island.energy + fall), energy_of(slot));
                moves[slot].added_inertia =
                    if wanted * energy > most { most / energy } else { wanted };
            }
        }
    }

    for manifold in pairs {
        let other = if is_pair(manifold) { manifold.other } else { manifold.owner };
        let slots = [manifold.owner, other].map(|slot| slot as usize);
        let [a, b] = slots.map(|it| {
            bodies[it].mass_properties().inverse_mass() / (1.0 + moves[it].added_inertia)
        });
        let give = max(a, b)
            / min(
                bodies[slots[0]].definition.inner_radius,
                bodies[slots[1]].definition.inner_radius,
            );
        let (island, load) = (&mut tallies[island::root(moves, slots[0])], manifold.normal_load());
        island.has_pairs = 1;
        if load > 0.0 {
            island.known_strain = max(load * give, island.known_strain);
        } else if is_pair(manifold) {
            island.guessed_strain += weight_on(bodies, manifold, step).1 * give;
        } else {
            let weight = island.heaviest * bodies[slots[0]].gravity_field(step.config).length();
            island.known_strain = max(weight * give, island.known_strain);
        }
    }
    for slot in busy.iter() {
        let Tally { known_strain, guessed_strain, is_carried, has_pairs, .. } =
            tallies[island::root(moves, slot)];
        if has_pairs == 0 {
            continue;
        }
        let care = if is_carried != 0 { CARRIED_CARE } else { 1.0 };
        let strain = care * (known_strain + guessed_strain) * step.dt * step.dt;
        let is_too_few = |&&count: &&u32| strain > SUBSTEP_STRAIN * (count * count) as f32;
        moves[slot].counts.effort =
            1 + SUBSTEPS[1..SUBSTEPS.len() - 1].iter().take_while(is_too_few).count() as u8;
    }
}

/// Adds a manifold's load to its bodies. If it has none yet, the lower one is taken to be squeezed
/// by the weight of the upper.
fn add_load(bodies: &[Body], manifold: &Manifold, tallies: &mut [Tally], step: &Step<'_>) {
    let (owner, other, load) =
        (manifold.owner as usize, manifold.other as usize, manifold.normal_load());
    let is_pair = bodies.get(other).is_some_and(|it| !it.is_mover());
    for (slot, side) in [(owner, 1.0), (other, -1.0)].into_iter().take(1 + usize::from(is_pair)) {
        tallies[slot].net_load += manifold.normal * (side * load);
        tallies[slot].gross_load += load;
    }
    if is_pair && load == 0.0 {
        let (lower, weight) = weight_on(bodies, manifold, step);
        tallies[lower].gross_load += 2.0 * weight;
    }
}

/// The slot of the lower body of a manifold between two, and the upper one's weight along the normal.
#[inline]
fn weight_on(bodies: &[Body], manifold: &Manifold, step: &Step<'_>) -> (usize, f32) {
    let (owner, other) = (manifold.owner as usize, manifold.other as usize);
    let along = |slot: usize| bodies[slot].gravity_field(step.config).dot(manifold.normal);
    let (ours, theirs) = (-along(owner), along(other));
    let (upper, lower, pull) =
        if ours > theirs { (owner, other, ours) } else { (other, owner, theirs) };
    (lower, bodies[upper].mass_properties().mass() * max(pull, 0.0))
}
