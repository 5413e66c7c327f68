/* The host's side of the seats in gpu/warp_seat.cuh. */
#pragma once

#include "gpu/resources.cuh"
#include "gpu/warp_seat.cuh"

struct SeatMemory {
    DeviceArray<WarpGeometry> geometry;
    DeviceArray<WarpNetwork> networks;
    DeviceArray<Bucket> buckets;
    DeviceArray<Histories> histories;
};

/* How many seats fit the current GPU, leaving room for the kernel's local memory. */
inline bool seats_that_fit(uint32_t buckets_per_seat, double *count, Error *error) {
    constexpr double MEMORY_SHARE = 0.7;
    size_t free_bytes = 0, total_bytes = 0;
    if (!cuda_ok(cudaMemGetInfo(&free_bytes, &total_bytes), "measuring free memory", error))
        return false;
    *count = free_bytes * MEMORY_SHARE / (sizeof(Histories) + buckets_per_seat * sizeof(Bucket));
    return true;
}

struct SeatPlan {
    size_t count;
    uint32_t buckets_per_seat;
    const Network *const *networks;
    int network_count;
};

inline bool seats_allocate(SeatMemory *memory, const SeatPlan &plan, Seats *seats, Error *error) {
    if (!upload_geometry(&memory->geometry, error) ||
        !upload_networks(&memory->networks, plan.networks, plan.network_count, error) ||
        !device_allocate(&memory->buckets, plan.count * plan.buckets_per_seat, error) ||
        !device_allocate(&memory->histories, plan.count, error))
        return false;
    *seats = {memory->buckets.get(), memory->histories.get(), plan.buckets_per_seat,
              memory->geometry.get(), memory->networks.get()};
    return true;
}
