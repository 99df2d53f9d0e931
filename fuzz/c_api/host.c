// A host that calls the C API in any order, with any values. It keeps only the rules that docs/c-api.md says cannot
// be checked: its pointers are alive, and its lengths are no longer than its buffers. build.rs writes the calls.

#include <math.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "backspin.h"

#define LEN(array) (sizeof(array) / sizeof *(array))
#define PICK(array) (array)[byte() % LEN(array)]
// A mesh has three indices for each of the most triangles that `count` gives.
#define MOST_ITEMS 12
#define ROOM 70000

typedef struct {
    void (*call)(void);
    // The kinds of handle that it takes first and that it makes, or zero.
    int takes, makes, destroys;
} Function;

typedef struct {
    const char *type;
    uint32_t len;
    uint8_t bytes[ROOM];
} Kept;

static const uint8_t *input, *input_end;
static struct { int kind; void *pointer; } handles[64];
static Kept outputs[4], recording, structs[16];
static size_t handle_count, output_count, struct_count, scratch_used, lent_bytes, depth, callback_calls;
static uint32_t offered_len;
static BsTime now;
// The handle that is being destroyed, at the end.
static void *doomed;

static void require(int holds, const char *what, const char *function) {
    if (holds) return;
    fprintf(stderr, "%s: %s (%s)\n", function, what, bs_last_error());
    abort();
}

// An input that has run out gives zeros, and those give the plainest values.
static uint8_t byte(void) { return input < input_end ? *input++ : 0; }
static int one_in(unsigned odds) { return odds == 1 || byte() % odds == odds - 1; }
static uint32_t count(void) { return (byte() + 1) % 5; }
static uint32_t size_of(uint32_t size) { return one_in(16) ? byte() % size : size; }
static BsTime moment(void) { return one_in(32) ? UINT64_MAX >> byte() % 64 : (now += (byte() + 16) % 64 * BS_MILLISECOND); }

static uint32_t whole(void) {
    static const uint32_t usual[] = {0, 1, 1, 2, 3, 4, 60, 60}, rare[] = {20, 255, 512, 65536, 1u << 31, UINT32_MAX};
    return one_in(16) ? PICK(rare) : PICK(usual);
}

// Each kind of shape, piece or joint, and a few that are none.
static uint32_t kind_constant(void) { return one_in(4) ? byte() % 8 : byte() % 4; }

static float real(void) {
    static const float usual[] = {1, 0, 0.5f, 1, 0, -1, 0.1f, 3}, rare[] = {NAN, INFINITY, -3e38f, 1e-44f, 1e-20f, 1e4f, 1e9f};
    return one_in(32) ? PICK(rare) : PICK(usual);
}

// Zeros that last until the outermost call has returned.
static void *scratch(size_t len) {
    static _Alignas(16) uint8_t arena[32 << 20];
    void *block = arena + scratch_used;
    scratch_used += (len + 15) & ~(size_t)15;
    require(scratch_used <= sizeof arena, "out of scratch", "the host");
    return memset(block, 0, len);
}

static uint8_t draw_uint8_t(void) { return whole(); }
static uint32_t draw_uint32_t(void) { return whole(); }
static uint64_t draw_uint64_t(void) { return whole(); }
static float draw_float(void) { return real(); }

#define ITEMS(Type, count) ({ \
    Type *items = one_in(32) ? NULL : scratch(MOST_ITEMS * sizeof(Type)); \
    for (int index = 0; items && index < (count) && (index < 4 || sizeof(Type) < 16); index++) items[index] = draw_##Type(); \
    items; })

// The rows or columns of a height field, whose heights must fit in `MOST_ITEMS`.
static uint32_t grid_side(void) { return (byte() + 2) % 4; }

static uint32_t hull_point_count(void) { return (byte() + 4) % (MOST_ITEMS + 1); }

// A tetrahedron and some more points, or else any. Those are seldom a solid.
static BsVec3 *hull_points(void) {
    BsVec3 *points = one_in(32) ? NULL : scratch(MOST_ITEMS * sizeof *points);
    const int first = one_in(4) ? 0 : 4;
    if (!points) return NULL;
    points[1].x = points[2].y = points[3].z = 1;
    for (int index = first; index < MOST_ITEMS; index++) points[index] = (BsVec3){real(), real(), real()};
    return points;
}

static void *room(void) {
    static const uint32_t lens[] = {4, ROOM, BS_MAX_DATAGRAM, ROOM, 0, 31, 255, BS_MAX_MESSAGE_LEN};
    offered_len = PICK(lens);
    return one_in(32) ? NULL : scratch(ROOM);
}

// A few bytes, or what the library has written, perhaps damaged.
static void *bytes(void) {
    uint8_t *block = room();
    const Kept *kept = one_in(2) ? &outputs[(output_count - 1 - byte() % 8 / 5) % LEN(outputs)] : one_in(3) ? &recording : NULL;
    if (block && kept) memcpy(block, kept->bytes, offered_len = kept->len);
    if (block && (!kept || one_in(8))) block[kept ? byte() : 0] ^= byte() % 4;
    return block;
}

