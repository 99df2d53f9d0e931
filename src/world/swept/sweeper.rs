//! The memory of a swept move, and its rounds.

use core::borrow::BorrowMut;
use core::cell::RefCell;
use core::fmt;

use super::move_check::{Finding, MoveCheck};
use super::stand_in::{self, MAX_STAND_INS, PART_SLOTS, is_stand_in};
use super::surfaces::{LEVEL_SLOTS, Surfaces};
use super::{SurfaceProbe, SweptBody};
use crate::InvalidValue;
use crate::dynamics::Motion;
use crate::geometry::{Collision, Level, LevelSlot, Scenery};
use crate::storage::{Source, Storage};
use crate::world::state::Status;
use crate::world::{Body, BodyView, Event, EventKind, World, WorldConfig, WorldError};

/// The most bodies that are moved together.
const MAX_BODIES: usize = 1 << 16;
/// A body that is still meeting new surfaces after this many rounds stops at the last, and is jammed.
const MAX_ROUNDS: u32 = 12;
/// A controller senses all the bodies that are moved with its own.
const REACH: f32 = 1e6;

/// Moves the host's own [`SweptBody`]s through its own [`Collision`], with a world's resting contact, friction,
/// bounces and continuous collision. It holds only scratch memory, so one serves any number of entities and replays.
///
/// ```
/// use backspin::control::{BallController, BallInput, BallState};
/// use backspin::dynamics::{Material, Motion};
/// use backspin::geometry::Level;
/// use backspin::math::Vec3;
/// use backspin::world::{BodyBuilder, BodyId, Sweeper, SweptBody, WorldConfig};
///
/// let collision = Level::floor(Material::new(0.0, 2.0))?;
/// let mut sweeper = Sweeper::new(WorldConfig::new(), 1)?;
/// let mut ball = SweptBody::new(BodyId(0), &BodyBuilder::new(), Motion::at(Vec3::Y * 3.0))?;
/// let (controller, mut state) = (BallController::new().with_top_speed(5.0), BallState::default());
/// for _ in 0..240 {
///     sweeper.advance(&collision, &mut [&mut ball], |_, view| {
///         controller.drive(&mut view.body_mut(), &mut state, BallInput::tilted(1.0, 0.0))
///     })?;
/// }
/// assert!(ball.velocity().distance(Vec3::X * 5.0) < 0.01);
/// # Ok::<(), Box<dyn std::error::Error>>(())
/// ```
pub struct Sweeper<'a> {
    world: World<'a>,
    /// For each body of the last move, in id order, what is known of it and the level that it has felt.
    seats: Storage<'a, SweptSlot>,
    levels: Storage<'a, Level<'a>>,
    /// How many of those were used. It is zero after a move on a level.
    seated: usize,
}

struct SweptSlot {
    /// The body as its controller left it, from which each round starts.
    start: Body,
    /// Its place among the host's.
    place: usize,
    found: RefCell<Surfaces>,
    move_check: MoveCheck,
    finding: Finding,
}

#[cfg(feature = "alloc")]
impl Sweeper<'static> {
    /// A sweeper for up to `capacity` bodies at a time, which is at most 65,536. It takes about 25 kB for each.
    /// Bodies do not sleep, whatever `config` says, since the host's collision may change under them.
    ///
    /// # Errors
    /// If a setting or the capacity is out of range, or there is not enough memory.
    pub fn new(config: WorldConfig, capacity: usize) -> Result<Self, WorldError> {
        Self::from_source(config, capacity, &mut crate::storage::Heap)
    }
}

impl<'a> Sweeper<'a> {
    /// As [`Sweeper::new`], with memory from a lender.
    ///
    /// # Errors
    /// If a setting or the capacity is out of range, or the lender has no room.
    pub fn new_from(
        config: WorldConfig,
        capacity: usize,
        lender: &mut impl crate::Lender<'a>,
    ) -> Result<Self, WorldError> {
        Self::from_source(config, capacity, lender)
    }

