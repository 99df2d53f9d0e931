//! A level made ready for a match.

mod atlas;
mod field;
mod scout;

use std::array;
use std::path::{Path, PathBuf};

use anyhow::{Context, Result, bail, ensure};
use backspin::dynamics::Material;
use backspin::geometry::{Aabb, ChunkedLevel, Layers, Level, Piece};
use backspin::math::{Position, Vec3};
use backspin::world::{Body, BodyBuilder, BodyId, World, WorldConfig};
use backspin_import::{Importer, Mesh, Model};

use crate::{HullProp, Prop, Sample};
use atlas::Atlas;
use field::Surveyor;

/// A position in the coordinates of a level's file, which may be far from the origin.
pub type Point = [f64; 3];

/// What every mesh is made of.
pub const MESH_MATERIAL: Material = Material::new(0.2, 0.9);

/// The most that a mesh may measure along an axis, in metres. Wherever in it the origin is put, it
/// then stays within the coordinates that a level accepts.
const MAX_EXTENT: f64 = 9e5;
/// The origin moves in steps of this many metres, so a level that is near it already stays put.
const ORIGIN_STEP: f64 = 256.0;
/// A body this far below the level's lowest point, in metres, has fallen out.
const FALL_DEPTH: f32 = 3.0;

/// A file's vertical axis.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[cfg_attr(feature = "cli", derive(clap::ValueEnum, serde::Serialize, serde::Deserialize))]
#[allow(missing_docs, reason = "the text would clutter --help")]
pub enum Up {
    Y,
    Z,
}

/// A level, and where players spawn in it.
///
/// Each `Vec3` here is measured from the [origin](Stage::origin) of the match. A level's pieces are `f32`, so a mesh
/// is shifted to put the spawns near that, and [`Stage::to_level`] leads back.
#[derive(Debug)]
pub struct Stage {
    /// What to call it in a report.
    pub name: String,
    /// What bodies collide with. It is empty if the level streams, and a [`Streamer`](super::Streamer) gives either kind.
    pub level: Level<'static>,
    /// The level's triangles.
    pub triangles: Vec<[Vec3; 3]>,
    /// The level's solids and zones.
    pub props: Vec<Prop>,
    /// The level's hulls.
    pub hulls: Vec<HullProp>,
    /// What the user may want to put right.
    pub warnings: Vec<String>,
    /// Whether it is the game's own level, to which the game's fixtures belong.
    pub is_built_in: bool,
    /// The files that the level's file names, and that were read with it.
    pub buffer_files: Vec<PathBuf>,
    pub(super) atlas: Atlas,
    bounds: Option<Aabb>,
    /// The point of the mesh that is at the origin of the match.
    mesh_origin: Point,
    spawns: Vec<Vec3>,
    player_radius: f32,
}

impl Stage {
    /// A game's own level. It fails if that has no room for so many players.
    pub fn built_in<G: Sample>(game: &G, players: usize) -> Result<Self> {
        let props: Vec<_> = game.props().collect();
        let triangles: Vec<_> = game.terrain().collect();
        let hulls: Vec<_> = game.hull_props().collect();
        let level = assemble(&triangles, &props, &hulls)?;
        let spawns = built_in_spawns(game, &level, players)?;
        let room = spawns.len();
        ensure!(
            room >= players,
            "the built-in level has room for {room} players, enemies and crates; try --level"
        );
        let mut stage = Self {
            name: "the built-in level".to_owned(),
            level,
            triangles,
            props,
            hulls,
            warnings: Vec::new(),
            is_built_in: true,
            buffer_files: Vec::new(),
            atlas: Atlas::bake(game.chunks())?,
            bounds: None,
            mesh_origin: [0.0; 3],
            spawns,
            player_radius: game.player_radius(),
        };
        stage.bounds = match stage.is_streamed() {
            true => ChunkedLevel::new(&stage.atlas.manifest)?.level().bounds(),
            false => stage.level.bounds(),
        };
        Ok(stage)
    }

    /// Reads a glTF, GLB or OBJ file and passes it to [`Stage::from_model`].
    pub fn load(path: &Path, up: Up, scale: f64, radius: f32, players: usize) -> Result<Self> {
        let model = Importer::new().open(path)?;
        let stage = Self::from_model(&model, up, scale, radius, players)?;
        let buffer_files =
            model.buffer_files().iter().map(|name| path.with_file_name(name)).collect();
        let name = path.file_name().unwrap_or(path.as_os_str()).to_string_lossy();
        Ok(Self { name: name.replace(char::is_control, "?"), buffer_files, ..stage })
    }

