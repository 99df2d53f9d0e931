//! The scenes in Jolt, through its C wrapper.

mod chain;
mod walker;

pub use walker::Walker;

use std::ffi::c_void;
use std::sync::Once;
use std::{mem, ptr};

use backspin::dynamics::{Material, Motion};
use backspin::geometry::Shape;
use backspin::math::{Pose, Quat, Vec3};
use oxijolt_sys::*;

use crate::scenes::shoved::{Form, GRAVITY, Layout, MASS, Pushes, Shoved, TICK_SECONDS};
use crate::scenes::terrain::{
    self, CAPSULE_HALF_HEIGHT, CAPSULE_RADIUS, SPHERE_RADIUS, Segment, Terrain,
};
use crate::survey::Observed;

/// What Jolt's documentation recommends at 60 Hz.
const COLLISION_STEPS: i32 = 1;
/// Each has its own tree in the broad phase, so that the level's is never rebuilt.
const FIXED_LAYER: u8 = 0;
const MOVING_LAYER: u8 = 1;
const LAYERS: u32 = 2;
/// Room for pairs and contacts. A step that runs out of it fails the benchmark.
const PAIRS_PER_BODY: u32 = 16;
const SCRATCH_BYTES: u32 = 10 << 20;
/// In rad/s. The default of 47 would now and then brake a ball.
const MAX_BALL_SPIN: f32 = 1000.0;

const fn vector(Vec3 { x, y, z }: Vec3) -> JPH_Vec3 {
    JPH_Vec3 { x, y, z }
}

fn from_vector(JPH_Vec3 { x, y, z }: JPH_Vec3) -> Vec3 {
    Vec3::new(x, y, z)
}

fn quaternion(rotation: Quat) -> JPH_Quat {
    let [x, y, z, w] = rotation.to_array();
    JPH_Quat { x, y, z, w }
}

fn translation(by: Vec3) -> JPH_Mat4 {
    let columns = [(Vec3::X, 0.0), (Vec3::Y, 0.0), (Vec3::Z, 0.0), (by, 1.0)];
    JPH_Mat4 { column: columns.map(|(Vec3 { x, y, z }, w)| JPH_Vec4 { x, y, z, w }) }
}

fn initialise() {
    static ONCE: Once = Once::new();
    // SAFETY: it runs once, before any other call.
    ONCE.call_once(|| assert!(unsafe { JPH_Init() }, "Jolt did not start"));
}

/// One counted reference to a shape. A body takes its own.
struct ShapeRef(*mut JPH_Shape);

impl ShapeRef {
    fn convex(shape: Shape) -> Self {
        initialise();
        // SAFETY: the arguments are plain values.
        Self(unsafe {
            match shape {
                Shape::Sphere { radius } => JPH_SphereShape_Create(radius).cast(),
                Shape::Capsule { radius, half_height } => {
                    JPH_CapsuleShape_Create(half_height, radius).cast()
                }
                Shape::Cuboid { half_extents } => {
                    let rounding = JPH_DEFAULT_CONVEX_RADIUS as f32;
                    JPH_BoxShape_Create(&vector(half_extents), rounding).cast()
                }
                _ => unreachable!("the scenes are made of spheres, capsules and boxes"),
            }
        })
    }

    fn of(form: &Form) -> Self {
        let corners: Vec<_> = match form {
            Form::Shape(shape) => return Self::convex(*shape),
            Form::Hull(hull) => hull.corners().map(vector).collect(),
        };
        initialise();
        let (count, rounding) = (corners.len() as u32, JPH_DEFAULT_CONVEX_RADIUS as f32);
        // SAFETY: the count is the array's, which Jolt copies.
        unsafe {
            let settings = JPH_ConvexHullShapeSettings_Create(corners.as_ptr(), count, rounding);
            let shape = JPH_ConvexHullShapeSettings_CreateShape(settings);
            JPH_ShapeSettings_Destroy(settings.cast());
            let is_same = !shape.is_null() && JPH_ConvexHullShape_GetNumPoints(shape) == count;
            assert!(is_same, "Jolt changed the hull");
            Self(shape.cast())
        }
    }

