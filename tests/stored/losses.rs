//! A game whose types have changed loses only what they cannot read, and is told of it.

use std::cell::RefCell;

use arena::crowd::Crowd;
use arena::pinball::Pinball;
use arena::ships::Ships;
use arena::skate::{Skate, Thing};
use backspin::Tick;
use backspin::game::{Control, Game};
use backspin::geometry::Level;
use backspin::replay::Loss;
use backspin::world::{BodyBuilder, BodyId};
use serde::de::Error;
use serde::{Deserialize, Deserializer, Serialize};
use serde_json::{Value, json};

use crate::collector::Collector;
use crate::first_ships::FirstShips;
use crate::fixture::Fixture;
use crate::reading::{play, ticks};

const KIND: usize = 0;
const STATE: usize = 1;
const INPUT: usize = 2;
const SHARED: usize = 3;

thread_local! {
    /// The values that [`Picky`] refuses, each after its role.
    static REFUSED: RefCell<Vec<(usize, Value)>> = const { RefCell::new(Vec::new()) };
}

/// A type from which some values have since been removed.
#[derive(Clone, Copy, Default, PartialEq, Serialize)]
struct Picky<T, const ROLE: usize>(T);

impl<'de, T: Serialize + Deserialize<'de>, const ROLE: usize> Deserialize<'de> for Picky<T, ROLE> {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        let value = T::deserialize(deserializer)?;
        if is_refused(ROLE, &value) { Err(D::Error::custom("removed")) } else { Ok(Self(value)) }
    }
}

fn is_refused(role: usize, value: &impl Serialize) -> bool {
    let value = serde_json::to_value(value).unwrap_or_default();
    REFUSED.with_borrow(|refused| refused.contains(&(role, value)))
}

/// A later version of the game `G`. It is only ever played from the pose track.
struct Later<G>(G);

impl<G: Game> Game for Later<G> {
    type Kind = Picky<G::Kind, KIND>;
    type State = Picky<G::State, STATE>;
    type Input = Picky<G::Input, INPUT>;
    type Shared = Picky<G::Shared, SHARED>;

    fn body(&self, kind: &Self::Kind, state: &Self::State, out: &mut BodyBuilder) {
        self.0.body(&kind.0, &state.0, out);
    }

    fn max_parts(&self, kind: &Self::Kind) -> Option<usize> {
        self.0.max_parts(&kind.0)
    }

    fn control(&self, _: &mut Control<Self>, _: &Self::Kind, _: &mut Self::State, _: Self::Input) {
        unreachable!("its identity is another");
    }
}

/// Plays `file` beside a game that reads all of it, and checks at each frame that the `refused` values
/// cost just their own bodies. Returns how many losses there were in all frames together.
#[track_caller]
fn count_losses<G: Game + Copy + 'static>(
    game: G,
    file: &[u8],
    refused: &[(usize, Value)],
) -> usize {
    REFUSED.set(refused.to_vec());
    let (level, mut count) = (Level::empty(), 0);
    let (mut whole, mut later) = (play(game, file, &level), play(Later(game), file, &level));
    // Forward through every record, and then back to each keyframe.
    for tick in ticks(file).step_by(2).chain([220, 210, 180, 150].map(Tick)) {
        whole.seek(tick, &level).and(later.seek(tick, &level)).unwrap();
        assert!(later.poses().eq(whole.poses()));
        let mut expected = Vec::new();
        if later.shared().0 != *whole.shared() {
            assert!(is_refused(SHARED, whole.shared()) && later.shared().0 == <_>::default());
            expected.push(Loss::Shared);
        }
        for (id, _) in whole.poses() {
            let (kind, state) = (whole.kind(id).unwrap(), whole.state(id).unwrap());
            if is_refused(KIND, kind) || is_refused(STATE, state) {
                assert!(later.kind(id).is_none() && later.world().body(id).is_err());
                expected.push(if is_refused(KIND, kind) {
                    Loss::Kind(id)
                } else {
                    Loss::State(id)
                });
                continue;
            }
            assert!(later.kind(id).is_some_and(|it| it.0 == *kind), "kind of {id} at {tick}");
            assert!(later.state(id).is_some_and(|it| it.0 == *state), "state of {id} at {tick}");
            let input = whole.input(id).unwrap();
            // Nothing can be guessed from an input that was not read.
            let stored = whole.recording().inputs::<G::Input>(id);
            let last = stored.take_while(|(at, _)| tick.is_after(*at)).last();
            if last.is_some_and(|(_, input)| is_refused(INPUT, &input.unwrap())) {
                assert!(later.input(id).is_none());
                expected.push(Loss::Input(id));
            } else if refused.iter().all(|(role, _)| *role != STATE) {
                assert!(later.input(id).is_some_and(|it| it.0 == input), "input of {id} at {tick}");
            }
        }
        assert_eq!(later.losses().collect::<Vec<_>>(), expected, "at {tick}");
        count += expected.len();
    }
    count
}