static void keep_output(const void *block, const uint32_t *len) {
    if (!block || !len) return;
    Kept *kept = &outputs[output_count++ % LEN(outputs)];
    memcpy(kept->bytes, block, kept->len = *len);
}

static void keep_recording(const void *chunks, uint32_t len) {
    if (len > ROOM - recording.len) return;
    memcpy(recording.bytes + recording.len, chunks, len);
    recording.len += len;
}

static void remember(const char *type, const void *value, uint32_t len) {
    if (!value) return;
    Kept *kept = &structs[struct_count++ % LEN(structs)];
    kept->type = type;
    memcpy(kept->bytes, value, len);
}

static int recall(const char *type, void *value, uint32_t len) {
    for (size_t index = struct_count < LEN(structs) ? struct_count : LEN(structs); index--;)
        if (!strcmp(structs[index].type, type)) return !one_in(2) && memcpy(value, structs[index].bytes, len);
    return 0;
}

static void *allocate(void *user, size_t len, size_t alignment) {
    void *block;
    if (len > (48 << 20) - lent_bytes || posix_memalign(&block, alignment < 8 ? 8 : alignment, len)) return NULL;
    lent_bytes += len;
    return block;
}

static void give_back(void *user, void *block, size_t len, size_t alignment) { lent_bytes -= len, free(block); }

static const BsMemory MEMORY = {.size = sizeof MEMORY, .allocate = allocate, .free = give_back};

static void own(int kind, void *pointer) { handles[handle_count].kind = kind, handles[handle_count++].pointer = pointer; }

static void disown(void *pointer) {
    for (size_t index = 0; index < handle_count; index++)
        if (pointer && handles[index].pointer == pointer) handles[index].kind = 0, handles[index].pointer = NULL;
}

static int is_done(const char *function, BsStatus status) {
    if (getenv("BACKSPIN_FUZZ_SHOW")) fprintf(stderr, "%s: %d %s\n", function, status, status < 0 ? bs_last_error() : "");
    require(status > BS_ERROR_INTERNAL && status <= BS_NONE, "an internal or unknown status", function);
    require(status >= 0 || *bs_last_error(), "an error with no cause", function);
    return status == BS_OK;
}

static void *handle(int kind);
static void use_lent(int kind, void *pointer);

#include "calls.inc"

// Calls one of the functions that take, or else make, this kind of handle.
static void call_one(int takes, int makes) {
    const Function *choices[LEN(FUNCTIONS)];
    size_t count = 0;
    for (const Function *it = FUNCTIONS; it < FUNCTIONS + LEN(FUNCTIONS); it++)
        if (makes ? it->makes == makes : it->takes == takes) choices[count++] = it;
    if (count && handle_count < LEN(handles) - 8) choices[byte() % count]->call();
}

static void *newest(int kind) {
    for (size_t index = handle_count; index--;)
        if (handles[index].kind == kind) return handles[index].pointer;
    return NULL;
}

// The newest of this kind, made now if need be. Now and then it is of another kind, or null.
static void *handle(int kind) {
    if (doomed) return doomed;
    if (one_in(32)) return handles[byte() % (handle_count + 1)].pointer;
    if (!newest(kind) && !depth) call_one(0, kind);
    return newest(kind);
}

static void use_lent(int kind, void *pointer) {
    if (depth || ++callback_calls > 16) return;
    depth++;
    own(kind, pointer);
    for (int calls = byte() % 4; calls--;) call_one(one_in(8) ? handles[byte() % handle_count].kind : kind, 0);
    disown(pointer);
    // A lent handle leaves no trace, so that the next has room.
    handle_count -= !handles[handle_count - 1].kind;
    depth--;
}

void play_host(const uint8_t *data, size_t len) {
    input = data, input_end = data + len, now = 0;
    handle_count = output_count = struct_count = recording.len = 0;
    memset(handles, 0, sizeof handles);
    for (size_t index = 0; index < LEN(outputs); index++) outputs[index].len = 0;
    // It stays with a few kinds of handle, so that their calls build on each other.
    int kinds[4];
    for (size_t index = 0; index < LEN(kinds); index++) kinds[index] = byte() % (KINDS + 1);
    for (int calls = 0; input < input_end && calls < 100; calls++) {
        scratch_used = callback_calls = 0;
        call_one(PICK(kinds), 0);
    }
    // A chunk cannot go while a level holds it, so it may need the second pass.
    for (int pass = 0; pass < 2; pass++)
        for (size_t index = 0; index < handle_count; index++)
            for (const Function *it = FUNCTIONS; it < FUNCTIONS + LEN(FUNCTIONS); it++)
                if (it->destroys && it->takes == handles[index].kind) doomed = handles[index].pointer, it->call();
    doomed = NULL;
    require(!lent_bytes, "memory was not given back", "the end");
}
