//! A picture of a match: a map, a close-up of the worst prediction, and corrections over time.

mod map;
mod projection;
mod scenery;
mod style;
mod timeline;
mod view;

use anyhow::Result;
use plotters::prelude::*;
use plotters::style::text_anchor::{HPos, Pos, VPos};

use super::history::History;
use super::report::Report;
use crate::host::stage::Stage;
use style::{
    Area, CANVAS, FAINT_INK, HEADER_HEIGHT, INK, MAP_HEIGHT, MARGIN, PLAYER_COLOURS, text,
};

pub(super) use view::Outlook;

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
