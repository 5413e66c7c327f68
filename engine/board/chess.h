/* Squares, pieces and the rules that need no board representation. */
#pragma once

#include "engine/support/portable.h"

typedef uint64_t Bitboard; /* bit 0 is a1, bit 7 is h1, bit 63 is h8 */
typedef uint64_t Key;

enum { WHITE, BLACK };
enum { NO_TYPE, PAWN, KNIGHT, BISHOP, ROOK, QUEEN, KING, TYPE_COUNT };
enum { FILE_A, FILE_B, FILE_C, FILE_D, FILE_E, FILE_F, FILE_G, FILE_H };

enum {
    NO_PIECE = 0,
    NO_EN_PASSANT = 0, /* a1 can never be an en-passant square */
    MAX_PIECES_PER_SIDE = 16,
    MAX_MOVES = 416,        /* fifteen queens with 27 moves each, and the king */
    FIFTY_MOVE_PLIES = 100, /* without a capture or pawn move */
    PSQ_CODES = 1024,
};

#define FILE_A_SQUARES 0x0101010101010101ULL
#define RANK_1_SQUARES 0xffULL
#define BACK_RANK_SQUARES 0xff000000000000ffULL
#define DARK_SQUARES 0xaa55aa55aa55aa55ULL

SHARED int file_of(int square) {
    return square & 7;
}

SHARED int rank_of(int square) {
    return square >> 3;
}

SHARED int square_at(int file, int rank) {
    return rank * 8 + file;
}

SHARED int king_distance(int a, int b) {
    return max_int(abs_int(file_of(a) - file_of(b)), abs_int(rank_of(a) - rank_of(b)));
}

SHARED int manhattan_distance(int a, int b) {
    return abs_int(file_of(a) - file_of(b)) + abs_int(rank_of(a) - rank_of(b));
}

SHARED int centre_distance(int square) {
    return max_int(3 - file_of(square), file_of(square) - 4) +
           max_int(3 - rank_of(square), rank_of(square) - 4);
}

SHARED Bitboard square_bit(int square) {
    return 1ULL << square;
}

SHARED Bitboard home_rank(int colour) {
    return RANK_1_SQUARES << (56 * colour);
}

/* The squares one step to the left and right of these. */
SHARED Bitboard files_beside(Bitboard squares) {
    return (squares & ~FILE_A_SQUARES) >> 1 | (squares & ~(FILE_A_SQUARES << FILE_H)) << 1;
}

SHARED int make_piece(int colour, int type) {
    return colour << 3 | type;
}

SHARED int piece_colour(int piece) {
    return piece >> 3;
}

SHARED int piece_type(int piece) {
    return piece & 7;
}

/* 1, 3, 3, 5, 9, and a king that outweighs any of them. */
SHARED int pawns_worth(int type) {
    return (int)(0x0f953310U >> 4 * type & 15);
}

/* A psq is the code of a piece on its square. It indexes Zobrist keys, network rows and histories,
 * and within one colour a smaller code is a cheaper piece. Zero is no piece. */
SHARED int make_psq(int piece, int square) {
    return piece << 6 | square;
}

SHARED int psq_square(int psq) {
    return psq & 63;
}

SHARED int psq_piece(int psq) {
    return psq >> 6;
}

SHARED int psq_type(int psq) {
    return psq >> 6 & 7;
}

SHARED int psq_colour(int psq) {
    return psq >> 9;
}

/* The rest of a position's key uses codes that no piece has. */
enum { CASTLING_KEYS = 7 << 6, EN_PASSANT_KEYS = 15 << 6, BLACK_TO_MOVE_KEY = 8 << 6 };

/* The pawn that an en-passant capture removes, and the square that a double step passes. */
SHARED int behind_pawn(int square) {
    return square ^ 8;
}

/* Castling is written as king takes own rook, which is unambiguous in Chess960 too. */
SHARED int castling_king_target(int king, int rook) {
    return square_at(rook > king ? FILE_G : FILE_C, rank_of(king));
}

SHARED int castling_rook_target(int king, int rook) {
    return square_at(rook > king ? FILE_F : FILE_D, rank_of(king));
}

/* Both squares, which share a rank, and all between them. */
SHARED Bitboard rank_span(int a, int b) {
    return (2ULL << max_int(a, b)) - square_bit(min_int(a, b));
}

/* The squares that must be empty before castling. */
SHARED Bitboard castling_path(int king, int rook) {
    Bitboard walked = rank_span(king, castling_king_target(king, rook)) |
                      rank_span(rook, castling_rook_target(king, rook));
    return walked & ~(square_bit(king) | square_bit(rook));
}

/* With only kings and these minor pieces left, can no series of moves give mate? */
SHARED bool minors_cannot_mate(Bitboard knights, Bitboard bishops) {
    Bitboard minors = knights | bishops;
    if (!(minors & (minors - 1))) return true;
    return !knights && (!(bishops & DARK_SQUARES) || !(bishops & ~DARK_SQUARES));
}
