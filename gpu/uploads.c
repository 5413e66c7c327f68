#include "gpu/uploads.h"

#include "engine/search/starting_histories.h"
#include "engine/support/memory.h"

#include <stdlib.h>

bool upload_geometry(Card *card, const WarpGeometry **geometry, Error *error) {
    WarpGeometry *built = allocate_zeroed(sizeof *built);
    if (!built) return fail(error, "out of memory");
    warp_geometry_build(built);
    bool uploaded = card_upload(card, geometry, built, sizeof *built, error);
    free(built);
    return uploaded;
}

bool upload_starting_histories(Card *card, const Histories **histories, Error *error) {
    Histories *built = allocate_zeroed(sizeof *built);
    if (!built) return fail(error, "out of memory");
    histories_reset(built);
    bool uploaded = card_upload(card, histories, built, sizeof *built, error);
    free(built);
    return uploaded;
}

bool upload_networks(Card *card, const Network *const *networks, int count,
                     const WarpNetwork **packed, Error *error) {
    size_t bytes = (size_t)count * sizeof(WarpNetwork);
    WarpNetwork *built = allocate_zeroed(bytes);
    if (!built) return fail(error, "out of memory");
    for (int i = 0; i < count; i++) warp_network_build(networks[i], &built[i]);
    bool uploaded = card_upload(card, packed, built, bytes, error);
    free(built);
    return uploaded;
}

/* On an H200, periods from 22,000 to 27,000 cycles search a file 5% faster than none, and one of
 * 50,000 is 10% slower. No other kind of card has been measured, so none has a period. */
Lockstep lockstep_for(const Card *card, int warps) {
    enum { HOPPER = 9, LEAST_WARPS_EACH = 14 };
    const double PERIOD_CYCLES = 22000, WINDOW_SHARE = 0.25;
    int least_warps = LEAST_WARPS_EACH * card_multiprocessors(card);
    if (card_generation(card) != HOPPER || warps < least_warps) return (Lockstep){0};
    return (Lockstep){.rate = (uint32_t)(UINT32_MAX / PERIOD_CYCLES),
                      .window = (uint32_t)(UINT32_MAX * WINDOW_SHARE),
                      .least_warps = least_warps};
}
