//! What the page draws once: the level, and what each body looks like.

use std::collections::BTreeMap;

use anyhow::Result;
use backspin::dynamics::Motion;
use backspin::flight::ModuleSet;
use backspin::geometry::{Shape, ZoneEffect};
use backspin::math::{Pose, Vec3};
use backspin::world::{BodyBuilder, BodyId, JointSort, World, WorldConfig};
use serde::Serialize;

use crate::games::Playable;
use crate::look::{Form, Look, Model, Part, Rope};
use crate::request::GameName;
use arena::Role;
use arena::host::stage::Stage;

/// The id of a body while its look is taken. No joint names it.
const SITTER: BodyId = BodyId(1 << 30);

#[derive(Serialize)]
#[serde(rename_all = "camelCase")]
pub(crate) struct Scene {
    game: GameName,
    props: Vec<Prop>,
    /// Nine coordinates for each triangle.
    terrain: Vec<f32>,
    /// Whether the terrain is from a file, and so may have rooms and be wound either way.
    is_imported: bool,
    warnings: Vec<String>,
    /// In metres, in a game that hides players.
    view_distance: Option<f32>,
    space: Option<Space>,
}

/// What a lost pilot is told.
#[derive(Serialize)]
struct Space {
    /// Where the battle is.
    home: Vec3,
    /// How far from there a ship can go, in metres.
    edge: f32,
}

#[derive(Serialize)]
struct Prop {
    shape: Form,
    pose: Pose,
    #[serde(flatten)]
    purpose: Purpose,
}

#[derive(Serialize)]
#[serde(tag = "role", rename_all = "camelCase")]
enum Purpose {
    Solid { bounce: f32 },
    Bumper,
    Conveyor { velocity: Vec3 },
    Boost { gain: Vec3 },
    Mud,
}

impl Scene {
    /// With no stage, the scene is empty.
    pub(crate) fn new<G: Playable>(stage: Option<&Stage>) -> Self {
        let props = stage.iter().flat_map(|stage| &stage.props).filter_map(|prop| {
            let purpose = match prop.role {
                Role::Solid(material) => Purpose::Solid { bounce: material.restitution() },
                Role::Bumper(..) => Purpose::Bumper,
                Role::Conveyor(_, velocity) => Purpose::Conveyor { velocity },
                Role::Zone(ZoneEffect::Boost(gain)) => Purpose::Boost { gain },
                Role::Zone(ZoneEffect::Mud(_)) => Purpose::Mud,
                Role::Zone(_) => return None,
            };
            Some(Prop { shape: Form::Shape(prop.shape), pose: prop.pose, purpose })
        });
        let hulls = stage.iter().flat_map(|stage| &stage.hulls).map(|prop| Prop {
            shape: Form::of_hull(&prop.hull),
            pose: prop.pose,
            purpose: Purpose::Solid { bounce: prop.material.restitution() },
        });
        let corners = stage.iter().flat_map(|stage| stage.triangles.as_flattened());
        Self {
            game: G::GAME,
            props: props.chain(hulls).collect(),
            terrain: corners.flat_map(|corner| corner.to_array()).collect(),
            is_imported: stage.is_some_and(|stage| !stage.is_built_in),
            warnings: stage.map(|stage| stage.warnings.clone()).unwrap_or_default(),
            view_distance: G::VIEW_DISTANCE,
            space: stage.zip(G::EDGE).map(|(stage, edge)| Space { home: stage.home(), edge }),
        }
    }
}

impl Look {
    /// A model with the very shapes that the body collides with.
    pub(crate) fn of<G: Playable>(
        model: Model,
        game: &G,
        kind: &G::Kind,
        state: &G::State,
    ) -> Result<Self> {
        let mut body = BodyBuilder::new();
        game.body(kind, state, &mut body);
        let mut world = World::new_with_parts(WorldConfig::new(), 1, G::MAX_PARTS)?;
        world.insert(SITTER, &body, Motion::default())?;
        let shapes = world.parts(SITTER)?.map(|part| (Form::Shape(part.shape), part.pose));
        let hulls = world.hulls(SITTER)?.map(|(hull, pose)| (Form::of_hull(&hull), pose));
        let parts = shapes.chain(hulls).map(|(shape, pose)| Part { shape, pose, engine: None });
        let sitter = world.body(SITTER)?;
        let ropes =
            world.joints(SITTER)?.filter(|it| it.sort() == JointSort::Distance).map(|joint| {
                let [from, to] = joint.frames(sitter.pose(), None).map(|frame| frame.position);
                Rope { from, to, partner: joint.partner().map(|id| id.0) }
            });
        Ok(Self { model, parts: parts.collect(), ropes: ropes.collect(), team: None })
    }

    /// For a body of which only the pose is known.
    fn stand_in(radius: f32) -> Self {
        let part = Part {
            shape: Form::Shape(Shape::Sphere { radius }),
            pose: Pose::IDENTITY,
            engine: None,
        };
        Self { model: Model::Ball, parts: vec![part], ropes: Vec::new(), team: None }
    }
}

/// The bodies whose looks the page has: those of the last frame.
#[derive(Default)]
pub(crate) struct Introductions {
    last: BTreeMap<BodyId, Option<ModuleSet>>,
    next: BTreeMap<BodyId, Option<ModuleSet>>,
}

impl Introductions {
    pub(crate) fn begin_frame(&mut self) {
        self.last = std::mem::take(&mut self.next);
    }

    /// The look of a body in this frame, unless the page has it.
    pub(crate) fn look<G: Playable>(
        &mut self,
        id: BodyId,
        body: Option<(&G::Kind, &G::State)>,
    ) -> Result<Option<Look>> {
        let look = || match body {
            Some((kind, state)) => G::look(kind, state),
            None => Ok(Look::stand_in(G::RULES.player_radius())),
        };
        let modules = body.map(|(_, state)| G::modules_in_look(state));
        self.next.insert(id, modules);
        (self.last.get(&id) != Some(&modules)).then(look).transpose()
    }
}
