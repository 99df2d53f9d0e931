//! The arguments of vertices and faces.

use crate::error::ErrorKind::Invalid;
use crate::error::{Result, quoted};
use crate::point::Point;

/// Reads `x y z`, which a weight or a colour may follow.
pub(super) fn vertex(words: &[&str]) -> Result<Point> {
    let [x, y, z, extras @ ..] = words else {
        return Err(Invalid.because(format!(
            "a vertex needs 3 coordinates with spaces between, but this has {}",
            words.len()
        )));
    };
    let point = [coordinate(x)?, coordinate(y)?, coordinate(z)?];
    for extra in extras {
        number(extra)?;
    }
    Ok(point)
}

fn coordinate(word: &str) -> Result<f64> {
    let value = Some(number(word)?).filter(|value| value.is_finite());
    value.ok_or_else(|| Invalid.because(format!("the coordinate {} is not finite", quoted(word))))
}

fn number(word: &str) -> Result<f64> {
    // Exporters that format numbers for the user's locale write a decimal comma.
    let parsed = word.parse().or_else(|_| word.replacen(',', ".", 1).parse());
    parsed.map_err(|_| Invalid.because(format!("{} is not a number", quoted(word))))
}

/// Reads `v`, `v/vt`, `v//vn` or `v/vt/vn` as an index from 0, given how many vertices came before.
pub(super) fn corner(word: &str, vertices: u32) -> Result<u32> {
    match word.split('/').next().unwrap_or(word).parse::<i32>() {
        Err(_) => Err(Invalid.because(format!("{} is not a vertex number", quoted(word)))),
        Ok(0) => Err(Invalid.because("the face uses vertex 0, but vertices are numbered from 1")),
        Ok(number @ 1..) => Ok(number.unsigned_abs() - 1),
        Ok(back) => vertices.checked_sub(back.unsigned_abs()).ok_or_else(|| {
            let cause = format!("the face uses vertex {back}, but only {vertices} come before it");
            Invalid.because(cause)
        }),
    }
}
