// Macros that Unreal defines in every module. The hosts are compiled after these, so a name that would clash fails here too.
#pragma once

#define CLASHES_WITH_UNREAL static_assert(false, "Unreal has a macro of this name")
#define check(...) CLASHES_WITH_UNREAL
#define checkf(...) CLASHES_WITH_UNREAL
#define verify(...) CLASHES_WITH_UNREAL
#define verifyf(...) CLASHES_WITH_UNREAL
#define ensure(...) CLASHES_WITH_UNREAL
#define unimplemented(...) CLASHES_WITH_UNREAL
#define TEXT(...) CLASHES_WITH_UNREAL
#define PI CLASHES_WITH_UNREAL
#define DELTA CLASHES_WITH_UNREAL
#define IN CLASHES_WITH_UNREAL
#define OUT CLASHES_WITH_UNREAL