    /// By default Jolt builds the tree that is best for queries, and finds internal edges.
    fn mesh((vertices, triangles): &terrain::Mesh) -> Self {
        initialise();
        let vertices: Vec<_> = vertices.iter().copied().map(vector).collect();
        let triangle = |&[i1, i2, i3]: &[u32; 3]| JPH_IndexedTriangle {
            i1,
            i2,
            i3,
            materialIndex: 0,
            userData: 0,
        };
        let triangles: Vec<_> = triangles.iter().map(triangle).collect();
        // SAFETY: the counts are those of the arrays, which Jolt copies.
        unsafe {
            let settings = JPH_MeshShapeSettings_Create2(
                vertices.as_ptr(),
                vertices.len() as u32,
                triangles.as_ptr(),
                triangles.len() as u32,
            );
            let shape = JPH_MeshShapeSettings_CreateShape(settings);
            JPH_ShapeSettings_Destroy(settings.cast());
            assert!(!shape.is_null(), "Jolt refused the mesh");
            Self(shape.cast())
        }
    }
}

impl Drop for ShapeRef {
    fn drop(&mut self) {
        // SAFETY: this gives up the reference that creation returned.
        unsafe { JPH_Shape_Destroy(self.0) }
    }
}

/// A mesh that is queried directly, with no broad phase or lock in the way.
pub struct Ground {
    mesh: ShapeRef,
    sphere: ShapeRef,
    capsule: ShapeRef,
    settings: JPH_ShapeCastSettings,
}

impl Terrain for Ground {
    fn new(mesh: &terrain::Mesh) -> Self {
        let capsule = Shape::Capsule { radius: CAPSULE_RADIUS, half_height: CAPSULE_HALF_HEIGHT };
        // SAFETY: the settings are plain numbers, for which zero is valid.
        let mut settings = unsafe { mem::zeroed() };
        unsafe { JPH_ShapeCastSettings_Init(&mut settings) };
        // This sweeps a capsule as a segment with a radius, which is quicker and no less exact.
        settings.useShrunkenShapeAndConvexRadius = true;
        Self {
            mesh: ShapeRef::mesh(mesh),
            sphere: ShapeRef::convex(Shape::Sphere { radius: SPHERE_RADIUS }),
            capsule: ShapeRef::convex(capsule),
            settings,
        }
    }

    fn ray(&self, path: Segment) -> Option<f32> {
        let (origin, travel) = (vector(path.from), vector(path.to - path.from));
        let mut hit = JPH_RayCastResult { bodyID: 0, fraction: 0.0, subShapeID2: 0 };
        // SAFETY: the mesh lives as long as `self`.
        let has_hit = unsafe { JPH_Shape_CastRay(self.mesh.0, &origin, &travel, &mut hit) };
        has_hit.then(|| hit.fraction * path.from.distance(path.to))
    }

    fn sweep_sphere(&self, path: Segment) -> Option<f32> {
        self.sweep(&self.sphere, path)
    }

    fn sweep_capsule(&self, path: Segment) -> Option<f32> {
        self.sweep(&self.capsule, path)
    }
}

impl Ground {
    fn sweep(&self, shape: &ShapeRef, path: Segment) -> Option<f32> {
        /// Jolt looks no further than the fraction that this returns.
        unsafe extern "C" fn keep_nearest(
            nearest: *mut c_void,
            hit: *const JPH_ShapeCastResult,
        ) -> f32 {
            // SAFETY: `nearest` is the local below, and Jolt passes a live hit.
            let (nearest, hit) = unsafe { (&mut *nearest.cast::<f32>(), &*hit) };
            *nearest = nearest.min(hit.fraction);
            *nearest
        }

        let (mut nearest, unit_scale) = (1.0_f32, vector(Vec3::splat(1.0)));
        // SAFETY: every pointer outlives the call, and a null filter passes everything.
        let has_hit = unsafe {
            JPH_CollisionDispatch_CastShapeVsShapeLocalSpace(
                &vector(path.to - path.from),
                shape.0,
                self.mesh.0,
                &unit_scale,
                &unit_scale,
                &mut translation(path.from),
                &mut translation(Vec3::ZERO),
                &self.settings,
                Some(keep_nearest),
                ptr::from_mut(&mut nearest).cast(),
                ptr::null(),
            )
        };
        has_hit.then(|| nearest * path.from.distance(path.to))
    }
}

