/* Counts the legal moves of a board without making them, or lists them. */
#pragma once

#include "perft/rules/legal.h"

enum { PROMOTION_CHOICES = 4 };

COUNTING int count_pawn_moves(const Board *board, const Restraints *restraints, int us) {
    PawnTargets to = pawn_targets(board, restraints, us);
    int moves = count_bits(to.pushes | to.double_steps | to.east) + count_bits(to.west);
    if (board->pawns & board->by_colour[us] & relative_rank(us, 6))
        moves += (PROMOTION_CHOICES - 1) * (count_bits(home_files(to.pushes | to.east, !us)) +
                                            count_bits(home_files(to.west, !us)));
    return moves;
}

COUNTING int count_knight_moves(const Attacks *a, const Board *board, const Restraints *restraints,
                                int us) {
    int moves = 0;
    for (Bitboard rest = board->knights & board->by_colour[us] & ~pin_lines(restraints); rest;)
        moves += count_bits(a->knight[pop_square(&rest)] & restraints->destinations);
    return moves;
}

COUNTING int count_free_slider_moves(const Attacks *a, const Board *board,
                                     const Restraints *restraints, int us) {
    Bitboard free = board->by_colour[us] & ~pin_lines(restraints), occupied = board_occupied(board);
    int moves = 0;
    for (Bitboard rest = board->diagonal & free; rest;)
        moves +=
            count_bits(diagonal_attacks(a, pop_square(&rest), occupied) & restraints->destinations);
    for (Bitboard rest = board->straight & free; rest;)
        moves +=
            count_bits(straight_attacks(a, pop_square(&rest), occupied) & restraints->destinations);
    return moves;
}

/* Pinned sliders are rare, so they are kept out of the loops above. */
COUNTING int count_pinned_slider_moves(const Attacks *a, const Board *board,
                                       const Restraints *restraints, int us) {
    Bitboard diagonal = board->by_colour[us] & board->diagonal & restraints->diagonal_pins;
    Bitboard straight = board->by_colour[us] & board->straight & restraints->straight_pins;
    if (!(diagonal | straight)) return 0;
    int moves = 0;
    while (diagonal)
        moves += count_bits(diagonal_targets(a, board, restraints, pop_square(&diagonal)));
    while (straight)
        moves += count_bits(straight_targets(a, board, restraints, pop_square(&straight)));
    return moves;
}

COUNTING int count_king_moves(const Attacks *a, const Board *board, const Restraints *restraints,
                              int us, Bitboard attacked) {
    return count_bits(king_targets(a, board, us, attacked)) +
           count_bits(castling_rooks(a, board, restraints, us, attacked));
}

COUNTING int count_moves(const Attacks *a, const Board *board, int us) {
    Restraints restraints = find_restraints(a, board, us);
    return count_pawn_moves(board, &restraints, us) +
           count_bits(en_passant_capturers(a, board, us)) +
           count_knight_moves(a, board, &restraints, us) +
           count_free_slider_moves(a, board, &restraints, us) +
           count_pinned_slider_moves(a, board, &restraints, us) +
           count_king_moves(a, board, &restraints, us, king_danger(a, board, us, ~0ULL));
}

/* A window on a list of moves: it keeps those numbered 0 to `capacity` - 1. With `count` starting
 * below zero, a list longer than the room for it is read in several passes. */
typedef struct MoveWindow {
    BoardMove *moves;
    int capacity, count;
} MoveWindow;

COUNTING void add_move(MoveWindow *window, unsigned move) {
    if ((unsigned)window->count < (unsigned)window->capacity)
        window->moves[window->count] = (BoardMove)move;
    window->count++;
}

COUNTING void add_moves(MoveWindow *window, unsigned from, Bitboard targets, unsigned kind) {
    while (targets) add_move(window, board_move(from, pop_square(&targets), kind));
}

COUNTING void add_pawn_moves(MoveWindow *window, Bitboard targets, int offset, unsigned kind) {
    while (targets) {
        unsigned to = pop_square(&targets);
        add_move(window, board_move(to - (unsigned)offset, to, kind));
    }
}

