//! The scenes in Box3D.

mod chain;
mod walker;

pub use walker::Walker;

use std::ptr;

use backspin::dynamics::{Material, Motion};
use backspin::geometry::Shape;
use backspin::math::{Pose, Quat, Vec3};
use boxddd_sys::ffi::*;

use crate::scenes::shoved::{Form, GRAVITY, Layout, MASS, Pushes, Shoved, TICK_SECONDS};
use crate::scenes::terrain::{
    self, CAPSULE_HALF_HEIGHT, CAPSULE_RADIUS, SPHERE_RADIUS, Segment, Terrain,
};
use crate::survey::Observed;

/// What Box3D's header recommends.
const SUB_STEPS: i32 = 4;
/// Box3D's sweeps stop this many metres inside what they hit, so their shapes are that much larger.
const LINEAR_SLOP: f32 = 0.005;
const UNIT_SCALE: b3Vec3 = vector(Vec3::splat(1.0));

/// Whether `.cargo/config.toml` was in force when Box3D was compiled.
pub fn is_optimised() -> bool {
    option_env!("HOST_CFLAGS").is_some_and(|all| all.contains("-O3") && all.contains("-DNDEBUG"))
}

const fn vector(Vec3 { x, y, z }: Vec3) -> b3Vec3 {
    b3Vec3 { x, y, z }
}

fn from_vector(b3Vec3 { x, y, z }: b3Vec3) -> Vec3 {
    Vec3::new(x, y, z)
}

fn transform(pose: Pose) -> b3Transform {
    let [x, y, z, s] = pose.rotation.to_array();
    b3Transform { p: vector(pose.position), q: b3Quat { v: b3Vec3 { x, y, z }, s } }
}

/// A mesh and its tree, which this owns.
pub struct Ground(b3Mesh);

impl Terrain for Ground {
    fn new((vertices, triangles): &terrain::Mesh) -> Self {
        let mut vertices: Vec<_> = vertices.iter().copied().map(vector).collect();
        let mut indices: Vec<_> = triangles.as_flattened().iter().map(|&it| it as i32).collect();
        let definition = b3MeshDef {
            vertices: vertices.as_mut_ptr(),
            vertexCount: vertices.len() as i32,
            indices: indices.as_mut_ptr(),
            triangleCount: triangles.len() as i32,
            materialIndices: ptr::null_mut(),
            weldVertices: false,
            weldTolerance: 0.0,
            // Like the others, it builds the tree that is best for queries, and finds internal edges.
            useMedianSplit: false,
            identifyEdges: true,
        };
        // SAFETY: the counts are those of the arrays, which Box3D copies.
        let data = unsafe { b3CreateMesh(&definition, ptr::null_mut(), 0) };
        assert!(!data.is_null(), "Box3D refused the mesh");
        Self(b3Mesh { data, scale: UNIT_SCALE })
    }

    fn ray(&self, path: Segment) -> Option<f32> {
        let (origin, translation) = (vector(path.from), vector(path.to - path.from));
        let input = b3RayCastInput { origin, translation, maxFraction: 1.0 };
        // SAFETY: the mesh lives as long as `self`.
        distance(unsafe { b3RayCastMesh(&self.0, &input) }, path)
    }

    fn sweep_sphere(&self, path: Segment) -> Option<f32> {
        self.sweep(&[vector(path.from)], SPHERE_RADIUS, path)
    }

    fn sweep_capsule(&self, path: Segment) -> Option<f32> {
        let end = |sign: f32| vector(path.from + Vec3::Y * (sign * CAPSULE_HALF_HEIGHT));
        self.sweep(&[end(-1.0), end(1.0)], CAPSULE_RADIUS, path)
    }
}

impl Ground {
    fn sweep(&self, points: &[b3Vec3], radius: f32, path: Segment) -> Option<f32> {
        let radius = radius + LINEAR_SLOP;
        let input = b3ShapeCastInput {
            proxy: b3ShapeProxy { points: points.as_ptr(), count: points.len() as i32, radius },
            translation: vector(path.to - path.from),
            maxFraction: 1.0,
            canEncroach: false,
        };
        // SAFETY: the mesh and the points outlive the call.
        distance(unsafe { b3ShapeCastMesh(&self.0, &input) }, path)
    }
}

fn distance(output: b3CastOutput, path: Segment) -> Option<f32> {
    output.hit.then(|| output.fraction * path.from.distance(path.to))
}

impl Drop for Ground {
    fn drop(&mut self) {
        // SAFETY: a world that uses the mesh is destroyed first.
        unsafe { b3DestroyMesh(self.0.data.cast_mut()) }
    }
}

/// A world with Box3D's defaults: one thread, no damping, continuous collision against the level,
/// and contact recycling. It combines materials as backspin does.
pub struct Box3d {
    world: b3WorldId,
    bodies: Vec<b3BodyId>,
    pushes: Pushes,
    tick: u32,
    /// The world refers to it, and does not copy it.
    ground: Option<Ground>,
}