    fn from_source(
        config: WorldConfig,
        capacity: usize,
        source: &mut impl Source<'a>,
    ) -> Result<Self, WorldError> {
        InvalidValue::require(capacity <= MAX_BODIES, "capacity", "at most 65,536 bodies")?;
        let (config, stand_ins) = (config.with_sleeping(false), capacity * MAX_STAND_INS);
        let world =
            World::from_source(config, capacity + stand_ins, stand_ins * PART_SLOTS, source)?;
        let seat = || SweptSlot {
            start: Body::PLACEHOLDER,
            place: 0,
            found: RefCell::default(),
            move_check: MoveCheck::new(Motion::REST.position),
            finding: Finding::Clear,
        };
        let seats = source.take(capacity, seat).ok_or(WorldError::OutOfMemory)?;
        let empty = || -> Level<'a> { Level::empty() };
        let mut levels = source.take(capacity, empty).ok_or(WorldError::OutOfMemory)?;
        for level in levels.iter_mut() {
            let slots = source.take(LEVEL_SLOTS, LevelSlot::default);
            *level = Level::with_room(slots.ok_or(WorldError::OutOfMemory)?);
        }
        Ok(Self { world, seats, levels, seated: 0 })
    }

    /// Its settings.
    pub(crate) fn config(&self) -> &WorldConfig {
        self.world.config()
    }

    /// Moves `bodies` by one tick. They collide with each other, and with the layers of `collision` that they
    /// collide with. Their order does not matter, and a body's result depends only on those that it touches.
    ///
    /// First `control` is given the place of each among them, and its view, for a controller to push it. The
    /// view's rays and sweeps find the host's surfaces too.
    ///
    /// # Errors
    /// If a hit makes no sense, `control` fails, two bodies have one id, or there are more than the capacity.
    /// Every body is then as it was.
    pub fn advance(
        &mut self,
        collision: &impl Collision,
        bodies: &mut [impl BorrowMut<SweptBody>],
        mut control: impl FnMut(usize, &mut BodyView<'_, '_>) -> Result<(), InvalidValue>,
    ) -> Result<(), WorldError> {
        let moved = self.run(collision, bodies, &mut control);
        if moved.is_err() {
            self.world.clear();
            return moved;
        }
        for body in bodies.iter_mut().map(BorrowMut::borrow_mut) {
            body.body = self.world.body(body.id)?.clone_whole();
            body.touched.clear();
        }
        for (index, seat) in self.seats[..self.seated].iter().enumerate() {
            let touched =
                seat.found.borrow().touched_by(self.world.body_at(index), self.config().dt());
            bodies[seat.place].borrow_mut().touched = touched;
        }
        Ok(())
    }

    /// What happened in the last move, as [`World::events`] tells it. A hit on the host's collision has no other
    /// body, and its piece is the [id](crate::geometry::SurfaceHit::id) of the surface. Their tick is always one.
    pub fn events(&self) -> impl Iterator<Item = Event> {
        let seats = &self.seats[..self.seated];
        let of_bodies = self.world.bodies().filter(|body| !is_stand_in(body.id()));
        let events = of_bodies.flat_map(|body| self.world.events_of(body.id()));
        events.filter(|event| event.other.is_none_or(|other| other > event.body)).map(
            |mut event| {
                let Some(seat) = self.world.index_of(event.body).and_then(|it| seats.get(it))
                else {
                    return event;
                };
                let (found, stand_in) =
                    (seat.found.borrow(), event.other.take_if(|id| is_stand_in(*id)));
                if let EventKind::Hit { piece, other_local_point, .. } = &mut event.kind {
                    let mut moving = found.moving().zip(stand_in::ids(event.body));
                    let felt = match piece {
                        Some(piece) => found.fixed().nth(*piece as usize),
                        None => moving.find(|it| Some(it.1) == stand_in).map(|it| it.0),
                    };
                    *piece = felt.and_then(|felt| felt.hit.id);
                    if stand_in.is_some() {
                        *other_local_point = Default::default();
                    }
                }
                event
            },
        )
    }

    fn run(
        &mut self,
        collision: &dyn Collision,
        bodies: &[impl BorrowMut<SweptBody>],
        control: &mut Control<'_>,
    ) -> Result<(), WorldError> {
        self.seated = 0;
        self.world.start_over();
        if bodies.len() > self.seats.len() {
            return Err(WorldError::Full { capacity: self.seats.len() });
        }
        for body in bodies {
            self.world.insert_whole(body.borrow().body.clone_whole())?;
        }
        let index_of = |world: &World<'_>, body: &SweptBody| world.index_of(body.id).unwrap_or(0);
        if let Some(level) = collision.as_level() {
            for (place, body) in bodies.iter().enumerate() {
                let index = index_of(&self.world, body.borrow());
                control(place, &mut self.world.view_at(index, level, REACH))?;
            }
            self.world.step(level);
            return Ok(());
        }

        let scenery = &Scenery::of(collision);
        self.seated = bodies.len();
        for (place, body) in bodies.iter().map(|body| body.borrow()).enumerate() {
            let seat = &mut self.seats[index_of(&self.world, body)];
            (seat.place, seat.move_check) = (place, MoveCheck::new(body.position()));
            seat.found.get_mut().0.clear();
            if !body.is_out_of_bounds() {
                let config = self.world.config();
                let (travel, up) = (body.velocity() * config.dt(), body.up_in(config));
                SurfaceProbe::new(scenery, &seat.found, body).feel_around(
                    body.touched_normals(),
                    travel,
                    up,
                );
            }
        }
        let controlled = self.control(scenery, control);
        let moved = controlled.and_then(|()| self.move_until_clear(scenery));
        scenery.fault().map_or(moved, |fault| Err(fault.into()))
    }

