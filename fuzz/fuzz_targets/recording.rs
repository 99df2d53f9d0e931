//! Any match plays back bit for bit, and a damaged recording of it is refused or plays without harm. The same
//! goes for its server, saved.

#![no_main]

use std::time::Duration;

use backspin::Tick;
use backspin::geometry::Level;
use backspin::net::{SavedServer, Server};
use backspin::replay::{Ghost, KillCam, Mark, Playback, Recorder, RecorderConfig, Recording};
use backspin::world::BodyId;
use backspin_fuzz::damage::damaged_file;
use backspin_fuzz::draw::Draw;
use backspin_fuzz::game::{Kind, Yard};
use backspin_fuzz::rig::{CAPACITY, Edit, LEVEL, Rig, Setup, assert_drawable, ms};
use backspin_fuzz::show;

libfuzzer_sys::fuzz_target!(|bytes: &[u8]| check(&mut Draw::new(bytes)));

/// Recordings in version 1 of the format, which only an earlier release can write.
const OLD_RECORDINGS: [&[u8]; 3] = [
    include_bytes!("../../tests/fixtures/v1/crowd.recording"),
    include_bytes!("../../tests/fixtures/v1/pinball.recording"),
    include_bytes!("../../tests/fixtures/recording-v1.bin"),
];

fn check(draw: &mut Draw) {
    if draw.one_in(8) {
        let old = draw.pick(&OLD_RECORDINGS);
        let file = damaged_file(draw, old);
        return watch(draw, &file);
    }
    let played = Played::record(draw);
    played.assert_plays_back(draw);
    // Playing the match is the slow part, so each is damaged in several ways.
    for _ in 0..=draw.below(12) {
        let file = damaged_file(draw, &played.file);
        show(&file);
        watch(draw, &file);

        let mut cam =
            KillCam::new(ms(draw.pick(&[200, 0, 9000])), draw.pick(&[1 << 16, 53, 900, 3000]))
                .unwrap();
        for part in [&played.file[..], &file, &file[file.len().min(played.header_len())..]] {
            let _ = cam.push(part);
        }
        if draw.one_in(4) {
            watch(draw, cam.clip());
        }
    }
}

struct Played {
    file: Vec<u8>,
    /// The server's digest after each tick, before the edits that followed it.
    digests: Vec<(Tick, u64)>,
    last_digest: u64,
    /// The bodies that it ended with, and their kinds.
    last_cast: Vec<(BodyId, Kind)>,
}

impl Played {
    fn record(draw: &mut Draw) -> Self {
        let setup = Setup::draw(draw);
        let config = RecorderConfig::new()
            .with_keyframe_interval(ms(draw.pick(&[200, 0, 5000])))
            .with_chunk_interval(ms(draw.pick(&[100, 0, 1000])))
            .with_pose_rate(draw.pick(&[30, 7, 240]));
        let lead_in = draw.pick(&[0, 1, 6]);
        let script = draw.list(10, |draw| (Edit::draw(draw), draw.pick(&[1, 0, 0, 4, 9])));
        show(&(&setup, config, lead_in, &script));

        let (mut rig, mut file, mut digests) = (Rig::new(&setup), Vec::new(), Vec::new());
        (0..lead_in).for_each(|_| drop(rig.run_frame(|_| {})));
        let recorder = Recorder::new(config, rig.server.capacity()).unwrap();
        rig.server.start_recording(recorder, &LEVEL).unwrap();
        for (edit, frames) in &script {
            rig.apply(edit);
            if let Edit::Chat(_, message) = edit {
                rig.server.record_note(message).unwrap();
            }
            for _ in 0..*frames {
                rig.run_frame(|server| digests.push((server.tick(), server.digest())));
                drain(&mut rig, &mut file);
            }
        }
        rig.server.stop_recording();
        drain(&mut rig, &mut file);
        assert_restores(draw, &setup, &rig.server);
        // At its end a playback has made the edits that no tick followed.
        digests.pop();
        let ids = rig.server.world().bodies().map(|body| body.id());
        let last_cast = ids.map(|id| (id, rig.server.kind(id).unwrap().clone())).collect();
        Self { file, digests, last_digest: rig.server.digest(), last_cast }
    }

    fn header_len(&self) -> usize {
        self.file.windows(4).position(|tag| tag == b"KEYF").unwrap()
    }

    /// In another level, a playback has only the pose track to go by.
    fn assert_pose_track_has_the_cast(&self, recording: &Recording<&[u8]>) {
        let level = Level::empty();
        let mut playback = Playback::new(Yard, recording.clone(), &level, CAPACITY).unwrap();
        for _ in 0..=recording.last_tick().since(recording.first_tick()) {
            playback.advance(ms(50), &level);
            assert_eq!(playback.losses().next(), None);
            let is_known = |(id, _)| playback.kind(id).is_some();
            assert!(playback.poses().all(is_known), "a body is drawn without a kind");
        }
        let cast = playback.poses().map(|(id, _)| (id, playback.kind(id).unwrap().clone()));
        assert_eq!(cast.collect::<Vec<_>>(), self.last_cast);
    }

