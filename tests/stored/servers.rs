//! Saved servers. `tests/netcode/saves.rs` has their clients.

use std::time::Duration;

use backspin::dynamics::Motion;
use backspin::game::{Control, Game};
use backspin::geometry::Level;
use backspin::math::Vec3;
use backspin::net::*;
use backspin::world::{Body, BodyBuilder, BodyId, WorldConfig, WorldError};
use backspin::{FormatError, SIMULATION_REVISION, Tick};

use crate::fort::*;

const FIRST_VERSION: &str = concat!(env!("CARGO_MANIFEST_DIR"), "/tests/fixtures/server-v1.bin");

fn restore<G: Game>(server: &mut Server<G>, file: &[u8]) -> Result<(), ServerError> {
    server.restore(&SavedServer::open(file)?, &floor())
}

/// All that it expects follows from the script of `under_way`, and not from the code that read the file.
#[test]
fn version_1_of_a_saved_server_opens_whole() {
    if std::env::var_os("BACKSPIN_REWRITE").is_some() {
        std::fs::write(FIRST_VERSION, saved(&under_way().0, &floor())).unwrap();
    }
    let (file, mut server, level) = (std::fs::read(FIRST_VERSION).unwrap(), new_server(), floor());
    assert_eq!(file[..6], *b"BSPS\x01\0");
    // A later release may digest the same level in another way.
    let opened = SavedServer::open(&file).unwrap().with_migration(true);
    assert_eq!((opened.revision(), opened.game_identity()), (2, 0));
    server.restore(&opened, &level).unwrap();

    assert_eq!((server.tick(), *server.shared()), (Tick(150), 700));
    let ids: Vec<_> = server.world().bodies().map(Body::id).collect();
    let (ours, shots) = ids.split_at(6);
    let cast = ours.iter().map(|&id| (id.0, *server.kind(id).unwrap(), *server.state(id).unwrap()));
    assert!(cast.eq([
        (0, Kind::Gunner(1), 15),
        (2, Kind::Gunner(2), 0),
        (3, Kind::Crate, 0),
        (4, Kind::Door, 0),
        (5, Kind::Pendulum, 0),
        (6, Kind::Flag(1), 0),
    ]));
    assert_eq!(shots.len(), 10);
    assert!(shots.iter().all(|&id| server.spawner_of(id) == Some(GUNNERS[0])));
    assert!(server.world().body(CRATE).unwrap().is_asleep());
    let seats = server.peers().map(|peer| (peer.index(), peer.serial(), server.body_of(peer)));
    assert!(seats.eq([(1, 1, Some(GUNNERS[1])), (2, 2, None), (3, 3, None), (4, 4, None)]));
    let dropped = ServerEvent::Disconnected(PeerId::from_parts(4, 4), Disconnect::ByServer);
    assert_eq!([server.poll_event(), server.poll_event()], [Some(dropped), None]);
    assert_eq!(server.add_peer(), Ok(PeerId::from_parts(0, 5)));
    assert_eq!(server.spawn(Kind::Crate, 0, Motion::at(Vec3::Z * -30.0)), Ok(BodyId(8)));

    server.step(Duration::ZERO, &level);
    let body = |id| server.world().body(id).unwrap();
    assert!((body(DOOR).position().z - 3.1).abs() < 1e-5);
    assert!((body(GUNNERS[1]).velocity().y - (5.0 - 9.81 / 60.0)).abs() < 1e-3);
    assert!((body(BodyId(5)).position().distance(Vec3::new(20.0, 5.0, 0.0)) - 2.0).abs() < 1e-2);
    assert_eq!(server.state(GUNNERS[1]), Some(&1));
    assert_eq!(server.kind(FLAG), Some(&Kind::Flag(1)));
}

