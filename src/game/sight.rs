//! Who may know of a body, and what it can notice.

use crate::math::Vec3;

/// How a body sees and is seen. [`Game::sight`](super::Game::sight) gives it to the server, which
/// sends a player only the bodies that it may see.
///
/// Lengths are in metres. The server limits them to 10 km, and takes NaN as zero.
///
/// ```
/// use backspin::{game::Sight, math::Vec3};
///
/// let spy = Sight::new().with_team(Some(1)).with_stealth(true).with_eye(Vec3::Y * 0.7);
/// assert_ne!(spy, Sight::default());
/// ```
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Sight {
    pub(crate) team: Option<u32>,
    pub(crate) is_stealthed: bool,
    pub(crate) is_always_relevant: bool,
    pub(crate) view_scale: f32,
    pub(crate) detection_range: f32,
    pub(crate) eye: Vec3,
    pub(crate) camera_radius: f32,
    pub(crate) priority: Option<i8>,
}

impl Sight {
    /// A body of no team, in plain view, that looks from its origin and detects nothing.
    pub const fn new() -> Self {
        Self {
            team: None,
            is_stealthed: false,
            is_always_relevant: false,
            view_scale: 1.0,
            detection_range: 0.0,
            eye: Vec3::ZERO,
            camera_radius: 0.0,
            priority: None,
        }
    }

    /// Sets its team. Within view distance, a team sees its members through walls and stealth.
    #[must_use]
    pub const fn with_team(self, team: Option<u32>) -> Self {
        Self { team, ..self }
    }

    /// Sets whether it is hidden from other teams, unless they detect it, or it touches or pushes them.
    #[must_use]
    pub const fn with_stealth(self, is_stealthed: bool) -> Self {
        Self { is_stealthed, ..self }
    }

    /// Sets whether every player knows of it, at any distance and through walls.
    #[must_use]
    pub const fn with_always_relevant(self, is_always_relevant: bool) -> Self {
        Self { is_always_relevant, ..self }
    }

    /// Sets from how many times the view distance it is seen, up to 10,000. The default is 1.
    #[must_use]
    pub const fn with_view_scale(self, view_scale: f32) -> Self {
        Self { view_scale, ..self }
    }

    /// Sets how near it sees stealthed bodies.
    #[must_use]
    pub const fn with_detection_range(self, detection_range: f32) -> Self {
        Self { detection_range, ..self }
    }

    /// Sets where it looks from: an offset from its origin, in the world frame.
    #[must_use]
    pub const fn with_eye(self, eye: Vec3) -> Self {
        Self { eye, ..self }
    }

    /// Sets how far the player's camera may be from the eye, as in a third-person view.
    #[must_use]
    pub const fn with_camera_radius(self, camera_radius: f32) -> Self {
        Self { camera_radius, ..self }
    }

    /// Sets its claim to be predicted, where a client cannot predict all that it sees. After the bodies that
    /// the player is about to meet, those of a higher priority go first, and among equals the nearer.
    ///
    /// Unless it is set, it is 1 for a body that a player or an AI drives, and 0 for any other.
    #[must_use]
    pub const fn with_priority(self, priority: i8) -> Self {
        Self { priority: Some(priority), ..self }
    }
}

impl Default for Sight {
    fn default() -> Self {
        Self::new()
    }
}
