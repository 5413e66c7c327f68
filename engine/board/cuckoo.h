/* Finding the one move between two positions from their keys alone, by the cuckoo table of Marcel
 * van Kervinck. It holds each move of a piece other than a pawn across an empty board, once for
 * both directions. */
#pragma once

#include "engine/board/chess.h"

/* Repetitions are found by the top half of the key. */
SHARED uint32_t repetition_tag(Key key) {
    return (uint32_t)(key >> 32);
}

enum { CUCKOO_SLOTS = 4096 }; /* for the 1,834 moves of one colour */

typedef struct CuckooTable {
    uint32_t tags[2][CUCKOO_SLOTS];  /* by colour: how the move changes a repetition tag */
    Bitboard paths[2][CUCKOO_SLOTS]; /* the squares that it passes over */
} CuckooTable;

/* A move stands in one of two slots. */
SHARED uint32_t cuckoo_slot(uint32_t change, bool second) {
    return (second ? change >> 16 : change) % CUCKOO_SLOTS;
}

SHARED bool cuckoo_has_move(const CuckooTable *table, int side, uint32_t change,
                            Bitboard occupied) {
    const uint32_t *tags = table->tags[side];
    uint32_t slot = cuckoo_slot(change, tags[cuckoo_slot(change, false)] != change);
    return tags[slot] == change && !(table->paths[side][slot] & occupied);
}
