//! Each struct's defaults are written out for C. This holds them to those of the Rust API.

use backspin::control::{BallController, SkaterController, Steering, WalkerController};
use backspin::dynamics::Material;
use backspin::flight::FlightController;
use backspin::geometry::Level;
use backspin::interest::{Entity, InterestConfig, Observer};
use backspin::math::{Pose, Vec3, WorldPose};
use backspin::net::{
    Capacity, ClientConfig, LinkConfig, PredictionConfig, ReplicationConfig, ServerConfig,
};
use backspin::replay::RecorderConfig;
use backspin::world::{Anchor, Filter, Joint, WorldConfig};

use crate::boundary::{In, Outcome};
use crate::control::ball::BsBall;
use crate::control::flight::BsFlight;
use crate::control::skater::BsSkater;
use crate::control::steering::BsSteering;
use crate::control::walker::BsWalker;
use crate::engine::predictor::BsPredictionConfig;
use crate::engine::replicator::BsReplicationConfig;
use crate::net::config::{BsCapacity, BsClientConfig, BsServerConfig};
use crate::net::link::BsLinkConfig;
use crate::parts::interest_settings::{BsEntity, BsInterestConfig, BsObserver};
use crate::replay::recorder::BsRecorderConfig;
use crate::world::config::BsWorldConfig;
use crate::world::joints::BsJoint;
use crate::world::level::BsPiece;
use crate::world::queries::BsFilter;

#[test]
fn the_defaults_are_those_of_the_rust_api() -> Outcome {
    assert_eq!(In::<BsWorldConfig>::default().to_rust()?, WorldConfig::new());
    assert_eq!(In::<BsBall>::default().to_rust()?, BallController::new());
    assert_eq!(In::<BsSkater>::default().to_rust()?, SkaterController::new());
    assert_eq!(In::<BsWalker>::default().to_rust()?, WalkerController::new());
    assert_eq!(In::<BsFlight>::default().to_rust()?.0, FlightController::new());
    assert_eq!(In::<BsSteering>::default().to_rust()?, Steering::ring(Vec3::Y));
    assert_eq!(In::<BsCapacity>::default().to_rust()?, Capacity::new());
    assert_eq!(BsServerConfig::default().to_rust()?, ServerConfig::new());
    assert_eq!(In::<BsClientConfig>::default().to_rust()?, ClientConfig::new());
    assert_eq!(In::<BsPredictionConfig>::default().to_rust()?, PredictionConfig::new());
    assert_eq!(In::<BsReplicationConfig>::default().to_rust()?, ReplicationConfig::new());
    assert_eq!(In::<BsLinkConfig>::default().to_rust()?, LinkConfig::new());
    assert_eq!(In::<BsRecorderConfig>::default().to_rust()?, RecorderConfig::new());
    assert_eq!(In::<BsFilter>::default().to_rust(|_| unreachable!())?, Filter::ALL);
    assert_eq!(BsInterestConfig::default().to_rust(), InterestConfig::new());
    assert_eq!(BsEntity::default().to_rust(0), Entity::new(0, Vec3::ZERO));
    assert_eq!(BsObserver::default().to_rust(), Observer::new(Vec3::ZERO));
    let weld = Joint::weld(Pose::IDENTITY, Anchor::Level(WorldPose::IDENTITY));
    assert_eq!(BsJoint::default().to_rust()?, weld);
    let floor =
        Level::new(
            &[BsPiece::default().to_rust(&mut crate::boundary::Pool::new(In::default())?)?],
        )?;
    assert_eq!(floor.digest(), Level::floor(Material::DEFAULT)?.digest());
    Ok(())
}