/// # Safety
///
/// The body must exist.
unsafe fn attach(body: b3BodyId, definition: &b3ShapeDef, shape: Shape) -> b3ShapeId {
    // SAFETY: Box3D copies the definition and the geometry.
    unsafe {
        match shape {
            Shape::Sphere { radius } => {
                let sphere = b3Sphere { center: vector(Vec3::ZERO), radius };
                b3CreateSphereShape(body, definition, &sphere)
            }
            Shape::Capsule { radius, half_height } => {
                let [center1, center2] = [-half_height, half_height].map(|y| vector(Vec3::Y * y));
                b3CreateCapsuleShape(body, definition, &b3Capsule { center1, center2, radius })
            }
            Shape::Cuboid { half_extents: Vec3 { x, y, z } } => {
                // The hull's arrays follow its header, so the pointer must cover the whole box.
                let hull = b3MakeBoxHull(x, y, z);
                b3CreateHullShape(body, definition, ptr::from_ref(&hull).cast())
            }
            _ => unreachable!("the scenes are made of spheres, capsules and boxes"),
        }
    }
}

/// # Safety
///
/// The body must exist.
unsafe fn attach_form(body: b3BodyId, definition: &b3ShapeDef, form: &Form) -> b3ShapeId {
    // SAFETY: the counts are the array's, and the world keeps its own copy of a hull.
    unsafe {
        match form {
            Form::Shape(shape) => attach(body, definition, *shape),
            Form::Hull(hull) => {
                let corners: Vec<_> = hull.corners().map(vector).collect();
                let count = corners.len() as i32;
                let hull = b3CreateHull(corners.as_ptr(), count, count);
                assert!(!hull.is_null() && (*hull).vertexCount == count, "Box3D changed the hull");
                let shape = b3CreateHullShape(body, definition, hull);
                b3DestroyHull(hull);
                shape
            }
        }
    }
}

/// # Safety
///
/// The shape must exist, and be its body's only one.
unsafe fn set_mass(shape: b3ShapeId, mass: f32) {
    // SAFETY: the caller vouches for the shape.
    unsafe {
        let density = b3Shape_GetDensity(shape) * mass / b3Body_GetMass(b3Shape_GetBody(shape));
        b3Shape_SetDensity(shape, density, true);
    }
}

fn surface(material: Material) -> b3ShapeDef {
    // SAFETY: it returns plain values.
    let mut surface = unsafe { b3DefaultShapeDef() };
    surface.baseMaterial.friction = material.friction();
    surface.baseMaterial.restitution = material.restitution();
    surface
}

impl Box3d {
    fn empty() -> Self {
        // SAFETY: the definition starts from Box3D's default.
        let world = unsafe {
            let (gravity, defaults) = (vector(GRAVITY), b3DefaultWorldDef());
            b3CreateWorld(&b3WorldDef { gravity, enableSleep: false, ..defaults })
        };
        Self { world, bodies: Vec::new(), pushes: Pushes::default(), tick: 0, ground: None }
    }
}

impl Shoved for Box3d {
    fn new(layout: &Layout) -> Self {
        let mut scene = Self::empty();
        (scene.ground, scene.pushes) = (layout.mesh.as_ref().map(Ground::new), Pushes::new(layout));
        let (world, surface) = (scene.world, surface(layout.material));
        // SAFETY: each definition starts from Box3D's default, each id is one that it has just
        // returned, and `Self` keeps the mesh for as long as the world.
        unsafe {
            let fixed = |at| b3BodyDef { position: vector(at), ..b3DefaultBodyDef() };
            for &(shape, centre) in &layout.solids {
                attach(b3CreateBody(world, &fixed(centre)), &surface, shape);
            }
            if let Some(Ground(mesh)) = &scene.ground {
                let body = b3CreateBody(world, &fixed(Vec3::ZERO));
                b3CreateMeshShape(body, &surface, mesh.data, mesh.scale);
            }
            b3World_RebuildStaticTree(world);

            let insert = |&start| {
                let definition = b3BodyDef {
                    type_: b3BodyType_b3_dynamicBody,
                    // This lifts the limit on spin, which the header allows for round bodies.
                    allowFastRotation: layout.form.is_ball(),
                    ..fixed(start)
                };
                let body = b3CreateBody(world, &definition);
                set_mass(attach_form(body, &surface, &layout.form), MASS);
                body
            };
            scene.bodies = layout.starts.iter().map(insert).collect();
        }
        scene
    }

    fn run(&mut self, ticks: u32) {
        for _ in 0..ticks {
            // SAFETY: the world and its bodies live as long as `self`.
            unsafe {
                for (&body, push) in self.bodies.iter().zip(self.pushes.at(self.tick)) {
                    b3Body_ApplyForceToCenter(body, vector(push.force), false);
                    b3Body_ApplyTorque(body, vector(push.torque), false);
                }
                b3World_Step(self.world, TICK_SECONDS, SUB_STEPS);
            }
            self.tick += 1;
        }
    }
}

impl Observed for Box3d {
    const NAME: &str = "Box3D";

    fn motions(&self) -> Vec<Motion> {
        // SAFETY: the bodies live as long as `self`.
        let motion = |&body| unsafe {
            let b3Quat { v, s } = b3Body_GetRotation(body);
            Motion::at(from_vector(b3Body_GetPosition(body)))
                .with_rotation(Quat::from_xyzw(v.x, v.y, v.z, s))
                .with_velocity(from_vector(b3Body_GetLinearVelocity(body)))
                .with_spin(from_vector(b3Body_GetAngularVelocity(body)))
        };
        self.bodies.iter().map(motion).collect()
    }
}

impl Drop for Box3d {
    fn drop(&mut self) {
        // SAFETY: nothing else holds the world's id.
        unsafe { b3DestroyWorld(self.world) }
    }
}
