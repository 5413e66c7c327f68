/* A warp serves the requests of batches, one after another, until its launch ends. */
#pragma once

#include "engine/batch/search.h"
#include "gpu/warp_search.cuh"

enum { REQUEST_NAP_NANOSECONDS = 20000 };

enum WarpStage : uint32_t { WARP_NEEDS_TICKET, WARP_WAITING, WARP_SEARCHING, WARP_SUSPENDED };

/* What a warp is working on. It lies in shared memory, since the search wants every register. */
struct Assignment {
    BatchMemory memory;
    uint32_t warp; /* its number */
    WarpStage stage;
    uint32_t ticket;
    uint32_t batch, batch_size;
    uint32_t slot;         /* of the request, among those of all batches */
    uint32_t launch_start; /* by the clock */
};

/* What a warp keeps between launches. It starts as zero. */
struct SavedWorker {
    BatchRequest request;
    Assignment assignment;
    SavedBoard board;
};
static_assert(sizeof(SavedWorker) <= SAVED_WARP_BYTES, "the host allocates enough");

/* A warp's view of a launch. */
struct BatchWarp {
    const BatchSetup *setup;
    uint32_t index;
    Assignment *assignment;
    SearchParams *params; /* for a copy of a player's, which every node reads */
    WarpMemory *shared;
    LaneMemory *own;
};

WORKER SavedWorker *saved_worker(const BatchWarp *warp) {
    return (SavedWorker *)warp->setup->saved + warp->assignment->warp;
}

WORKER void warp_zero(void *memory, uint32_t bytes) {
    FOR_TEAM (i, (int)(bytes / sizeof(uint4))) ((uint4 *)memory)[i] = uint4{0, 0, 0, 0};
    team_sync();
}

/* Many loads are under way at once, or each would be waited for. */
WORKER void copy_move_histories(Histories *to, const Histories *from) {
    enum { AT_ONCE = 8, STRIDE = AT_ONCE * TEAM_SIZE };
    enum { CHUNKS = offsetof(Histories, correction) / sizeof(uint4) };
    static_assert(CHUNKS % STRIDE == 0, "no lane runs past them");
    KEEP_LOOP
    for (int base = 0; base < CHUNKS; base += STRIDE) {
        uint4 chunks[AT_ONCE];
        int first = base + team_lane();
        FOR_EACH (i, AT_ONCE) chunks[i] = load_fresh((const uint4 *)from + first + i * TEAM_SIZE);
        FOR_EACH (i, AT_ONCE) ((uint4 *)to)[first + i * TEAM_SIZE] = chunks[i];
    }
}

WORKER bool launch_is_over(const BatchWarp *warp) {
    const BatchSetup *setup = warp->setup;
    return team_load(&setup->control->ended_launch) == (uint32_t)setup->launch ||
           has_lasted(warp->assignment->launch_start, setup->nanoseconds);
}

WORKER void end_launch(const BatchSetup *setup) {
    if (team_leads()) word_store(&setup->control->ended_launch, (uint32_t)setup->launch);
    team_sync();
}

/* Of the batches that any warp has begun. Lanes may disagree. */
WORKER int unfinished_requests(const BatchSetup *setup) {
    const BatchControl *control = setup->control;
    return (int)(word_load(&control->known_tickets) - word_load(&control->finished_tickets));
}

WORKER void take_ticket(const BatchWarp *warp) {
    team_set(&warp->assignment->ticket, team_add(&warp->setup->control->next_ticket, 1));
    team_set(&warp->assignment->stage, WARP_WAITING);
}

/* False if the ticket's request has not been posted. Of the warps that wait, only the first in line
 * asks across the bus. */
WORKER bool fetch_request(const BatchWarp *warp, uint32_t ticket) {
    const BatchSetup *setup = warp->setup;
    if ((int32_t)(ticket - team_load(&setup->control->known_tickets)) > 0) return false;
    uint64_t posted = mail_load(&setup->mail->posted[team_lane() % MAX_BATCHES]);
    uint32_t own_index = ticket - (uint32_t)posted, own_size = (uint32_t)(posted >> 32);
    uint32_t holders = lanes_ballot(own_index < own_size);
    if (!holders) return false;
    /* The host may post between two lanes' loads, so another lane can have the batch before. */
    int holder = highest_bit32(holders), batch = holder % MAX_BATCHES;
    uint32_t index = lanes_read(own_index, holder), size = lanes_read(own_size, holder);
    uint32_t slot = (uint32_t)batch * setup->width + index;
    mail_acquire();
    if (team_leads()) {
        if (index == 0) word_store(&setup->control->known_tickets, ticket + size);
        warp->assignment->stage = WARP_SEARCHING;
        warp->assignment->batch = (uint32_t)batch;
        warp->assignment->batch_size = size;
        warp->assignment->slot = slot;
    }
    uint64_t *copy = (uint64_t *)&saved_worker(warp)->request;
    FOR_TEAM (i, (int)(sizeof(BatchRequest) / sizeof *copy))
        copy[i] = mail_load((const uint64_t *)&setup->requests[slot] + i);
    team_sync();
    return true;
}

/* False when the launch ends first, as it does once every posted request is finished. */
WORKER bool await_request(const BatchWarp *warp) {
    uint32_t ticket = warp->assignment->ticket;
    while (!fetch_request(warp, ticket)) {
        if (team_load(&warp->setup->control->finished_tickets) == ticket) end_launch(warp->setup);
        if (launch_is_over(warp)) return false;
        nap(REQUEST_NAP_NANOSECONDS);
    }
    return true;
}

