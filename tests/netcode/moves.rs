//! The move buffer and `verify`, with a host's own state and no world.

use backspin::Tick;
use backspin::dynamics::Motion;
use backspin::math::{Quat, Vec3};
use backspin::net::*;
use serde::{Deserialize, Serialize};

use crate::rig::{ms, round_trip};

/// A host's state, in whole millimetres so that the right answers are plain sums.
#[derive(Clone, Copy, Debug, Default, PartialEq, Serialize, Deserialize)]
struct Walker {
    position: i32,
    steps: u32,
}

impl Verify for Walker {
    type Tolerance = u32;

    fn is_close_to(&self, actual: &Self, tolerance: u32) -> bool {
        self.position.abs_diff(actual.position) <= tolerance && self.steps == actual.steps
    }
}

fn walk(walker: &mut Walker, _: Tick, stride: &i32) {
    walker.position += stride;
    walker.steps += 1;
}

fn stride_at(tick: u32) -> i32 {
    (tick % 7) as i32
}

#[test]
fn a_small_nudge_is_approved_and_a_large_one_is_corrected_once() {
    const TOLERANCE: u32 = 10;
    const NUDGES: [(u32, i32); 2] = [(50, 4), (150, 100)];
    let link = round_trip(300).with_loss(0.2).with_reordering(0.3).with_duplication(0.1);
    let [mut up, mut down] = [1, 2].map(|seed| Link::new(link.with_seed(seed)).unwrap());
    let (mut client, mut server) = (Walker::default(), Walker::default());
    let mut moves = MoveBuffer::<i32, Walker, 64>::new();
    let (mut corrected, mut stale, mut buffer) = (Vec::new(), 0, [0; MAX_DATAGRAM]);

    for tick in 0..300 {
        let now = ms(1000) * tick / 60;
        walk(&mut client, Tick(tick), &stride_at(tick));
        moves.push(Tick(tick), stride_at(tick), client).unwrap();
        let claims: Vec<_> = moves.iter().map(|it| (it.tick, it.input, it.end_state)).collect();
        up.send(now, postcard::to_slice(&claims, &mut buffer).unwrap());

        while let Some(bytes) = up.receive(now) {
            for (tick, stride, claimed) in postcard::from_bytes::<Vec<(Tick, _, _)>>(bytes).unwrap()
            {
                if tick.0 == server.steps {
                    walk(&mut server, tick, &stride);
                    server.position += NUDGES.iter().find(|it| it.0 == tick.0).map_or(0, |it| it.1);
                    let verdict = verify(&claimed, &server, TOLERANCE);
                    assert!(tick.0 >= 150 || verdict == Verdict::Approve);
                    down.send(now, postcard::to_slice(&(tick, verdict), &mut buffer).unwrap());
                }
            }
        }

        while let Some(bytes) = down.receive(now) {
            let (judged, verdict) = postcard::from_bytes(bytes).unwrap();
            let Verdict::Correct(truth) = verdict else {
                moves.approve(judged);
                continue;
            };
            match moves.reconcile(judged, truth, walk) {
                Reconciliation::Corrected { state, replayed } => {
                    assert_eq!(replayed as u32, tick - judged.0);
                    for pending in moves.iter() {
                        let walked: i32 = (0..=pending.tick.0).map(stride_at).sum();
                        assert_eq!(pending.end_state.position, walked + 104);
                    }
                    client = state;
                    corrected.push(judged.0);
                }
                outcome => stale += u32::from(outcome == Reconciliation::Stale),
            }
        }
    }
    assert!(matches!(corrected[..], [150..160]) && stale > 0, "{corrected:?}, {stale} stale");
    assert_eq!(client, Walker { position: (0..300).map(stride_at).sum::<i32>() + 104, steps: 300 });
}