COUNTING void add_promotions(MoveWindow *window, Bitboard targets, int offset) {
    while (targets) {
        unsigned to = pop_square(&targets), from = to - (unsigned)offset;
        add_move(window, board_move(from, to, AS_KNIGHT));
        add_move(window, board_move(from, to, AS_BISHOP));
        add_move(window, board_move(from, to, AS_ROOK));
        add_move(window, board_move(from, to, AS_QUEEN));
    }
}

COUNTING void list_pawn_moves(const Attacks *a, const Board *board, int us, PawnTargets to,
                              MoveWindow *window) {
    int up = forward(us);
    Bitboard last = home_rank(!us);
    add_pawn_moves(window, to.pushes & ~last, up, AS_PAWN);
    add_pawn_moves(window, to.double_steps, 2 * up, AS_DOUBLE_STEP);
    add_pawn_moves(window, to.east & ~last, up + EAST, AS_PAWN);
    add_pawn_moves(window, to.west & ~last, up + WEST, AS_PAWN);
    if ((to.pushes | to.east | to.west) & last) {
        add_promotions(window, to.pushes & last, up);
        add_promotions(window, to.east & last, up + EAST);
        add_promotions(window, to.west & last, up + WEST);
    }
    for (Bitboard rest = en_passant_capturers(a, board, us); rest;)
        add_moves(window, pop_square(&rest), en_passant_target(board, us), AS_EN_PASSANT);
}

/* The pieces of one kind, AS_KNIGHT to AS_QUEEN, that no pin holds fast. */
COUNTING Bitboard movable_pieces(const Board *board, const Restraints *restraints, int us,
                                 unsigned kind) {
    Bitboard ours = board->by_colour[us];
    switch (kind) {
    case AS_KNIGHT: return ours & board->knights & ~pin_lines(restraints);
    case AS_BISHOP: return ours & board->diagonal & ~board->straight & ~restraints->straight_pins;
    case AS_ROOK: return ours & board->straight & ~board->diagonal & ~restraints->diagonal_pins;
    default: return ours & board->diagonal & board->straight;
    }
}

COUNTING Bitboard piece_targets(const Attacks *a, const Board *board, const Restraints *restraints,
                                unsigned kind, unsigned from) {
    if (kind == AS_KNIGHT) return a->knight[from] & restraints->destinations;
    if (kind == AS_BISHOP) return diagonal_targets(a, board, restraints, from);
    if (kind == AS_ROOK) return straight_targets(a, board, restraints, from);
    Bitboard diagonal = diagonal_targets(a, board, restraints, from);
    Bitboard straight = straight_targets(a, board, restraints, from);
    return (restraints->straight_pins & bit_at(from) ? 0 : diagonal) |
           (restraints->diagonal_pins & bit_at(from) ? 0 : straight);
}

COUNTING void list_piece_moves(const Attacks *a, const Board *board, const Restraints *restraints,
                               int us, unsigned kind, MoveWindow *window) {
    for (Bitboard rest = movable_pieces(board, restraints, us, kind); rest;) {
        unsigned from = pop_square(&rest);
        add_moves(window, from, piece_targets(a, board, restraints, kind, from), kind);
    }
}

COUNTING void list_moves(const Attacks *a, const Board *board, int us, MoveWindow *window) {
    Restraints restraints = find_restraints(a, board, us);
    list_pawn_moves(a, board, us, pawn_targets(board, &restraints, us), window);
    list_piece_moves(a, board, &restraints, us, AS_KNIGHT, window);
    list_piece_moves(a, board, &restraints, us, AS_BISHOP, window);
    list_piece_moves(a, board, &restraints, us, AS_ROOK, window);
    list_piece_moves(a, board, &restraints, us, AS_QUEEN, window);
    Bitboard attacked = king_danger(a, board, us, ~0ULL);
    add_moves(window, board->king[us], king_targets(a, board, us, attacked), AS_KING);
    add_moves(window, board->king[us], castling_rooks(a, board, &restraints, us, attacked),
              AS_CASTLING);
}