    fn assert_plays_back(&self, draw: &mut Draw) {
        let recording = Recording::open(&self.file[..]).unwrap();
        self.assert_pose_track_has_the_cast(&recording);
        let capacity = CAPACITY.with_bodies(recording.most_bodies());
        let mut playback = Playback::new(Yard, recording, &LEVEL, capacity).unwrap();
        playback.verify(&LEVEL, |difference| panic!("{difference} differs")).unwrap();
        assert_eq!(playback.digest(), self.last_digest);
        for _ in 0..self.digests.len().min(2) {
            let (tick, digest) = draw.pick(&self.digests);
            playback.seek(tick, &LEVEL).unwrap();
            assert_eq!((playback.digest(), playback.fallback()), (digest, None));
        }
    }
}

/// A server comes back from its own bytes, and a damaged copy of those changes nothing or gives one that steps.
fn assert_restores(draw: &mut Draw, setup: &Setup, first: &Server<Yard>) {
    let save = |server: &Server<Yard>| {
        let mut file = vec![0; server.saved_len()];
        server.save(&LEVEL, &mut file).unwrap();
        file
    };
    let new = || Server::new(Yard, setup.server, setup.capacity).unwrap();
    let (file, mut server) = (save(first), new());
    server.restore(&SavedServer::open(&file).unwrap(), &LEVEL).unwrap();
    assert_eq!((server.digest(), save(&server)), (first.digest(), file.clone()));
    for _ in 0..draw.below(4) {
        let (damaged, mut server) = (damaged_file(draw, &file), new());
        show(&damaged);
        let (Ok(saved), before) = (SavedServer::open(&damaged), save(&server)) else { continue };
        match server.restore(&saved.with_migration(draw.any()), &LEVEL) {
            Ok(()) => (0..3).for_each(|_| server.step(Duration::ZERO, &LEVEL)),
            Err(_) => assert_eq!(save(&server), before, "a refusal changed the server"),
        }
        server.poses(Duration::ZERO).for_each(|(_, pose)| assert_drawable(&pose));
    }
}

fn drain(rig: &mut Rig, file: &mut Vec<u8>) {
    while let Some(chunks) = rig.server.poll_recording().unwrap() {
        file.extend_from_slice(chunks);
    }
}

/// Uses every way to read a recording, if `file` is one.
fn watch(draw: &mut Draw, file: &[u8]) {
    let Ok(recording) = Recording::open(file) else { return };
    let (first, last) = (recording.first_tick(), recording.last_tick());
    // Each tick and each body takes bytes, so a small file cannot ask for much time or memory.
    assert!(last.since(first) as usize <= file.len() && recording.most_bodies() <= file.len());
    let is_within = |tick: Tick| tick.since(first) >= 0 && last.since(tick) >= 0;
    assert!(recording.marks().all(|(tick, _)| is_within(tick)));
    assert!(recording.notes().all(|(tick, _)| is_within(tick)));
    assert!(recording.inputs::<[u32; 2]>(BodyId(0)).all(|(tick, _)| is_within(tick)));
    let time = |draw: &mut Draw| match draw.one_in(16) {
        true => Duration::MAX,
        false => recording.duration().mul_f32(draw.fraction()),
    };

    let spawned = recording.marks().filter_map(|(_, mark)| match mark {
        Mark::Spawned(id) => Some(id),
        _ => None,
    });
    let ids: Vec<_> = (0..4).map(BodyId).chain(spawned).collect();
    if let Ok(mut ghost) = Ghost::new(recording.clone(), draw.pick(&ids)) {
        (0..3).filter_map(|_| ghost.pose(time(draw))).for_each(|pose| assert_drawable(&pose));
        let lap = first + draw.below(20) as u32..last;
        let mut cut = vec![0; ghost.cut_len(lap.clone()).unwrap_or(0)];
        if ghost.cut(lap, &mut cut).is_ok() {
            assert_eq!(Recording::open(cut).unwrap().damage(), None);
        }
    }
    let Ok(mut playback) = Playback::new(Yard, recording.clone(), &LEVEL, CAPACITY) else { return };
    for _ in 0..=draw.below(4) {
        match draw.below(5) {
            4 => drop(playback.seek_keyframe(first + draw.below(50) as u32, &LEVEL)),
            0 => drop(playback.verify(&LEVEL, |difference| drop(difference.to_string()))),
            1 => playback.seek_time(time(draw), &LEVEL),
            2 => drop(playback.seek(first + draw.below(50) as u32, &LEVEL)),
            _ => {
                playback.set_speed(draw.pick(&[1.0, -1.0, 0.1, 1e6])).unwrap();
                playback.advance(time(draw), &LEVEL);
            }
        }
        show(&(&playback, playback.losses().collect::<Vec<_>>()));
        assert!(playback.time() <= recording.duration());
        for (id, pose) in playback.poses() {
            assert_drawable(&pose);
            assert_drawable(&playback.eye(id).unwrap());
            std::hint::black_box((playback.input(id), playback.state(id), playback.kind(id)));
        }
        std::hint::black_box((playback.digest(), playback.world().events().count()));
    }
}
