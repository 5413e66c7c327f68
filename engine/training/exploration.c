#include "engine/training/exploration.h"

#include "engine/board/movegen.h"

/* A chance is one in so many, at each ply. */
enum {
    OPENING_MOVES = 10,
    OPENING_RANDOM_CHANCE = 4,
    LATER_RANDOM_CHANCE = 20,
    UNUSUAL_MOVE_CHANCE = 4,
    MOST_DRAWS = 8,
    UNSOUND_OPENING_SCORE = 350,
    UNSOUND_OPENING_CHANCE = 4,
    WINNING_SCORE = 500,
    WINNING_CHANCE = 20,
    CRUSHING_SCORE = 900,
    CRUSHING_CHANCE = 6,
    SHUFFLING_PLIES = 24,
    SHUFFLING_CHANCE = 10,
    ENDING_PIECES = 10,
    ENDING_CHANCE = 20,
    /* New starts cover the smallest endings better than long games do. */
    SMALL_ENDING_PIECES = 4,
    SMALL_ENDING_CHANCE = 3,
};

static bool by_chance(Philox *random, int chance) {
    return philox_below(random, (uint32_t)chance) == 0;
}

static bool is_opening(const Position *position) {
    return position->move_number <= OPENING_MOVES;
}

static bool gives_up(const Searched *searched, Philox *random) {
    const Position *position = &searched->game->position;
    int lead = abs_int(searched->result->score);
    int pieces = count_bits(position_occupied(position));
    if (pieces <= SMALL_ENDING_PIECES) return by_chance(random, SMALL_ENDING_CHANCE);
    if (is_opening(position) && lead > UNSOUND_OPENING_SCORE)
        return by_chance(random, UNSOUND_OPENING_CHANCE);
    if (lead > CRUSHING_SCORE) return by_chance(random, CRUSHING_CHANCE);
    if (position->fifty > SHUFFLING_PLIES) return by_chance(random, SHUFFLING_CHANCE);
    if (pieces <= ENDING_PIECES) return by_chance(random, ENDING_CHANCE);
    return lead > WINNING_SCORE && by_chance(random, WINNING_CHANCE);
}

/* Castling, a move of a pawn on files c to f, or a bishop's or knight's first. */
static bool is_usual(const Position *position, Move move) {
    int type = piece_type(move_piece(move)), file = file_of(move_from(move));
    if (type == PAWN) return file >= FILE_C && file <= FILE_F;
    bool develops = home_rank(position->side) & square_bit(move_from(move));
    return move & MOVE_CASTLING || ((type == KNIGHT || type == BISHOP) && develops);
}

/* Players try pawn breaks, but they neither hang pieces nor walk their king in the opening. */
static bool is_plausible(const Position *position, Move move, Philox *random) {
    int type = piece_type(move_piece(move));
    if (is_opening(position) && !is_usual(position, move) &&
        (type == KING || !by_chance(random, UNUSUAL_MOVE_CHANCE)))
        return false;
    return type == PAWN || move & MOVE_CASTLING ||
           !position_attackers(position, !position->side, move_to(move),
                               position_occupied(position));
}

Move plausible_move(const Position *position, Philox *random) {
    MoveList list;
    legal_moves(position, &list);
    for (int draw = 0; draw < MOST_DRAWS && list.count; draw++) {
        Move move = list.moves[philox_below(random, (uint32_t)list.count)];
        if (is_plausible(position, move, random)) return move;
    }
    return MOVE_NONE;
}

Move explore(const Searched *searched, Move best, Philox *random) {
    if (gives_up(searched, random)) return MOVE_NONE;
    const Position *position = &searched->game->position;
    int chance = is_opening(position) ? OPENING_RANDOM_CHANCE : LATER_RANDOM_CHANCE;
    if (!move_is_quiet(best) || !by_chance(random, chance)) return best;
    Move move = plausible_move(position, random);
    return move ? move : best;
}
