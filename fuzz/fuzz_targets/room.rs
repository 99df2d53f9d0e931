//! A crowd in a closed room stays in it, does not blow up, and steps as its restored twin does.

#![no_main]

use std::collections::BTreeSet;

use backspin::dynamics::Motion;
use backspin::geometry::{Aabb, Level, Piece, ZoneEffect};
use backspin::math::{Pose, Position, Vec3, WorldPose};
use backspin::world::{Anchor, Body, BodyBuilder, BodyId, Event, EventKind, Joint, World};
use backspin_fuzz::draw::Draw;
use backspin_fuzz::joint::Frames;
use backspin_fuzz::scene::{Stage, belt, material};
use backspin_fuzz::script::saved;
use backspin_fuzz::show;

libfuzzer_sys::fuzz_target!(|bytes: &[u8]| check(&mut Draw::new(bytes)));

/// Enough to fill several rows of the solver's lanes.
const MOST_BODIES: usize = 32;

fn check(draw: &mut Draw) {
    let (ticks, spare) = (draw.pick(&[4, 12, 12, 45]), draw.below(40));
    let stage = Stage::draw(draw);
    let room = Room::draw(draw, &stage);
    let config = stage.config(draw).with_bounds(Aabb::around(Vec3::ZERO, 9.9e5));
    show(&config);

    let kinds: Vec<_> = (0..=draw.below(3)).map(|_| Kind::draw(draw, &stage)).collect();
    let count = draw.pick(&[1, 2, 2, 3, 3, 5, 9, MOST_BODIES]);
    let cast: Vec<_> = (0..count).map(|_| &kinds[draw.below(kinds.len())]).collect();
    let parts: usize = cast.iter().map(|kind| kind.body.part_slots() + Joint::PART_SLOTS).sum();
    let new_world = |spare| World::new_with_parts(config, MOST_BODIES + spare, parts + 40 * spare);
    let [mut world, mut twin] = [0, spare].map(|spare| new_world(spare).unwrap());
    for (id, kind) in (0..).map(BodyId).zip(&cast) {
        show(&(id, &kind.body));
        if world.insert(id, &kind.body, Motion::at(stage.center)).is_ok() {
            room.throw(&mut world, id, kind.motion(draw, &stage));
        }
    }
    let is_tied = draw.one_in(3);
    for (id, kind) in (0..).map(BodyId).zip(&cast).filter(|_| is_tied) {
        if let Some(joint) = tie(draw, &stage, &world, id) {
            show(&(id, joint));
            _ = world.redefine(id, kind.body.clone().joint(joint));
        }
    }
    let mut most_energy: f64 = world.bodies().map(|body| room.most_energy(&world, body)).sum();

    let mut open = OpenEvents::default();
    for tick in 0..ticks {
        // A teleport would stretch a joint.
        let thrown = (draw.one_in(8) && !is_tied).then(|| draw.below(count));
        if let Some(index) = thrown.filter(|&index| world.body(BodyId(index as u32)).is_ok()) {
            let id = BodyId(index as u32);
            room.throw(&mut world, id, cast[index].motion(draw, &stage));
            most_energy += room.most_energy(&world, world.body(id).unwrap());
        }
        if tick % 3 == 0 || thrown.is_some() {
            twin.restore(&saved(&world)).expect("every value is finite and in range");
        }
        world.step(&room.level);
        twin.step(&room.level);
        show(&(tick, world.bodies().map(Body::motion).collect::<Vec<_>>()));
        assert_eq!(twin.digest(), world.digest(), "tick {tick}");
        assert!(twin.events().eq(world.events()), "the events of tick {tick} differ");
        world.events().for_each(|event| open.note(event));
        world.bodies().for_each(|body| room.assert_holds(&world, body));
        let listed = world.bodies().flat_map(|body| body.sensors().map(|it| (Some(body.id()), it)));
        assert!(listed.eq(open.sensed.iter().copied()), "tick {tick}: the events do not add up");
        // A sensor falls out of the room.
        let energy: f64 = world.bodies().filter(|body| !body.is_sensor()).map(kinetic_energy).sum();
        assert!(energy <= most_energy, "tick {tick}: {energy} J, from at most {most_energy}");
    }
}

