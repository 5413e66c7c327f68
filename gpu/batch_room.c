#include "gpu/batch_room.h"

#include "gpu/uploads.h"

#include <math.h>

#define TOO_LITTLE_MEMORY "the GPU has too little free memory, or --gpu-memory allows too little"

static double set_bytes(const BatchConfig *config) {
    return sizeof(SideTables) + (double)config->buckets * sizeof(Bucket);
}

static bool allocate_sets(Card *card, BatchSetup *setup, size_t sets, Error *error) {
    return CARD_ARRAY(card, &setup->buckets, sets * setup->buckets_per_set, error) &&
           CARD_ARRAY(card, &setup->side_tables, sets, error);
}

static bool allocate_warps(BatchRoom *room, BatchSetup *setup, int warps, Error *error) {
    Card *card = room->card;
    card_free(card, &setup->saved);
    if (is_analysis(room->config->kind)) {
        card_free(card, &setup->buckets);
        card_free(card, &setup->side_tables);
        if (!allocate_sets(card, setup, (size_t)warps, error)) return false;
    }
    room->warps = warps;
    return card_allocate(card, &setup->saved, (size_t)warps * SAVED_WARP_BYTES, error) &&
           card_queue_fill(card, setup->control, 0, sizeof *setup->control, error);
}

/* A full batch is seldom the last. Another program may have taken the memory since it was measured.
 */
bool batch_room_add_warps(BatchRoom *room, BatchSetup *setup, int requests, Error *error) {
    enum { GROWTH = 4 };
    int wanted = requests >= room->config->width ? room->most_warps
                                                 : max_int(requests, GROWTH * room->warps);
    for (int warps = min_int(wanted, room->most_warps); warps > 0; room->most_warps = warps /= 2)
        if (allocate_warps(room, setup, warps, error)) return true;
    return false;
}

/* With too little memory there are fewer warps, never smaller tables, which would change the
 * results. */
static bool fit_analysis(BatchRoom *room, int resident, double spare_bytes, Error *error) {
    const BatchConfig *config = room->config;
    double fitting = spare_bytes / (set_bytes(config) + SAVED_WARP_BYTES);
    room->most_warps = (int)fmin(fitting, fmin(resident, (double)ANALYSIS_BATCHES * config->width));
    return room->most_warps > 0 || fail(error, TOO_LITTLE_MEMORY);
}

/* The other batches must keep the card full while one waits for its last search and for the host.
 * More games than that would only make each last longer. Fewer if they would not fit. */
static int width_for_games(const BatchConfig *config, int resident, double spare_bytes) {
    const double GAMES_PER_WARP = 1.6;
    /* Samples are taken no faster than they are read, so each batch must fill the card alone. */
    const double SAMPLED_GAMES_PER_WARP = 4 * GAME_BATCHES;
    bool shared = config->table_sets_per_game == SHARED_TABLES;
    double game_bytes = shared ? SAMPLES_PER_SEARCH * sizeof(Record)
                               : config->table_sets_per_game * set_bytes(config);
    double bytes = spare_bytes - (shared ? set_bytes(config) : 0);
    double fitting = fmax(bytes / (game_bytes + SAVED_WARP_BYTES),
                          (bytes - (double)resident * SAVED_WARP_BYTES) / game_bytes);
    double games = fmin(resident * (shared ? SAMPLED_GAMES_PER_WARP : GAMES_PER_WARP), fitting);
    return min_int((int)games / GAME_BATCHES, config->width);
}

static bool fit_games(BatchRoom *room, BatchConfig *config, BatchSetup *setup, int resident,
                      double spare_bytes, Error *error) {
    config->width = width_for_games(config, resident, spare_bytes);
    if (config->width < 1) return fail(error, TOO_LITTLE_MEMORY);
    room->most_warps = min_int(resident, GAME_BATCHES * config->width);
    return allocate_sets(room->card, setup, batch_table_sets(config, 0), error) &&
           allocate_warps(room, setup, room->most_warps, error);
}

/* Requests and results lie in the host's memory: a search takes so long that the bus does not
 * matter. */
static bool allocate_batches(Card *card, BatchDevice *device, BatchSetup *setup, Error *error) {
    const BatchConfig *config = &device->config;
    size_t width = (size_t)config->width, slots = width * (size_t)batch_count(config);
    BatchRequest *requests = NULL;
    Record *scored = NULL;
    if (!PINNED_ARRAY(card, &requests, slots, error) ||
        !PINNED_ARRAY(card, &setup->results, slots * (size_t)config->lines, error) ||
        !PINNED_ARRAY(card, &setup->mail, 1, error))
        return false;
    if (config->teacher && (!CARD_ARRAY(card, &setup->samples, slots * SAMPLES_PER_SEARCH, error) ||
                            !PINNED_ARRAY(card, &scored, slots * SAMPLES_PER_SEARCH, error)))
        return false;
    for (size_t i = 0; i < (size_t)batch_count(config); i++) {
        device->requests[i] = requests + i * width;
        device->results[i] = setup->results + i * width * (size_t)config->lines;
        device->samples[i] = scored ? scored + i * width * SAMPLES_PER_SEARCH : NULL;
    }
    device->cancelled = &setup->mail->cancelled;
    setup->requests = requests;
    setup->width = (uint32_t)width;
    return true;
}

bool batch_room_open(BatchRoom *room, Card *card, int resident, BatchDevice *device,
                     BatchSetup *setup, Error *error) {
    BatchConfig *config = &device->config;
    *room = (BatchRoom){.card = card, .config = config};
    size_t spare = 0;
    if ((config->teacher &&
         !card_upload(card, &room->teacher, config->teacher, sizeof(Teacher), error)) ||
        !upload_geometry(card, &setup->geometry, error) ||
        !upload_starting_histories(card, &setup->starting_histories, error) ||
        !upload_networks(card, config->networks, config->network_count, &setup->networks, error) ||
        !CARD_ARRAY(card, &setup->control, 1, error) ||
        !card_spare_bytes(card, config->gpu_memory_mb, &spare, error))
        return false;
    bool fits = is_analysis(config->kind)
                    ? fit_analysis(room, resident, (double)spare, error)
                    : fit_games(room, config, setup, resident, (double)spare, error);
    return fits && allocate_batches(card, device, setup, error);
}
