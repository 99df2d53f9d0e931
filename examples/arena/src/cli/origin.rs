//! Where a match is held, as `--origin` and a recording's note spell it.

use backspin::math::Position;

/// In metres. A world's bounds end at 399,000 km, and those of a match reach 10 km from its origin.
const LIMIT: f64 = 3.9899e8;

pub(super) fn parse(text: &str) -> Result<Position, String> {
    let parts: Vec<_> = text.split(',').map(str::trim).collect();
    let [x, y, z] = parts[..] else {
        return Err(format!("must be three numbers, as X,Y,Z, but has {}", parts.len()));
    };
    Ok(Position::new(coordinate("X", x)?, coordinate("Y", y)?, coordinate("Z", z)?))
}

/// [`parse`] gives back the very bits, which a JSON number need not.
pub(super) fn spell(origin: Position) -> String {
    format!("{},{},{}", origin.x, origin.y, origin.z)
}

fn coordinate(axis: &str, text: &str) -> Result<f64, String> {
    match text.parse::<f64>() {
        // Adding zero turns -0 into 0.
        Ok(metres) if metres.abs() <= LIMIT => Ok(metres + 0.0),
        Ok(metres) if !metres.is_nan() => {
            Err(format!("{axis} is {text}, but must be within {LIMIT:e} m, where the world ends"))
        }
        _ => Err(format!("{axis} is {text:?}, which is not a number")),
    }
}