    fn control(
        &mut self,
        scenery: &Scenery<'_>,
        control: &mut Control<'_>,
    ) -> Result<(), WorldError> {
        let seats = &mut self.seats[..self.seated];
        for (index, seat) in seats.iter_mut().enumerate() {
            seat.start = self.world.body_at(index).clone_whole();
        }
        // A ball asks its ground how that moves. Queries pass over what is out of bounds.
        insert_stand_ins(&mut self.world, seats, |body| {
            body.state.set(Status::OUT_OF_BOUNDS, true)
        })?;
        for (index, seat) in seats.iter().enumerate() {
            let (surface_probe, level) =
                (SurfaceProbe::new(scenery, &seat.found, &seat.start), Level::empty());
            control(
                seat.place,
                &mut self.world.view_at(index, &level, REACH).feeling(&surface_probe),
            )?;
        }
        for (index, seat) in seats.iter_mut().enumerate() {
            seat.start.state.pushes = self.world.body_at(index).state.pushes;
        }
        Ok(())
    }

    fn move_until_clear(&mut self, scenery: &Scenery<'_>) -> Result<(), WorldError> {
        let (seats, dt) = (&mut self.seats[..self.seated], self.world.config().dt());
        seats.iter_mut().for_each(|seat| seat.finding = Finding::Surface);
        for _ in 0..MAX_ROUNDS {
            self.world.start_over();
            for (seat, level) in seats.iter().zip(self.levels.iter_mut()) {
                self.world.insert_whole(seat.start.clone_whole())?;
                if seat.finding == Finding::Surface {
                    seat.found.borrow().build(level);
                }
            }
            insert_stand_ins(&mut self.world, seats, |_| {})?;
            self.world.step_in_own_levels(&self.levels[..seats.len()]);

            for (index, seat) in seats.iter_mut().enumerate() {
                let (start, end) = (&seat.start, self.world.body_at(index).pose());
                seat.finding = match start.is_out_of_bounds() {
                    true => Finding::Clear,
                    false => seat.move_check.check(
                        &SurfaceProbe::new(scenery, &seat.found, start),
                        end,
                        dt,
                    ),
                };
            }
            if scenery.fault().is_some() || seats.iter().all(|it| it.finding != Finding::Surface) {
                break;
            }
        }
        for (index, seat) in seats.iter().enumerate().filter(|it| it.1.finding != Finding::Clear) {
            let state = &mut self.world.body_at_mut(index).body.state;
            state.motion =
                Motion::at(seat.move_check.waypoint).with_rotation(seat.start.pose().rotation);
            state.motion.position = state.motion.position.limited().flushed();
            state.end_move(true, false);
        }
        Ok(())
    }
}

type Control<'c> = dyn FnMut(usize, &mut BodyView<'_, '_>) -> Result<(), InvalidValue> + 'c;

/// Their ids come after those of the seats' bodies, which so keep their indices.
fn insert_stand_ins(
    world: &mut World<'_>,
    seats: &[SweptSlot],
    prepare: impl Fn(&mut Body),
) -> Result<(), WorldError> {
    for seat in seats {
        for (felt, id) in seat.found.borrow().moving().zip(stand_in::ids(seat.start.id)) {
            if let Some(motion) = felt.hit.motion.filter(|_| felt.is_in_the_way) {
                let index = world.insert_stand_in(id, (felt, motion), &seat.start)?;
                prepare(world.body_at_mut(index).body);
            }
        }
    }
    Ok(())
}

impl fmt::Debug for Sweeper<'_> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Sweeper").field("capacity", &self.seats.len()).finish_non_exhaustive()
    }
}
