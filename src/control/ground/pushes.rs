//! What a character does to its body, and to what it stands on.

use super::Footing;
use crate::InvalidValue;
use crate::math::{Vec3, min};
use crate::world::BodyView;

/// A body underfoot takes the whole reaction of the feet if it has this many times the character's
/// mass. A lighter one is taken to be braced, since the whole would fling it away.
const FREE_MASS_RATIO: f32 = 2.0;

/// What is queued on the bodies, per kilogram of the character.
pub(in crate::control) struct Pushes {
    pub(in crate::control) velocity: Vec3,
    pub(in crate::control) acceleration: Vec3,
    pub(in crate::control) spin: Vec3,
    pub(in crate::control) shift: Vec3,
}

impl Pushes {
    pub(in crate::control) fn queue(
        &self,
        view: &mut BodyView<'_, '_>,
        footing: &Footing,
    ) -> Result<(), InvalidValue> {
        let (mass, dt) = (view.body().mass_properties().mass(), view.config().dt());
        let mut body = view.body_mut();
        body.apply_impulse(self.velocity * mass)?;
        body.apply_force(self.acceleration * mass)?;
        body.add_spin(self.spin)?;
        body.shift(self.shift)?;
        let Some(ground) = footing.loose_ground().and_then(|id| view.neighbour(id)) else {
            return Ok(());
        };
        let felt_mass = min(mass, ground.mass_properties().mass() / FREE_MASS_RATIO);
        view.push(ground.id(), (self.velocity + self.acceleration * dt) * -felt_mass)
    }
}
