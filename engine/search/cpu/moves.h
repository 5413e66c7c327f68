/* The top node's moves on the CPU, as a set that the picker takes from. Each kind is generated
 * only when it is asked for. It implements engine/search/moves.h. */
#pragma once

#include "engine/search/history.h"
#include "engine/search/moves.h"

static inline Bitboard attacks_of_type(const Position *position, int colour, int type) {
    Bitboard attacks = 0, pieces = position_pieces(position, colour, type);
    if (type == PAWN)
        return colour == WHITE ? files_beside(pieces) << 8 : files_beside(pieces) >> 8;
    while (pieces)
        attacks |= piece_attacks(make_piece(colour, type), pop_lowest_bit(&pieces),
                                 position_occupied(position));
    return attacks;
}

static inline Bitboard moves_attacks(const Board *board, int colour) {
    Bitboard attacks = 0;
    for (int type = PAWN; type <= KING; type++)
        attacks |= attacks_of_type(&board->top->position, colour, type);
    return attacks;
}

static inline void find_threats(Level *level) {
    const Position *position = &level->position;
    int them = !position->side;
    Bitboard *cheaper = level->attacked_by_cheaper;
    cheaper[KNIGHT] = cheaper[BISHOP] = attacks_of_type(position, them, PAWN);
    cheaper[ROOK] = cheaper[BISHOP] | attacks_of_type(position, them, KNIGHT) |
                    attacks_of_type(position, them, BISHOP);
    cheaper[QUEEN] = cheaper[ROOK] | attacks_of_type(position, them, ROOK);
    cheaper[PAWN] = cheaper[KING] = 0;
    level->attacked = cheaper[QUEEN] | attacks_of_type(position, them, QUEEN) |
                      tables.king[position_king(position, them)];
}

static inline bool moves_face_threat(Board *board) {
    Level *level = board->top;
    find_threats(level);
    Bitboard threatened = 0;
    for (int type = KNIGHT; type <= QUEEN; type++)
        threatened |= level->attacked_by_cheaper[type] & level->position.by_type[type];
    return (threatened & level->position.by_colour[level->position.side]) != 0;
}

static inline void moves_generate(Board *board, bool all_moves) {
    Level *level = board->top;
    if (all_moves) find_threats(level);
    level->all_moves = all_moves;
    level->ranked.count = NOT_GENERATED;
    level->quiets_ranked = false;
    level->named = level->deferred_count = 0;
}

static inline Move moves_take(Board *board, int squares) {
    Level *level = board->top;
    MoveKinds kinds = level->all_moves ? MOVES_ALL : MOVES_NOISY;
    Move *moves = level->ranked.moves;
    int count =
        generate_moves(&level->position, kinds, square_bit(move_from((Move)squares)), moves);
    for (int i = 0; i < count; i++) {
        if (move_squares(moves[i]) != squares) continue;
        level->named = squares;
        return moves[i];
    }
    return MOVE_NONE;
}

static inline bool was_named(const Level *level, Move move) {
    return move_squares(move) == level->named;
}

static inline void rank_move(RankedMoves *ranked, Move move, uint32_t rank) {
    ranked->keys[ranked->count] = rank << 16 | (uint32_t)ranked->count;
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
static inline uint32_t noisy_rank(Move move) {
    int victim = move_promotion(move) ? QUEEN : move_victim(move);
    return (uint32_t)(victim * 8 - piece_type(move_piece(move)));
}

static inline Move moves_take_noisy(Board *board) {
    Level *level = board->top;
    RankedMoves *ranked = &level->ranked;
    if (ranked->count == NOT_GENERATED) {
        int count = generate_moves(&level->position, MOVES_NOISY, ~0ULL, ranked->moves);
        ranked->count = 0;
        for (int i = 0; i < count; i++) {
            Move move = ranked->moves[i];
            if (!was_named(level, move)) rank_move(ranked, move, noisy_rank(move));
        }
    }
    return take_best(ranked);
}

static inline void moves_rank_quiets(Board *board, Histories *histories, const SearchParams *params,
                                     bool only_checks) {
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
        int type = piece_type(move_piece(move));
        bool wanted = !only_checks || targets[type] >> move_to(move) & 1;
        Threats threats = {level->attacked, level->attacked_by_cheaper[type]};
        if (wanted && !was_named(level, move))
            rank_move(ranked, move, quiet_rank(histories, params, &level->frame, move, threats));
    }
}

static inline Move moves_take_quiet(Board *board, Histories *histories,
                                    const SearchParams *params) {
    (void)histories;
    (void)params;
    return take_best(&board->top->ranked);
}

static inline void moves_defer(Board *board, Move move) {
    board->top->deferred[board->top->deferred_count++] = move;
}

static inline void moves_recall_deferred(Board *board) {
    Level *level = board->top;
    level->ranked.count = 0;
    for (int i = 0; i < level->deferred_count; i++)
        rank_move(&level->ranked, level->deferred[i], noisy_rank(level->deferred[i]));
}

static inline Move moves_verify(const Board *board, Move move) {
    const Level *level = board->top;
    if (level->frame.ply == 0 && board->root_moves && !list_has_move(board->root_moves, move))
        return MOVE_NONE;
    if (move_is_quiet(move)) move |= attack_flags(move, level->attacked);
    return position_gives_check(&level->position, move) ? move | MOVE_GIVES_CHECK : move;
}
