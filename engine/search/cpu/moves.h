/* The top node's moves on the CPU, as a set that the picker takes from. Each kind is generated
 * only when it is asked for. It implements engine/search/moves.h. */
#pragma once

#include "engine/search/history.h"
#include "engine/search/moves.h"

static inline void moves_generate(Board *board, bool all_moves) {
    Level *level = board->top;
    level->all_moves = all_moves;
    level->ranked.count = NOT_GENERATED;
    level->quiets_ranked = false;
    level->named_count = level->deferred_count = 0;
    level->named[0] = level->named[1] = 0;
}

static inline Move moves_take(Board *board, int squares) {
    Level *level = board->top;
    if (squares == level->named[0]) return MOVE_NONE;
    MoveKinds kinds = level->ranked.count == NOT_GENERATED ? MOVES_NOISY : 0;
    if (level->all_moves) kinds |= MOVES_QUIET;
    Move *moves = level->ranked.moves;
    int count =
        generate_moves(&level->position, kinds, square_bit(move_from((Move)squares)), moves);
    for (int i = 0; i < count; i++) {
        if (move_squares(moves[i]) != squares) continue;
        level->named[level->named_count++] = squares;
        return moves[i];
    }
    return MOVE_NONE;
}

static inline bool was_named(const Level *level, Move move) {
    return move_squares(move) == level->named[0] || move_squares(move) == level->named[1];
}

static inline void rank_move(RankedMoves *ranked, Move move, int score) {
    ranked->keys[ranked->count] = (uint32_t)(score - INT16_MIN) << 16 | (uint32_t)ranked->count;
    ranked->moves[ranked->count++] = move;
}

static inline Move take_best(RankedMoves *ranked) {
    if (!ranked->count) return MOVE_NONE;
    uint32_t best = 0;
    for (int i = 0; i < ranked->count; i++) best = ranked->keys[i] > best ? ranked->keys[i] : best;
    uint32_t index = best & UINT16_MAX;
    Move move = ranked->moves[index];
    ranked->moves[index] = ranked->moves[--ranked->count];
    ranked->keys[index] = (ranked->keys[ranked->count] & ~(uint32_t)UINT16_MAX) | index;
    return move;
}

/* The most valuable victim by the cheapest piece; a promotion counts as taking a queen. */
static inline int noisy_score(Move move) {
    return (move_promotion(move) ? QUEEN : move_victim(move)) * 8 - piece_type(move_piece(move));
}

static inline Move moves_take_noisy(Board *board) {
    Level *level = board->top;
    RankedMoves *ranked = &level->ranked;
    if (ranked->count == NOT_GENERATED) {
        int count = generate_moves(&level->position, MOVES_NOISY, ~0ULL, ranked->moves);
        ranked->count = 0;
        for (int i = 0; i < count; i++) {
            Move move = ranked->moves[i];
            if (!was_named(level, move)) rank_move(ranked, move, noisy_score(move));
        }
    }
    return take_best(ranked);
}

static inline void moves_rank_quiets(Board *board, Histories *histories, bool only_checks) {
    Level *level = board->top;
    RankedMoves *ranked = &level->ranked;
    Bitboard targets[TYPE_COUNT];
    if (only_checks) checking_squares(&level->position, targets);
    int count = ranked->count;
    if (!level->quiets_ranked)
        count = only_checks ? generate_quiet_moves_to(&level->position, targets, ranked->moves)
                            : generate_moves(&level->position, MOVES_QUIET, ~0ULL, ranked->moves);
    level->quiets_ranked = true;
    ranked->count = 0;
    for (int i = 0; i < count; i++) {
        Move move = ranked->moves[i];
        bool wanted = !only_checks || targets[piece_type(move_piece(move))] >> move_to(move) & 1;
        if (wanted && !was_named(level, move))
            rank_move(ranked, move, quiet_score(histories, &level->frame, move));
    }
}

static inline Move moves_take_quiet(Board *board, Histories *histories) {
    (void)histories;
    return take_best(&board->top->ranked);
}

static inline void moves_defer(Board *board, Move move) {
    board->top->deferred[board->top->deferred_count++] = move;
}

static inline void moves_recall_deferred(Board *board) {
    Level *level = board->top;
    level->ranked.count = 0;
    for (int i = 0; i < level->deferred_count; i++)
        rank_move(&level->ranked, level->deferred[i], noisy_score(level->deferred[i]));
}

static inline Move moves_verify(const Board *board, Move move) {
    const Level *level = board->top;
    if (level->frame.ply == 0 && board->root_moves && !list_has_move(board->root_moves, move))
        return MOVE_NONE;
    return position_gives_check(&level->position, move) ? move | MOVE_GIVES_CHECK : move;
}