#[test]
fn a_restored_server_steps_and_spawns_bit_for_bit_as_the_first_does() {
    let ((mut first, _), level) = (under_way(), floor());
    // Each round saves at another point of the quotas, the shots' lives and the door's path.
    for round in 0..12 {
        let file = saved(&first, &level);
        let roomier = CAPACITY.with_bodies(64 + round).with_parts(40 + round).with_peers(5 + round);
        let mut second = Server::new(Fort::default(), ServerConfig::new(), roomier).unwrap();
        assert_eq!(SavedServer::open(&file).unwrap().revision(), SIMULATION_REVISION);
        restore(&mut second, &file).unwrap();
        assert!(round > 0 || saved(&second, &level) == file);

        let start = u64::from(first.tick().0);
        let histories = [&mut first, &mut second].map(|server| {
            // The last round's gunner leaves its shots as orphans.
            let last = server.world().bodies().map(Body::id).find(|id| (8..99).contains(&id.0));
            last.inspect(|&id| server.despawn(id).unwrap());
            let place = Motion::at(Vec3::new(-5.0, 0.5, 0.0));
            let new = server.spawn(Kind::Gunner(3), 0, place).unwrap();
            let ticks = (start..start + 7 + 3 * (round as u64 % 2)).map(|tick| {
                server.set_input(new, Input { push: 1, fire: true }).unwrap();
                server.step(Duration::from_millis(5000 + 16 * tick), &level);
                let spawners = server.world().bodies().map(|it| server.spawner_of(it.id()));
                let events: Vec<_> = server.world().events().collect();
                (server.digest(), spawners.collect::<Vec<_>>(), events)
            });
            let history = (new, ticks.collect::<Vec<_>>());
            server.trigger(DOOR).unwrap();
            history
        });
        assert_eq!(histories[0], histories[1]);
    }
}

/// A failed restore leaves a server that is as new, and that can restore `good`.
#[track_caller]
fn assert_is_as_new(server: &mut Server<Fort>, good: &[u8]) {
    let level = floor();
    assert_eq!(saved(server, &level), saved(&new_server(), &level));
    restore(server, good).unwrap();
    assert_eq!(saved(server, &level), good);
}

#[test]
fn a_cut_damaged_or_later_file_is_named() {
    let file = saved(&under_way().0, &floor());
    let refusal = |file: &[u8]| SavedServer::open(file).unwrap_err();
    for at in 0..file.len() {
        assert!(matches!(refusal(&file[..at]), FormatError::Truncated { .. }));
        let mut damaged = file.clone();
        damaged[at] ^= 0x10;
        assert!(match refusal(&damaged) {
            FormatError::WrongMagic => at < 4,
            FormatError::UnknownVersion(_) => (4..6).contains(&at),
            FormatError::Corrupt { offset } | FormatError::Truncated { offset } => offset <= at,
            _ => false,
        });
    }
    assert_eq!(refusal(&[b"BSPS\x02\0", &file[6..]].concat()), FormatError::UnknownVersion(2));
    assert_eq!(refusal(&[&file[..], &[0]].concat()), FormatError::Malformed { offset: file.len() });
}

#[test]
fn a_change_under_a_good_checksum_changes_nothing_or_gives_a_match_that_plays() {
    let (level, mut server, mut refusals) = (floor(), new_server(), 0);
    let file = saved(&under_way().0, &level);
    let as_new = saved(&server, &level);
    let mut start = 6;
    while start < file.len() {
        let end =
            start + 8 + u32::from_le_bytes(*file[start + 4..].first_chunk().unwrap()) as usize;
        for (at, bits) in (start + 8..end).flat_map(|at| [(at, 0x01), (at, 0x84)]) {
            let mut damaged = file.clone();
            damaged[at] ^= bits;
            let checksum = crc::Crc::<u32>::new(&crc::CRC_32_ISCSI).checksum(&damaged[start..end]);
            damaged[end..end + 4].copy_from_slice(&checksum.to_le_bytes());
            if restore(&mut server, &damaged).is_err() {
                assert_eq!(saved(&server, &level), as_new);
                refusals += 1;
                continue;
            }
            (0..3).for_each(|_| server.step(Duration::ZERO, &level));
            assert_eq!(server.tick(), Tick(153));
            server = new_server();
        }
        start = end + 4;
    }
    assert!(refusals > file.len());
    assert_is_as_new(&mut server, &file);
}

