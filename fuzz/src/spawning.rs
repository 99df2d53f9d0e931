//! The rules by which the game's bodies are spawned, broken and despawned, and what must hold of them.

use std::collections::HashMap;

use backspin::Tick;
use backspin::control::SkaterInput;
use backspin::dynamics::Motion;
use backspin::game::{Control, Quota, React, SpawnError};
use backspin::math::Vec3;
use backspin::net::Server;
use backspin::world::{BodyId, EventKind, WorldError};
use serde::{Deserialize, Serialize};

use crate::game::{Kind, State, Yard};

pub const CHILD_KINDS: [Kind; 4] = [Kind::Shot, Kind::Shell, Kind::Mine, Kind::Wisp];

/// A shell bursts, and a mine gives up, so many ticks after its birth.
const FUSE: i32 = 3;
const MINE_LIFE: i32 = 50;

/// What tells a child from every other body.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
pub struct Origin {
    parent: BodyId,
    tick: Tick,
}

pub fn quota(parent: &Kind, child: &Kind) -> Quota {
    match (parent, child) {
        (Kind::Gunner, Kind::Shot) => Quota::new(2).with_interval(3).with_lifetime(8),
        (Kind::Gunner, Kind::Shell) => {
            Quota::new(1).with_interval(20).with_lifetime(5).with_generations(3)
        }
        (Kind::Spy { team: 1.. }, Kind::Shot) => Quota::new(1).with_interval(4).with_lifetime(12),
        (Kind::Gunner | Kind::Spy { team: 1.. }, Kind::Mine) => Quota::new(1),
        (Kind::Shell, Kind::Shot) => Quota::new(2).with_lifetime(1),
        (Kind::Shell, Kind::Shell) => Quota::new(1).with_lifetime(6).with_generations(2),
        (Kind::Rock(..), Kind::Rock(..)) if parent == child => Quota::new(1).with_generations(2),
        (Kind::Phantom, Kind::Wisp) => Quota::new(1).with_interval(1).with_lifetime(2),
        _ => Quota::NONE,
    }
}

pub fn control(cx: &mut Control<Yard>, kind: &Kind, state: &mut State, input: SkaterInput) {
    let age = state.origin.map(|origin| cx.tick().since(origin.tick));
    let ahead = Vec3::new(f32::from(input.push as i8) / 128.0, 0.0, 1.0);
    match kind {
        Kind::Gunner | Kind::Spy { .. } => {
            if input.jump || input.push % 2 == 1 {
                launch(cx, state, &Kind::Shot, ahead);
            }
            if input.brake || input.push % 4 == 3 {
                launch(cx, state, &Kind::Shell, Vec3::Y * 1.5 - ahead);
            }
            // A spy's secret decides whether it does.
            if input.brake && state.jumps.is_multiple_of(2) {
                launch(cx, state, &Kind::Mine, -ahead);
            }
            if input.jump && input.brake && input.push % 4 == 2 {
                cx.despawn();
            }
        }
        Kind::Bully if input.brake => {
            let neighbours: Vec<_> = cx.neighbours().map(|body| body.id()).collect();
            neighbours.into_iter().take(2).for_each(|id| _ = cx.take(id));
        }
        Kind::Rock(count, _) if input.jump => crack(cx, state, *count),
        Kind::Mine if age > Some(MINE_LIFE) => cx.despawn(),
        Kind::Phantom if input.jump => {
            launch(cx, state, &Kind::Wisp, Vec3::Y * 2.0);
        }
        _ => {}
    }
}

pub fn react(cx: &mut React<Yard>, kind: &Kind, state: &mut State) {
    let age = state.origin.map(|origin| cx.tick().since(origin.tick));
    for event in cx.events().collect::<Vec<_>>() {
        let other = event.other.and_then(|id| Some((id, cx.neighbour_kind(id)?)));
        match (kind, event.kind, other) {
            (Kind::Shot, EventKind::Hit { .. }, _) => cx.despawn(),
            (Kind::Rock(count, _), EventKind::Hit { .. }, _) => crack(cx, state, *count),
            (_, EventKind::EnteredSensor, Some((coin, Kind::Coin))) => _ = cx.take(coin),
            (Kind::Gunner, EventKind::Hit { .. }, Some((mine, Kind::Mine))) => _ = cx.take(mine),
            (Kind::Gunner, EventKind::Hit { .. }, _) => launch(cx, state, &Kind::Shot, Vec3::Y),
            _ => {}
        }
    }
    if *kind == Kind::Shell && age.is_none_or(|age| age == FUSE) {
        launch(cx, state, &Kind::Shot, Vec3::X);
        launch(cx, state, &Kind::Shot, -Vec3::X);
        crack(cx, state, 2);
    }
}

/// Spawns a child at this offset, moving away.
fn launch(cx: &mut Control<Yard>, state: &mut State, kind: &Kind, offset: Vec3) {
    if !cx.shared().is_truce {
        let motion = Motion::at(cx.body().position() + offset).with_velocity(offset * 15.0);
        let (was_allowed, child) = (cx.spawns_left(kind) > 0, child_of(cx, state));
        let outcome = cx.spawn(kind, child, motion);
        assert_eq!(outcome != Err(SpawnError::OverQuota), was_allowed || is_unlisted(outcome));
        state.last_child = outcome.ok().map(|id| (id, cx.tick())).or(state.last_child);
    }
}

/// Only a damaged recording can list other kinds.
fn is_unlisted(outcome: Result<BodyId, SpawnError>) -> bool {
    outcome == Err(SpawnError::UnlistedKind)
}

/// Breaks a row of `count` balls in the middle of those that are left.
fn crack(cx: &mut Control<Yard>, state: &mut State, count: u8) {
    let [front, back] = state.lost;
    let left = count.saturating_sub(front).saturating_sub(back);
    let mut piece = child_of(cx, state);
    if left >= 2 && !cx.shared().is_truce {
        piece.lost = [front + left / 2, back];
        if let Ok(id) = cx.split(piece) {
            (state.lost[1], state.last_child) = (back + left - left / 2, Some((id, cx.tick())));
        }
    }
}

fn child_of(cx: &Control<Yard>, parent: &State) -> State {
    let mut child = State::default();
    child.jumps = parent.jumps;
    child.origin = Some(Origin { parent: cx.body().id(), tick: cx.tick() });
    child
}

/// The origin of each body that the server or any client has ever had.
#[derive(Default)]
pub struct Register(HashMap<BodyId, Option<Origin>>);

impl Register {
    pub fn note(&mut self, id: BodyId, state: &State) {
        let first = *self.0.entry(id).or_insert(state.origin);
        assert_eq!(first, state.origin, "id {id} has passed to another body");
    }

    /// Checks, after a tick, that the server had room for every child, and knows whose each body is.
    pub fn note_tick(&mut self, server: &Server<'static, Yard>) {
        for id in server.world().bodies().map(|body| body.id()) {
            let state = server.state(id).unwrap();
            self.note(id, state);
            assert_eq!(server.spawner_of(id), state.origin.map(|origin| origin.parent));
            if let Some((child, _)) = state.last_child.filter(|it| it.1 + 1 == server.tick()) {
                assert!(server.state(child).is_some(), "no room was reserved for {child}");
            }
        }
        let cause = server.last_undone_change().map(|(_, cause)| cause);
        assert!(matches!(cause, None | Some(WorldError::Invalid(_))), "{cause:?}");
    }
}