fn assert_each_value_costs_its_own_body<G: Game + Copy + 'static>(game: G, fixtures: &[Fixture]) {
    for &fixture in fixtures {
        let (file, level) = (fixture.bytes("recording"), Level::empty());
        let mut whole = play(game, &file, &level);
        whole.seek(Tick(180), &level).unwrap();
        let mut values = Vec::new();
        for (id, _) in whole.poses() {
            let input = whole.input(id).filter(|input| *input != <_>::default());
            let input = input.map(|input| (INPUT, json!(input)));
            let own = [(KIND, json!(whole.kind(id))), (STATE, json!(whole.state(id)))];
            for value in own.into_iter().chain(input) {
                if !values.contains(&value) {
                    values.push(value);
                }
            }
        }
        assert_eq!(count_losses(game, &file, &[]), 0);
        for value in values {
            println!("{fixture:?} without {value:?}");
            assert!(count_losses(game, &file, &[value]) > 0);
        }
    }
}

#[test]
fn an_unreadable_value_costs_one_body_in_games_of_small_types() {
    assert_each_value_costs_its_own_body(Pinball::CENTRED, &Fixture::all("pinball"));
    assert_each_value_costs_its_own_body(Skate::CENTRED, &Fixture::all("skate"));
    assert_each_value_costs_its_own_body(Crowd, &Fixture::all("crowd"));
}

#[test]
fn an_unreadable_value_costs_one_body_in_games_of_large_types() {
    assert_each_value_costs_its_own_body(FirstShips, &[Fixture::FIRST_SHIPS]);
    assert_each_value_costs_its_own_body(Ships::FIGHTERS, &[Fixture::SHIPS]);
    assert_each_value_costs_its_own_body(Collector, &Fixture::all("collector"));
}

#[test]
fn any_set_of_unreadable_kinds_leaves_the_others() {
    let things = [Thing::Skater, Thing::Crate, Thing::Lift, Thing::Crusher];
    for fixture in Fixture::all("skate") {
        for set in 1..16 {
            let removed = (0..4).filter(|bit| set >> bit & 1 == 1);
            let refused: Vec<_> = removed.map(|index| (KIND, json!(things[index]))).collect();
            assert!(count_losses(Skate::CENTRED, &fixture.bytes("recording"), &refused) > 0);
        }
    }
}

#[test]
fn unreadable_shared_data_cost_no_body() {
    for fixture in Fixture::all("collector") {
        let (file, level) = (fixture.bytes("recording"), Level::empty());
        let mut whole = play(Collector, &file, &level);
        whole.seek(Tick(180), &level).unwrap();
        assert!(count_losses(Collector, &file, &[(SHARED, json!(whole.shared()))]) > 0);
    }
}

/// The park as a game that has since made crates invalid, and given its input another button.
struct Refitted;

impl Game for Refitted {
    type Kind = Thing;
    type State = <Skate as Game>::State;
    type Input = (<Skate as Game>::Input, bool);
    type Shared = ();

    fn body(&self, thing: &Thing, state: &Self::State, out: &mut BodyBuilder) {
        Skate::CENTRED.body(thing, state, out);
        if *thing == Thing::Crate {
            out.mass(-1.0);
        }
    }

    fn control(&self, _: &mut Control<Self>, _: &Thing, _: &mut Self::State, _: Self::Input) {}
}

#[test]
fn a_body_that_is_now_invalid_is_named_and_a_longer_input_is_read_with_zeros() {
    for fixture in Fixture::all("skate") {
        let (file, level) = (fixture.bytes("recording"), Level::empty());
        let (mut whole, mut later) =
            (play(Skate::CENTRED, &file, &level), play(Refitted, &file, &level));
        for tick in [210, 184, 180].map(Tick) {
            whole.seek(tick, &level).and(later.seek(tick, &level)).unwrap();
            let ids = whole.poses().map(|(id, _)| id);
            let (crates, others): (Vec<BodyId>, _) =
                ids.partition(|&id| whole.kind(id) == Some(&Thing::Crate));
            assert_eq!((later.losses().count(), crates.len()), (6, 6));
            for (loss, id) in later.losses().zip(crates) {
                let text = loss.to_string();
                assert!(text.starts_with(&format!("body {id} cannot be built: mass")), "{text}");
            }
            for id in others {
                assert_eq!(later.state(id), whole.state(id));
                assert_eq!(later.input(id), whole.input(id).map(|input| (input, false)));
            }
        }
    }
}
