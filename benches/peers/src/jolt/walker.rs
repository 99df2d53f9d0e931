//! Jolt's `CharacterVirtual`, which is no body, so its world is never stepped.

use std::{mem, ptr};

use backspin::math::{Quat, Vec3};
use oxijolt_sys::*;

use super::{Jolt, MOVING_LAYER, ShapeRef, from_vector, quaternion, vector};
use crate::scenes::circuit::{self, Circuit, START, course};
use crate::scenes::shoved::{GRAVITY, Shoved, TICK_SECONDS};
use crate::scenes::walker::{GROUND_SNAP, SPEED, STEP_HEIGHT};

/// The C wrapper has no defaults for these. The last four are Jolt's.
const STRIDE: JPH_ExtendedUpdateSettings = JPH_ExtendedUpdateSettings {
    stickToFloorStepDown: vector(Vec3::new(0.0, -GROUND_SNAP, 0.0)),
    walkStairsStepUp: vector(Vec3::new(0.0, STEP_HEIGHT, 0.0)),
    walkStairsMinStepForward: 0.02,
    walkStairsStepForwardTest: 0.15,
    walkStairsCosAngleForwardContact: 0.258_819,
    walkStairsStepDownExtra: vector(Vec3::ZERO),
};

pub struct Walker {
    character: *mut JPH_CharacterVirtual,
    scene: Jolt,
    position: Vec3,
    fall_speed: f32,
}

impl Circuit for Walker {
    fn new() -> Self {
        let layout = circuit::layout();
        let (scene, capsule) = (Jolt::new(&layout), ShapeRef::of(&layout.form));
        // SAFETY: zero is valid for the settings, and the character takes its own reference to the shape.
        let character = unsafe {
            let mut settings: JPH_CharacterVirtualSettings = mem::zeroed();
            JPH_CharacterVirtualSettings_Init(&mut settings);
            settings.base.shape = capsule.0;
            let upright = quaternion(Quat::IDENTITY);
            JPH_CharacterVirtual_Create(&settings, &vector(START), &upright, 0, scene.system)
        };
        Self { character, scene, position: START, fall_speed: 0.0 }
    }

    fn restart(&mut self) {
        (self.position, self.fall_speed) = (START, 0.0);
        // SAFETY: the character lives as long as `self`.
        unsafe { JPH_CharacterVirtual_SetPosition(self.character, &vector(START)) }
    }

    fn tick(&mut self) -> (Vec3, bool) {
        self.fall_speed -= GRAVITY.y * TICK_SECONDS;
        let velocity = course(self.position) * SPEED - Vec3::Y * self.fall_speed;
        let mut position = vector(Vec3::ZERO);
        // SAFETY: the character and its system live as long as `self`, and null filters pass everything.
        let ground = unsafe {
            JPH_CharacterVirtual_SetLinearVelocity(self.character, &vector(velocity));
            JPH_CharacterVirtual_ExtendedUpdate(
                self.character,
                TICK_SECONDS,
                &STRIDE,
                MOVING_LAYER.into(),
                self.scene.system,
                ptr::null(),
                ptr::null(),
            );
            JPH_CharacterVirtual_GetPosition(self.character, &mut position);
            JPH_CharacterBase_GetGroundState(self.character.cast())
        };
        let is_grounded = ground == JPH_GroundState_OnGround;
        if is_grounded {
            self.fall_speed = 0.0;
        }
        self.position = from_vector(position);
        (self.position, is_grounded)
    }
}

impl Drop for Walker {
    fn drop(&mut self) {
        // SAFETY: nothing else holds the character, and its system is destroyed after it.
        unsafe { JPH_CharacterBase_Destroy(self.character.cast()) }
    }
}
