//! Recordings of the host's own state and inputs.

use std::collections::BTreeMap;
use std::time::Duration;

use backspin::math::{Rng, Vec3, WorldPose};
use backspin::replay::*;
use backspin::world::BodyId;
use backspin::{FormatError, Tick};
use serde::{Deserialize, Serialize};

const IDENTITY: u64 = 16;
const FIRST: Tick = Tick(u32::MAX - 100);

/// Each player's place.
type State = BTreeMap<u8, Vec3>;

#[derive(Default, Serialize, Deserialize)]
struct Input {
    sticks: [[i16; 3]; 8],
    orders: Vec<Order>,
}

#[derive(Serialize, Deserialize)]
enum Order {
    Join(u8),
    Leave(u8),
    Shove(u8, Vec3),
}

fn simulate(state: &mut State, input: &Input, _: Tick) {
    for order in &input.orders {
        match *order {
            Order::Join(player) => _ = state.entry(player).or_insert(Vec3::ZERO),
            Order::Leave(player) => _ = state.remove(&player),
            Order::Shove(player, by) => _ = state.entry(player).and_modify(|it| *it += by),
        }
    }
    for (&player, place) in state {
        *place += Vec3::from(input.sticks[usize::from(player)].map(f32::from)) * 1e-5;
    }
}

fn poses(state: &State) -> impl Iterator<Item = (BodyId, WorldPose, u8)> {
    state.iter().rev().map(|(&player, &place)| (BodyId(player.into()), WorldPose::at(place), 0))
}

/// Plays a match in which the first player stays, and returns the state before each tick.
fn play(config: RecorderConfig, ticks: u32, mut store: impl FnMut(&[u8])) -> Vec<State> {
    let mut recorder = StateRecorder::new(config, StateLimits::new().with_poses(8)).unwrap();
    let (mut state, mut input, mut dice) =
        (State::from([(0, Vec3::X)]), Input::default(), Rng::new(1));
    store(recorder.start(IDENTITY, 60, FIRST, &state, poses(&state)).unwrap());
    let mut states = vec![state.clone()];
    for tick in 0..ticks {
        input.sticks[dice.below(8) as usize] =
            [(); 3].map(|()| dice.next_u64() as i16 >> dice.below(16));
        let player = 1 + dice.below(7) as u8;
        input.orders = match dice.below(40) {
            0 | 1 => vec![Order::Join(player)],
            2 => vec![Order::Leave(player)],
            3 => (0..9).map(|_| Order::Shove(player, dice.direction())).collect(),
            _ => Vec::new(),
        };
        simulate(&mut state, &input, FIRST + tick);
        store(recorder.record(FIRST + tick, &input, &state, poses(&state)).unwrap());
        states.push(state.clone());
    }
    store(recorder.stop(&state).unwrap());
    states
}

fn recorded(config: RecorderConfig, ticks: u32) -> (Vec<u8>, Vec<State>) {
    let mut file = Vec::new();
    let states = play(config, ticks, |bytes| file.extend(bytes));
    (file, states)
}

fn open(file: &[u8]) -> StatePlayback<'static, &[u8], State> {
    StatePlayback::new(Recording::open(file).unwrap(), IDENTITY).unwrap()
}

fn assert_plays(file: &[u8], states: &[State]) {
    let mut playback = open(file);
    loop {
        assert_eq!(playback.state(), &states[playback.tick().since(FIRST) as usize]);
        if !playback.step(simulate).unwrap() {
            return assert_eq!(playback.tick(), playback.recording().last_tick());
        }
    }
}

#[test]
fn ten_minutes_play_bit_for_bit_and_a_seek_simulates_under_one_keyframe_interval() {
    let (file, states) = recorded(RecorderConfig::new(), 36_000);
    assert_plays(&file, &states);
    let (mut playback, mut dice) = (open(&file), Rng::new(2));
    assert_eq!(
        (playback.recording().duration().as_secs(), playback.recording().most_bodies()),
        (600, 8)
    );
    for ticks in (0..40).map(|_| dice.below(36_000)).chain([36_000, 0, 300, 299, 301]) {
        let mut steps = 0;
        let counted = |state: &mut State, input: &Input, tick| {
            steps += 1;
            simulate(state, input, tick);
        };
        playback.seek(FIRST + ticks, counted).unwrap();
        assert!(playback.state() == &states[ticks as usize] && steps < 300);
    }
    for tick in [FIRST - 1, FIRST + 36_001] {
        assert_eq!(playback.seek(tick, simulate), Err(ReplayError::NoSuchTick(tick)));
    }
}

#[test]
fn a_file_that_is_cut_or_damaged_plays_up_to_there_and_names_the_offset() {
    let config = RecorderConfig::new().with_chunk_interval(Duration::from_millis(100));
    let (mut file, mut ends) = (Vec::new(), Vec::new());
    let states = play(config.with_keyframe_interval(Duration::from_millis(300)), 40, |chunks| {
        file.extend(chunks);
        ends.push(file.len());
    });
    for at in 0..file.len() {
        let mut flipped = file.clone();
        flipped[at] ^= 0x10;
        for bytes in [&file[..at], &flipped] {
            let Ok(recording) = Recording::open(bytes) else {
                assert!(at < ends[0], "{at}");
                continue;
            };
            let (FormatError::Truncated { offset } | FormatError::Corrupt { offset }) =
                recording.damage().unwrap()
            else {
                panic!("{:?} at {at}", recording.damage());
            };
            assert!(offset <= at && ends.iter().all(|&end| end <= offset || end > at));
            assert_plays(bytes, &states);
        }
    }
}