/// A world with Jolt's default solver and its job system for one thread. It combines materials as
/// backspin does.
pub struct Jolt {
    system: *mut JPH_PhysicsSystem,
    jobs: *mut JPH_JobSystem,
    scratch: *mut JPH_TempAllocator,
    /// Pointers rather than ids, so that a push takes no lock.
    bodies: Vec<*mut JPH_Body>,
    pushes: Pushes,
    tick: u32,
}

/// What a body that moves has, and a fixed one lacks.
#[derive(Clone, Copy)]
struct Moving {
    mass: f32,
    is_ball: bool,
}

impl Jolt {
    /// With room for so many bodies.
    fn empty(bodies: u32) -> Self {
        initialise();
        // SAFETY: the system takes over the three tables, and the settings are plain numbers.
        unsafe {
            let pairs = JPH_ObjectLayerPairFilterTable_Create(LAYERS);
            let trees = JPH_BroadPhaseLayerInterfaceTable_Create(LAYERS, LAYERS);
            for layer in [FIXED_LAYER, MOVING_LAYER] {
                let (this, moving) = (layer.into(), MOVING_LAYER.into());
                JPH_ObjectLayerPairFilterTable_EnableCollision(pairs, this, moving);
                JPH_BroadPhaseLayerInterfaceTable_MapObjectToBroadPhaseLayer(trees, this, layer);
            }
            let filter =
                JPH_ObjectVsBroadPhaseLayerFilterTable_Create(trees, LAYERS, pairs, LAYERS);
            let system = JPH_PhysicsSystem_Create(&JPH_PhysicsSystemSettings {
                maxBodies: bodies,
                // A step locks every one of them, and one thread needs no more.
                numBodyMutexes: 1,
                maxBodyPairs: bodies * PAIRS_PER_BODY,
                maxContactConstraints: bodies * PAIRS_PER_BODY,
                _padding: 0,
                broadPhaseLayerInterface: trees,
                objectLayerPairFilter: pairs,
                objectVsBroadPhaseLayerFilter: filter,
            });
            JPH_PhysicsSystem_SetGravity(system, &vector(GRAVITY));
            let mut settings = mem::zeroed();
            JPH_PhysicsSystem_GetPhysicsSettings(system, &mut settings);
            settings.allowSleeping = false;
            // It only shares an island out among threads.
            settings.useLargeIslandSplitter = false;
            JPH_PhysicsSystem_SetPhysicsSettings(system, &mut settings);
            Self {
                system,
                jobs: JPH_JobSystemSingleThreaded_Create(0),
                scratch: JPH_TempAllocator_Create(SCRATCH_BYTES),
                bodies: Vec::new(),
                pushes: Pushes::default(),
                tick: 0,
            }
        }
    }

    fn insert(
        &mut self,
        shape: &ShapeRef,
        pose: Pose,
        material: Material,
        moving: Option<Moving>,
    ) -> *mut JPH_Body {
        let (motion_type, activation, layer) = match moving {
            Some(_) => (JPH_MotionType_Dynamic, JPH_Activation_Activate, MOVING_LAYER),
            None => (JPH_MotionType_Static, JPH_Activation_DontActivate, FIXED_LAYER),
        };
        // SAFETY: the system and the shape are live, and the settings are until the body is made.
        unsafe {
            let (at, turn, layer) =
                (vector(pose.position), quaternion(pose.rotation), layer.into());
            let new = JPH_BodyCreationSettings_Create3(shape.0, &at, &turn, motion_type, layer);
            JPH_BodyCreationSettings_SetFriction(new, material.friction());
            JPH_BodyCreationSettings_SetRestitution(new, material.restitution());
            if let Some(Moving { mass, is_ball }) = moving {
                // Jolt alone damps by default, and has continuous collision off.
                JPH_BodyCreationSettings_SetLinearDamping(new, 0.0);
                JPH_BodyCreationSettings_SetAngularDamping(new, 0.0);
                JPH_BodyCreationSettings_SetMotionQuality(new, JPH_MotionQuality_LinearCast);
                if is_ball {
                    JPH_BodyCreationSettings_SetMaxAngularVelocity(new, MAX_BALL_SPIN);
                }
                let mass = JPH_MassProperties { mass, inertia: mem::zeroed() };
                let from_shape = JPH_OverrideMassProperties_CalculateInertia;
                JPH_BodyCreationSettings_SetOverrideMassProperties(new, from_shape);
                JPH_BodyCreationSettings_SetMassPropertiesOverride(new, &mass);
            }
            let interface = JPH_PhysicsSystem_GetBodyInterfaceNoLock(self.system);
            let body = JPH_BodyInterface_CreateBody(interface, new);
            JPH_BodyCreationSettings_Destroy(new);
            assert!(!body.is_null(), "Jolt has no room for a body");
            JPH_BodyInterface_AddBody(interface, JPH_Body_GetID(body), activation);
            self.bodies.extend(moving.map(|_| body));
            body
        }
    }
}

