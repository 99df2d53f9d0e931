//! A picture of a match: a map, a close-up of the worst prediction, and corrections over time.

mod map;
mod scenery;
mod timeline;
mod view;

use anyhow::Result;
use plotters::coord::Shift;
use plotters::prelude::*;
use plotters::style::text_anchor::{HPos, Pos, VPos};

use super::history::{FOLLOWED, History};
use super::report::Report;
use crate::host::stage::Stage;

pub(super) use view::Outlook;

type Area<'a> = DrawingArea<SVGBackend<'a>, Shift>;

/// plotters rounds to whole pixels, so the picture is drawn this large and shown at half the size.
const CANVAS: (u32, u32) = (2000, 1400);
const MARGIN: u32 = 40;
const HEADER_HEIGHT: u32 = 120;
const MAP_HEIGHT: u32 = 780;
const CAPTION_HEIGHT: u32 = 56;

const INK: RGBColor = RGBColor(0x1f, 0x29, 0x37);
const FAINT_INK: RGBColor = RGBColor(0x6b, 0x72, 0x80);
const RULE: RGBColor = RGBColor(0xe2, 0xe5, 0xea);
/// Mostly Okabe and Ito's colours, which stay distinct for colour-blind readers.
const PLAYER_COLOURS: [RGBColor; FOLLOWED] = [
    RGBColor(0x00, 0x72, 0xb2),
    RGBColor(0xd5, 0x5e, 0x00),
    RGBColor(0x00, 0x9e, 0x73),
    RGBColor(0xcc, 0x79, 0xa7),
    RGBColor(0xe6, 0x9f, 0x00),
    RGBColor(0x56, 0xb4, 0xe9),
    RGBColor(0x6a, 0x3d, 0x9a),
    RGBColor(0x8c, 0x6d, 0x31),
];

/// What is written above a picture.
pub(super) struct Header {
    pub(super) title: String,
    pub(super) subtitle: String,
    pub(super) players: usize,
}

impl Header {
    fn of(report: &Report) -> Self {
        let verdict = if report.converged { "every client converged" } else { "NOT converged" };
        let subtitle = format!("{}: {verdict}", report.conditions());
        Self { title: report.title(), subtitle, players: report.clients.len() }
    }
}

/// The picture, as SVG.
pub(super) fn draw(stage: &Stage, history: &History, report: &Report) -> Result<String> {
    page(history, &Header::of(report), |body| {
        let (maps, bottom) = body.split_vertically(MAP_HEIGHT);
        let (left, right) = maps.split_horizontally(maps.dim_in_pixel().0 * 3 / 5);
        map::draw_overview(&left.margin(0, MARGIN, 0, MARGIN), stage, history)?;
        map::draw_close_up(&right.margin(0, MARGIN, 0, 0), stage, history, report)?;
        timeline::draw(&bottom, history, report)
    })
}

/// The picture for a game that hides players from each other, as SVG.
pub(super) fn draw_view(stage: &Stage, outlook: &Outlook, report: &Report) -> Result<String> {
    page(&History::default(), &Header::of(report), |body| view::draw(body, stage, outlook))
}

/// The picture of a recording, which knows of no predictions, as SVG.
pub(super) fn draw_paths(stage: &Stage, history: &History, header: &Header) -> Result<String> {
    page(history, header, |body| map::draw_overview(body, stage, history))
}

fn page(
    history: &History,
    heading: &Header,
    draw_body: impl FnOnce(&Area) -> Result<()>,
) -> Result<String> {
    let mut svg = String::new();
    {
        let canvas = SVGBackend::with_string(&mut svg, CANVAS).into_drawing_area();
        canvas.fill(&WHITE)?;
        let page = canvas.margin(MARGIN, MARGIN / 2, MARGIN, MARGIN);
        let (header, body) = page.split_vertically(HEADER_HEIGHT);
        draw_header(&header, history, heading)?;
        draw_body(&body)?;
        canvas.present()?;
    }
    let size =
        |shrink: u32| format!(r#"width="{}" height="{}""#, CANVAS.0 / shrink, CANVAS.1 / shrink);
    let rounded = format!(r#"{} stroke-linejoin="round" stroke-linecap="round""#, size(2));
    Ok(svg.replacen(&size(1), &rounded, 1).replace(r#" opacity="1""#, ""))
}

fn draw_header(area: &Area, history: &History, header: &Header) -> Result<()> {
    let bold = ("sans-serif", 48, FontStyle::Bold).into_font().color(&INK);
    area.draw_text(&header.title, &bold.pos(Pos::new(HPos::Left, VPos::Center)), (0, 20))?;
    area.draw_text(&header.subtitle, &text(&FAINT_INK, HPos::Left), (0, 72))?;

    if history.enemies.len() < history.enemy_count {
        let label = format!("first {} of {} enemies", history.enemies.len(), history.enemy_count);
        let right = area.dim_in_pixel().0 as i32;
        area.draw_text(&label, &text(&FAINT_INK, HPos::Right), (right, 20))?;
    }

    let shown = history.tracks.len();
    if shown == 0 {
        return Ok(());
    }
    let label = if shown < header.players { "first players" } else { "player" };
    let first = area.dim_in_pixel().0 as i32 - 48 * shown as i32 + 28;
    area.draw_text(label, &text(&FAINT_INK, HPos::Right), (first - 32, 72))?;
    for (player, colour) in (0..).zip(&PLAYER_COLOURS[..shown]) {
        let centre = (first + 48 * player, 72);
        area.draw(&Circle::new(centre, 19, colour.filled()))?;
        area.draw_text(&(player + 1).to_string(), &text(&WHITE, HPos::Center), centre)?;
    }
    Ok(())
}

fn text(colour: &'static RGBColor, anchor: HPos) -> TextStyle<'static> {
    ("sans-serif", 31).into_font().color(colour).pos(Pos::new(anchor, VPos::Center))
}

/// Writes a panel's caption, and returns the room below it.
fn captioned<'a>(area: &Area<'a>, caption: &str) -> Result<Area<'a>> {
    let (top, rest) = area.split_vertically(CAPTION_HEIGHT);
    top.draw_text(caption, &text(&INK, HPos::Left), (0, CAPTION_HEIGHT as i32 / 2))?;
    Ok(rest)
}
