#include "tests/unit/reference.h"

#include "engine/board/movegen.h"
#include "engine/eval/score.h"

#include <stdlib.h>

/* Once is enough if that was in the tree or at its root. */
static bool is_repeated(const Game *game, int ply) {
    for (int i = 0; i < game->known && i < ply; i++)
        if (game->earlier[i] == game->position.key) return true;
    return game_occurrences(game, game->position.key) >= 3;
}

static int by_victim(const void *a, const void *b) {
    return move_victim(*(const Move *)b) - move_victim(*(const Move *)a);
}

// NOLINTNEXTLINE(misc-no-recursion): being recursive is what makes it a second opinion
static int negamax(const Network *network, const Game *game, int alpha, int beta, int depth,
                   int ply) {
    const Position *position = &game->position;
    MoveList list;
    legal_moves(position, &list);
    if (!list.count && position->checkers) return mated_in(ply);
    if (ply > 0 && (is_repeated(game, ply) || position->fifty >= FIFTY_MOVE_PLIES ||
                    position_has_insufficient_material(position)))
        return SCORE_DRAW;

    int best = list.count ? -SCORE_INFINITE : SCORE_DRAW;
    if (depth <= 0 && !position->checkers) {
        best = network_evaluate(network, position);
        list.count = generate_moves(position, MOVES_NOISY, ~0ULL, list.moves);
    }
    qsort(list.moves, (size_t)list.count, sizeof(Move), by_victim);
    for (int i = 0; i < list.count && best < beta; i++) {
        Game child = *game;
        game_play(&child, list.moves[i]);
        best = max_int(best,
                       -negamax(network, &child, -beta, -max_int(alpha, best), depth - 1, ply + 1));
    }
    return best;
}

int reference_score(const Network *network, const Game *game, int depth) {
    return negamax(network, game, -SCORE_INFINITE, SCORE_INFINITE, depth, 0);
}

int reference_move_score(const Network *network, const Game *game, Move move, int depth) {
    Game child = *game;
    game_play(&child, move);
    return -negamax(network, &child, -SCORE_INFINITE, SCORE_INFINITE, depth - 1, 1);
}

bool reference_move_beats(const Network *network, const Game *game, Move move, int depth, int bar) {
    Game child = *game;
    game_play(&child, move);
    return -negamax(network, &child, -bar - 1, -bar, depth - 1, 1) > bar;
}
