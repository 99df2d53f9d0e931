//! An agent's maps agree with the geometry, whatever the order of its behaviours, and its course is one
//! that it can stop on.

#![no_main]

use backspin::control::{ContextMap, Course, Steering, SteeringState};
use backspin::geometry::{Layers, Level};
use backspin::math::{Position, Vec3};
use backspin_fuzz::draw::Draw;
use backspin_fuzz::scene::Stage;
use backspin_fuzz::show;

libfuzzer_sys::fuzz_target!(|bytes: &[u8]| check(&mut Draw::new(bytes)));

/// An agent, with the settings that the checks need to know.
#[derive(Debug)]
struct Agent {
    steering: Steering,
    /// A unit vector, if it steers on a ring.
    up: Option<Vec3>,
    /// Its radius and margin together.
    girth: f32,
    top_speed: f32,
    braking: f32,
    position: Vec3,
    velocity: Vec3,
}

#[derive(Clone, Copy, Debug)]
enum Behaviour {
    Seek(Vec3, f32),
    KeepDistance(Vec3, f32, f32),
    Pursue(Vec3, Vec3, f32),
    Flee(Vec3, f32, f32),
    Neighbour(Vec3, Vec3, f32),
    Obstacles,
    Ledges,
}

fn check(draw: &mut Draw) {
    let stage = Stage::draw(draw);
    let agent = Agent::draw(draw, &stage);
    let behaviours = draw.list(6, |draw| (draw.any::<u8>(), Behaviour::draw(draw, &stage)));
    show(&(&agent, &behaviours));
    let level = stage.level(draw);
    let empty = agent.steering.map(agent.position, agent.velocity).expect("all is in range");

    let (mut map, mut permuted, mut state) =
        (empty.clone(), empty.clone(), SteeringState::default());
    for (_, behaviour) in &behaviours {
        let (before, mut alone) = (map.clone(), empty.clone());
        if !behaviour.run(&mut map, &level) {
            assert!(map == before, "a refusal changed the map");
            continue;
        }
        behaviour.run(&mut alone, &level);
        match *behaviour {
            Behaviour::Seek(goal, weight) => agent.check_heads_for(&alone, goal, weight),
            Behaviour::Neighbour(position, velocity, radius) => {
                agent.check_dodges(&alone, position, velocity, radius)
            }
            Behaviour::Obstacles => agent.check_sees_walls(&alone, &level),
            _ => {}
        }
        let course = map.choose(&mut state);
        agent.check_course(&map, &course);
        assert_eq!(map.choose(&mut state), course, "it dithers");
    }
    let mut shuffled = behaviours;
    shuffled.sort_by_key(|&(rank, _)| rank);
    shuffled.iter().for_each(|(_, behaviour)| _ = behaviour.run(&mut permuted, &level));
    assert!(permuted == map, "the order of behaviours shows");
}

fn velocity(draw: &mut Draw) -> Vec3 {
    draw.vector(1.0) * draw.mostly(5.0, 1e-3, 1e4)
}

impl Behaviour {
    fn draw(draw: &mut Draw, stage: &Stage) -> Self {
        let number = |draw: &mut Draw| {
            if draw.one_in(8) { draw.hostile() } else { draw.mostly(1.0, 1e-3, 1e6) }
        };
        let point =
            if draw.one_in(16) { draw.direction() * draw.hostile() } else { stage.point(draw) };
        match draw.below(7) {
            0 => Self::Seek(point, number(draw)),
            1 => Self::KeepDistance(point, number(draw), number(draw)),
            2 => Self::Pursue(point, velocity(draw), number(draw)),
            3 => Self::Flee(point, number(draw), number(draw)),
            4 => Self::Neighbour(point, velocity(draw), number(draw)),
            5 => Self::Obstacles,
            _ => Self::Ledges,
        }
    }

    /// Returns whether it was accepted.
    fn run(self, map: &mut ContextMap, level: &Level<'_>) -> bool {
        let outcome = match self {
            Self::Seek(point, weight) => map.seek(point, weight),
            Self::KeepDistance(point, distance, weight) => {
                map.keep_distance(point, distance, weight)
            }
            Self::Pursue(point, velocity, weight) => map.pursue(point, velocity, weight),
            Self::Flee(point, range, weight) => map.flee(point, range, weight),
            Self::Neighbour(point, velocity, radius) => {
                map.avoid_neighbour(point, velocity, radius)
            }
            Self::Obstacles => Ok(map.avoid_obstacles(level)),
            Self::Ledges => Ok(map.avoid_ledges(level)),
        };
        outcome.is_ok()
    }
}

