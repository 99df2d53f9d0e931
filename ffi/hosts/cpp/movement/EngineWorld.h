// Stands for the engine's own collision world, in metres with y up. In Unreal these two queries are UWorld's
// LineTraceSingleByChannel and SweepSingleByChannel.
#pragma once

#include <backspin.h>

struct FHitResult {
    float Distance;
    BsPosition ImpactPoint;
    BsVec3 Normal;
};

// A floor at y = 0, with a boulder on it.
class FEngineWorld {
public:
    bool LineTrace(FHitResult &Hit, BsPosition Start, BsPosition End) const { return SweepSphere(Hit, Start, End, 0); }
    bool SweepSphere(FHitResult &Hit, BsPosition Start, BsPosition End, float Radius) const;

    // These queries, as backspin asks for them.
    BsCollision AsCollision();
};
