//! Whole matches of `party`, whose recordings an independent library watches.

use std::collections::BTreeMap;
use std::fs;

use arena::Sample;
use arena::host::playback_capacity;
use arena::host::stage::{Stage, Up};
use arena::party::{Party, Thing};
use backspin::geometry::Shape;
use backspin::math::Vec3;
use backspin::replay::{Playback, Recording};
use backspin::world::{Body, BodyId, EventKind};
use parry3d_f64::query::{Ray, RayCast};
use parry3d_f64::shape::{Cuboid, TriMesh};
use parry3d_f64::transformation::convex_hull;
use serde_json::Value;

use crate::desk::Desk;
use crate::endurance::wide;
use crate::meshes::{Mesh, public_level};

const BAD_LINK: &str = "--players 8 --rtt 300 --jitter 30 --loss 5 --seconds 60";
/// A load that leaves its walker faster than this, in m/s, was thrown.
const THROWN: f32 = 6.0;

/// What the walkers did on the server.
#[derive(Debug, Default)]
struct Deeds {
    player_hits: u64,
    respawns: u64,
    grabs: u32,
    barrels_thrown: u32,
    rocks_thrown: u32,
    torn_grips: u32,
    shoves: u32,
    /// How many ticks they spent over the middle of each.
    on_bridge: u32,
    on_see_saw: u32,
}

/// The stage's triangles, with those of its boxes and hulls.
fn witness(stage: &Stage) -> TriMesh {
    let mut corners: Vec<_> = stage.triangles.as_flattened().iter().copied().map(wide).collect();
    let boxes = stage.props.iter().filter_map(|prop| {
        let Shape::Cuboid { half_extents } = prop.shape else { return None };
        let (points, _) = Cuboid::new(wide(half_extents)).to_trimesh();
        Some((points.iter().map(|it| it.to_array().map(|x| x as f32).into()).collect(), prop.pose))
    });
    let hulls = stage.hulls.iter().map(|it| (it.hull.corners().collect::<Vec<Vec3>>(), it.pose));
    for (points, pose) in boxes.chain(hulls) {
        let placed: Vec<_> = points.iter().map(|&point| wide(pose.to_world(point))).collect();
        let (points, faces) = convex_hull(&placed);
        corners.extend(faces.as_flattened().iter().map(|&index| points[index as usize]));
    }
    let indices = (0..corners.len() as u32).step_by(3).map(|i| [i, i + 1, i + 2]).collect();
    TriMesh::new(corners, indices).unwrap()
}

/// The centres of the two ends of a walker's capsule.
fn spine(walker: &Body) -> [Vec3; 2] {
    let Some(Shape::Capsule { half_height, .. }) = walker.shape() else { panic!("{walker:?}") };
    [-half_height, half_height].map(|y| walker.pose().to_world(Vec3::Y * y).to_vec3())
}

/// Plays a recording, in which no triangle may cut a walker's spine, or the path of either of its ends.
fn watch(recording: Vec<u8>, stage: &Stage) -> Deeds {
    let recording = Recording::open(recording).unwrap();
    let (capacity, end) =
        (playback_capacity(&Party::CENTRED, recording.most_bodies()), recording.last_tick());
    let mut playback = Playback::new(Party::CENTRED, recording, &stage.level, capacity).unwrap();
    let witness = witness(stage);
    let is_cut = |[from, to]: [Vec3; 2]| {
        from != to && witness.intersects_local_ray(&Ray::new(wide(from), wide(to - from)), 1.0)
    };
    let mut deeds = Deeds::default();
    let mut last = BTreeMap::<BodyId, ([Vec3; 2], Option<BodyId>)>::new();
    while playback.tick() != end {
        playback.seek(playback.tick() + 1, &stage.level).unwrap();
        let world = playback.world();
        let thing = |body: &Body| *playback.kind(body.id()).unwrap();
        for walker in world.bodies().filter(|body| thing(body) == Thing::Walker) {
            let (state, now) = (playback.state(walker.id()).unwrap(), spine(walker));
            let (before, held) =
                last.insert(walker.id(), (now, state.load())).unwrap_or((now, None));
            let lines = [now, [before[0], now[0]], [before[1], now[1]]];
            assert!(
                !lines.into_iter().any(is_cut),
                "{:?}: {:?} went from {before:?} to {now:?}",
                world.tick(),
                walker.id()
            );

            deeds.grabs += u32::from(held.is_none() && state.load().is_some());
            deeds.shoves += u32::from(state.shove_wait() == 1.0);
            let is_torn = world
                .events()
                .any(|it| it.body == walker.id() && matches!(it.kind, EventKind::JointBroke(_)));
            deeds.torn_grips += u32::from(is_torn);
            let released = held
                .filter(|_| state.load().is_none() && !is_torn)
                .map(|id| world.body(id).unwrap());
            match released
                .filter(|it| it.velocity().distance(walker.velocity()) > THROWN)
                .map(thing)
            {
                Some(Thing::Barrel) => deeds.barrels_thrown += 1,
                Some(_) => deeds.rocks_thrown += 1,
                None => {}
            }
            let is_under = |body: &&Body| {
                state.legs.is_grounded() && body.position().distance(now[0] - Vec3::Y * 0.35) < 0.4
            };
            for under in world.bodies().filter(is_under).map(thing) {
                deeds.on_bridge += u32::from(matches!(under, Thing::Plank(3 | 4)));
                deeds.on_see_saw += u32::from(under == Thing::SeeSaw);
            }
        }
    }
    deeds
}

