/* A search for mates that tries every move. The main search prunes by the evaluation and lets a
 * side pass, so it sees a quiet key or a zugzwang late or never. */
#pragma once

#include "engine/root/root_search.h"
#include "engine/search/cpu/searcher.h"

enum { PROVER_BUCKETS = 1 << 16 };

/* It has a table and histories of its own, which the main search's would only be spoiled by. */
typedef struct Prover {
    Searcher searcher;
    SearchParams params;
    Table table;
    RootSearch root_search;
    int plies;      /* of the mates that it looks for: there is no other one as short */
    bool under_way; /* a root search is paused on the searcher's stack */
    bool has_searched;
    Bucket buckets[PROVER_BUCKETS];
} Prover;

/* Readies it for a new root. */
void prover_begin(Prover *prover, const Network *network);

/* Goes on with the mates of up to `most_plies`, shortest first, until the root has one for each of
 * its lines, its limits end the search, or the prover has had `most_nodes` in all. */
void prover_run(Prover *prover, Root *root, int most_plies, int64_t most_nodes);

/* The same between iterations, for a share of the nodes that this thread has searched otherwise. */
void prover_take_turn(Prover *prover, Root *root, uint64_t other_nodes);
