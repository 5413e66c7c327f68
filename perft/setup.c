#include "perft/setup.h"

#include "perft/magics.h"

#include <pthread.h>

static Attacks attacks;

static Bitboard blocking_squares(int type, int square) {
    Bitboard files = (FILE_A_SQUARES | FILE_A_SQUARES << FILE_H) & ~tables.lines[square][LINE_FILE];
    Bitboard ranks = BACK_RANK_SQUARES & ~tables.lines[square][LINE_RANK];
    return piece_attacks(type, square, 0) & ~files & ~ranks;
}

static Magic fill_slider(int type, int square, uint64_t factor, int bits, Bitboard *table) {
    Magic magic = {blocking_squares(type, square), factor};
    Bitboard occupied = 0;
    do {
        table[magic_index(magic, (unsigned)square, occupied, bits)] =
            piece_attacks(type, square, occupied);
        occupied = (occupied - magic.blockers) & magic.blockers; /* the next subset */
    } while (occupied);
    return magic;
}

static Castling describe_castling(int king, int rook) {
    return (Castling){.path = (uint32_t)castling_path(king, rook),
                      .way = (uint32_t)rank_span(king, castling_king_target(king, rook))};
}

static Approaches find_approaches(int king, bool may_castle) {
    Bitboard squares = tables.king[king];
    if (may_castle)
        squares |= rank_span(king, square_at(FILE_C, rank_of(king))) |
                   rank_span(king, square_at(FILE_G, rank_of(king)));
    Approaches approaches = {0};
    while (squares) {
        int square = pop_lowest_bit(&squares);
        approaches.diagonal |= bishop_attacks(square, 0);
        approaches.straight |= rook_attacks(square, 0);
        approaches.knight |= tables.knight[square];
    }
    return approaches;
}

static void build_attacks(void) {
    Attacks *a = &attacks;
    for (int square = 0; square < 64; square++) {
        a->bishop_magic[square] =
            fill_slider(BISHOP, square, BISHOP_FACTORS[square], BISHOP_INDEX_BITS, a->bishop);
        a->rook_magic[square] =
            fill_slider(ROOK, square, ROOK_FACTORS[square], ROOK_INDEX_BITS, a->rook);
        a->rays[square] = (Rays){bishop_attacks(square, 0), rook_attacks(square, 0)};
        a->rising[square] = tables.lines[square][LINE_DIAGONAL];
        a->pawn[WHITE][square] = tables.pawn[WHITE][square];
        a->pawn[BLACK][square] = tables.pawn[BLACK][square];
        a->knight[square] = tables.knight[square];
        a->king[square] = tables.king[square];
        a->approaches[false][square] = find_approaches(square, false);
        a->approaches[true][square] = find_approaches(square, true);
        a->castling[square] = describe_castling(square / 8, square % 8);
        for (int other = 0; other < 64; other++)
            a->between[square * 64 + other] = tables.between[square][other];
    }
}

const Attacks *perft_attacks(void) {
    static pthread_once_t built = PTHREAD_ONCE_INIT;
    pthread_once(&built, build_attacks);
    return &attacks;
}

Board board_from_position(const Position *position) {
    Board board = {
        .by_colour = {position->by_colour[WHITE], position->by_colour[BLACK]},
        .pawns = position->by_type[PAWN],
        .knights = position->by_type[KNIGHT],
        .diagonal = position_diagonal_sliders(position),
        .straight = position_straight_sliders(position),
        .rights = position->castling,
        .king = {(uint32_t)position_king(position, WHITE),
                 (uint32_t)position_king(position, BLACK)},
    };
    if (position->en_passant != NO_EN_PASSANT) board.rights |= square_bit(position->en_passant);
    return position->side == WHITE ? board : board_mirrored(&board);
}
