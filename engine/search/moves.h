/* The interface of a move set: the moves of a board's top node, which the picker takes one by one.
 * A function that takes a move returns MOVE_NONE when there is none.
 *
 * MOVES_HEADER names the file that defines them, if it is not the CPU's. */
#pragma once

#include "engine/search/board.h"

/* The squares that this side attacks. It may be asked at any time. */
WORKER Bitboard moves_attacks(const Board *board, int colour);

/* Is a piece of the side to move attacked by a cheaper one? Only before `moves_generate`. */
WORKER bool moves_face_threat(Board *board);

WORKER void moves_generate(Board *board, bool all_moves);

/* The move between these squares, if there is one. Only before any other is taken. */
WORKER Move moves_take(Board *board, int squares);

WORKER Move moves_take_noisy(Board *board);

/* Only after every noisy move was taken. It may be called again, to keep only the direct checks. */
WORKER void moves_rank_quiets(Board *board, Histories *histories, const SearchParams *params,
                              bool only_checks);

WORKER Move moves_take_quiet(Board *board, Histories *histories, const SearchParams *params);
WORKER void moves_defer(Board *board, Move move);

/* The deferred moves become the whole set. */
WORKER void moves_recall_deferred(Board *board);

/* MOVE_NONE if the move may not be played, or else the move with all the search's flags. */
WORKER Move moves_verify(const Board *board, Move move);

#ifdef MOVES_HEADER
#include MOVES_HEADER
#else
#include "engine/search/cpu/moves.h"
#endif