/// A joint that does no work and is at ease as the bodies stand. A mover could pull a body through a wall.
fn tie(draw: &mut Draw, stage: &Stage, world: &World<'_>, id: BodyId) -> Option<Joint> {
    let owner = world.body(id).ok()?;
    let partner = BodyId(id.0.wrapping_sub(draw.pick(&[1, 1, 2, u32::MAX])));
    let own = Pose::new(draw.vector(stage.scale), draw.rotation());
    let WorldPose { position, rotation } = owner.pose() * own;
    let other = match world.body(partner) {
        Ok(body) if body.is_mover() => return None,
        Ok(body) => {
            let turn = body.pose().rotation.inverse() * rotation;
            Anchor::Body(partner, Pose::new(body.pose().to_local(position), turn))
        }
        Err(_) if draw.one_in(4) => Anchor::Body(partner, own),
        Err(_) => Anchor::Level(owner.pose() * own),
    };
    Some(Frames { own, other, apart: 0.0, scale: stage.scale }.passive(draw))
}

struct Kind {
    body: BodyBuilder,
    is_locked: bool,
}

impl Kind {
    fn draw(draw: &mut Draw, stage: &Stage) -> Self {
        let (mut body, is_locked) = (stage.body(draw), draw.one_in(8));
        body.gravity_scale(1.0).lock_rotation([(); 3].map(|()| is_locked && draw.any()));
        Self { body, is_locked }
    }

    /// A spin about a locked axis never slows, so it would do work as a motor does.
    fn motion(&self, draw: &mut Draw, stage: &Stage) -> Motion {
        let mut motion = stage.motion(draw);
        if draw.one_in(3) {
            motion.velocity = draw.direction() * draw.decades(1.0, 9_999.0);
        }
        if self.is_locked { motion.with_spin(Vec3::ZERO) } else { motion }
    }
}

/// A box of triangles, which has no thickness to catch a body that starts to pass through.
struct Room {
    min: Vec3,
    max: Vec3,
    level: Level<'static>,
    is_conveyor: bool,
}

impl Room {
    const FACES: [[u32; 4]; 6] =
        [[0, 2, 6, 4], [1, 5, 7, 3], [0, 4, 5, 1], [2, 3, 7, 6], [0, 1, 3, 2], [4, 6, 7, 5]];

    fn draw(draw: &mut Draw, stage: &Stage) -> Self {
        let reach = Vec3::from([(); 3].map(|()| draw.pick(&[3.0, 1.0, 2.0, 6.0]) * stage.scale));
        let min = (stage.center - reach).max(Vec3::splat(-9.85e5));
        let max = (stage.center + reach).min(Vec3::splat(9.85e5));
        let corner = |bits: usize| {
            let [low, high] = [min, max].map(Vec3::to_array);
            Vec3::from([0, 1, 2].map(|axis| [low, high][bits >> axis & 1][axis]))
        };
        let vertices: Vec<_> = (0..8).map(corner).collect();
        let triangles = Self::FACES.map(|[a, b, c, d]| [[a, b, c], [a, c, d]]).concat();
        let (belt, hull) = (belt(draw), stage.hull(draw, 6));
        let walls = Piece::mesh(&vertices, &triangles).with_material(material(draw));
        let mut pieces = vec![walls.with_conveyor(belt)];
        let zone =
            |draw: &mut Draw| Piece::zone(stage.shape(draw), stage.pose(draw), ZoneEffect::None);
        pieces.extend(draw.list(2, zone));
        if draw.one_in(4) {
            pieces.push(Piece::solid(stage.shape(draw), stage.pose(draw)));
        }
        pieces.extend(hull.iter().map(|hull| Piece::hull(hull, stage.pose(draw))));
        show(&pieces);
        let level = Level::new(&pieces).expect("every piece is in range");
        Self { min, max, level, is_conveyor: belt != Vec3::ZERO }
    }

