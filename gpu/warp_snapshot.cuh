/* Putting a node on a warp's empty stack, and saving one for other warps. Include the lanes first.
 */
#pragma once

#include "gpu/warp_board.cuh"

#include "engine/core/search.h"

/* It begins as two levels do. */
struct alignas(128) Snapshot {
    Frame frame;
    Rights rights;
    Bitboard occupied;
    Key key;
    Frame caller;
    alignas(128) uint32_t men[TEAM_SIZE];
    /* The accumulators are an ancestor's if the node was not evaluated. */
    uint32_t labels[TEAM_SIZE];
    uint4 sums[2 * LANE_CHUNKS][TEAM_SIZE];
    uint32_t earlier[FIFTY_MOVE_PLIES];
};
static_assert(offsetof(Snapshot, caller) == sizeof(Level), "the second level is the caller's");
static_assert(offsetof(Job, rights) == offsetof(Level, rights), "a job begins as a level does");
static_assert(offsetof(Job, earlier) <= 4 * TEAM_SIZE, "its head is a word to a lane");

/* The levels at SHARED_HEIGHT and FIRST_HEIGHT, a word to a lane. */
WORKER uint32_t *level_words(const Board *board) {
    return (uint32_t *)board->shared->levels;
}

/* Takes the top node from words that the first lanes hold. */
WORKER void unpack_level(Board *board, int height, uint32_t word) {
    board->height = height;
    team_sync();
    if (team_lane() < LEVEL_WORDS) level_words(board)[height * LEVEL_WORDS + team_lane()] = word;
    team_sync();
    load_top_level(board);
}

/* `nearest` is this lane's of the first TEAM_SIZE, which the caller asked for early. Tags beyond
 * the fifty-move counter are never compared, so lanes need not hold back. */
template <typename Load>
WORKER void restore_tags(Board *board, const uint32_t *earlier, uint32_t nearest, Load load) {
    *tag_at(board, 1 + team_lane()) = nearest;
    KEEP_LOOP
    for (int base = TEAM_SIZE; base < board_fifty(board); base += TEAM_SIZE) {
        int index = base + team_lane();
        uint32_t tag = load(&earlier[min_int(index, FIFTY_MOVE_PLIES - 1)]);
        if (index < FIFTY_MOVE_PLIES) *tag_at(board, 1 + index) = tag;
    }
    tag_top(board);
}

/* The job may lie across the bus, so its head and its nearest tags are asked for together. */
WORKER void board_start_job(Board *board, const Job *job) {
    uint32_t word = load_mail((const uint32_t *)job + team_lane());
    uint32_t tag = load_mail(&job->earlier[team_lane()]);
    unpack_level(board, FIRST_HEIGHT, word);
    uint32_t pair = lanes_read(word, (int)(offsetof(Job, men) / 4) + team_lane() / 2);
    board->man = pair >> team_lane() % 2 * 16 & 0xffff;
    board->place = place_of(board->geometry, board->man, board->place.rights);
    restore_tags(board, job->earlier, tag, [](const uint32_t *place) { return load_mail(place); });
    board_empty_slots(board);
}

WORKER void board_share(Board *board, Snapshot *snapshot) {
    store_top_level(board);
    team_sync();
    store_fresh((uint32_t *)snapshot + team_lane(), level_words(board)[team_lane() ^ LEVEL_WORDS]);
    store_fresh(&snapshot->men[team_lane()], board->man);
    const LaneAccumulators *own = &board->own->accumulators;
    store_fresh(&snapshot->labels[team_lane()], own->labels[board->slot]);
    FOR_EACH (c, 2 * LANE_CHUNKS)
        store_fresh(&snapshot->sums[c][team_lane()], own->sums[board->slot][c]);
    FOR_TEAM (i, board_fifty(board)) store_fresh(&snapshot->earlier[i], *tag_at(board, 1 + i));
    board->height = SHARED_HEIGHT;
    team_sync();
}

WORKER void board_join(Board *board, const Snapshot *snapshot, const Frame *frame) {
    const void *source = team_lane() < FRAME_WORDS ? (const void *)frame : snapshot;
    uint32_t word = load_fresh((const uint32_t *)source + team_lane());
    uint32_t tag = load_fresh(&snapshot->earlier[team_lane()]);
    board->man = load_fresh(&snapshot->men[team_lane()]);
    uint32_t label = load_fresh(&snapshot->labels[team_lane()]);
    uint4 sums[2 * LANE_CHUNKS];
    FOR_EACH (c, 2 * LANE_CHUNKS) sums[c] = load_fresh(&snapshot->sums[c][team_lane()]);
    board->slot = 0;
    board->own->accumulators.labels[0] = label;
    FOR_EACH (c, 2 * LANE_CHUNKS) board->own->accumulators.sums[0][c] = sums[c];
    unpack_level(board, SHARED_HEIGHT, word);
    restore_tags(board, snapshot->earlier, tag,
                 [](const uint32_t *place) { return load_fresh(place); });
}