/* The last request of a batch ends the launch, which wakes the host and shows it the results. */
WORKER void report_request(const BatchWarp *warp) {
    const BatchSetup *setup = warp->setup;
    uint32_t batch = warp->assignment->batch, *finished = &setup->control->finished[batch];
    team_add(&setup->control->finished_tickets, 1);
    if (team_add(finished, 1) + 1 < warp->assignment->batch_size) return;
    if (team_leads()) {
        word_store(finished, 0);
        mail_store(&setup->mail->finished_in[batch], setup->launch);
    }
    end_launch(setup);
}

/* Made afresh for each use, so that none of it takes a register during the search. */
template <BatchKind KIND> WORKER BatchWorker worker_of(const BatchWarp *warp, Search *s) {
    const BatchSetup *setup = warp->setup;
    size_t first_result =
        (size_t)warp->assignment->slot * (KIND == BATCH_MULTIPV ? setup->lines : 1);
    return BatchWorker{KIND,
                       s,
                       &warp->assignment->memory,
                       &saved_worker(warp)->request,
                       setup->results + first_result,
                       setup->stop,
                       &setup->mail->cancelled};
}

/* A game names its tables, network and parameters. Analysis has the warp's own tables, and reads
 * the kernel's constants. The reduction puts the set's number into a uniform register. */
template <BatchKind KIND>
WORKER void prepare_search(const BatchWarp *warp, Search *s, Table *table) {
    const bool analysis = is_analysis(KIND);
    const BatchSetup *setup = warp->setup;
    const BatchRequest *request = &saved_worker(warp)->request;
    const WarpNetwork *network = setup->networks + (analysis ? 0 : team_follow(request->network));
    uint32_t set = lanes_or(analysis ? warp->index : request->tables);
    *table = Table{setup->buckets + (size_t)set * setup->buckets_per_set, setup->buckets_per_set,
                   analysis ? 0 : team_follow(request->age)};
    if (!analysis) warp_copy(warp->params, &request->params);
    s->params = analysis ? &setup->params : warp->params;
    s->histories = &setup->side_tables[set].histories;
    /* Sampling has one set for all games, which is too small a cache. */
    s->board.has_evals = KIND != BATCH_SAMPLING;
    s->board.evals = &setup->side_tables[set].evals;
    warp_board_begin(&s->board, setup->geometry, network, &setup->lockstep, warp->shared,
                     warp->own);
    /* They cost an H200 a ninth of its speed in analysis, and gain about 100 Elo in searches of
     * 4,000 nodes from clear tables. A sample only needs to be quick. */
    s->costly_rules = KIND != BATCH_SAMPLING;
    s->table = table;
    if (KIND == BATCH_SAMPLING)
        s->samples = setup->samples + (size_t)warp->assignment->slot * SAMPLES_PER_SEARCH;
}

template <BatchKind KIND> WORKER void clear_for_request(const BatchSetup *setup, const Search *s) {
    if (KIND == BATCH_SAMPLING) warp_zero(s->samples, SAMPLES_PER_SEARCH * sizeof(Record));
    if (s->table->age != 0) return;
    warp_zero(s->table->buckets, s->table->bucket_count * sizeof(Bucket));
    static_assert(offsetof(SideTables, histories) == 0, "the rest follows them");
    copy_move_histories(s->histories, setup->starting_histories);
    warp_zero(s->histories->correction, sizeof(SideTables) - offsetof(Histories, correction));
}

/* False if the launch ends first. */
template <BatchKind KIND> WORKER bool serve_request(const BatchWarp *warp) {
    WarpStage *stage = &warp->assignment->stage;
    Search s = {};
    Table table;
    prepare_search<KIND>(warp, &s, &table);
    if (*stage != WARP_SUSPENDED) {
        if (is_analysis(KIND) && is_cancelled(&warp->setup->mail->cancelled)) return true;
        clear_for_request<KIND>(warp->setup, &s);
        BatchWorker worker = worker_of<KIND>(warp, &s);
        request_begin(&worker);
    }
    KEEP_LOOP
    for (;;) {
        BatchWorker worker = worker_of<KIND>(warp, &s);
        if (*stage != WARP_SUSPENDED && !request_open_root(&worker)) return true;
        team_sync();
        if (*stage == WARP_SUSPENDED) board_resume(&s.board, &saved_worker(warp)->board);
        team_sync();
        board_note_busy_warps(&s.board, unfinished_requests(warp->setup));
        RootProgress progress;
        do progress = request_search_root(&worker, NODES_BETWEEN_LOOKS);
        while (progress == ROOT_PAUSED && !launch_is_over(warp));
        team_set(stage, progress == ROOT_PAUSED ? WARP_SUSPENDED : WARP_SEARCHING);
        if (progress == ROOT_PAUSED) break;
        board_leave_search(&s.board);
        worker = worker_of<KIND>(warp, &s);
        request_close_root(&worker, progress == ROOT_FINISHED);
    }
    board_suspend(&s.board, &saved_worker(warp)->board);
    return false;
}

/* Every launch gets each warp a little further, however soon it ends. */
template <BatchKind KIND>
WORKER void warp_serve_batches(const BatchSetup *setup, uint32_t index, Assignment *assignment,
                               SearchParams *params, WarpMemory *shared, LaneMemory *own) {
    const BatchWarp warp = {setup, index, assignment, params, shared, own};
    warp_copy(assignment, &((SavedWorker *)setup->saved)[index].assignment);
    team_set(&assignment->warp, index);
    team_set(&assignment->launch_start, nanoseconds_now());
    if (assignment->stage == WARP_NEEDS_TICKET) take_ticket(&warp);
    KEEP_LOOP
    do {
        if (assignment->stage == WARP_WAITING && !await_request(&warp)) break;
        if (!serve_request<KIND>(&warp)) break;
        report_request(&warp);
        take_ticket(&warp);
    } while (!launch_is_over(&warp));
    warp_copy(&saved_worker(&warp)->assignment, assignment);
}
