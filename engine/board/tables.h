/* Attack sets and Zobrist keys: constant once `tables_init` has run. */
#pragma once

#include "engine/board/cuckoo.h"
#include "engine/support/philox.h"

C_LINKAGE_BEGIN

#define ZOBRIST_SEED 0x526f6f6b657279ULL

typedef enum LineKind {
    LINE_RANK,
    LINE_FILE,
    LINE_DIAGONAL,
    LINE_ANTIDIAGONAL,
    LINE_KINDS
} LineKind;

typedef struct Tables {
    Key zobrist[PSQ_CODES]; /* by psq; the key of no piece is zero */
    Bitboard pawn[2][64], knight[64], king[64];
    Bitboard lines[64][LINE_KINDS]; /* through a square, without it */
    Bitboard between[64][64];       /* strictly between two squares of one line */
    Bitboard through[64][64];       /* the whole line through two squares */
    Bitboard across[8][64];         /* [file][inner occupancy]: reached files, on every rank */
    Bitboard along[8][64];          /* [rank][inner occupancy]: reached squares of the a-file */
    CuckooTable cuckoo;
} Tables;

extern Tables tables;

/* Call once, before anything else in the engine. `fill` draws the Zobrist keys. */
void tables_init(RandomFill *fill);

/* Sliders use kindergarten bitboards: a multiplication gathers a line's six inner squares into the
 * top six bits, which index 8 KB of tables. With the 2.3 MB of perft's magic bitboards instead,
 * `rookery bench --depth 9` takes about 8% more CPU time (median of 31 alternating runs, Zen 3). */
static inline unsigned inner_files(Bitboard line_occupancy) {
    return (unsigned)(line_occupancy * (FILE_A_SQUARES << 1) >> 58);
}

static inline unsigned inner_ranks(Bitboard a_file_occupancy) {
    const Bitboard c2_to_h7 = 0x0080402010080400ULL;
    return (unsigned)(a_file_occupancy * c2_to_h7 >> 58);
}

static inline Bitboard attacks_across(int square, LineKind kind, Bitboard occupied) {
    Bitboard line = tables.lines[square][kind];
    return tables.across[file_of(square)][inner_files(occupied & line)] & line;
}

static inline Bitboard bishop_attacks(int square, Bitboard occupied) {
    return attacks_across(square, LINE_DIAGONAL, occupied) |
           attacks_across(square, LINE_ANTIDIAGONAL, occupied);
}

static inline Bitboard rook_attacks(int square, Bitboard occupied) {
    unsigned index = inner_ranks(occupied >> file_of(square) & FILE_A_SQUARES);
    return attacks_across(square, LINE_RANK, occupied) | tables.along[rank_of(square)][index]
                                                             << file_of(square);
}

static inline Bitboard piece_attacks(int piece, int square, Bitboard occupied) {
    switch (piece_type(piece)) {
    case PAWN: return tables.pawn[piece_colour(piece)][square];
    case KNIGHT: return tables.knight[square];
    case BISHOP: return bishop_attacks(square, occupied);
    case ROOK: return rook_attacks(square, occupied);
    case QUEEN: return bishop_attacks(square, occupied) | rook_attacks(square, occupied);
    case KING: return tables.king[square];
    default: return 0;
    }
}

C_LINKAGE_END
