/* A seat is a table and histories that one warp has to itself. */
#pragma once

#include "gpu/warp_search.cuh"

/* The tables of all seats. */
struct Seats {
    Bucket *buckets;
    Histories *histories;
    uint32_t buckets_per_seat;
    const WarpGeometry *geometry;
    const WarpNetwork *networks;
};

WORKER void warp_zero(void *memory, uint32_t bytes) {
    FOR_TEAM (i, (int)(bytes / sizeof(uint4))) ((uint4 *)memory)[i] = uint4{0, 0, 0, 0};
    team_sync();
}

WORKER void clear_tables(const Search *s) {
    warp_zero(s->table->buckets, s->table->bucket_count * sizeof(Bucket));
    warp_zero(s->histories, sizeof(Histories));
}

WORKER Table seat_table(const Seats *seats, uint32_t seat, uint32_t age) {
    return Table{seats->buckets + (size_t)seat * seats->buckets_per_seat, seats->buckets_per_seat,
                 age};
}