/// Plays a match, on the desk's `mesh` if there is one. It must converge with no wrong hash, and its recording must verify.
#[track_caller]
fn celebrate(desk: &Desk, flags: &str, mesh: Option<&str>) -> Deeds {
    let level = mesh.map_or(String::new(), |name| format!("--level {name}"));
    let report = desk.play(&format!("--game party {flags} {level} --record match"));
    assert_eq!(report["wrong_hashes"], 0);

    let again = desk.run(&format!("replay match {level} --json --plot again.svg"));
    assert!(again.status.success() && again.stderr.is_empty(), "{again:?}");
    let verdict: Value = serde_json::from_slice(&again.stdout).unwrap();
    assert_eq!((&verdict["verified"], &verdict["digest"]), (&true.into(), &report["digest"]));
    assert!(!desk.read("again.svg").contains("enem"), "barrels and rocks are no enemies");

    let players = report["clients"].as_array().unwrap().len();
    let stage = match mesh {
        Some(name) => Stage::load(
            &desk.0.path().join(name),
            Up::Y,
            1.0,
            Party::CENTRED.player_radius(),
            players,
        ),
        None => Stage::built_in(&Party::CENTRED, players),
    };
    let [player_hits, respawns] =
        ["player_hits", "respawns"].map(|key| report[key].as_u64().unwrap());
    let deeds = Deeds { player_hits, respawns, ..watch(desk.bytes("match"), &stage.unwrap()) };
    println!("{flags} {level}: {deeds:?}");
    deeds
}

impl Deeds {
    #[track_caller]
    fn assert_lively(&self) {
        let counts = [self.grabs, self.barrels_thrown, self.rocks_thrown, self.shoves];
        assert!(self.player_hits > 0 && !counts.contains(&0), "{self:?}");
        assert!(2 * self.torn_grips < self.grabs, "{self:?}");
    }
}

#[test]
fn bots_meet_grab_and_throw_on_a_mesh() {
    let desk = Desk::with("room.obj", Mesh::room(9.0, 5.0).to_obj());
    let deeds = celebrate(&desk, "--players 2 --rtt 20 --loss 5 --seconds 5", Some("room.obj"));
    assert!(deeds.player_hits > 0 && deeds.barrels_thrown + deeds.rocks_thrown > 0, "{deeds:?}");
}

#[test]
fn the_plot_of_the_yard_has_the_ropes_and_the_conveyor() {
    let desk = Desk::new();
    desk.play("--game party --players 1 --rtt 0 --jitter 0 --loss 0 --seconds 2.1 --plot p.svg");
    let plot = desk.read("p.svg");
    let is_rope = |line: &&str| {
        line.starts_with("<polyline") && line.contains(r##"stroke="#475569" stroke-width="2""##)
    };
    // Two cross each of the nine gaps, and four hang from the posts. The see-saw's hinge is a dot.
    assert_eq!(plot.lines().filter(is_rope).count(), 2 * 9 + 4 + 1);
    assert!(plot.contains("#BFE3D0"));
}

#[test]
#[ignore = "slow: run in release"]
fn eight_walkers_use_the_whole_yard_and_converge_across_a_bad_link() {
    for seed in 1..=3 {
        let deeds = celebrate(&Desk::new(), &format!("{BAD_LINK} --seed {seed}"), None);
        deeds.assert_lively();
        assert!(deeds.on_bridge > 0 && deeds.on_see_saw > 0, "{deeds:?}");
        assert_eq!(deeds.respawns, 0, "nothing flings a walker over the walls");
    }
}

#[test]
#[ignore = "needs BACKSPIN_DATA"]
fn eight_walkers_converge_and_cross_no_triangle_of_the_public_levels() {
    for name in ["dungeon.obj", "nav_test.obj"] {
        let desk = Desk::with(name, fs::read(public_level(name)).unwrap());
        for seed in 1..=3 {
            celebrate(&desk, &format!("{BAD_LINK} --seed {seed}"), Some(name)).assert_lively();
        }
    }
}