    /// A mesh whose unit is `scale` metres, with spawns for `players` spheres of `radius` metres. It
    /// fails if the mesh is too large, or has no floor with room for them.
    pub fn from_model(
        model: &Model,
        up: Up,
        scale: f64,
        radius: f32,
        players: usize,
    ) -> Result<Self> {
        let mut mesh: Vec<_> = model.meshes().iter().flat_map(corners).collect();
        let mut warnings = model.warnings().to_vec();
        for corner in mesh.as_flattened_mut() {
            let [x, y, z] = corner.map(|value| value * scale);
            *corner = if up == Up::Z { [x, z, -y] } else { [x, y, z] };
        }
        let (centre, size) = centre_and_size(mesh.as_flattened());
        let [wide, high, deep] = size.map(length);
        let measures = format!("it measures {wide} by {deep} m and is {high} m high");
        ensure!(
            size.iter().all(|&extent| extent <= MAX_EXTENT),
            "{measures}, but the limit is {MAX_EXTENT} m; check --scale, and look for a stray vertex"
        );

        let mut origin = centre.map(nearest_origin);
        let (mut triangles, mut level) = build(&mesh, origin)?;
        let other_up = if up == Up::Y { "z" } else { "y" };
        let turn_it = format!("if it is lying on its side, try --up {other_up}");
        let Some(field) = scout::best_field(&level, &triangles, radius, players) else {
            bail!(
                "found no floor with room for the players ({players}, each {} m wide): {measures}; \
                 if its unit is not the metre, set --scale; {turn_it}",
                2.0 * radius
            );
        };
        if scout::seems_tipped_over(&triangles) {
            warnings.push(format!("the level is mostly wall; {turn_it}"));
        } else if field.is_steep() {
            warnings.push("the level has no roomy, flat floor, so players start on a slope".into());
        }

        let mut spawns = field.spawns();
        let shift = spawns[0].to_array().map(|value| nearest_origin(value.into()));
        if shift != [0.0; 3] {
            origin = array::from_fn(|axis| origin[axis] + shift[axis]);
            (triangles, level) = build(&mesh, origin)?;
            spawns.iter_mut().for_each(|spawn| *spawn -= narrowed(shift));
        }
        Ok(Self {
            name: "a mesh".to_owned(),
            bounds: level.bounds(),
            level,
            triangles,
            props: Vec::new(),
            hulls: Vec::new(),
            warnings,
            is_built_in: false,
            buffer_files: Vec::new(),
            atlas: Atlas::default(),
            mesh_origin: origin,
            spawns,
            player_radius: radius,
        })
    }

    /// The stage with its origin at this place in the world. [Move the game](Sample::moved_to) there too.
    pub fn moved_to(self, origin: Position) -> Result<Self> {
        let atlas = self.atlas.moved(self.origin(), origin)?;
        Ok(Self { level: self.level.with_origin(origin)?, atlas, ..self })
    }

    /// The origin of the match, in the world.
    pub fn origin(&self) -> Position {
        self.level.origin()
    }

    /// The game's settings, with its bounds about the origin of the match.
    pub fn world_config(&self, game: &impl Sample) -> WorldConfig {
        let config = game.world_config();
        let place = |corner: Vec3| (self.origin() + corner).to_vec3();
        config.with_bounds(Aabb::new(place(config.bounds().min), place(config.bounds().max)))
    }

    /// The box around the level, if it has anything in it.
    pub fn bounds(&self) -> Option<Aabb> {
        self.bounds
    }

    /// Whether the level is in chunks.
    pub fn is_streamed(&self) -> bool {
        !self.atlas.manifest.is_empty()
    }

    /// Places for a player's centre, best first. There is one for every player at least, and players
    /// at any two of them do not touch.
    pub fn spawns(&self) -> &[Vec3] {
        &self.spawns
    }

    /// The middle of the spawns.
    pub fn home(&self) -> Vec3 {
        self.spawns[0]
    }

    /// The radius of the players that the spawns are for, in metres.
    pub fn player_radius(&self) -> f32 {
        self.player_radius
    }

    /// The best spawn that no body is in the way of.
    pub fn free_spawn(&self, world: &World) -> Option<Vec3> {
        self.spawns
            .iter()
            .copied()
            .find(|&at| is_clear(world, self.origin() + at, self.player_radius))
    }

