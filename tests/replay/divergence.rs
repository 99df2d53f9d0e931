//! Playing with other rules, another level or another simulation.

use std::time::Duration;

use backspin::Tick;
use backspin::geometry::Level;
use backspin::replay::{Playback, RecorderConfig, ReplayError};
use backspin::world::{BodyId, Difference};

use crate::tag::*;

fn verdict(game: Tag, file: &[u8], level: &Level) -> (ReplayError, Vec<Difference>) {
    let mut found = Vec::new();
    let cause = play(game, file, level).verify(level, |it| found.push(it)).unwrap_err();
    (cause, found)
}

fn fields_of(found: &[Difference], id: u32) -> Vec<&'static str> {
    found.iter().filter(|it| it.body == Some(BodyId(id))).map(|it| it.field).collect()
}

/// Plays to the end, and checks each frame of the track against what the server had.
#[track_caller]
fn assert_track_plays_whole(game: &Match, mut playback: Playback<Tag, &[u8]>, level: &Level) {
    let mut frames = 0;
    while !playback.is_at_end() {
        let next = Tick((playback.tick().0 + 2) / 2 * 2);
        playback.seek(next, level).unwrap();
        let moment = &game.moments[next.0 as usize];
        assert!(playback.poses().map(|it| it.0).eq(moment.bodies.iter().map(|it| it.0)));
        for &(id, pose, kind, state) in &moment.bodies {
            assert_on_grid(playback.pose(id).unwrap(), pose);
            assert_on_grid(playback.world().body(id).unwrap().pose(), pose);
            assert_eq!(playback.kind(id), Some(&kind));
            let shown = playback.state(id).unwrap();
            assert_eq!((shown.hits, shown.is_big), (state.hits, state.is_big));
            assert!(playback.fallback().is_none() || shown.aim == 0);
            // The rules copy the input's aim to the state.
            assert_eq!(playback.input(id).unwrap().aim, state.aim);
        }
        assert_eq!((*playback.shared(), playback.world().tick()), (moment.shared, next));
        frames += 1;
    }
    assert_eq!(frames, game.moments.len() / 2);
    assert!(playback.fallback().is_some());
}

/// The first tick that differed, and the keyframe that was compared.
fn divergence(cause: ReplayError) -> (Tick, Option<Tick>) {
    let ReplayError::Diverged { tick, keyframe, .. } = cause else { panic!("{cause}") };
    (tick, keyframe)
}

#[test]
fn friction_changed_by_one_percent_is_named_with_the_bodies_that_it_moved() {
    let mut game = Match::new(RecorderConfig::new());
    game.run(360);
    game.stop();
    let slick = || Tag { friction: 0.495, ..Tag::default() };
    let (cause, found) = verdict(slick(), &game.file, &game.level);
    assert_eq!(divergence(cause), (Tick(0), Some(Tick(300))));
    for field in ["friction", "position", "rotation", "velocity", "spin"] {
        assert!(fields_of(&found, 0).contains(&field), "{field}");
    }
    // The lift goes its way whatever it is made of.
    assert!(
        fields_of(&found, 4).contains(&"friction") && !fields_of(&found, 4).contains(&"position")
    );
    assert_track_plays_whole(&game, play(slick(), &game.file, &game.level), &game.level);
}

#[test]
fn a_rule_that_differs_from_some_tick_on_is_caught_at_that_tick() {
    let game = Match::played(200);
    for (tick, keyframe) in [(77, 120), (119, 120), (120, 180), (199, 200)] {
        let strong = || Tag { strength: (Tick(tick), 8.08), ..Tag::default() };
        let (cause, found) = verdict(strong(), &game.file, &game.level);
        let keyframe = Some(Tick(keyframe));
        assert_eq!(divergence(cause), (Tick(tick), keyframe));
        assert!(fields_of(&found, 0).contains(&"velocity") && fields_of(&found, 4).is_empty());
        assert_eq!(
            cause.to_string(),
            format!("the simulation diverged from the recording at tick {tick}")
        );
    }
    let strong = Tag { strength: (Tick(77), 8.08), ..Tag::default() };
    assert_track_plays_whole(&game, play(strong, &game.file, &game.level), &game.level);
}

