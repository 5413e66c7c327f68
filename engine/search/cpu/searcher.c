#include "engine/search/cpu/searcher.h"

#include "engine/support/memory.h"

#include <limits.h>

Searcher *searcher_create(void) {
    return allocate_zeroed(sizeof(Searcher));
}

void searcher_go_alone(Searcher *searcher) {
    searcher->search.histories = &searcher->histories;
    searcher->search.shared_corrections = NULL;
    table_sync_begin(searcher_table_sync(searcher), (Table){0});
}

void searcher_begin(Searcher *searcher, const Network *network, const SearchParams *params,
                    const Table *table) {
    Search *s = &searcher->search;
    s->params = params;
    s->table = table;
    s->floor = FIRST_HEIGHT;
    s->serial_depth = NEVER_SPLIT;
    s->costly_rules = true;
    board_use_network(&s->board, network);
    s->board.root_moves = NULL;
    s->board.deepest_ply = 0;
    s->board.tablebases = NULL;
    searcher_go_alone(searcher);
    long_store(&s->board.tablebase_hits, 0);
    long_store(&searcher->nodes, 0);
}

void searcher_join(Searcher *searcher, const Searcher *leader) {
    const Search *s = &leader->search;
    searcher_begin(searcher, s->board.network, s->params, s->table);
    searcher->search.histories = s->histories;
    searcher->search.board.tablebases = s->board.tablebases;
    table_sync_begin(searcher_table_sync(searcher), s->board.table_sync.mirror);
}

/* Flattened so that the steps become one loop, as they do in a kernel. */
__attribute__((flatten)) Phase searcher_run(Searcher *searcher, Phase phase, int nodes) {
    searcher->search.until_pause = nodes;
    phase = search_run(&searcher->search, phase);
    long_store(&searcher->nodes,
               searcher->nodes + (uint64_t)(nodes - searcher->search.until_pause));
    return phase;
}

JobOutcome searcher_run_job(Searcher *searcher, const Job *job) {
    uint64_t before = searcher->nodes;
    board_start_job(&searcher->search.board, job);
    while (searcher_run(searcher, PHASE_ENTER, INT_MAX) != PHASE_RETURN) {
    }
    return (JobOutcome){.score = (int16_t)searcher->search.score,
                        .move = searcher_first_level(searcher)->frame.best_move,
                        .nodes = (uint32_t)(searcher->nodes - before)};
}
