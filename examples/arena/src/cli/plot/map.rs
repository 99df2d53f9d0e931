//! The maps of a match's paths.

use anyhow::Result;
use backspin::geometry::Aabb;
use backspin::math::Vec3;
use plotters::prelude::*;
use plotters::style::text_anchor::HPos;

use super::projection::{Map, OVERVIEW_BORDER, bounds};
use super::scenery;
use super::style::{Area, FAINT_INK, INK, PLAYER_COLOURS, captioned, text};
use crate::cli::history::{Fix, History};
use crate::cli::report::Report;
use crate::host::stage::Stage;

/// The close-up runs from this many ticks before the worst prediction to as many after.
const CLOSE_UP_TICKS: u32 = 60;
const CLOSE_UP_BORDER: f32 = 2.0;
/// A level up to this wide, in metres, is shown whole.
const SMALL_LEVEL: f32 = 50.0;
/// The overview marks a prediction that was off by more than this, in metres.
const VISIBLE_ERROR: f32 = 0.1;

pub(super) fn draw_overview(area: &Area, stage: &Stage, history: &History) -> Result<()> {
    let caption =
        format!("True paths, with dots where a prediction was over {VISIBLE_ERROR} m off");
    let has_predictions = history.tracks.iter().any(|track| !track.predicted.is_empty());
    let area = captioned(area, if has_predictions { &caption } else { "True paths" })?;
    let mut view = bounds(history.tracks.iter().flat_map(|t| &t.truth), OVERVIEW_BORDER, stage);
    let is_small = |level: &Aabb| (level.max - level.min).max_element() <= SMALL_LEVEL;
    if let Some(Aabb { min, max }) = stage.bounds().filter(is_small) {
        view = Aabb::new(Vec3 { y: view.min.y, ..min }, Vec3 { y: view.max.y, ..max });
    }
    let map = Map::showing(area, view);
    scenery::draw(&map, stage, &[&history.movers[..], &history.crates].concat())?;
    for path in &history.enemies {
        map.draw_path(path, FAINT_INK.mix(0.6).stroke_width(2))?;
        path.last().map(|last| map.draw_player(last, FAINT_INK)).transpose()?;
    }
    for (track, colour) in history.tracks.iter().zip(PLAYER_COLOURS) {
        map.draw_path(&track.truth, colour.mix(0.8).stroke_width(3))?;
    }
    for (track, colour) in history.tracks.iter().zip(PLAYER_COLOURS) {
        let is_off = |fix: &&Fix| track.error(fix).is_some_and(|error| error > VISIBLE_ERROR);
        map.draw_dots(track.predicted.iter().filter(is_off).copied(), 3, INK.filled())?;
        track.truth.last().map(|last| map.draw_player(last, colour)).transpose()?;
    }
    map.draw_frame()
}

pub(super) fn draw_close_up(
    area: &Area,
    stage: &Stage,
    history: &History,
    report: &Report,
) -> Result<()> {
    let errors = history.tracks.iter().enumerate().flat_map(|(player, track)| {
        track.predicted.iter().filter_map(move |fix| Some((track.error(fix)?, player, *fix)))
    });
    let worst = errors.reduce(|worst, next| if next.0 > worst.0 { next } else { worst });
    let Some((error, player, worst)) = worst else {
        return captioned(area, "No client predicted its player").map(drop);
    };
    let seconds = f64::from(worst.tick) / f64::from(report.ticks) * report.seconds;
    let caption = if error > 0.0 {
        format!("Worst prediction: player {}, {error:.2} m off at {seconds:.1} s", player + 1)
    } else {
        "Every player's own path was predicted exactly".to_owned()
    };
    // With nothing to point out, the first moves are shown.
    let middle = if error > 0.0 { worst.tick } else { worst.tick + CLOSE_UP_TICKS };
    let window = |fixes: &[Fix]| -> Vec<Fix> {
        fixes.iter().filter(|fix| fix.tick.abs_diff(middle) <= CLOSE_UP_TICKS).copied().collect()
    };

    let focus = &history.tracks[player];
    let shown = [window(&focus.truth), window(&focus.predicted)].concat();
    let view = bounds(shown.iter().filter(|fix| fix.body == worst.body), CLOSE_UP_BORDER, stage);
    let map = Map::showing(captioned(area, &caption)?, view);
    scenery::draw(&map, stage, &history.movers)?;
    for path in history.enemies.iter().map(|path| window(path)) {
        map.draw_path(&path, FAINT_INK.mix(0.6).stroke_width(3))?;
        let then = path.iter().find(|fix| fix.tick == middle);
        then.map(|fix| map.draw_player(fix, FAINT_INK)).transpose()?;
    }
    for (track, colour) in history.tracks.iter().zip(PLAYER_COLOURS) {
        let truth = window(&track.truth);
        map.draw_path(&truth, colour.mix(0.55).stroke_width(4))?;
        let then = truth.iter().find(|fix| fix.tick == middle);
        then.map(|fix| map.draw_player(fix, colour)).transpose()?;
    }
    let colour = PLAYER_COLOURS[player];
    map.draw_path(&window(&focus.truth), colour.stroke_width(8))?;
    map.draw_dots(window(&focus.predicted).into_iter(), 4, INK.filled())?;
    draw_key(&map.area, colour)?;
    map.draw_frame()
}

fn draw_key(area: &Area, colour: RGBColor) -> Result<()> {
    area.draw(&Rectangle::new([(12, 12), (400, 104)], WHITE.mix(0.85).filled()))?;
    area.draw(&PathElement::new([(30, 38), (78, 38)], colour.stroke_width(8)))?;
    area.draw_text("true", &text(&FAINT_INK, HPos::Left), (96, 38))?;
    (0..4).try_for_each(|dot| area.draw(&Circle::new((30 + 16 * dot, 78), 4, INK.filled())))?;
    Ok(area.draw_text("predicted by its client", &text(&FAINT_INK, HPos::Left), (96, 78))?)
}
