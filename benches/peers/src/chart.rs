//! The ratios as bars on a logarithmic axis.

use std::error::Error;

use plotters::prelude::*;
use plotters::style::text_anchor::{HPos, Pos, VPos};

use crate::{Row, race};

const WIDTH: u32 = 800;
const ROW_HEIGHT: u32 = 26;
/// Room for the axis and the margins.
const FRAME_HEIGHT: u32 = 70;
const FONT: (&str, u32) = ("sans-serif", 16);
const FASTER: RGBColor = RGBColor(0x2b, 0x6c, 0xb0);
const SLOWER: RGBColor = RGBColor(0xdd, 0x6b, 0x20);

/// Returns an SVG image. Each bar starts at 1x, and points left where the peer wins.
pub fn draw(rows: &[Row]) -> Result<String, Box<dyn Error>> {
    // The axis is in powers of two, with room beyond the longest bars for their labels.
    let powers = || rows.iter().map(|row| row.outcome.ratio().log2());
    let left = (powers().fold(0.0, f64::min) - 0.5).floor();
    let right = (powers().fold(0.0, f64::max) + 0.6).ceil();
    let count = rows.len() as f64;

    let mut svg = String::new();
    let size = (WIDTH, FRAME_HEIGHT + ROW_HEIGHT * rows.len() as u32);
    let area = SVGBackend::with_string(&mut svg, size).into_drawing_area();
    area.fill(&WHITE)?;
    let mut chart = ChartBuilder::on(&area)
        .margin(12)
        .margin_left(270)
        .margin_right(24)
        .x_label_area_size(46)
        .build_cartesian_2d(left..right, 0.0..count)?;
    chart
        .configure_mesh()
        .disable_y_mesh()
        .x_labels((right - left) as usize + 1)
        .max_light_lines(0)
        .x_label_formatter(&|power| format!("{}x", power.exp2()))
        .x_desc("The peer's time over backspin's")
        .label_style(FONT)
        .draw()?;

    let label = |text: String, side, at, offset| {
        let style = TextStyle::from(FONT).pos(Pos::new(side, VPos::Center));
        EmptyElement::at(at) + Text::new(text, (offset, 0), style)
    };
    let plot = chart.plotting_area();
    for (index, (row, power)) in rows.iter().zip(powers()).enumerate() {
        let middle = count - 0.5 - index as f64;
        let (colour, side, offset) =
            if power < 0.0 { (SLOWER, HPos::Right, -5) } else { (FASTER, HPos::Left, 5) };
        plot.draw(&Rectangle::new(
            [(0.0, middle - 0.35), (power, middle + 0.35)],
            colour.filled(),
        ))?;
        plot.draw(&label(race::format_ratio(row.outcome.ratio()), side, (power, middle), offset))?;
        let name = format!("{}, {}", row.key, row.outcome.fastest_peer().0);
        plot.draw(&label(name, HPos::Right, (left, middle), -8))?;
    }
    plot.draw(&PathElement::new([(0.0, 0.0), (0.0, count)], BLACK.stroke_width(2)))?;
    area.present()?;
    drop(chart);
    drop(area);
    Ok(svg)
}
