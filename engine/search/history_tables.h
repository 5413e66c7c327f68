/* The layout of the histories, and the keys that index them. */
#pragma once

#include "engine/board/move.h"

/* A position's structure is four small keys in one word: of the pawns, of White's other pieces, of
 * Black's, and of the minor pieces with the kings. */
enum { PAWN_PART, WHITE_PART, BLACK_PART, MINOR_PART, STRUCTURE_PARTS };
enum { STRUCTURE_BITS = 14, STRUCTURE_STRIDE = 16 };

SHARED Key structure_part(int part, Key zobrist) {
    return zobrist & ((1ULL << STRUCTURE_BITS) - 1) << STRUCTURE_STRIDE * part;
}

SHARED Key structure_share(int psq, Key zobrist) {
    int type = psq_type(psq);
    Key share = structure_part(type == PAWN ? PAWN_PART : WHITE_PART + psq_colour(psq), zobrist);
    bool minor = type == KNIGHT || type == BISHOP || type == KING;
    return minor ? share | structure_part(MINOR_PART, zobrist) : share;
}

/* Corrections go by those parts, and by the last move together with the second or the fourth last.
 */
enum { MOVE_PART = STRUCTURE_PARTS, FAR_MOVE_PART, CORRECTION_PARTS };

enum { HISTORY_LIMIT = 8192, QUIET_INDICES = 2 * 4 * 64 * 64 };

/* By side, whether the opponent attacks either square, then to and from. It is never zero. */
SHARED unsigned quiet_index(Move move) {
    unsigned attacks = move / MOVE_FROM_ATTACKED;
    return ((unsigned)piece_colour(move_piece(move)) << 2 | attacks) << 12 |
           (unsigned)move_squares(move);
}

/* What has worked lately. Each value stays within HISTORY_LIMIT. */
typedef struct Histories {
    alignas(16) int16_t quiet[QUIET_INDICES];
    int16_t capture[PSQ_CODES][8];              /* by piece and target, then victim */
    int16_t continuation[PSQ_CODES][PSQ_CODES]; /* by two moves' pieces and targets */
    /* How far searches have come out from the evaluation, by part, its key, and side to move. */
    int16_t correction[CORRECTION_PARTS][1 << STRUCTURE_BITS][2];
} Histories;
