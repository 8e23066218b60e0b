// Kernels that between them use what a launch provides: its sizes, LDS, barriers, atomics, scratch and data.
typedef unsigned uint;
typedef unsigned long ulong;
typedef float float4 __attribute__((ext_vector_type(4)));

#define LOCAL_ID __builtin_amdgcn_workitem_id_x()
#define GLOBAL_ID (__builtin_amdgcn_workgroup_id_x() * __builtin_amdgcn_workgroup_size_x() + LOCAL_ID)
#define ATOMIC(operation, place, value) __atomic_##operation(place, value, __ATOMIC_RELAXED)

static void barrier(void) {
    __builtin_amdgcn_fence(__ATOMIC_RELEASE, "workgroup");
    __builtin_amdgcn_s_barrier();
    __builtin_amdgcn_fence(__ATOMIC_ACQUIRE, "workgroup");
}

kernel void places(global uint *out) {
    uint x = __builtin_amdgcn_workgroup_id_x() * __builtin_amdgcn_workgroup_size_x() + __builtin_amdgcn_workitem_id_x();
    uint y = __builtin_amdgcn_workgroup_id_y() * __builtin_amdgcn_workgroup_size_y() + __builtin_amdgcn_workitem_id_y();
    uint z = __builtin_amdgcn_workgroup_id_z() * __builtin_amdgcn_workgroup_size_z() + __builtin_amdgcn_workitem_id_z();
    out[(z * __builtin_amdgcn_grid_size_y() + y) * __builtin_amdgcn_grid_size_x() + x] = x + 100 * y + 10000 * z;
}

kernel void sums(global const int *in, global int *out, local int *spare, int count) {
    local int parts[128];
    parts[LOCAL_ID] = GLOBAL_ID < count ? in[GLOBAL_ID] : 0;
    for (uint step = 64; step; step /= 2) {
        barrier();
        if (LOCAL_ID < step) parts[LOCAL_ID] += parts[LOCAL_ID + step];
    }
    if (LOCAL_ID == 0) spare[3] = parts[0];
    barrier();
    if (LOCAL_ID == 127) out[__builtin_amdgcn_workgroup_id_x()] = spare[3];
}

kernel void tally(global const uint *keys, global uint *counts, global float *total, global ulong *most, global uint *tickets) {
    local uint bins[16];
    if (LOCAL_ID < 16) bins[LOCAL_ID] = 0;
    barrier();
    ATOMIC(fetch_add, bins + keys[GLOBAL_ID] % 16, 1);
    barrier();
    if (LOCAL_ID < 16) ATOMIC(fetch_add, counts + LOCAL_ID, bins[LOCAL_ID]);
    if (LOCAL_ID < 8) ATOMIC(fetch_add, total, (float)LOCAL_ID);
    ATOMIC(fetch_max, most, (ulong)keys[GLOBAL_ID] << 20);
    tickets[ATOMIC(fetch_add, counts + 16, 1)] = keys[GLOBAL_ID];
}

kernel void locked(global uint *lock, global uint *total) {
    if (LOCAL_ID == 0) {
        while (__atomic_exchange_n(lock, 1, __ATOMIC_ACQUIRE)) {}
        *total = *total * 3 + 1;
        __atomic_store_n(lock, 0, __ATOMIC_RELEASE);
    }
}

constant uint primes[] = {2, 3, 5, 7, 11, 13, 17, 19};
constant uint squares[] = {0, 1, 4, 9, 16, 25, 36, 49};
constant uint *global tables[] = {primes, squares};

#pragma OPENCL EXTENSION __cl_clang_function_pointers : enable
static uint twice(uint n) { return 2 * n; }
static uint fibonacci(uint n) {
    uint row[6];
    for (uint i = 0; i <= n; i++) row[i] = i < 2 ? i : row[i - 1] + row[i - 2];
    return row[n];
}
__attribute__((noinline)) static void add_to(uint *anywhere, uint value) { *anywhere += value; }

kernel void pointers(global uint *out) {
    local uint shared[128];
    uint own[3] = {1, 2, 3}, i = GLOBAL_ID;
    shared[LOCAL_ID] = 0;
    uint *choices[] = {own + i % 2, shared + LOCAL_ID, out + i};
    add_to(choices[i % 3], tables[i / 8 % 2][i % 8] + (i % 4 ? &fibonacci : &twice)(i % 6));
    out[i] += own[0] + own[1] + own[2] + shared[LOCAL_ID];
}

struct line { float4 slope; char offset; };

kernel void values(char small, global float4 *out, struct line line, double wide, short count) {
    if (GLOBAL_ID < count) out[GLOBAL_ID] = line.slope * GLOBAL_ID + (float)(line.offset + small + wide);
}

kernel void neighbours(global const int *in, global int *out) {
    int own = in[GLOBAL_ID];
    global int *to = out + 5 * GLOBAL_ID;
    to[0] = __builtin_amdgcn_ds_bpermute(4 * (LOCAL_ID ^ 5), own);
    to[1] = __builtin_amdgcn_update_dpp(-1, own, 0x112, 15, 15, 0);
    to[2] = __builtin_amdgcn_ds_swizzle(own, 0x041f);
    to[3] = __builtin_amdgcn_readlane(own, 7);
    to[4] = __builtin_popcountl(__builtin_amdgcn_ballot_w64(own > 0));
}
