/* A node to be searched elsewhere: plain data without pointers. */
#pragma once

#include "engine/board/cuckoo.h"
#include "engine/search/frame.h"

/* Side to move, castling rights, en-passant square and fifty-move counter in one word. */
typedef union Rights {
    uint32_t packed; /* so that nvcc copies a word, not bytes */
    struct {
        unsigned castling : 16; /* files of White's rooks, then of Black's */
        unsigned fifty : 8;
        unsigned en_passant : 7;
        unsigned side : 1;
    };
} Rights;

SHARED unsigned castling_files(Bitboard home_squares) {
    return (unsigned)(home_squares & RANK_1_SQUARES) | (unsigned)(home_squares >> 56) << 8;
}

SHARED Bitboard castling_squares(unsigned files) {
    return (files & RANK_1_SQUARES) | (Bitboard)(files >> 8) << 56;
}

/* How many earlier positions could still be repeated, at this fifty-move counter. */
SHARED int remembered_plies(int fifty) {
    return min_int(fifty, FIFTY_MOVE_PLIES);
}

typedef struct Job {
    alignas(128) Frame frame;
    Rights rights;
    alignas(16) uint16_t pieces[2][MAX_PIECES_PER_SIDE]; /* each king first; zero for none */
    /* [0] is one ply ago; `rights.fifty` of them count. Meeting one again is a draw. */
    uint32_t earlier[FIFTY_MOVE_PLIES];
} Job;

/* The answer to a job that was searched on its own. */
typedef struct JobOutcome {
    int16_t score;
    uint16_t move;
    uint32_t nodes;
} JobOutcome;
