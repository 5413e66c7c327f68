/* A position on a warp. Each lane holds one piece or zero: White's in lanes 0-15, Black's in 16-31,
 * the kings first. One ballot then answers a question about every piece. */
#pragma once

#include "engine/search/job.h"
#include "engine/search/team.h"
#include "gpu/warp_tables.h"

/* What every lane knows of the position, beside its own piece. */
struct Place {
    Rights rights;
    Bitboard occupied;
    Key key;
};

WORKER int lane_half() {
    return team_lane() >> 4;
}

WORKER uint32_t side_lanes(int colour) {
    return 0xffffU << HALF_WARP * colour;
}

WORKER int king_square(uint32_t psq, int colour) {
    return psq_square((int)lanes_read(psq, colour * HALF_WARP));
}

WORKER Bitboard lanes_or_squares(Bitboard squares) {
    return (Bitboard)lanes_or((uint32_t)(squares >> 32)) << 32 | lanes_or((uint32_t)squares);
}

/* The squares of the pieces that lanes pass; zero is no piece. */
WORKER Bitboard squares_of(uint32_t psq) {
    return lanes_or_squares((Bitboard)(psq != 0) << psq_square((int)psq));
}

WORKER bool psq_attacks(const WarpGeometry *geometry, uint32_t psq, int square, Bitboard occupied) {
    uint32_t index = (uint32_t)square * 64 + (uint32_t)psq_square((int)psq);
    bool in_reach = load_constant(&geometry->reach[0][0] + index) >> psq_piece((int)psq) & 1;
    return in_reach & !(load_constant(&geometry->between[0][0] + index) & occupied);
}

/* The lanes whose pieces attack the other side's king. */
WORKER uint32_t king_attackers(const WarpGeometry *geometry, uint32_t psq, Bitboard occupied) {
    return lanes_ballot(psq_attacks(geometry, psq, king_square(psq, !lane_half()), occupied));
}

WORKER uint32_t psq_after(uint32_t psq, MoveEffect effect) {
    if (psq == (uint32_t)effect.lifted) return (uint32_t)effect.placed;
    return psq == (uint32_t)effect.removed ? (uint32_t)effect.added : psq;
}

WORKER uint32_t king_attackers_after(const WarpGeometry *geometry, uint32_t psq, Move move) {
    psq = psq_after(psq, move_effect(move));
    return king_attackers(geometry, psq, squares_of(psq));
}

WORKER Key zobrist(const WarpGeometry *geometry, int code) {
    return load_constant(geometry->zobrist + (uint32_t)code);
}

WORKER Key lanes_xor_keys(Key own) {
    return (Key)lanes_xor((uint32_t)(own >> 32)) << 32 | lanes_xor((uint32_t)own);
}

WORKER Key castling_key(const WarpGeometry *geometry, unsigned files) {
    Key key = 0;
    KEEP_LOOP
    for (; files; files &= ~(1U << highest_bit32(files))) {
        int bit = highest_bit32(files);
        key ^= zobrist(geometry, CASTLING_KEYS + square_at(bit & 7, (bit >> 3) * 7));
    }
    return key;
}

WORKER Place place_of(const WarpGeometry *geometry, uint32_t psq, Rights rights) {
    Key key = lanes_xor_keys(zobrist(geometry, (int)psq));
    key ^= castling_key(geometry, rights.castling) ^
           zobrist(geometry, EN_PASSANT_KEYS + (int)rights.en_passant) ^
           zobrist(geometry, rights.side ? (int)BLACK_TO_MOVE_KEY : 0);
    return Place{rights, squares_of(psq), key};
}

/* Can `side` legally take the pawn that has just passed this square? */
WORKER bool can_capture_en_passant(const WarpGeometry *geometry, uint32_t psq, int side,
                                   int square) {
    int pawn = make_piece(side, PAWN);
    bool capturer = psq_attacks(geometry, psq, square, 0) && psq_piece((int)psq) == pawn;
    KEEP_LOOP
    for (uint32_t lanes = lanes_ballot(capturer); lanes; lanes &= ~(1U << highest_bit32(lanes))) {
        int from = psq_square((int)lanes_read(psq, highest_bit32(lanes)));
        Move capture = make_move(pawn, from, square, PAWN) | MOVE_EN_PASSANT;
        if (!(king_attackers_after(geometry, psq, capture) & side_lanes(!side))) return true;
    }
    return false;
}

/* Brings the place up to date with a move or MOVE_NULL. `psq` is already as the move leaves it. */
WORKER void place_play(Place *place, const WarpGeometry *geometry, uint32_t psq, Move move,
                       MoveEffect effect) {
    Rights *rights = &place->rights;
    place->occupied = squares_of(psq);
    place->key ^= zobrist(geometry, effect.lifted) ^ zobrist(geometry, effect.placed) ^
                  zobrist(geometry, effect.removed) ^ zobrist(geometry, BLACK_TO_MOVE_KEY);
    if (rights->en_passant) place->key ^= zobrist(geometry, EN_PASSANT_KEYS + rights->en_passant);
    rights->en_passant = NO_EN_PASSANT;
    rights->side = !rights->side;
    rights->fifty = move == MOVE_NULL || move_resets_fifty(move) ? 0 : rights->fifty + 1;
    if (rights->castling && move != MOVE_NULL) {
        unsigned spoilt = rights->castling & castling_files(move_spoils_castling(move));
        if (spoilt) place->key ^= castling_key(geometry, spoilt) ^ zobrist(geometry, effect.added);
        rights->castling ^= spoilt;
    }
    int passed = behind_pawn(move_to(move));
    if (move_is_double_step(move) && can_capture_en_passant(geometry, psq, rights->side, passed)) {
        rights->en_passant = (unsigned)passed;
        place->key ^= zobrist(geometry, EN_PASSANT_KEYS + passed);
    }
}
