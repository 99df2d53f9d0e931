//! What each record does to the match that is being played.

use crate::Tick;
use crate::dynamics::Motion;
use crate::format::{Reader, Writer};
use crate::game::{Actor, Game, Life, Simulation};
use crate::geometry::{ChunkEntry, Level};
use crate::math::min;
use crate::replay::cursor::Setting;
use crate::replay::layout::{Record, Version, check_of};
use crate::replay::spawned::Spawned;
use crate::replay::track_table::TrackTable;
use crate::replay::{Edit, Loss, ReplayError, inputs, track};
use crate::world::{BodyState, Shown, WorldError};

pub(super) struct Stage<'a, G: Game> {
    pub(super) simulation: Simulation<'a, G>,
    pub(super) track_table: TrackTable<'a>,
    pub(super) version: Version,
    /// The losses that are not one body's.
    pub(super) keyframe_loss: Option<Loss>,
    pub(super) is_shared_lost: bool,
    /// The next state is to be restored, not passed.
    is_struck: bool,
}

impl<'a, G: Game> Stage<'a, G> {
    pub(super) fn new(
        simulation: Simulation<'a, G>,
        track_table: TrackTable<'a>,
        version: Version,
    ) -> Self {
        Self {
            simulation,
            track_table,
            version,
            keyframe_loss: None,
            is_shared_lost: false,
            is_struck: true,
        }
    }

    /// Makes ready to start from a keyframe.
    pub(super) fn strike(&mut self) {
        self.track_table.clear();
        (self.keyframe_loss, self.is_shared_lost, self.is_struck) = (None, false, true);
    }

    /// Writes all that the next records act on. It must have no losses, since those are left out.
    pub(super) fn save(&self, out: &mut Writer<'_>) {
        out.section(|out| self.simulation.save(out));
        for slot in self.track_table.slots() {
            out.put(&(slot.id, slot.kind, slot.input, &slot.trace));
        }
    }

    /// Goes back to what [`save`](Self::save) wrote. It fails if one of the game's types does not come back.
    pub(super) fn restore(&mut self, mut saved: Reader<'_>) -> Result<(), WorldError> {
        self.strike();
        self.simulation.restore_as_saved(saved.section()?)?;
        while !saved.is_empty() {
            let (id, kind, input, trace) = saved.take()?;
            if let Some(slot) = self.track_table.entry(id) {
                (slot.kind, slot.input, slot.trace) = (kind, input, trace);
            }
        }
        self.is_struck = false;
        Ok(())
    }

    pub(super) fn simulate(
        &mut self,
        record: Record<'_>,
        (level, setting): (&Level<'_>, Setting<'_>),
    ) -> Result<(), ReplayError> {
        match record {
            Record::State(saved) if self.pass_keyframe() => Ok(self.simulation.restore(saved)?),
            Record::Edit(edit, values) => self.apply(edit, values),
            Record::Step(..) | Record::Frame(_) if setting.digest != level.digest() => {
                Err(ReplayError::OtherLevel(setting.digest))
            }
            Record::Step(check, inputs) => {
                let tick = self.simulation.world.tick();
                let fed = inputs::feed(&mut self.simulation, &mut self.track_table, inputs);
                self.simulation.undone.last = None;
                // Bodies that waited for a chunk on the server must do so here.
                self.simulation.tick(&level.with_only(setting.chunks), None);
                fed?;
                self.check_room_for_parts()?;
                if check_of(self.simulation.digest()) == check {
                    return Ok(());
                }
                let missing = self.missing_chunk(level, setting).map(ReplayError::MissingChunk);
                Err(missing.unwrap_or(ReplayError::Diverged { tick, keyframe: None }))
            }
            _ => Ok(()),
        }
    }

    /// Of the chunks that the server had and `level` lacks, the nearest to a body that is awake.
    fn missing_chunk(&self, level: &Level<'_>, setting: Setting<'_>) -> Option<usize> {
        let awake = || self.simulation.world.bodies().filter(|body| !body.is_asleep());
        let distance = |entry: &ChunkEntry| {
            awake()
                .map(|body| entry.distance(body.position()) - body.bounding_radius())
                .fold(f32::MAX, min)
        };
        let was_loaded = |index| setting.chunks.is_none_or(|loaded| loaded.contains(index));
        let lacked = level.missing_chunks().filter(|&(index, _)| was_loaded(index));
        let nearest = lacked
            .map(|(index, entry)| (index, distance(entry)))
            .min_by(|a, b| a.1.total_cmp(&b.1));
        nearest.map(|(index, _)| index)
    }

