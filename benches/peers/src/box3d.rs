//! The scenes in Box3D.

use std::ptr;

use backspin::dynamics::Motion;
use backspin::geometry::Shape;
use backspin::math::{Quat, Vec3};
use boxddd_sys::ffi::*;

use crate::scenes::shoved::{GRAVITY, Layout, MASS, Pushes, Shoved, TICK_SECONDS};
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
    _ground: Option<Ground>,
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

impl Shoved for Box3d {
    fn new(layout: &Layout) -> Self {
        let ground = layout.mesh.as_ref().map(Ground::new);
        // SAFETY: each definition starts from Box3D's default, each id is one that it has just
        // returned, and `Self` keeps the mesh for as long as the world.
        unsafe {
            let (gravity, defaults) = (vector(GRAVITY), b3DefaultWorldDef());
            let world = b3CreateWorld(&b3WorldDef { gravity, enableSleep: false, ..defaults });
            let mut surface = b3DefaultShapeDef();
            surface.baseMaterial.friction = layout.material.friction();
            surface.baseMaterial.restitution = layout.material.restitution();

            let fixed = |at| b3BodyDef { position: vector(at), ..b3DefaultBodyDef() };
            for &(shape, centre) in &layout.solids {
                attach(b3CreateBody(world, &fixed(centre)), &surface, shape);
            }
            if let Some(Ground(mesh)) = &ground {
                let body = b3CreateBody(world, &fixed(Vec3::ZERO));
                b3CreateMeshShape(body, &surface, mesh.data, mesh.scale);
            }
            b3World_RebuildStaticTree(world);

            let insert = |&start| {
                let definition = b3BodyDef {
                    type_: b3BodyType_b3_dynamicBody,
                    // This lifts the limit on spin, which the header allows for round bodies.
                    allowFastRotation: matches!(layout.shape, Shape::Sphere { .. }),
                    ..fixed(start)
                };
                let body = b3CreateBody(world, &definition);
                let shape = attach(body, &surface, layout.shape);
                b3Shape_SetDensity(shape, surface.density * MASS / b3Body_GetMass(body), true);
                body
            };
            let bodies = layout.starts.iter().map(insert).collect();
            Self { world, bodies, pushes: Pushes::new(layout), tick: 0, _ground: ground }
        }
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