    /// Whether a body of `world` has left the level for good. Without gravity nothing falls, so one that
    /// is under the level can come back.
    pub fn has_lost(&self, world: &World, body: &Body) -> bool {
        let bounds = self.bounds.filter(|_| world.config().gravity() != Vec3::ZERO);
        let bottom = bounds.map(|bounds| bounds.min.y - FALL_DEPTH);
        body.is_out_of_bounds()
            || bottom.is_some_and(|bottom| body.position().y - self.origin().y < bottom.into())
    }

    /// A position in the level's own coordinates, as they are after turning, scaling and
    /// [moving](Self::moved_to).
    pub fn to_level(&self, position: impl Into<Position>) -> Point {
        let position = position.into().to_array();
        array::from_fn(|axis| self.mesh_origin[axis] + position[axis])
    }
}

/// The game's own spawns, or else those on its floor, that are clear of its props and fixtures.
fn built_in_spawns<G: Sample>(game: &G, level: &Level, players: usize) -> Result<Vec<Vec3>> {
    let mut spawns: Vec<_> = game.spawns().collect();
    if spawns.is_empty() {
        let surveyor = Surveyor::new(level, game.player_radius(), scout::SLOPE_LIMITS[0], players);
        spawns = surveyor.explore(Vec3::ZERO).map(|field| field.spawns()).unwrap_or_default();
    }
    let count = game.fixtures().count();
    let mut world = World::new_with_parts(game.world_config(), count, game.player_parts() * count)?;
    for (id, (kind, state, motion)) in (0..).map(BodyId).zip(game.fixtures()) {
        let mut body = BodyBuilder::new();
        game.body(&kind, &state, &mut body);
        world.insert(id, &body, motion)?;
    }
    spawns.retain(|&at| {
        matches!(level.nearest(at, game.player_radius(), Layers::ALL), Ok(None))
            && is_clear(&world, at.into(), game.player_radius())
    });
    Ok(spawns)
}

fn is_clear(world: &World, at: Position, radius: f32) -> bool {
    world.bodies().all(|body| body.position().distance(at) > radius + body.bounding_radius())
}

fn corners(mesh: &Mesh) -> impl Iterator<Item = [Point; 3]> {
    let point = |vertex: u32| mesh.positions()[vertex as usize].to_array();
    mesh.triangles().iter().map(move |triangle| triangle.map(point))
}

fn centre_and_size(points: &[Point]) -> (Point, Point) {
    let extreme = |pick: fn(f64, f64) -> f64| -> Point {
        array::from_fn(|axis| points.iter().map(|point| point[axis]).reduce(pick).unwrap_or(0.0))
    };
    let (low, high) = (extreme(f64::min), extreme(f64::max));
    (array::from_fn(|i| low[i].midpoint(high[i])), array::from_fn(|i| high[i] - low[i]))
}

/// A length for a message, whatever its magnitude.
fn length(metres: f64) -> String {
    match metres {
        0.0 => "0".to_owned(),
        0.01..10.0 => format!("{metres:.2}"),
        10.0..1e7 => format!("{metres:.0}"),
        _ if metres.is_finite() => format!("{metres:.1e}"),
        _ => "over 1e308".to_owned(),
    }
}

fn nearest_origin(coordinate: f64) -> f64 {
    (coordinate / ORIGIN_STEP).round() * ORIGIN_STEP
}

fn narrowed(point: Point) -> Vec3 {
    point.map(|value| value as f32).into()
}

fn build(mesh: &[[Point; 3]], origin: Point) -> Result<(Vec<[Vec3; 3]>, Level<'static>)> {
    let place = |point: Point| narrowed(array::from_fn(|axis| point[axis] - origin[axis]));
    let triangles: Vec<_> = mesh.iter().map(|corners| corners.map(place)).collect();
    let level = assemble(&triangles, &[], &[])?;
    Ok((triangles, level))
}

fn assemble(triangles: &[[Vec3; 3]], props: &[Prop], hulls: &[HullProp]) -> Result<Level<'static>> {
    let corners = u32::try_from(3 * triangles.len()).context("it has too many triangles")?;
    let indices: Vec<_> = (0..corners).step_by(3).map(|i| [i, i + 1, i + 2]).collect();
    let mesh = Piece::mesh(triangles.as_flattened(), &indices).with_material(MESH_MATERIAL);
    let solids = props.iter().map(Prop::piece).chain(hulls.iter().map(HullProp::piece));
    let pieces: Vec<_> = solids.chain([mesh]).collect();
    Ok(Level::new(&pieces)?)
}
