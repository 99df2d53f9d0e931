//! The sizes, colours and lettering that the parts of a picture share.

use anyhow::Result;
use plotters::coord::Shift;
use plotters::prelude::*;
use plotters::style::text_anchor::{HPos, Pos, VPos};

use crate::cli::history::FOLLOWED;

pub(super) type Area<'a> = DrawingArea<SVGBackend<'a>, Shift>;

/// plotters rounds to whole pixels, so the picture is drawn this large and shown at half the size.
pub(super) const CANVAS: (u32, u32) = (2000, 1400);
pub(super) const MARGIN: u32 = 40;
pub(super) const HEADER_HEIGHT: u32 = 120;
pub(super) const MAP_HEIGHT: u32 = 780;
pub(super) const CAPTION_HEIGHT: u32 = 56;

pub(super) const INK: RGBColor = RGBColor(0x1f, 0x29, 0x37);
pub(super) const FAINT_INK: RGBColor = RGBColor(0x6b, 0x72, 0x80);
pub(super) const RULE: RGBColor = RGBColor(0xe2, 0xe5, 0xea);
/// Mostly Okabe and Ito's colours, which stay distinct for colour-blind readers.
pub(super) const PLAYER_COLOURS: [RGBColor; FOLLOWED] = [
    RGBColor(0x00, 0x72, 0xb2),
    RGBColor(0xd5, 0x5e, 0x00),
    RGBColor(0x00, 0x9e, 0x73),
    RGBColor(0xcc, 0x79, 0xa7),
    RGBColor(0xe6, 0x9f, 0x00),
    RGBColor(0x56, 0xb4, 0xe9),
    RGBColor(0x6a, 0x3d, 0x9a),
    RGBColor(0x8c, 0x6d, 0x31),
];

pub(super) fn text(colour: &'static RGBColor, anchor: HPos) -> TextStyle<'static> {
    ("sans-serif", 31).into_font().color(colour).pos(Pos::new(anchor, VPos::Center))
}

/// Writes a panel's caption, and returns the room below it.
pub(super) fn captioned<'a>(area: &Area<'a>, caption: &str) -> Result<Area<'a>> {
    let (top, rest) = area.split_vertically(CAPTION_HEIGHT);
    top.draw_text(caption, &text(&INK, HPos::Left), (0, CAPTION_HEIGHT as i32 / 2))?;
    Ok(rest)
}