impl Shoved for Jolt {
    fn new(layout: &Layout) -> Self {
        let mut scene = Self::empty(layout.bodies() + layout.solids.len() as u32 + 1);
        scene.pushes = Pushes::new(layout);
        for &(shape, centre) in &layout.solids {
            scene.insert(&ShapeRef::convex(shape), Pose::at(centre), layout.material, None);
        }
        if let Some(mesh) = &layout.mesh {
            scene.insert(&ShapeRef::mesh(mesh), Pose::IDENTITY, layout.material, None);
        }
        let shape = ShapeRef::of(&layout.form);
        let moving = Moving { mass: MASS, is_ball: layout.form.is_ball() };
        for &start in &layout.starts {
            scene.insert(&shape, Pose::at(start), layout.material, Some(moving));
        }
        // SAFETY: the system is live. Bodies that were added one by one leave its trees unbalanced.
        unsafe { JPH_PhysicsSystem_OptimizeBroadPhase(scene.system) };
        scene
    }

    fn run(&mut self, ticks: u32) {
        let Self { system, jobs, scratch, .. } = *self;
        for _ in 0..ticks {
            // SAFETY: all of these live as long as `self`, and no other thread uses them.
            let error = unsafe {
                for (&body, push) in self.bodies.iter().zip(self.pushes.at(self.tick)) {
                    JPH_Body_AddForce(body, &vector(push.force));
                    JPH_Body_AddTorque(body, &vector(push.torque));
                }
                JPH_PhysicsSystem_Update2(system, TICK_SECONDS, COLLISION_STEPS, scratch, jobs)
            };
            assert_eq!(error, JPH_PhysicsUpdateError_None, "Jolt left contacts out");
            self.tick += 1;
        }
    }
}

impl Observed for Jolt {
    const NAME: &str = "Jolt";

    fn motions(&self) -> Vec<Motion> {
        let motion = |&body: &*mut JPH_Body| {
            let [mut position, mut velocity, mut spin] = [vector(Vec3::ZERO); 3];
            let mut rotation = quaternion(Quat::IDENTITY);
            // SAFETY: the bodies live as long as `self`.
            unsafe {
                JPH_Body_GetPosition(body, &mut position);
                JPH_Body_GetRotation(body, &mut rotation);
                JPH_Body_GetLinearVelocity(body, &mut velocity);
                JPH_Body_GetAngularVelocity(body, &mut spin);
            }
            let [position, velocity, spin] = [position, velocity, spin].map(from_vector);
            let rotation = Quat::from_xyzw(rotation.x, rotation.y, rotation.z, rotation.w);
            Motion::at(position).with_rotation(rotation).with_velocity(velocity).with_spin(spin)
        };
        self.bodies.iter().map(motion).collect()
    }
}

impl Drop for Jolt {
    fn drop(&mut self) {
        // SAFETY: nothing else holds these, and the system destroys its bodies.
        unsafe {
            JPH_PhysicsSystem_Destroy(self.system);
            JPH_JobSystem_Destroy(self.jobs);
            JPH_TempAllocator_Destroy(self.scratch);
        }
    }
}