impl Agent {
    fn draw(draw: &mut Draw, stage: &Stage) -> Self {
        let up = draw.one_in(2).then(|| draw.direction());
        let steering = match up {
            Some(up) => Steering::ring(up * draw.mostly(1.0, 1e-3, 1e3))
                .with_slots(8 + draw.below(121) as u8),
            None => Steering::sphere().with_slots(24 + draw.below(105) as u8),
        };
        let radius = (stage.scale * draw.mostly(0.2, 0.01, 10.0)).clamp(0.02, 1e3);
        let margin = draw.mostly(0.0, 1e-3, 1e3);
        let (top_speed, braking) = (draw.mostly(5.0, 0.01, 1e3), draw.mostly(4.0, 0.01, 1e4));
        let steering = steering
            .with_radius(radius)
            .with_margin(margin)
            .with_top_speed(top_speed)
            .with_braking(braking)
            .with_look_ahead(draw.mostly(1.0, 0.01, 60.0))
            .with_hysteresis(draw.pick(&[0.2, 0.0, 10.0]))
            .with_max_slope(1.4 * draw.fraction())
            .with_max_drop(draw.mostly(0.5, 1e-3, 1e3));
        let (position, velocity) = (stage.point(draw), velocity(draw));
        Self { steering, up, girth: radius + margin, top_speed, braking, position, velocity }
    }

    fn level_part(&self, vector: Vec3) -> Vec3 {
        self.up.map_or(vector, |up| vector.reject_from(up))
    }

    fn check_course(&self, map: &ContextMap, course: &Course) {
        for bearing in map.bearings() {
            assert!(
                (0.0..=1.0).contains(&bearing.danger()) && bearing.clearance() >= 0.0,
                "{bearing:?}"
            );
            assert!((0.0..=1.001e6).contains(&bearing.interest()), "{bearing:?}");
        }
        let (direction, speed) = (course.direction(), course.speed());
        assert!((0.0..=self.top_speed).contains(&speed), "{course:?}");
        if speed == 0.0 {
            return assert_eq!(direction, Vec3::ZERO);
        }
        assert!((self.level_part(direction).length() - 1.0).abs() < 1e-4, "{course:?}");
        // No compass has slots more than 45 degrees apart.
        let mut near = map.bearings().iter().filter(|it| it.direction().dot(direction) > 0.7);
        let stopping_distance = 0.999 * speed * speed / (2.0 * self.braking);
        assert!(
            near.any(|it| it.score() > 0.0 && it.clearance() >= stopping_distance),
            "{course:?}"
        );
    }

    /// In the open it heads straight for a goal, at top speed.
    fn check_heads_for(&self, map: &ContextMap, goal: Vec3, weight: f32) {
        let (whole, course) = (goal - self.position, map.choose(&mut SteeringState::default()));
        let way = self.level_part(whole);
        if weight > 1e-20 && way.length() > 1e-6 + 1e-3 * whole.length() {
            assert!(
                course.direction().distance(way / way.length()) < 5e-3,
                "{course:?} for {way:?}"
            );
            assert_eq!(course.speed(), self.top_speed);
        }
    }

    /// On each bearing it comes no nearer than it may before its clearance, and is that near there.
    fn check_dodges(&self, map: &ContextMap, position: Vec3, velocity: Vec3, radius: f32) {
        let wide = |vector: Vec3| vector.to_array().map(f64::from);
        let dot = |a: [f64; 3], b: [f64; 3]| a[0] * b[0] + a[1] * b[1] + a[2] * b[2];
        let (offset, apart) = (wide(position - self.position), f64::from(self.girth + radius));
        let start = dot(offset, offset).sqrt();
        for bearing in map.bearings() {
            let closing = wide(bearing.direction() * self.top_speed - self.level_part(velocity));
            let distance_at = |time: f64| {
                let gap = [0, 1, 2].map(|axis| offset[axis] - closing[axis] * time);
                dot(gap, gap).sqrt()
            };
            let end = f64::from(bearing.clearance().min(map.horizon()) / self.top_speed);
            let nearest = (dot(offset, closing) / dot(closing, closing)).max(0.0).min(end);
            // The slots' directions and the level velocity are rounded, and the error grows with time.
            let drift = 1e-6 * f64::from(self.top_speed + velocity.length()) * end;
            let tolerance = 1e-5 * (start + apart) + drift;
            assert!(
                distance_at(nearest) >= start.min(apart) - tolerance,
                "it runs into it: {bearing:?}"
            );
            if bearing.clearance().is_finite() {
                assert!(distance_at(end) <= apart + tolerance, "it shies at nothing: {bearing:?}");
            }
        }
    }

    /// An agent that flies, and has room where it is, sees every wall that a ray does.
    fn check_sees_walls(&self, map: &ContextMap, level: &Level<'_>) {
        let has_room = level.nearest(self.position, 1.1 * self.girth, Layers::ALL) == Ok(None);
        for bearing in map.bearings().iter().filter(|_| has_room && self.up.is_none()) {
            let end = Position::from(self.position) + bearing.direction() * map.horizon();
            if let Ok(Some(wall)) = level.cast_ray(self.position, end, Layers::ALL) {
                assert!(bearing.clearance() <= wall.distance, "{bearing:?} overlooks {wall:?}");
            }
        }
    }
}
