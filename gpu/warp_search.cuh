/* The shared search, as a warp runs it. Include the lanes first. */
#pragma once

#include "gpu/warp_moves.cuh"
#include "gpu/warp_snapshot.cuh"

#include "engine/core/steps.h"

/* What every searching kernel is given. */
struct SearchSetup {
    SearchParams params;
    Table table;
    Histories *histories;
    const WarpGeometry *geometry;
    const WarpNetwork *network;
};

WORKER void warp_search_begin(Search *s, const SearchSetup *setup, WarpMemory *shared,
                              LaneMemory *own) {
    s->params = &setup->params;
    s->table = &setup->table;
    s->histories = setup->histories;
    s->floor = FIRST_HEIGHT;
    s->serial_depth = NEVER_SPLIT;
    s->until_pause = s->score = 0;
    s->board.shared = shared;
    s->board.own = own;
    s->board.geometry = setup->geometry;
    s->board.network = setup->network;
    s->board.killer = s->board.targets = s->board.saved_heights = 0;
}

/* Searches the node at FIRST_HEIGHT alone. False if `s->until_pause` runs out first. */
WORKER bool warp_search_alone(Search *s) {
    s->floor = FIRST_HEIGHT;
    s->serial_depth = NEVER_SPLIT;
    for (Phase phase = PHASE_ENTER; search_run(s, phase) != PHASE_RETURN; phase = PHASE_RETURN) {
        if (s->until_pause <= 0) return false;
        s->score = board_evaluate(&s->board); /* the stack is full */
    }
    return true;
}

struct Batch {
    const Job *jobs;
    JobOutcome *outcomes;
    uint32_t *next; /* starts at zero */
    uint32_t count;
};

/* Job sizes are heavy-tailed, so warps pull jobs rather than being dealt them. */
WORKER void warp_run_batch(Search *s, const Batch *batch) {
    for (;;) {
        uint32_t index = team_follow(team_leads() ? word_add(batch->next, 1) : 0);
        if (index >= batch->count) return;
        board_start_job(&s->board, &batch->jobs[index]);
        s->until_pause = INT32_MAX;
        warp_search_alone(s);
        if (team_leads())
            batch->outcomes[index] =
                JobOutcome{(int16_t)s->score, (uint16_t)s->board.frame.best_move,
                           (uint32_t)(INT32_MAX - s->until_pause)};
        team_sync();
    }
}
