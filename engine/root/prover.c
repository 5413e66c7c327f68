#include "engine/root/prover.h"

#include "engine/search/params.h"

enum {
    WINNING_PERMILLE = 900,
    /* The main search's nodes for each of the prover's. */
    NODES_WHEN_WINNING = 8,
    NODES_OTHERWISE = 32,
};

/* What was no mate after one game's moves may be one after another's. */
static void forget(Prover *prover) {
    memset(prover->buckets, 0, sizeof prover->buckets);
    memset(&prover->searcher.histories, 0, sizeof(Histories));
    prover->has_searched = false;
}

void prover_begin(Prover *prover, const Network *network) {
    if (prover->has_searched) forget(prover);
    prover->params = params_exact();
    prover->params.table_cutoffs = true;
    prover->table = (Table){prover->buckets, PROVER_BUCKETS, 0};
    prover->plies = 1;
    prover->under_way = false;
    searcher_begin(&prover->searcher, network, &prover->params, &prover->table);
}

static void start_root_search(Prover *prover, const Root *root) {
    RootSearch *search = &prover->root_search;
    search->moves = root->moves;
    root_search_aim(search, root, &prover->params, prover->plies);
    search->deepening.window =
        (Window){.alpha = mate_in(prover->plies) - 1, .beta = SCORE_INFINITE};
    for (int i = 0; i < root->proved_count; i++)
        list_remove_move(&search->moves, root->lines[i].line.moves[0]);
    root_search_start_board(search, root, &prover->searcher.search.board);
    prover->under_way = prover->has_searched = true;
}

static bool could_improve_a_line(const Prover *prover, const Root *root) {
    return root->lines[root->line_count - 1].score < mate_in(prover->plies);
}

void prover_run(Prover *prover, Root *root, int most_plies, int64_t most_nodes) {
    Searcher *searcher = &prover->searcher;
    while (prover->plies <= most_plies && could_improve_a_line(prover, root)) {
        if (!prover->under_way) start_root_search(prover, root);
        if (search_within_limits(searcher, root, most_nodes) != PHASE_RETURN) return;
        prover->under_way = false;
        int score = searcher->search.score;
        if (score >= mate_in(prover->plies))
            root_take_mate(root, score, &searcher_first_level(searcher)->line);
        else
            prover->plies += 2;
    }
}

/* A game that is still in the balance has better uses for its time. */
void prover_take_turn(Prover *prover, Root *root, uint64_t other_nodes) {
    Chances chances = chances_of_score(&root->game.position, root->lines[0].score);
    bool winning = chances.win >= WINNING_PERMILLE;
    if (!winning && root->limits->clock_ms != NO_LIMIT) return;
    prover_run(prover, root, root->depth,
               (int64_t)other_nodes / (winning ? NODES_WHEN_WINNING : NODES_OTHERWISE));
}
