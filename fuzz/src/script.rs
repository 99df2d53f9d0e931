//! Things to do to a world, drawn once so that several worlds can be given the same.

use backspin::Tick;
use backspin::control::{WalkerController, WalkerInput, WalkerState};
use backspin::dynamics::Motion;
use backspin::geometry::{Hull, Level, Shape, Volume};
use backspin::math::{Pose, Vec3};
use backspin::world::{BodyBuilder, BodyId, Event, Filter, Hit, World, WorldConfig, WorldError};

use crate::draw::Draw;
use crate::scene::{MOST_PARTS, Stage};
use crate::walker;

/// Few enough that operations often name a body that is there.
pub const IDS: [u32; 8] = [0, 1, 2, 3, 127, 128, 1 << 31, u32::MAX];

#[derive(Debug)]
pub enum Operation {
    Step,
    Insert(BodyId, Box<BodyBuilder>, Motion),
    Remove(BodyId),
    Redefine(BodyId, Box<BodyBuilder>),
    SetMotion(BodyId, Motion),
    Teleport(BodyId, Motion),
    Push(BodyId, Push),
    SetTick(Tick),
    /// Makes the body a walker, and drives and steps it so many times.
    Walk(BodyId, Box<Walk>, u32),
    /// A ray, a sweep and an overlap, with the hull if there is one.
    Query(Shape, Option<Box<Hull>>, Pose, Vec3),
}

#[derive(Debug)]
pub struct Walk {
    controller: WalkerController,
    state: WalkerState,
    input: WalkerInput,
}

#[derive(Clone, Copy, Debug)]
pub enum Push {
    Force { force: Vec3, point: Vec3 },
    Impulse { impulse: Vec3, point: Vec3 },
    Torque(Vec3),
    Spin(Vec3),
    Shift(Vec3),
    Trigger,
    Gravity(Option<Vec3>),
}

/// Everything that a host can learn from an operation.
#[derive(Debug, PartialEq)]
pub struct Outcome {
    pub result: Result<(), WorldError>,
    pub digest: u64,
    pub events: Vec<Event>,
    pub hits: Vec<Hit>,
    pub walker: Option<WalkerState>,
}

/// The first bodies of a world, each with its own id.
pub fn cast(draw: &mut Draw, stage: &Stage) -> Vec<Operation> {
    let count = 1 + draw.below(IDS.len());
    let insert = |&id| {
        let partners: Vec<_> = IDS.into_iter().take(count + 1).filter(|&it| it != id).collect();
        Operation::Insert(BodyId(id), stage.joined_body(draw, &partners).into(), stage.motion(draw))
    };
    IDS[..count].iter().map(insert).collect()
}

/// Up to `most` edits and queries, with steps between them.
pub fn operations(draw: &mut Draw, stage: &Stage, most: usize) -> Vec<Operation> {
    let beats =
        draw.list(most, |draw| (Operation::draw(draw, stage), draw.pick(&[1, 0, 0, 3, 12])));
    let steps = |count| (0..count).map(|_| Operation::Step);
    beats.into_iter().flat_map(|(first, count)| [first].into_iter().chain(steps(count))).collect()
}

/// A world with room for any script's bodies, and `spare` more that have up to 40 parts.
pub fn roomy_world(config: WorldConfig, spare: usize) -> World<'static> {
    World::new_with_parts(config, IDS.len() + spare, IDS.len() * MOST_PARTS + 40 * spare)
        .expect("the settings are in range")
}

pub fn saved(world: &World<'_>) -> Vec<u8> {
    let mut bytes = vec![0; world.saved_len()];
    assert_eq!(world.save(&mut bytes), Ok(bytes.len()));
    bytes
}

/// Checks that a world can be restored, which takes every value to be finite and in range.
pub fn assert_valid(world: &World<'_>, spare: &mut World<'_>) {
    if let Err(error) = spare.restore(&saved(world)) {
        panic!("{error}: {:?}", world.bodies().collect::<Vec<_>>());
    }
    assert_eq!(spare.digest(), world.digest());
}

