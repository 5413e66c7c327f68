/* A position with its score, packed for training. See docs/contributing/training.md. */
#pragma once

#include "engine/board/chess.h"

typedef struct Record {
    uint64_t occupied;
    uint32_t pieces[4]; /* four bits each, in rising order of square */
    int16_t score;      /* for the side to move */
    uint16_t move;
    uint16_t ply;
    uint8_t fifty;
    uint8_t flags;
} Record;

enum { RECORD_BLACK_TO_MOVE = 1, RECORD_RESULT_SHIFT = 1, RECORD_IN_CHECK = 8, RECORD_NOISY = 16 };
enum { PIECES_PER_WORD = 8 };

/* A search that is sampled leaves up to this many of its nodes. Unused records are zero. */
enum { SAMPLES_PER_SEARCH = 32 };

/* Where the piece on an occupied square stands among the record's. */
SHARED int record_index(Bitboard occupied, int square) {
    return count_bits(occupied & (square_bit(square) - 1));
}

/* The piece's bits within its word. */
SHARED uint32_t record_nibble(int piece, int index) {
    return (uint32_t)piece << index % PIECES_PER_WORD * 4;
}

SHARED int record_nth_piece(const Record *record, int index) {
    return (int)(record->pieces[index / PIECES_PER_WORD] >> index % PIECES_PER_WORD * 4 & 15);
}

SHARED int record_piece(const Record *record, int square) {
    if (!(record->occupied & square_bit(square))) return NO_PIECE;
    return record_nth_piece(record, record_index(record->occupied, square));
}

SHARED int record_side(const Record *record) {
    return record->flags & RECORD_BLACK_TO_MOVE;
}

SHARED int record_king(const Record *record, int colour) {
    Bitboard rest = record->occupied;
    for (int i = 0; record_nth_piece(record, i) != make_piece(colour, KING); i++) rest &= rest - 1;
    return lowest_bit(rest);
}