#[test]
fn a_match_that_is_too_large_is_refused_with_what_it_needs() {
    let file = saved(&under_way().0, &floor());
    let refusal = |capacity| {
        let new = || Server::new(Fort::default(), ServerConfig::new(), capacity).unwrap();
        let (mut server, mut untouched) = (new(), new());
        let refusal = restore(&mut server, &file).unwrap_err();
        // It still has its child kinds, and all its room.
        for server in [&mut server, &mut untouched] {
            let gunner = server.spawn(Kind::Gunner(1), 0, Motion::at(Vec3::Y)).unwrap();
            server.set_input(gunner, Input { push: 0, fire: true }).unwrap();
            server.step(Duration::ZERO, &floor());
        }
        assert_eq!(saved(&server, &floor()), saved(&untouched, &floor()));
        assert_eq!(server.world().len(), 2);
        refusal
    };
    assert_eq!(refusal(CAPACITY.with_bodies(15)), WorldError::Full { capacity: 15 }.into());
    let quotas = WorldError::QuotasFull { needed: 26, capacity: 25 };
    assert_eq!(refusal(CAPACITY.with_bodies(25)), quotas.into());
    assert!(matches!(
        refusal(CAPACITY.with_parts(2)),
        ServerError::World(WorldError::PartsFull { .. })
    ));
    assert!(refusal(CAPACITY.with_kinds(3)).to_string().contains("the capacity for kinds"));
    assert_eq!(refusal(CAPACITY.with_peers(4)), ServerError::TooManyPeers);

    let short = under_way().0.save(&floor(), &mut vec![0; file.len() - 1]);
    assert_eq!(short, Err(WorldError::BufferTooShort { needed: file.len() }.into()));
}

#[test]
fn another_game_level_or_gravity_is_refused_unless_it_is_a_migration() {
    let (first, level) = (under_way().0, floor());
    let file = saved(&first, &level);
    let (opened, moon) =
        (SavedServer::open(&file).unwrap(), WorldConfig::new().with_gravity(-Vec3::Y));
    for (identity, world, other_level, cause) in [
        (9, WorldConfig::new(), floor(), ServerError::OtherGame(0)),
        (0, WorldConfig::new(), Level::empty(), ServerError::OtherLevel(level.digest())),
        (0, moon, floor(), ServerError::OtherWorldConfig),
    ] {
        let config = ServerConfig::new().with_world(world);
        let mut server = Server::new(Fort { identity }, config, CAPACITY).unwrap();
        server.set_shared(3).unwrap();
        let before = saved(&server, &level);
        assert_eq!(server.restore(&opened, &other_level), Err(cause));
        assert_eq!(saved(&server, &level), before);
        server.restore(&opened.clone().with_migration(true), &other_level).unwrap();
        assert_eq!((server.world().len(), server.world().config()), (first.world().len(), &world));
    }
}

#[test]
fn a_game_that_cannot_read_the_match_is_told_which_type() {
    struct Wider;
    impl Game for Wider {
        type Input = Input;
        type State = (u32, f32);
        type Kind = Kind;
        type Shared = u16;
        fn body(&self, _: &Kind, _: &(u32, f32), _: &mut BodyBuilder) {}
        fn control(&self, _: &mut Control<Self>, _: &Kind, _: &mut (u32, f32), _: Input) {}
    }
    let mut server = Server::new(Wider, ServerConfig::new(), CAPACITY).unwrap();
    let refusal = restore(&mut server, &saved(&under_way().0, &floor())).unwrap_err();
    assert!(matches!(refusal, ServerError::Invalid(cause) if cause.name() == "state"));
}

#[test]
fn a_server_that_is_in_use_is_not_overwritten() {
    let file = saved(&under_way().0, &floor());
    let uses: [fn(&mut Server<Fort>); 4] = [
        furnish,
        |server| _ = server.add_peer(),
        |server| server.step(Duration::ZERO, &floor()),
        |server| restore(server, &saved(&under_way().0, &floor())).unwrap(),
    ];
    for make_use in uses {
        let mut server = new_server();
        make_use(&mut server);
        let before = saved(&server, &floor());
        assert_eq!(restore(&mut server, &file), Err(ServerError::NotNew));
        assert_eq!(saved(&server, &floor()), before);
    }
}
