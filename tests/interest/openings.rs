//! People against walls and behind small openings, alone and through a server.

use backspin::dynamics::Motion;
use backspin::game::{Control, Game};
use backspin::geometry::{Level, Piece};
use backspin::interest::*;
use backspin::math::{Rng, Vec3};
use backspin::net::*;
use backspin::world::BodyBuilder;

use crate::scene::*;

/// People who stand where they are put.
struct Statues;

impl Game for Statues {
    type Input = ();
    type State = ();
    /// Whether it is a person, and not just an eye.
    type Kind = bool;
    type Shared = ();

    fn body(&self, &is_person: &bool, _: &(), out: &mut BodyBuilder) {
        if is_person { out.capsule(0.4, 0.5) } else { out.sphere(0.05) }.gravity_scale(0.0);
    }

    fn control(&self, _: &mut Control<Self>, _: &bool, _: &mut (), _: ()) {}
}

/// Whether a person 1.8 m tall whose centre is at `place` is seen from `eye`. A server must agree.
#[track_caller]
fn is_seen(pieces: &[Piece<'_>], eye: Vec3, place: Vec3) -> bool {
    // With no change of course to foresee, the answer is that of plain geometry.
    let config = InterestConfig::new().with_acceleration(0.0);
    let mut scene = Scene::new(config, pieces);
    scene.look(Observer::new(eye));
    scene.put(Entity::new(1, place).with_radius(0.4).with_half_height(0.5));
    scene.step();

    let level = Level::new(pieces).unwrap();
    let capacity = Capacity::new().with_bodies(2).with_peers(1).with_visible(2).with_parts(0);
    let mut server =
        Server::new(Statues, ServerConfig::new().with_interest(config), capacity).unwrap();
    let mut client = Client::new(Statues, ClientConfig::new(), capacity).unwrap();
    let own = server.spawn(false, (), Motion::at(eye)).unwrap();
    let person = server.spawn(true, (), Motion::at(place)).unwrap();
    let peer = server.add_peer().unwrap();
    server.assign(peer, Some(own)).unwrap();
    for now in (0..12).map(|frame| ms(17 * frame)) {
        client.advance(now, &level, |_| ()).unwrap();
        while let Some(datagram) = client.poll_transmit(&mut [0; MAX_DATAGRAM]) {
            server.handle_packet(now, peer, datagram).unwrap();
        }
        server.advance(now, &level);
        while let Some((_, datagram)) = server.poll_transmit(&mut [0; MAX_DATAGRAM]) {
            client.handle_packet(now, datagram).unwrap();
        }
    }
    assert_eq!(server.relevance(peer, own), Relevance::Predicted);
    assert_eq!(server.relevance(peer, person) != Relevance::Hidden, scene.visible() == [1]);
    scene.visible() == [1]
}

/// The floor, and a wall from x = 9.9 to 10 with an opening between two heights and two values of z.
fn wall_with_opening([low, high]: [f32; 2], [left, right]: [f32; 2]) -> [Piece<'static>; 5] {
    let slab = |y: [f32; 2], z: [f32; 2]| block([9.9, y[0], z[0]], [10.0, y[1], z[1]]);
    let [beside, between] = [[-1.0, 30.0], [left, right]];
    [
        floor(),
        slab(beside, [-99.0, left]),
        slab(beside, [right, 99.0]),
        slab([-1.0, low], between),
        slab([high, 30.0], between),
    ]
}

const SQUARE: [[u32; 3]; 2] = [[0, 1, 2], [0, 2, 3]];

#[test]
fn a_person_who_stands_against_a_thin_wall_is_hidden_from_every_side() {
    let corners = [(-1.0, -99.0), (30.0, -99.0), (30.0, 99.0), (-1.0, 99.0)]
        .map(|(y, z)| Vec3::new(10.0, y, z));
    let walls: [&[Piece]; 3] = [
        &[floor(), block([9.9, -1.0, -99.0], [10.0, 30.0, 99.0])],
        &[floor(), Piece::mesh(&corners, &SQUARE)],
        // Its seams run past the person, and its only opening is far overhead.
        &wall_with_opening([25.0, 26.0], [-0.1, 0.1]),
    ];
    let mut rng = Rng::new(1);
    for pieces in walls.into_iter().cycle().take(60) {
        let eye = Vec3::new(
            10.0 - rng.range(0.45, 3.0) * rng.range(0.5, 3.0),
            rng.range(0.3, 6.0),
            rng.range(-9.0, 9.0),
        );
        assert!(!is_seen(pieces, eye, Vec3::new(10.41, 0.9, 0.0)), "{eye:?}");

        // Nor does a sphere that holds the whole person show through, even from inside it.
        let mut scene = Scene::new(InterestConfig::new(), pieces);
        scene.put(Entity::new(1, Vec3::new(10.41, 0.9, 0.0)).with_radius(0.9));
        for eye in [eye, Vec3::new(9.7, 0.9, 0.1)] {
            scene.look(Observer::new(eye));
            assert_eq!(scene.step(), [], "{eye:?}");
        }
    }
}

#[test]
fn a_head_is_seen_over_a_low_wall_and_not_over_one_that_is_higher() {
    for (height, expected) in [(1.5, true), (1.7, true), (1.85, false)] {
        let pieces = [floor(), block([9.9, -1.0, -99.0], [10.0, height, 99.0])];
        assert_eq!(
            is_seen(&pieces, Vec3::Y * 1.7, Vec3::new(10.41, 0.9, 0.0)),
            expected,
            "{height}"
        );
    }
}

#[test]
fn a_person_is_seen_through_a_window_or_a_slit_wherever_that_is() {
    let mut rng = Rng::new(2);
    for case in 0..90 {
        let (y, z) = (rng.range(0.0, 1.5), rng.range(-0.4, 0.1));
        let pieces = match case % 3 {
            0 => wall_with_opening([1.5, 2.2], [z, z + 0.5]),
            1 => wall_with_opening([y, y + 0.3], [-5.0, 5.0]),
            _ => wall_with_opening([0.1, 3.0], [z, z + 0.3]),
        };
        assert!(is_seen(&pieces, Vec3::Y * 1.0, Vec3::new(10.41, 0.9, 0.0)), "{case}: {y} {z}");
        assert!(
            case % 3 == 1 || !is_seen(&pieces, Vec3::Y * 1.0, Vec3::new(10.41, 0.9, 1.5)),
            "{case}"
        );
    }
}

#[test]
fn feet_that_have_sunk_into_a_mesh_are_seen_from_above_it_and_one_under_a_ceiling_is_not() {
    let corners = [(-99.0, -99.0), (99.0, -99.0), (99.0, 99.0), (-99.0, 99.0)]
        .map(|(x, z)| Vec3::new(x, 0.0, z));
    for (height, distance, expected) in
        [(-0.05, 4.0, true), (-0.05, 70.0, true), (-0.5, 4.0, false), (-0.5, 70.0, false)]
    {
        let mut scene = Scene::new(InterestConfig::new(), &[Piece::mesh(&corners, &SQUARE)]);
        scene.put(Entity::new(1, Vec3::new(distance, height, 3.0)).with_radius(0.9));
        assert_eq!(scene.step() == [entered(1)], expected, "{height} {distance}");
    }
}

#[test]
fn an_id_that_is_used_again_before_the_next_update_leaves_and_enters() {
    let mut scene = Scene::new(InterestConfig::new(), &[]);
    scene.put(person(1, at(5.0, 0.0)));
    assert_eq!(scene.step(), [entered(1)]);
    assert!(scene.interest.remove_entity(1));
    scene.put(person(1, at(5.0, 0.0)));
    let (mut events, cell) = (Vec::new(), scene.interest.cell_at(at(5.0, 0.0)));
    scene.interest.update(scene.now + STEP, &scene.level, |event| events.push(event));
    let cells = [
        InterestEvent::LeftCell { entity: 1, cell },
        InterestEvent::EnteredCell { entity: 1, cell },
    ];
    assert_eq!(events, [cells, [left(1), entered(1)]].concat());
    assert_eq!(scene.step(), []);
}
