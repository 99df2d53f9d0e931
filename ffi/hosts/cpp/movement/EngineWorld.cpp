#include "EngineWorld.h"

#include "Handles.h"

namespace {

constexpr BsPosition BoulderCentre{4.5, 0, 4.5};
constexpr float BoulderRadius = 1.5f;

BsBool Report(bool bHasHit, const FHitResult &Found, BsSurfaceHit *Hit) {
    if (bHasHit) Hit->distance = Found.Distance, Hit->point = Found.ImpactPoint, Hit->normal = Found.Normal;
    Hit->material.friction = 0.9f;
    return bHasHit;
}

}  // namespace

bool FEngineWorld::SweepSphere(FHitResult &Hit, BsPosition Start, BsPosition End, float Radius) const {
    const BsVec3 Path = bs_position_sub(End, Start), Apart = bs_position_sub(Start, BoulderCentre);
    const float Length = bs_vec3_length(Path), Height = static_cast<float>(Start.y) - Radius;
    const float Reach = BoulderRadius + Radius, Outside = bs_vec3_dot(Apart, Apart) - Reach * Reach;
    const float Closing = -bs_vec3_dot(Apart, Path) / Length, Discriminant = Closing * Closing - Outside;
    const float Never = Length + 1;
    const float ToFloor = Height <= 0 ? 0 : Path.y < 0 ? Height * Length / -Path.y : Never;
    const float ToBoulder = Outside <= 0 ? 0 : Closing > 0 && Discriminant > 0 ? Closing - bs_sqrt(Discriminant) : Never;

    Hit.Distance = ToFloor < ToBoulder ? ToFloor : ToBoulder;
    const BsPosition Centre = bs_position_add(Start, bs_vec3_scale(Path, Hit.Distance / Length));
    Hit.Normal = ToFloor < ToBoulder ? BsVec3{0, 1, 0} : bs_vec3_scale(bs_position_sub(Centre, BoulderCentre), 1 / Reach);
    Hit.ImpactPoint = bs_position_add(Centre, bs_vec3_scale(Hit.Normal, -Radius));
    return Hit.Distance <= Length;
}

BsCollision FEngineWorld::AsCollision() {
    BsCollision Collision = Defaults(bs_collision_init);
    Collision.user = this;
    Collision.cast_ray = [](void *World, const BsPosition *From, const BsPosition *To, uint32_t, BsSurfaceHit *Hit) {
        FHitResult Found;
        return Report(static_cast<FEngineWorld *>(World)->LineTrace(Found, *From, *To), Found, Hit);
    };
    // Only balls are moved, so only spheres are swept.
    Collision.sweep = [](void *World, const BsShape *Shape, const BsWorldPose *From, const BsPosition *To, uint32_t,
                         BsSurfaceHit *Hit) {
        FHitResult Found;
        const bool bHasHit = static_cast<FEngineWorld *>(World)->SweepSphere(Found, From->position, *To, Shape->radius);
        return Report(bHasHit, Found, Hit);
    };
    return Collision;
}
