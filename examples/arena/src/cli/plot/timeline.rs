//! Every correction's size, over time.

use std::collections::HashSet;

use anyhow::Result;
use plotters::prelude::*;
use plotters::style::text_anchor::HPos;

use super::style::{Area, FAINT_INK, PLAYER_COLOURS, RULE, captioned, text};
use crate::cli::history::{Correction, History};
use crate::cli::options::QUIET_SECONDS;
use crate::cli::report::Report;

/// Sizes are drawn by their power of ten, in metres, within this range. Others sit at its ends.
const SMALLEST: f32 = -4.0;
const LARGEST: f32 = 1.0;
const SIZE_LABELS: [&str; 6] = ["≤ 0.1 mm", "1 mm", "1 cm", "10 cm", "1 m", "≥ 10 m"];
const DOT_RADIUS: i32 = 4;
const QUIET_SHADE: RGBColor = RGBColor(0xec, 0xf7, 0xf1);

pub(super) fn draw(area: &Area, history: &History, report: &Report) -> Result<()> {
    let caption = format!(
        "{} corrections, by how far off a body was at the snapshot's tick",
        report.corrections
    );
    let area = captioned(area, if report.corrections == 0 { "No corrections" } else { &caption })?;
    let end = report.seconds as f32;
    let (bottom, top) = (SMALLEST - 0.25, LARGEST + 0.25);
    let mut chart = ChartBuilder::on(&area)
        .margin_right(30)
        .x_label_area_size(50)
        .y_label_area_size(140)
        .build_cartesian_2d(0.0..end, bottom..top)?;

    let quiet_from = end - QUIET_SECONDS as f32;
    let plot = chart.plotting_area().clone();
    plot.draw(&Rectangle::new([(quiet_from, bottom), (end, top)], QUIET_SHADE.filled()))?;
    chart
        .configure_mesh()
        .disable_x_mesh()
        .max_light_lines(0)
        .bold_line_style(RULE.stroke_width(2))
        .axis_style(TRANSPARENT)
        .label_style(("sans-serif", 28).into_font().color(&FAINT_INK))
        .x_label_formatter(&|seconds| format!("{} s", (seconds * 10.0).round() / 10.0))
        .y_labels(SIZE_LABELS.len())
        .y_label_formatter(&|power| {
            SIZE_LABELS.get((power - SMALLEST).round() as usize).copied().unwrap_or("").to_owned()
        })
        .draw()?;
    let label = Text::new("no input", (-12, 0), text(&FAINT_INK, HPos::Right));
    plot.draw(&(EmptyElement::at((end, LARGEST - 0.5)) + label))?;

    // A dot that would hide behind an earlier one is left out, which bounds the file's size.
    let mut covered = HashSet::new();
    for &Correction { player, seconds, metres } in &history.corrections {
        let dot = (seconds, metres.log10().clamp(SMALLEST, LARGEST));
        let (x, y) = chart.backend_coord(&dot);
        if covered.insert((x / (2 * DOT_RADIUS), y / (2 * DOT_RADIUS))) {
            plot.draw(&Circle::new(dot, DOT_RADIUS, PLAYER_COLOURS[player].filled()))?;
        }
    }
    Ok(())
}