impl Operation {
    fn draw(draw: &mut Draw, stage: &Stage) -> Self {
        let id = BodyId(draw.pick(&IDS));
        match draw.below(13) {
            0 => Self::Step,
            1 => Self::Insert(id, stage.joined_body(draw, &IDS).into(), stage.motion(draw)),
            2 => Self::Remove(id),
            3 => Self::Redefine(id, stage.joined_body(draw, &IDS).into()),
            4 => Self::SetMotion(id, stage.motion(draw)),
            5 => Self::Teleport(id, stage.motion(draw)),
            6 => Self::SetTick(Tick(u32::MAX - draw.below(4) as u32)),
            7 => {
                let (shape, hull) = (stage.shape(draw), stage.hull(draw, 3).map(Box::new));
                Self::Query(shape, hull, stage.pose(draw), stage.point(draw))
            }
            8 => Self::Walk(id, Walk::draw(draw, stage).into(), draw.pick(&[1, 4, 20])),
            _ => Self::Push(id, Push::draw(draw, stage)),
        }
    }

    pub fn apply(&self, world: &mut World<'_>, level: &Level<'_>) -> Outcome {
        let (mut events, mut hits, mut walker) = (Vec::new(), Vec::new(), None);
        let result = match self {
            Self::Step => {
                world.step(level);
                events.extend(world.events());
                Ok(())
            }
            Self::Insert(id, body, motion) => world.insert(*id, body, *motion),
            Self::Remove(id) => world.remove(*id),
            Self::Redefine(id, body) => world.redefine(*id, body),
            Self::SetMotion(id, motion) => world.set_motion(*id, *motion),
            Self::Teleport(id, motion) => world.teleport(*id, *motion),
            Self::Push(id, push) => push.apply(world, *id),
            Self::SetTick(tick) => {
                world.set_tick(*tick);
                Ok(())
            }
            Self::Walk(id, walk, ticks) => {
                walk.apply(world, level, *id, *ticks).map(|state| walker = Some(state))
            }
            Self::Query(shape, hull, from, to) => {
                let shape = hull.as_deref().map_or(Volume::from(shape), Volume::from);
                hits.extend(world.cast_ray(level, from.position, *to, Filter::ALL).unwrap());
                hits.extend(world.sweep(level, shape, *from, *to, Filter::ALL).unwrap());
                hits.extend(
                    world.overlaps(level, shape, *from, Filter::ALL.with_sensors()).unwrap(),
                );
                Ok(())
            }
        };
        Outcome { result, digest: world.digest(), events, hits, walker }
    }
}

impl Walk {
    fn draw(draw: &mut Draw, stage: &Stage) -> Self {
        let controller = walker::controller(draw, stage.scale);
        Self { controller, state: walker::state(draw), input: walker::input(draw) }
    }

    /// Only making the body a walker may be refused.
    fn apply(
        &self,
        world: &mut World<'_>,
        level: &Level<'_>,
        id: BodyId,
        ticks: u32,
    ) -> Result<WalkerState, WorldError> {
        let Self { controller, mut state, input } = *self;
        world.redefine(id, controller.body(&state, &mut BodyBuilder::new()))?;
        for _ in 0..ticks {
            let mut view = world.view(id, level, controller.reach()).unwrap();
            controller.drive(&mut view, &mut state, input).unwrap();
            world.redefine(id, controller.body(&state, &mut BodyBuilder::new())).unwrap();
            world.step(level);
        }
        Ok(state)
    }
}

impl Push {
    fn draw(draw: &mut Draw, stage: &Stage) -> Self {
        let size = if draw.one_in(8) { draw.hostile() } else { draw.mostly(3.0, 1e-6, 1e20) };
        let vector = draw.direction() * size;
        match draw.below(8) {
            0 => Self::Impulse { impulse: vector, point: stage.point(draw) },
            1 => Self::Force { force: vector, point: stage.point(draw) },
            2 => Self::Torque(vector),
            3 => Self::Spin(vector),
            4 => Self::Shift(vector),
            5 => Self::Trigger,
            _ => Self::Gravity((!draw.one_in(4)).then_some(vector)),
        }
    }

    fn apply(self, world: &mut World<'_>, id: BodyId) -> Result<(), WorldError> {
        let mut body = world.body_mut(id)?;
        match self {
            Self::Force { force, point } => body.apply_force_at(force, point)?,
            Self::Impulse { impulse, point } => body.apply_impulse_at(impulse, point)?,
            Self::Torque(torque) => body.apply_torque(torque)?,
            Self::Spin(change) => body.add_spin(change)?,
            Self::Shift(displacement) => body.shift(displacement)?,
            Self::Trigger => body.trigger(),
            Self::Gravity(gravity) => body.set_gravity(gravity)?,
        }
        Ok(())
    }
}
