/* Counts the last two plies, making only the moves whose replies cannot be forecast. */
#pragma once

#include "perft/rules/forecast.h"

enum { MAX_CAPTURES = 8 * MAX_PIECES_PER_SIDE };

/* Captures wait for one loop at the end, which keeps the threads of a GPU in step. */
typedef struct Captures {
    BoardMove *moves;
    int count;
} Captures;

COUNTING void add_captures(Captures *captures, unsigned from, Bitboard targets) {
    while (targets)
        captures->moves[captures->count++] = (BoardMove)board_move(from, pop_square(&targets), 0);
}

COUNTING void add_pawn_captures(Captures *captures, Bitboard targets, int offset) {
    while (targets) {
        unsigned to = pop_square(&targets);
        captures->moves[captures->count++] = (BoardMove)board_move(to - (unsigned)offset, to, 0);
    }
}

COUNTING int cost_of(const Forecast *f, Bitboard squares) {
    return count_bits(squares & f->cost[0]) + 2 * count_bits(squares & f->cost[1]) +
           4 * count_bits(squares & f->cost[2]);
}

COUNTING int cost_at(const Forecast *f, unsigned square) {
    return (int)((f->cost[0] >> square & 1) + 2 * (f->cost[1] >> square & 1) +
                 4 * (f->cost[2] >> square & 1));
}

/* Once our piece has left its square, they lose the victim's moves and gain the recaptures. */
COUNTING int replies_to_capture(const Attacks *a, const Board *board, int us, const Forecast *f,
                                unsigned move) {
    unsigned from = board_move_from(move), to = board_move_to(move);
    Bitboard victim = bit_at(to), occupied = board_occupied(board) ^ bit_at(from);
    Bitboard knight = a->knight[to], diagonal = diagonal_attacks(a, to, occupied);
    Bitboard straight = straight_attacks(a, to, occupied);
    Bitboard recapturers = (knight & board->knights) | (diagonal & board->diagonal) |
                           (straight & board->straight) | (a->pawn[us][to] & board->pawns);
    Bitboard push = shift(victim, forward(!us)) & ~occupied;
    Bitboard lost = push | (shift(push & relative_rank(!us, 2), forward(!us)) & ~occupied) |
                    (a->pawn[!us][to] & occupied);
    if (!(victim & board->pawns)) lost = victim & board->knights ? knight : 0;
    if (victim & board->diagonal) lost |= diagonal;
    if (victim & board->straight) lost |= straight;
    return f->replies + cost_at(f, from) - BASE_COST + count_bits(recapturers & f->free) -
           count_bits(lost & ~board->by_colour[!us]);
}

/* The lines through `from` along which a quiet move has no forecast. */
COUNTING Bitboard shared_lines(const Attacks *a, const Forecast *f, unsigned kind, unsigned from) {
    Bitboard bit = bit_at(from), lines = 0;
    if (kind & AS_ROOK && f->shared_rank & bit) lines |= RANK_1_SQUARES << (from & 56);
    if ((kind & AS_ROOK || kind == AS_KING) && f->shared_file & bit)
        lines |= FILE_A_SQUARES << (from & 7);
    if (kind & AS_BISHOP && f->shared_rising & bit) lines |= a->rising[from];
    if (kind & AS_BISHOP && f->shared_falling & bit)
        lines |= a->rays[from].diagonal ^ a->rising[from];
    return lines;
}

/* The replies to those of a piece's quiet moves that have a forecast. Its others are listed. */
COUNTING int settle_piece(const Attacks *a, const Board *board, int us, const Forecast *f,
                          unsigned kind, unsigned from, Bitboard targets, Captures *captures,
                          MoveWindow *unsure) {
    Bitboard avoid = f->unsure;
    if (kind == AS_KING) avoid |= f->unsure_king;
    if (kind & AS_KNIGHT) avoid |= f->unsure_knight;
    if (kind & AS_BISHOP) avoid |= f->unsure_diagonal;
    if (kind & AS_ROOK) avoid |= f->unsure_straight;
    Bitboard sure = avoid & bit_at(from) ? 0 : targets & ~avoid;
    Bitboard prey = sure & board->by_colour[!us];
    Bitboard quiet = sure & ~prey & ~shared_lines(a, f, kind, from);
    add_captures(captures, from, prey);
    add_moves(unsure, from, targets ^ prey ^ quiet, kind);
    return count_bits(quiet) * (f->replies + cost_at(f, from)) - cost_of(f, quiet);
}

