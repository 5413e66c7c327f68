#include "engine/eval/accumulator.h"

#include <string.h>

static Bitboard changed_squares(const Position *a, const Position *b) {
    Bitboard changed = a->by_colour[WHITE] ^ b->by_colour[WHITE];
    for (int type = PAWN; type <= KING; type++) changed |= a->by_type[type] ^ b->by_type[type];
    return changed;
}

static void list_rows(const Network *network, int view, const Position *position, Bitboard squares,
                      RowList *list) {
    list->count = 0;
    for (Bitboard pieces = squares & position_occupied(position); pieces;) {
        int square = pop_lowest_bit(&pieces);
        list->rows[list->count++] = network->rows[make_psq(position->board[square], square) ^ view];
    }
}

static void empty_the_board(const Network *network, CachedAccumulator *cached) {
    memcpy(cached->accumulator.values, network->biases, sizeof network->biases);
    memset(&cached->position, 0, sizeof cached->position);
    cached->serial = network->serial;
}

static void bring_up_to_date(const Network *network, const NetworkKernels *kernels, int view,
                             CachedAccumulator *cached, const Position *position,
                             Accumulator *copy) {
    RowList added, removed;
    Bitboard changed = changed_squares(&cached->position, position);
    list_rows(network, view, position, changed, &added);
    list_rows(network, view, &cached->position, changed, &removed);
    kernels->refresh(&cached->accumulator, &added, &removed, copy);
    cached->position = *position;
}

void accumulator_refresh(const Network *network, const NetworkKernels *kernels, RefreshCache *cache,
                         const Position *position, int colour, Accumulator *accumulator) {
    int view = view_of(network, position, colour);
    CachedAccumulator *cached = &cache->views[colour][view / PSQ_CODES][file_of(view) != FILE_A];
    if (cached->serial != network->serial) empty_the_board(network, cached);
    bring_up_to_date(network, kernels, view, cached, position, accumulator);
}

int network_evaluate(const Network *network, const Position *position) {
    const NetworkKernels *kernels = network_kernels(0);
    Accumulator accumulators[2];
    for (int colour = WHITE; colour <= BLACK; colour++) {
        CachedAccumulator fresh;
        empty_the_board(network, &fresh);
        bring_up_to_date(network, kernels, view_of(network, position, colour), &fresh, position,
                         &accumulators[colour]);
    }
    return kernels->evaluate(layers_of(network, position), &accumulators[position->side],
                             &accumulators[!position->side]);
}
