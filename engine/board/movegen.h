/* The legal moves of a position. The CPU's search takes its moves from here too, a kind at a time:
 * engine/search/cpu/moves.h only ranks them. */
#pragma once

#include "engine/board/position.h"

C_LINKAGE_BEGIN

typedef enum MoveKinds {
    MOVES_NOISY = 1, /* captures, and promotions to a queen */
    MOVES_QUIET = 2,
    MOVES_UNDERPROMOTIONS = 4, /* with MOVES_NOISY */
    MOVES_ALL = 7,
} MoveKinds;

typedef struct MoveList {
    int count;
    Move moves[MAX_MOVES];
} MoveList;

/* By short forms, so the search's own flags make no difference. */
static inline bool list_has_move(const MoveList *list, Move move) {
    for (int i = 0; i < list->count; i++)
        if (move_short(list->moves[i]) == move_short(move)) return true;
    return false;
}

/* By short form too. The last move takes its place. */
static inline void list_remove_move(MoveList *list, Move move) {
    for (int i = 0; i < list->count; i++)
        if (move_short(list->moves[i]) == move_short(move))
            list->moves[i] = list->moves[--list->count];
}

/* Writes the legal moves of these kinds for the pieces on `movers`, and returns how many. */
int generate_moves(const Position *position, MoveKinds kinds, Bitboard movers, Move *moves);

/* For each type of the side to move, the squares from which it would attack the other king. */
void checking_squares(const Position *position, Bitboard squares[TYPE_COUNT]);

/* The same as generate_moves, for quiet moves to these squares by pieces other than the king. */
int generate_quiet_moves_to(const Position *position, const Bitboard targets[TYPE_COUNT],
                            Move *moves);

void legal_moves(const Position *position, MoveList *list);

/* The legal move with this short form, or MOVE_NONE. */
Move find_legal_move(const Position *position, Move short_move);

C_LINKAGE_END