#[test]
fn a_divergence_after_the_last_keyframe_of_a_cut_file_still_names_its_tick() {
    let game = Match::played(90);
    let cut = chunks(&game.file).iter().rfind(|(tag, _)| tag == b"KEYF").unwrap().1.start;
    let strong = Tag { strength: (Tick(70), 9.0), ..Tag::default() };
    let (cause, found) = verdict(strong, &game.file[..cut], &game.level);
    assert_eq!((divergence(cause), found.len()), ((Tick(70), None), 0));
}

#[test]
fn another_level_revision_or_game_is_named_as_such_and_plays_from_the_track() {
    let game = Match::played(200);
    let (wider, aged) = (room(5.01), with_revision(&game.file, 4000));
    let cases = [
        (7, &game.file, &wider, ReplayError::OtherLevel(game.level.digest())),
        (7, &aged, &game.level, ReplayError::OtherRevision(4000)),
        (8, &game.file, &game.level, ReplayError::OtherGame(7)),
    ];
    for (identity, file, level, cause) in cases {
        let rules = || Tag { identity, ..Tag::default() };
        assert_eq!(verdict(rules(), file, level), (cause, Vec::new()));
        let mut playback = play(rules(), file, level);
        assert_eq!(playback.fallback(), Some(cause));
        playback.seek_time(Duration::MAX, level);
        playback.seek_time(Duration::ZERO, level);
        assert_eq!((playback.game().ticks_run.get(), playback.losses().count()), (0, 0));
        assert_track_plays_whole(&game, playback, level);
    }
}

#[test]
fn a_keyframe_gives_whole_states_and_every_bit_even_on_the_track() {
    let game = Match::played(100);
    let aged = with_revision(&game.file, 4000);
    let mut playback = play(Tag::default(), &aged, &game.level);
    for (asked, reached) in [(100, 100), (99, 60), (60, 60)] {
        playback.seek_keyframe(Tick(asked), &game.level).unwrap();
        let moment = &game.moments[reached];
        assert_eq!((playback.tick().0 as usize, playback.digest()), (reached, moment.digest));
        assert!(playback.poses().eq(moment.bodies.iter().map(|it| (it.0, it.1))));
        assert!(playback.state(BodyId(0)).unwrap().aim > 0);
    }
    playback.advance(seconds(0.1), &game.level);
    assert_eq!(playback.state(BodyId(0)).unwrap().aim, 0);
}

#[test]
fn the_track_plays_under_a_game_that_cannot_read_the_bodies() {
    use backspin::game::{Control, Game};
    use backspin::replay::{Loss, Recording};
    use backspin::world::BodyBuilder;

    struct Stranger;
    impl Game for Stranger {
        type Input = ();
        type State = [f64; 4];
        type Kind = ();
        type Shared = ();
        fn body(&self, _: &(), _: &[f64; 4], _: &mut BodyBuilder) {}
        fn control(&self, _: &mut Control<Self>, _: &(), _: &mut [f64; 4], _: ()) {}
    }

    let game = Match::played(100);
    let recording = Recording::open(&game.file).unwrap();
    let mut playback = Playback::new(Stranger, recording, &Level::empty(), CAPACITY).unwrap();
    playback.seek(Tick(84), &Level::empty()).unwrap();
    assert_eq!(playback.poses().count(), game.moments[84].bodies.len());
    for &(id, pose, ..) in &game.moments[84].bodies {
        assert_on_grid(playback.eye(id).unwrap(), pose);
        assert!(playback.state(id).is_none());
        assert!(playback.losses().any(|loss| loss == Loss::Kind(id)));
    }
}

#[test]
fn velocities_on_the_track_are_the_means_between_frames() {
    let game = Match::played(20);
    let file = with_revision(&game.file, 99);
    let mut playback = play(Tag::default(), &file, &game.level);
    playback.seek(Tick(10), &game.level).unwrap();
    // It has been falling for nine ticks at the middle of the stride.
    let fall = playback.world().body(BodyId(0)).unwrap().velocity().y;
    assert!((fall + 9.81 * 9.0 / 60.0).abs() < 0.03, "{fall}");
}
