//! A mover is never seen or met a round trip late.

use backspin::dynamics::Motion;
use backspin::math::Vec3;
use backspin::net::*;

use crate::marbles::{Form, Kind};
use crate::rig::*;

fn lift_at(x: f32) -> Kind {
    Kind { form: Form::Lift(x), ..Kind::default() }
}

#[test]
fn riders_of_one_lift_predict_it_without_predicting_each_other() {
    let mut rig = Rig::aloof();
    let lift = rig.spawn(lift_at(0.0), Motion::default());
    let aboard = |x, z| Motion::at(Vec3::new(x, 1.5, z));
    let own = rig.join(round_trip(200), Kind::default(), aboard(-6.0, 0.0));
    rig.join(round_trip(200), Kind::default(), aboard(5.0, 0.0));
    rig.run(1.6, |player, tick| if player == 1 { restless(1, tick) } else { idle(0, tick) });
    assert!(rig.server.world().body(own).unwrap().position().y > 4.0);
    assert_eq!(
        rig.client().world().bodies().map(|body| body.id()).collect::<Vec<_>>(),
        [lift, own]
    );
    assert!(rig.stats().approvals > 35 && rig.stats().corrections == 0, "{:?}", rig.stats());
}

#[test]
fn a_mover_that_is_only_seen_is_drawn_where_one_that_is_predicted_would_be() {
    let mut rig = Rig::aloof();
    rig.frame = ms(7);
    rig.join(round_trip(400), Kind::default(), Motion::at(Vec3::Y * 1.5));
    let [near, far] = [0.0, 200.0].map(|x| rig.spawn(lift_at(x), Motion::default()));
    rig.run(2.0, idle);
    for _ in 0..500 {
        rig.run_frame(idle);
        assert_eq!(
            [near, far].map(|id| rig.client().relevance(id)),
            [Relevance::Predicted, Relevance::Seen]
        );
        let [near, far] = [near, far].map(|id| rig.drawn(id).unwrap().position.y);
        assert!((near - far).abs() < 1e-3, "{near} and {far}");
    }
}