#[test]
fn a_correction_replays_from_the_last_approved_tick_and_not_from_an_earlier_one() {
    let add = |sum: &mut i32, _, input: &i32| *sum += input;
    let mut moves = MoveBuffer::<i32, i32, 8>::new();
    (0..4).for_each(|tick| moves.push(Tick(tick), 1, tick as i32).unwrap());
    moves.approve(Tick(1));
    assert_eq!(moves.correct(Tick(0), 10, add), Reconciliation::Stale);
    assert_eq!(
        moves.correct(Tick(1), 10, add),
        Reconciliation::Corrected { state: 12, replayed: 2 }
    );
}

#[test]
fn stale_news_and_refused_moves_change_nothing() {
    let first = Tick(u32::MAX);
    let at = |position| Walker { position, steps: 0 };
    let mut moves = MoveBuffer::<i32, Walker, 3>::new();
    (0..3).for_each(|count| moves.push(first + count, 1, at(count as i32)).unwrap());
    assert_eq!(moves.push(first + 3, 1, at(3)), Err(MoveError::Full));

    moves.approve(first + 1);
    moves.approve(first);
    for tick in [first, first + 1] {
        assert_eq!(moves.reconcile(tick, at(99), walk), Reconciliation::Stale);
    }
    assert_eq!(moves.push(first + 2, 1, at(0)), Err(MoveError::OutOfOrder { newest: first + 2 }));
    assert_eq!(
        moves.iter().map(|it| (it.tick, it.end_state)).collect::<Vec<_>>(),
        [(first + 2, at(2))]
    );

    // A server that is past every move leaves nothing to replay.
    let outcome = moves.reconcile(first + 9, at(7), walk);
    assert_eq!(outcome, Reconciliation::Corrected { state: at(7), replayed: 0 });
    assert_eq!(moves.push(first + 3, 1, at(0)), Err(MoveError::OutOfOrder { newest: first + 9 }));
}

#[test]
fn each_part_of_a_motion_has_its_own_tolerance_and_nonsense_is_corrected() {
    let truth = Motion::at(Vec3::Y).with_rotation(Quat::from_axis_angle(Vec3::X, 1.0));
    let tolerance = MotionTolerance::new(0.1, 0.2, 0.3, 0.4);
    let claims = |scale: f32| {
        [
            Motion { position: truth.position + Vec3::X * (0.1 * scale), ..truth },
            truth.with_rotation(Quat::from_axis_angle(Vec3::X, 1.0 + 0.2 * scale)),
            truth.with_velocity(Vec3::Z * (0.3 * scale)),
            truth.with_spin(Vec3::Y * (0.4 * scale)),
        ]
    };
    for claim in claims(0.9) {
        assert_eq!(verify(&claim, &truth, tolerance), Verdict::Approve);
    }
    let no_rotation = truth.with_rotation(Quat::from_xyzw(0.0, 0.0, 0.0, 0.0));
    for claim in [claims(1.1), claims(f32::NAN)].concat().into_iter().chain([no_rotation]) {
        assert_eq!(verify(&claim, &truth, tolerance), Verdict::Correct(truth));
    }
    assert_eq!(verify(&truth, &truth, MotionTolerance::new(0.0, 0.0, 0.0, 0.0)), Verdict::Approve);
}

#[test]
fn a_ring_of_any_size_replays_in_order_as_it_wraps() {
    assert_eq!(MoveRing::new_in([]).push(Tick(0), 0, 0), Err(MoveError::Full));
    for capacity in 1..6 {
        let mut moves = MoveRing::new_in(vec![None; capacity as usize]);
        (0..capacity).for_each(|tick| moves.push(Tick(tick), tick, vec![]).unwrap());
        for oldest in 0..20 {
            let next = oldest + capacity;
            assert_eq!(moves.push(Tick(next), next, vec![]), Err(MoveError::Full));
            let outcome = moves.correct(Tick(oldest), vec![], |seen, _, &input| seen.push(input));
            let state: Vec<u32> = (oldest + 1..next).collect();
            assert_eq!(outcome, Reconciliation::Corrected { replayed: state.len(), state });
            moves.push(Tick(next), next, vec![]).unwrap();
        }
    }
}
