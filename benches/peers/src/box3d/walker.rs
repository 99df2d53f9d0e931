//! A walker made of Box3D's mover queries, which leave the controller to the game.
//!
//! A ray holds the capsule a step's height above the ground. It then collides, solves its planes and
//! casts until it stops moving.

use std::ffi::{c_int, c_void};
use std::{ptr, slice};

use backspin::math::Vec3;
use boxddd_sys::ffi::*;

use super::{Box3d, from_vector, vector};
use crate::scenes::circuit::{self, Circuit, START, course};
use crate::scenes::shoved::{GRAVITY, Shoved, TICK_SECONDS};
use crate::scenes::terrain::{CAPSULE_HALF_HEIGHT, CAPSULE_RADIUS};
use crate::scenes::walker::{GROUND_SNAP, SPEED, STEP_HEIGHT};

const MAX_SLIDES: u32 = 5;
/// A slide of less than this many metres is the last.
const TOLERANCE: f32 = 0.01;
/// From the centre to the soles.
const LEG: f32 = CAPSULE_RADIUS + CAPSULE_HALF_HEIGHT;
const CAPSULE: b3Capsule = b3Capsule {
    center1: vector(Vec3::new(0.0, STEP_HEIGHT - CAPSULE_HALF_HEIGHT, 0.0)),
    center2: vector(Vec3::new(0.0, CAPSULE_HALF_HEIGHT, 0.0)),
    radius: CAPSULE_RADIUS,
};

pub struct Walker {
    scene: Box3d,
    filter: b3QueryFilter,
    planes: Vec<b3CollisionPlane>,
    position: Vec3,
    fall_speed: f32,
}

impl Circuit for Walker {
    fn new() -> Self {
        // SAFETY: it returns plain values.
        let (scene, filter) = (Box3d::new(&circuit::layout()), unsafe { b3DefaultQueryFilter() });
        Self { scene, filter, planes: Vec::new(), position: START, fall_speed: 0.0 }
    }

    fn restart(&mut self) {
        (self.position, self.fall_speed) = (START, 0.0);
    }

    fn tick(&mut self) -> (Vec3, bool) {
        let (from, down) = (vector(self.position), vector(Vec3::Y * -(LEG + GROUND_SNAP)));
        // SAFETY: the world lives as long as `self`.
        let ground = unsafe { b3World_CastRayClosest(self.scene.world, from, down, self.filter) };
        let mut target = self.position + course(self.position) * (SPEED * TICK_SECONDS);
        if ground.hit {
            (target.y, self.fall_speed) = (ground.point.y + LEG, 0.0);
        } else {
            self.fall_speed -= GRAVITY.y * TICK_SECONDS;
            target.y -= self.fall_speed * TICK_SECONDS;
        }
        for _ in 0..MAX_SLIDES {
            if self.slide_towards(target) < TOLERANCE {
                break;
            }
        }
        (self.position, ground.hit)
    }
}

impl Walker {
    /// Returns how far it went.
    fn slide_towards(&mut self, target: Vec3) -> f32 {
        unsafe extern "C" fn keep(
            _: b3ShapeId,
            found: *const b3PlaneResult,
            count: c_int,
            planes: *mut c_void,
        ) -> bool {
            // SAFETY: `planes` is the walker's list, and Box3D passes that many live results.
            let (planes, found) = unsafe {
                let planes = &mut *planes.cast::<Vec<b3CollisionPlane>>();
                (planes, slice::from_raw_parts(found, count as usize))
            };
            planes.extend(found.iter().map(|it| b3CollisionPlane {
                plane: it.plane,
                pushLimit: f32::MAX,
                push: 0.0,
                clipVelocity: true,
            }));
            true
        }

        let (world, filter, from) = (self.scene.world, self.filter, vector(self.position));
        self.planes.clear();
        // SAFETY: the world and the list outlive the calls, and the count is the list's.
        let slide = unsafe {
            let list = ptr::from_mut(&mut self.planes).cast();
            b3World_CollideMover(world, from, &CAPSULE, filter, Some(keep), list);
            let (wanted, count) = (vector(target - self.position), self.planes.len() as c_int);
            let free = b3SolvePlanes(wanted, self.planes.as_mut_ptr(), count).delta;
            from_vector(free)
                * b3World_CastMover(world, from, &CAPSULE, free, filter, None, ptr::null_mut())
        };
        self.position += slide;
        slide.length()
    }
}