    /// Teleports a body, clear of the walls. One that is too large, or ignores them, is removed.
    fn throw(&self, world: &mut World<'_>, id: BodyId, mut motion: Motion) {
        let body = world.body(id).unwrap();
        if body.is_mover() {
            return;
        }
        let reach = Vec3::splat(body.bounding_radius());
        let (low, high) = (Position::from(self.min) + reach, Position::from(self.max) + -reach);
        let fits = (high - low).to_array().iter().all(|&room| room >= 0.0);
        if fits && body.layers().collides_with & 1 != 0 {
            let [low, high, place] = [low, high, motion.position].map(Position::to_array);
            motion.position = [0, 1, 2].map(|it| place[it].max(low[it]).min(high[it])).into();
            show(&(id, motion));
            world.teleport(id, motion).unwrap();
        } else {
            world.remove(id).unwrap();
        }
    }

    /// Twice what a body would have if it fell right across the room and then for one tick more. A
    /// mover or a conveyor can do any amount of work.
    fn most_energy(&self, world: &World<'_>, body: &Body) -> f64 {
        let (dt, gravity) = (world.config().dt(), world.config().gravity().length());
        let weight = f64::from(body.mass_properties().mass() * gravity);
        let work = weight * f64::from(self.min.distance(self.max) + gravity * dt * dt);
        match (body.is_sensor(), body.is_mover() || self.is_conveyor) {
            (true, _) => 0.0,
            (false, true) => f64::INFINITY,
            (false, false) => 2.0 * (kinetic_energy(body) + work),
        }
    }

    fn assert_holds(&self, world: &World<'_>, body: &Body) {
        if body.is_mover() || body.is_sensor() {
            return;
        }
        let shapes = world.parts(body.id()).unwrap().map(|part| part.pose.position);
        let hulls = world.hulls(body.id()).unwrap().map(|(hull, pose)| {
            let sum = hull.corners().fold(Vec3::ZERO, |sum, corner| sum + corner);
            pose.to_world(
                hull.mass_properties(1.0)
                    .map_or(sum / hull.corners().len() as f32, |it| it.center()),
            )
        });
        for (part, offset) in shapes.chain(hulls).enumerate() {
            let center = body.position() + body.pose().rotation * offset;
            let gaps = [center - Position::from(self.min), Position::from(self.max) - center];
            let is_inside = gaps.iter().flat_map(|gap| gap.to_array()).all(|gap| gap >= 0.0);
            assert!(is_inside, "{} has left the room: part {part} is at {center:?}", body.id());
        }
    }
}

fn kinetic_energy(body: &Body) -> f64 {
    let (mass, spin) = (body.mass_properties(), body.pose().rotation.inverse() * body.spin());
    let linear = f64::from(mass.mass()) * f64::from(body.velocity().length_squared());
    0.5 * (linear + f64::from(spin.dot(mass.inertia() * spin)))
}

/// The contacts and the visits to zones and sensors that have been reported to begin, and not yet to end.
#[derive(Default)]
struct OpenEvents {
    touches: BTreeSet<[Option<BodyId>; 2]>,
    visits: BTreeSet<(BodyId, u32)>,
    /// Each visitor, and the sensor that it is in.
    sensed: BTreeSet<(Option<BodyId>, BodyId)>,
}

impl OpenEvents {
    fn note(&mut self, event: Event) {
        let mut pair = [Some(event.body), event.other];
        pair.sort();
        let is_in_turn = match event.kind {
            EventKind::Touched => self.touches.insert(pair),
            EventKind::Parted => self.touches.remove(&pair),
            EventKind::Entered(zone) => self.visits.insert((event.body, zone)),
            EventKind::Stayed(zone) => self.visits.contains(&(event.body, zone)),
            EventKind::Left(zone) => self.visits.remove(&(event.body, zone)),
            EventKind::BodyEntered => self.sensed.insert((event.other, event.body)),
            EventKind::BodyLeft => self.sensed.remove(&(event.other, event.body)),
            _ => true,
        };
        assert!(is_in_turn, "{event:?} is out of turn");
    }
}
