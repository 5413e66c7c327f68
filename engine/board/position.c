#include "engine/board/position.h"

static inline void toggle(Position *position, int psq) {
    Bitboard bit = square_bit(psq_square(psq));
    position->by_type[NO_TYPE] ^= bit;
    position->by_type[psq_type(psq)] ^= bit;
    position->by_colour[psq_colour(psq)] ^= bit;
    position->key ^= tables.zobrist[psq];
}

static inline void lift(Position *position, int psq) {
    toggle(position, psq);
    position->board[psq_square(psq)] = NO_PIECE;
}

void position_place(Position *position, int psq) {
    toggle(position, psq);
    position->board[psq_square(psq)] = (uint8_t)psq_piece(psq);
}

static Key castling_key(Bitboard rooks) {
    Key key = 0;
    while (rooks) key ^= tables.zobrist[CASTLING_KEYS + pop_lowest_bit(&rooks)];
    return key;
}

Bitboard position_en_passant_capturers(const Position *position) {
    int us = position->side, target = position->en_passant;
    if (target == NO_EN_PASSANT) return 0;
    Bitboard legal = 0;
    Bitboard after =
        (position_occupied(position) ^ square_bit(behind_pawn(target))) | square_bit(target);
    for (Bitboard pawns = tables.pawn[!us][target] & position_pieces(position, us, PAWN); pawns;) {
        Bitboard pawn = square_bit(pop_lowest_bit(&pawns));
        if (!position_attackers(position, !us, position_king(position, us), after ^ pawn))
            legal |= pawn;
    }
    return legal;
}

/* An en-passant square that nobody can use must not tell two equal positions apart. */
static void settle_en_passant(Position *position) {
    if (!position_en_passant_capturers(position)) position->en_passant = NO_EN_PASSANT;
    position->key ^= tables.zobrist[EN_PASSANT_KEYS + position->en_passant];
}

static inline void find_checkers(Position *position) {
    int us = position->side;
    position->checkers =
        position_attackers(position, !us, position_king(position, us), position_occupied(position));
}

void position_finish_setup(Position *position) {
    position->key ^= castling_key(position->castling);
    if (position->side == BLACK) position->key ^= tables.zobrist[BLACK_TO_MOVE_KEY];
    settle_en_passant(position);
    find_checkers(position);
}

static inline void move_pieces(Position *position, Move move) {
    MoveEffect effect = move_effect(move);
    lift(position, effect.lifted);
    if (effect.removed) lift(position, effect.removed);
    position_place(position, effect.placed);
    if (effect.added) position_place(position, effect.added);
}

void position_play(const Position *before, Move move, Position *after) {
    *after = *before;
    after->key ^= tables.zobrist[BLACK_TO_MOVE_KEY];
    after->key ^= tables.zobrist[EN_PASSANT_KEYS + after->en_passant];
    after->en_passant = NO_EN_PASSANT;
    after->move_number += after->side;
    after->side ^= 1;
    /* No repetition counts across a null move, which is what a fresh counter says. */
    after->fifty = move == MOVE_NULL || move_resets_fifty(move) ? 0 : after->fifty + 1;
    if (move == MOVE_NULL) return;

    move_pieces(after, move);
    Bitboard spoilt = after->castling & move_spoils_castling(move);
    after->castling ^= spoilt;
    after->key ^= castling_key(spoilt);
    if (move_is_double_step(move)) {
        after->en_passant = behind_pawn(move_to(move));
        settle_en_passant(after);
    }
    find_checkers(after);
}

bool position_gives_check(const Position *position, Move move) {
    if (move & (MOVE_CASTLING | MOVE_EN_PASSANT)) {
        Position after;
        position_play(position, move, &after);
        return after.checkers != 0;
    }
    int us = position->side, king = position_king(position, !us);
    int from = move_from(move), to = move_to(move);
    int type = move_promotion(move) ? move_promotion(move) : piece_type(move_piece(move));
    Bitboard occupied = (position_occupied(position) ^ square_bit(from)) | square_bit(to);
    bool may_hit = type == KNIGHT || tables.through[king][to];
    if (may_hit && piece_attacks(make_piece(us, type), to, occupied) & square_bit(king))
        return true;
    return tables.through[king][from] && position_attackers(position, us, king, occupied);
}

bool position_has_insufficient_material(const Position *position) {
    return !(position->by_type[PAWN] | position_straight_sliders(position)) &&
           minors_cannot_mate(position->by_type[KNIGHT], position->by_type[BISHOP]);
}