    /// Follows the pose track, which plays whatever else fails. The bodies are kept as well as this
    /// game can read them, for their kinds and states.
    pub(super) fn follow(&mut self, record: Record<'_>) {
        match record {
            Record::State(saved) if self.pass_keyframe() => self.salvage_keyframe(saved),
            Record::State(_) | Record::Note(_) | Record::Level(_) | Record::Chunks(_) => {}
            Record::Edit(Edit::Spawn(id, _), values) => self.salvage_spawn(id, values),
            // It joins the world with its first frame, which has its state.
            Record::Edit(Edit::Birth(id, kind), _) => {
                self.track_table.entry(id).into_iter().for_each(|slot| slot.kind = Some(kind));
            }
            Record::Edit(Edit::SetKind(id), values) => {
                let _ = self.simulation.remove(id);
                self.salvage_spawn(id, values);
            }
            Record::Edit(Edit::SetState(id), state) => self.salvage_state(id, state),
            Record::Edit(Edit::SetShared, shared) => self.salvage_shared(shared),
            Record::Edit(edit, values) => drop(self.apply(edit, values)),
            Record::Step(_, inputs) => {
                let _ = inputs::feed(&mut self.simulation, &mut self.track_table, inputs);
                let world = &mut self.simulation.world;
                world.set_tick(world.tick() + 1);
            }
            Record::Frame(frame) => {
                self.track_table.slots_mut().iter_mut().for_each(|slot| slot.trace.coast());
                for entry in track::entries(frame).map_while(Result::ok) {
                    if let Some(slot) = self.track_table.entry(entry.id) {
                        slot.trace.correct(&entry);
                    }
                    if let Some(state) = entry.state {
                        self.salvage_state(entry.id, state);
                    }
                }
            }
        }
    }

    /// Draws the simulated bodies as they now stand.
    pub(super) fn show_simulation(&mut self) {
        for body in self.simulation.world.bodies() {
            if let Some(slot) = self.track_table.entry(body.id()) {
                if slot.last_poses.0.is_none() {
                    slot.last_poses.push(Some(Shown::before(body)));
                }
                slot.last_poses.push(Some(Shown::of(body)));
            }
        }
    }

    /// Draws the track as it stands at `tick`, `ticks` after it was last drawn, and puts the bodies
    /// there too.
    pub(super) fn show_track(&mut self, tick: Tick, ticks: u32) {
        let world = &mut self.simulation.world;
        let rate = f32::from(world.config().tick_rate()) / ticks.max(1) as f32;
        world.set_tick(tick);
        for slot in self.track_table.slots_mut() {
            slot.last_poses.push(slot.trace.shown());
            let (Some([from, to]), Some(index)) = (slot.last_poses.0, world.index_of(slot.id))
            else {
                continue;
            };
            let rate = if from.teleports == to.teleports { rate } else { 0.0 };
            let motion = Motion::at(to.pose.position)
                .with_rotation(to.pose.rotation)
                .with_velocity((to.pose.position - from.pose.position) * rate)
                .with_spin(
                    (to.pose.rotation * from.pose.rotation.inverse()).to_scaled_axis() * rate,
                );
            world.set_state(index, &BodyState::puppet(&motion, to.teleports));
        }
    }

    /// Returns whether its state is to be restored.
    fn pass_keyframe(&mut self) -> bool {
        self.track_table.restart_coding();
        core::mem::take(&mut self.is_struck)
    }

    /// Fails if the last tick undid a change for which the server had room, and this playback has not.
    fn check_room_for_parts(&self) -> Result<(), WorldError> {
        match self.simulation.undone.last {
            Some((_, cause @ WorldError::PartsFull { capacity, .. }))
                if capacity < self.simulation.parts.limit =>
            {
                Err(cause)
            }
            _ => Ok(()),
        }
    }

    fn apply(&mut self, edit: Edit, values: Reader<'_>) -> Result<(), ReplayError> {
        let (simulation, version) = (&mut self.simulation, self.version);
        let mut read_actor = |values| {
            let Spawned { slot, kind, seed, state } = Spawned::read::<G::Kind>(values, version)?;
            if let Some(kind) = kind {
                simulation.put_kind(slot as usize, kind)?;
            }
            Ok::<_, ReplayError>(Actor::new(slot as usize, state.take_last()?, Life::of_host(seed)))
        };
        match edit {
            Edit::Spawn(id, motion) => {
                let actor = read_actor(values)?;
                simulation.insert(id, actor, motion)?;
            }
            Edit::SetKind(id) => {
                let actor = read_actor(values)?;
                simulation.refit(id, actor)?;
            }
            Edit::Despawn(id) => {
                self.track_table.remove(id);
                simulation.remove(id)?;
            }
            Edit::Release(id) => {
                simulation.release(id);
                self.track_table
                    .get_mut(id)
                    .into_iter()
                    .for_each(|slot| slot.is_input_lost = false);
            }
            Edit::Shove(id, impulse) => simulation.world.body_mut(id)?.apply_impulse(impulse)?,
            Edit::Trigger(id) => simulation.world.body_mut(id)?.trigger(),
            Edit::SetMotion(id, motion) => simulation.world.set_motion(id, motion)?,
            Edit::Teleport(id, motion) => simulation.world.teleport(id, motion)?,
            Edit::SetState(id) => simulation.set_state(id, values.take_last()?)?,
            Edit::SetShared => simulation.shared = values.take_last()?,
            Edit::Birth(..) | Edit::Join(_) | Edit::Leave(_) | Edit::Assign(..) => {}
        }
        Ok(())
    }
}