COUNTING int settle_pieces(const Attacks *a, const Board *board, const Restraints *restraints,
                           int us, const Forecast *f, unsigned kind, Captures *captures,
                           MoveWindow *unsure) {
    int replies = 0;
    for (Bitboard rest = movable_pieces(board, restraints, us, kind); rest;) {
        unsigned from = pop_square(&rest);
        Bitboard targets = piece_targets(a, board, restraints, kind, from);
        replies += settle_piece(a, board, us, f, kind, from, targets, captures, unsure);
    }
    return replies;
}

COUNTING int settle_pawns(const Attacks *a, const Board *board, const Restraints *restraints,
                          int us, const Forecast *f, Captures *captures, MoveWindow *unsure) {
    int up = forward(us);
    PawnTargets to = pawn_targets(board, restraints, us);
    Bitboard avoid = f->unsure | f->unsure_pawn | home_rank(!us), stuck = avoid | f->shared_file;
    Bitboard takeable = shift(pawn_attacks(board->pawns & board->by_colour[!us], !us), up);
    Bitboard pushes = to.pushes & ~avoid & ~shift(stuck, up);
    Bitboard double_steps = to.double_steps & ~avoid & ~shift(stuck, 2 * up) & ~takeable;
    avoid |= f->screens;
    Bitboard east = to.east & ~avoid & ~shift(avoid, up + EAST);
    Bitboard west = to.west & ~avoid & ~shift(avoid, up + WEST);
    add_pawn_captures(captures, east, up + EAST);
    add_pawn_captures(captures, west, up + WEST);
    PawnTargets rest = {to.pushes ^ pushes, to.double_steps ^ double_steps, to.east ^ east,
                        to.west ^ west};
    list_pawn_moves(a, board, us, rest, unsure);
    return count_bits(pushes | double_steps) * f->replies - cost_of(f, pushes | double_steps) +
           cost_of(f, shift(pushes, -up)) + cost_of(f, shift(double_steps, -2 * up));
}

/* The leaves two plies down, except those below the moves added to `unsure`. */
COUNTING int settle_moves(const Attacks *a, const Board *board, int us, MoveWindow *unsure) {
    BoardMove room[MAX_CAPTURES];
    Captures captures = {room, 0};
    Forecast f = forecast_replies(a, board, !us);
    Restraints restraints = find_restraints(a, board, us);
    unsigned king = board->king[us];
    /* Rays that were weighed stop at our king, and leave out pinned pieces. */
    Bitboard again = f.attacked & bit_at(king) ? ~0ULL : ~f.free;
    Bitboard attacked = f.attacked | king_danger(a, board, us, again);
    add_moves(unsure, king, castling_rooks(a, board, &restraints, us, attacked), AS_CASTLING);
    int leaves = settle_piece(a, board, us, &f, AS_KING, king, king_targets(a, board, us, attacked),
                              &captures, unsure);
    leaves += settle_pawns(a, board, &restraints, us, &f, &captures, unsure);
    leaves += settle_pieces(a, board, &restraints, us, &f, AS_KNIGHT, &captures, unsure);
    leaves += settle_pieces(a, board, &restraints, us, &f, AS_BISHOP, &captures, unsure);
    leaves += settle_pieces(a, board, &restraints, us, &f, AS_ROOK, &captures, unsure);
    leaves += settle_pieces(a, board, &restraints, us, &f, AS_QUEEN, &captures, unsure);
    ROLLED
    for (int i = 0; i < captures.count; i++)
        leaves += replies_to_capture(a, board, us, &f, room[i]);
    return leaves;
}

COUNTING int count_replies(const Attacks *a, const Board *board, int us, unsigned move) {
    Board after = board_after(board, us, move);
    return count_moves(a, &after, !us);
}
