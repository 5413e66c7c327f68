/* Attack sets for counting: by table for one piece, by shifts for many at once.
 *
 * Sliders use magic bitboards here, and not the smaller tables of engine/board/tables.h. With
 * those, perft takes 14% longer for Kiwipete to depth 5, and 7% longer for the starting position to
 * depth 6, although playouts take 15% less time. These are medians of 41 alternating runs on one
 * thread of a Zen 3. The other tables here are filled from the engine's, in a form that a GPU can
 * copy. */
#pragma once

#include "engine/board/chess.h"

/* The counter depends on inlining, to fold its constant colours, directions and kinds. */
#ifdef __CUDACC__
#define COUNTING SHARED
#else
#define COUNTING static inline __attribute__((always_inline))
#endif

enum { BISHOP_INDEX_BITS = 9, ROOK_INDEX_BITS = 12 };
enum { NORTH = 8, EAST = 1, SOUTH = -NORTH, WEST = -EAST };

typedef struct Magic {
    alignas(16) Bitboard blockers; /* the squares that can shorten a ray */
    uint64_t factor;
} Magic;

typedef struct Rays {
    alignas(16) Bitboard diagonal; /* on an empty board */
    Bitboard straight;
} Rays;

/* The squares from which a piece could attack any of some set of squares. */
typedef struct Approaches {
    alignas(32) Bitboard diagonal;
    Bitboard straight, knight;
} Approaches;

/* Sets of files on the home rank. */
typedef struct Castling {
    alignas(8) uint32_t path; /* must be empty */
    uint32_t way;             /* must not be attacked */
} Castling;

/* Holds no pointers, so that a copy works on the GPU. */
typedef struct Attacks {
    Magic bishop_magic[64], rook_magic[64];
    Rays rays[64];
    Bitboard rising[64]; /* the diagonal that runs north-east */
    Bitboard pawn[2][64], knight[64], king[64];
    Approaches approaches[2][64]; /* to where a king may go: [1] with castling rights */
    Castling castling[8 * 8];     /* by the files of king and rook */
    Bitboard between[64 * 64];
    Bitboard bishop[64 << BISHOP_INDEX_BITS], rook[64 << ROOK_INDEX_BITS];
} Attacks;

COUNTING unsigned magic_index(Magic magic, unsigned square, Bitboard occupied, int bits) {
    uint64_t product = (occupied & magic.blockers) * magic.factor;
#ifdef __CUDA_ARCH__
    return __funnelshift_l((unsigned)(product >> 32), square, bits); /* the same, in one step */
#else
    return square << bits | (unsigned)(product >> (64 - bits));
#endif
}

COUNTING Bitboard diagonal_attacks(const Attacks *a, unsigned square, Bitboard occupied) {
    return a->bishop[magic_index(a->bishop_magic[square], square, occupied, BISHOP_INDEX_BITS)];
}

COUNTING Bitboard straight_attacks(const Attacks *a, unsigned square, Bitboard occupied) {
    return a->rook[magic_index(a->rook_magic[square], square, occupied, ROOK_INDEX_BITS)];
}

COUNTING Bitboard squares_between(const Attacks *a, unsigned from, unsigned to) {
    return a->between[from * 64 + to];
}

/* Takes any square out of a set that is not empty. A GPU finds the highest bit sooner. */
COUNTING unsigned pop_square(Bitboard *squares) {
#ifdef __CUDA_ARCH__
    unsigned square;
    asm("{ .reg .pred upper; .reg .b32 low, high, bit;\n"
        "  mov.b64 {low, high}, %1;\n"
        "  setp.ne.u32 upper, high, 0;\n"
        "  selp.b32 bit, high, low, upper;\n"
        "  bfind.u32 %0, bit;\n"
        "  shl.b32 bit, 1, %0;\n"
        "  @upper xor.b32 high, high, bit;\n"
        "  @!upper xor.b32 low, low, bit;\n"
        "  @upper add.u32 %0, %0, 32;\n"
        "  mov.b64 %1, {low, high}; }"
        : "=&r"(square), "+l"(*squares));
    return square;
#else
    return (unsigned)pop_lowest_bit(squares);
#endif
}

COUNTING bool at_most_one(Bitboard squares) {
    return !(squares & (squares - 1));
}

COUNTING int forward(int colour) {
    return colour == WHITE ? NORTH : SOUTH;
}

/* Ranks count from 0 at the colour's own side. */
COUNTING Bitboard relative_rank(int colour, int rank) {
    return RANK_1_SQUARES << 8 * (colour == WHITE ? rank : 7 - rank);
}

/* Wraps round the edges; `step` does not. */
COUNTING Bitboard shift(Bitboard squares, int offset) {
    return squares << max_int(offset, 0) >> max_int(-offset, 0);
}

/* The squares that one step in this direction reaches without wrapping. */
COUNTING Bitboard enterable(int direction) {
    if (file_of(direction) == 0) return ~0ULL;
    return ~(FILE_A_SQUARES << (file_of(direction) == EAST ? FILE_A : FILE_H));
}

COUNTING Bitboard step(Bitboard squares, int direction) {
    return shift(squares, direction) & enterable(direction);
}

/* What all these sliders attack in one direction: a Kogge-Stone fill. */
COUNTING Bitboard slide(Bitboard sliders, Bitboard empty, int direction) {
    Bitboard open = empty & enterable(direction);
    sliders |= open & shift(sliders, direction);
    open &= shift(open, direction);
    sliders |= open & shift(sliders, 2 * direction);
    open &= shift(open, 2 * direction);
    sliders |= open & shift(sliders, 4 * direction);
    return step(sliders, direction);
}

COUNTING Bitboard pawn_attacks(Bitboard pawns, int colour) {
    return step(pawns, forward(colour) + EAST) | step(pawns, forward(colour) + WEST);
}
