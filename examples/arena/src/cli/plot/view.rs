//! What the first player is sent at the end of a match, and why not the rest.

use anyhow::{Context, Result};
use backspin::geometry::Aabb;
use backspin::interest::Visibility;
use backspin::math::Vec3;
use backspin::world::BodyId;
use plotters::prelude::*;
use plotters::style::text_anchor::HPos;

use super::projection::Map;
use super::scenery;
use super::style::{Area, FAINT_INK, INK, MARGIN, PLAYER_COLOURS, RULE, captioned, text};
use crate::Sample;
use crate::cli::history::Fixture;
use crate::host::Match;
use crate::host::stage::Stage;

const KEY_HEIGHT: u32 = 70;
/// The close-up reaches this many view distances each way.
const CLOSE_UP_REACH: f32 = 1.35;
const CLASSES: [(&str, RGBColor); 5] = [
    ("sent", PLAYER_COLOURS[2]),
    ("behind cover", PLAYER_COLOURS[1]),
    ("stealthed", PLAYER_COLOURS[6]),
    ("out of range", RGBColor(0x9c, 0xa3, 0xaf)),
    ("no room", PLAYER_COLOURS[4]),
];

/// One player's view of the others.
pub(in crate::cli) struct Outlook {
    eye: Vec3,
    /// In metres.
    view_distance: f32,
    others: Vec<(Vec3, Visibility)>,
}

impl Outlook {
    /// The first player's, if the game limits it. Where the level streams, the paths say more.
    pub(in crate::cli) fn of<G: Sample>(game: &Match<G>, stage: &Stage) -> Option<Self> {
        let (world, own) = (game.server.world(), game.referee.players()[0]);
        let visibility = |id: BodyId| game.server.interest().visibility(0, id.0);
        let others = world.bodies().filter(|body| body.id() != own);
        Some(Self {
            view_distance: G::VIEW_DISTANCE.filter(|_| !stage.is_streamed())?,
            eye: world.body(own).ok()?.position() - stage.origin(),
            others: others
                .map(|body| (body.position() - stage.origin(), visibility(body.id())))
                .collect(),
        })
    }

    /// The places of those in one of the [`CLASSES`].
    fn of_class(&self, class: usize) -> impl Iterator<Item = Vec3> {
        let class_of = |visibility| match visibility {
            Visibility::Visible => 0,
            Visibility::Occluded => 1,
            Visibility::Stealthed => 2,
            Visibility::OutOfRange => 3,
            _ => 4,
        };
        self.others.iter().filter(move |other| class_of(other.1) == class).map(|other| other.0)
    }
}

pub(super) fn draw(area: &Area, stage: &Stage, outlook: &Outlook) -> Result<()> {
    let (key, maps) = area.split_vertically(KEY_HEIGHT);
    for (class, (name, colour)) in CLASSES.iter().enumerate() {
        let (x, count) = (14 + 390 * class as i32, outlook.of_class(class).count());
        key.draw(&Circle::new((x, 24), 12, colour.filled()))?;
        key.draw_text(&format!("{count} {name}"), &text(&INK, HPos::Left), (x + 26, 24))?;
    }
    let (left, right) = maps.split_horizontally(maps.dim_in_pixel().0 * 3 / 5);

    let reach = Vec3::new(1.0, 0.0, 1.0) * outlook.view_distance * CLOSE_UP_REACH + Vec3::Y * 5.0;
    let caption = format!("Player 1 at the end, and its view of {} m", outlook.view_distance);
    let near = Aabb::new(outlook.eye - reach, outlook.eye + reach);
    let close_up = Map::showing(captioned(&left.margin(0, 0, 0, MARGIN), &caption)?, near);
    // Ground under a wall is taken for a roof and left out, so it needs a backing.
    close_up.area.fill(&RULE)?;
    let walls: Vec<_> = stage.props.iter().copied().map(Fixture::Shape).collect();
    scenery::draw(&close_up, stage, &walls)?;
    draw_players(&close_up, outlook, 11)?;

    let level = stage.bounds().context("the level is empty")?;
    let square = right.split_vertically(right.dim_in_pixel().0 + super::style::CAPTION_HEIGHT).0;
    draw_players(&Map::showing(captioned(&square, "The whole level")?, level), outlook, 4)
}

fn draw_players(map: &Map, outlook: &Outlook, radius: i32) -> Result<()> {
    let eye = map.pixel(outlook.eye);
    let range = map.pixel(outlook.eye + Vec3::X * outlook.view_distance).0 - eye.0;
    if map.shows(outlook.eye + Vec3::X * outlook.view_distance) {
        map.area.draw(&Circle::new(eye, range, FAINT_INK.stroke_width(2)))?;
    }
    for (class, (_, colour)) in CLASSES.iter().enumerate() {
        for dot in outlook.of_class(class).filter(|&at| map.shows(at)).map(|at| map.pixel(at)) {
            if class < 2 {
                map.area.draw(&PathElement::new([eye, dot], colour.mix(0.35).stroke_width(2)))?;
            }
            map.area.draw(&Circle::new(dot, radius, colour.filled()))?;
        }
    }
    map.area.draw(&Circle::new(eye, radius + 3, INK.filled()))?;
    map.draw_frame()
}