#[test]
fn a_ghost_follows_a_player_and_a_kill_cam_keeps_the_last_ten_seconds() {
    let (mut cam, mut file) =
        (KillCam::new(Duration::from_secs(10), 128 << 10).unwrap(), Vec::new());
    let states = play(RecorderConfig::new(), 3000, |bytes| {
        cam.push(bytes).unwrap();
        file.extend(bytes);
    });
    let clip = Recording::open(cam.clip()).unwrap();
    assert!((10..=16).contains(&clip.duration().as_secs()) && clip.last_tick() == FIRST + 3000);
    assert_plays(cam.clip(), &states);

    for player in [0, 3] {
        let mut ghost = Ghost::new(Recording::open(&file).unwrap(), BodyId(player.into())).unwrap();
        for (ticks, state) in states.iter().enumerate().step_by(30) {
            let pose = ghost.pose(Duration::from_millis(ticks as u64 / 30 * 500));
            assert_eq!(pose.is_some(), state.contains_key(&player), "{ticks}");
            assert!(pose.is_none_or(|pose| pose.position.distance(state[&player]) < 1e-3));
        }
    }
}

#[test]
fn another_simulation_is_named_at_its_first_wrong_tick_and_still_reads_every_keyframe() {
    let (file, states) = recorded(RecorderConfig::new(), 700);
    let drifting = |state: &mut State, input: &Input, tick: Tick| {
        simulate(state, input, tick);
        state.entry(0).and_modify(|it| it.y += f32::from(tick == FIRST + 120));
    };
    let mut playback = open(&file);
    let wrong = playback.seek(FIRST + 299, drifting);
    assert!(matches!(wrong, Err(ReplayError::Diverged { tick, .. }) if tick == FIRST + 120));
    assert!(playback.step(drifting).is_err() && playback.state() == &states[300]);
    let foreign = StatePlayback::<_, State>::new(Recording::open(&file).unwrap(), 1);
    assert_eq!(foreign.unwrap_err(), ReplayError::OtherGame(IDENTITY));
}

#[test]
fn a_tick_over_a_limit_is_refused_and_one_at_every_limit_is_recorded() {
    let limits = StateLimits::new().with_state_len(100_003).with_input_len(50_003).with_poses(500);
    let config =
        RecorderConfig::new().with_keyframe_interval(Duration::from_millis(50)).with_pose_rate(60);
    let mut recorder = StateRecorder::new(config, limits).unwrap();
    let (mut state, mut dice) = (vec![0_u8; 100_000], Rng::new(3));
    assert_eq!(recorder.record(FIRST, &0, &state, []), Err(RecordError::NotRecording));
    let mut file = recorder.start(IDENTITY, 60, FIRST, &state, []).unwrap().to_vec();
    let mut far = |id| (BodyId(id), WorldPose::at(dice.direction() * 9e5), id as u8);
    let name = |refusal: Result<&[u8], _>| match refusal {
        Err(RecordError::Invalid(cause)) => cause.name(),
        _ => "none",
    };
    assert_eq!(name(recorder.record(FIRST, &vec![0_u8; 50_001], &state, [])), "a recorded input");
    assert_eq!(name(recorder.record(FIRST, &0, &vec![0_u8; 100_001], [])), "a recorded state");
    assert_eq!(
        name(recorder.record(FIRST, &0, &state, (0..501).map(&mut far))),
        "the recorded poses"
    );
    assert_eq!(
        name(recorder.record(FIRST, &0, &state, [3, 3].map(&mut far))),
        "the ids of the recorded poses"
    );
    assert_eq!(name(recorder.record(FIRST + 1, &0, &state, [])), "a recorded tick");
    for tick in 1..=7 {
        state[0] = tick;
        let poses = (0..500).map(|it| far(it * 8_000_000 + u32::from(tick)));
        file.extend(
            recorder
                .record(FIRST + u32::from(tick - 1), &vec![tick; 50_000], &state, poses)
                .unwrap(),
        );
    }
    file.extend(recorder.stop(&state).unwrap());
    let mut playback = StatePlayback::new(Recording::open(file).unwrap(), IDENTITY).unwrap();
    while playback.step(|state: &mut Vec<u8>, input: &Vec<u8>, _| state[0] = input[49_999]).unwrap()
    {
    }
    assert_eq!(playback.state(), &state);
}

#[test]
fn a_recording_that_was_stored_in_the_second_version_opens_whole() {
    let file = include_bytes!("fixtures/state-recording-2.bspr");
    assert_eq!(open(file).recording().last_tick(), FIRST + 320);
    assert_plays(file, &play(RecorderConfig::new(), 320, |_| {}));
}

#[test]
fn seeking_to_each_tick_in_turn_runs_every_one() {
    let (file, _) = recorded(RecorderConfig::new(), 650);
    let (mut playback, mut run) = (open(&file), 0);
    for tick in 1..=650 {
        let counting =
            |state: &mut State, input: &Input, tick| (simulate(state, input, tick), run += 1).0;
        playback.seek(FIRST + tick, counting).unwrap();
    }
    assert_eq!(run, 650);
}

#[test]
fn a_state_that_could_not_be_played_is_refused_at_the_start() {
    #[derive(Serialize, Deserialize)]
    #[serde(untagged)]
    enum Loose {
        Number(u8),
    }

    let mut recorder = StateRecorder::new(RecorderConfig::new(), StateLimits::new()).unwrap();
    let refusal = recorder.start(IDENTITY, 60, FIRST, &Loose::Number(1), []).unwrap_err();
    assert!(refusal.to_string().contains("untagged"), "{refusal}");
    let file = recorder.start(IDENTITY, 60, FIRST, &7_u8, []).unwrap();
    let playback = StatePlayback::<_, u8>::new(Recording::open(file).unwrap(), IDENTITY);
    assert_eq!(playback.unwrap().state(), &7);
}
