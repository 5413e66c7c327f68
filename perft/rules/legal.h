/* Where each piece may legally go, as sets of squares. */
#pragma once

#include "perft/rules/board.h"

/* What checks and pins leave to the pieces other than the king. */
typedef struct Restraints {
    Bitboard destinations;                 /* not on our own pieces, and answering any check */
    Bitboard diagonal_pins, straight_pins; /* from beside the king to the pinning piece */
} Restraints;

/* The sliders of `colour` that would attack `square` on an empty board. */
COUNTING Bitboard snipers_of(const Attacks *a, const Board *board, int colour, unsigned square) {
    Rays rays = a->rays[square];
    return ((rays.diagonal & board->diagonal) | (rays.straight & board->straight)) &
           board->by_colour[colour];
}

COUNTING Restraints find_restraints(const Attacks *a, const Board *board, int us) {
    unsigned king = board->king[us];
    Bitboard ours = board->by_colour[us], theirs = board->by_colour[!us], pins = 0,
             destinations = ~ours;
    Bitboard leapers =
        theirs & ((a->knight[king] & board->knights) | (a->pawn[us][king] & board->pawns));
    if (leapers) destinations = at_most_one(leapers) ? leapers : 0;
    for (Bitboard snipers = snipers_of(a, board, !us, king); snipers;) {
        unsigned sniper = pop_square(&snipers);
        Bitboard gap = squares_between(a, king, sniper), line = gap | bit_at(sniper);
        int shields = count_bits(gap & (ours | theirs));
        if (shields == 0) destinations &= line;
        if (shields == 1 && gap & ours) pins |= line;
    }
    Bitboard diagonals = a->rays[king].diagonal;
    Restraints restraints = {destinations, pins & diagonals, pins & ~diagonals};
    return restraints;
}

COUNTING Bitboard pin_lines(const Restraints *restraints) {
    return restraints->diagonal_pins | restraints->straight_pins;
}

/* For a piece that no straight line pins. */
COUNTING Bitboard diagonal_targets(const Attacks *a, const Board *board,
                                   const Restraints *restraints, unsigned from) {
    Bitboard targets = diagonal_attacks(a, from, board_occupied(board)) & restraints->destinations;
    return restraints->diagonal_pins & bit_at(from) ? targets & restraints->diagonal_pins : targets;
}

/* For a piece that no diagonal pins. */
COUNTING Bitboard straight_targets(const Attacks *a, const Board *board,
                                   const Restraints *restraints, unsigned from) {
    Bitboard targets = straight_attacks(a, from, board_occupied(board)) & restraints->destinations;
    return restraints->straight_pins & bit_at(from) ? targets & restraints->straight_pins : targets;
}

/* Captures are kept apart by direction, because two pawns can take on one square. */
typedef struct PawnTargets {
    Bitboard pushes, double_steps, east, west;
} PawnTargets;

COUNTING Bitboard step_within_pins(Bitboard pawns, Bitboard pins, int direction) {
    return step(pawns, direction) & (pins | ~shift(pins, direction));
}

COUNTING PawnTargets pawn_targets(const Board *board, const Restraints *restraints, int us) {
    int up = forward(us);
    Bitboard pawns = board->pawns & board->by_colour[us], empty = ~board_occupied(board);
    Bitboard capturers = pawns & ~restraints->straight_pins,
             prey = board->by_colour[!us] & restraints->destinations;
    Bitboard pushes =
        step_within_pins(pawns & ~restraints->diagonal_pins, restraints->straight_pins, up) & empty;
    PawnTargets targets = {
        pushes & restraints->destinations,
        shift(pushes & relative_rank(us, 2), up) & empty & restraints->destinations,
        step_within_pins(capturers, restraints->diagonal_pins, up + EAST) & prey,
        step_within_pins(capturers, restraints->diagonal_pins, up + WEST) & prey,
    };
    return targets;
}

COUNTING Bitboard en_passant_target(const Board *board, int us) {
    return board->rights & relative_rank(us, 5);
}

/* Two pieces leave their squares, so pins do not tell: each capture is tried. */
COUNTING Bitboard en_passant_capturers(const Attacks *a, const Board *board, int us) {
    Bitboard target = en_passant_target(board, us), legal = 0;
    if (!target) return 0;
    Bitboard after = board_occupied(board) ^ target ^ shift(target, -forward(us));
    for (Bitboard pawns = pawn_attacks(target, !us) & board->pawns & board->by_colour[us]; pawns;) {
        Bitboard pawn = bit_at(pop_square(&pawns));
        if (!board_attackers(a, board, !us, board->king[us], after ^ pawn)) legal |= pawn;
    }
    return legal;
}

/* What they attack, as far as it matters to our king. Of their sliders, only `sliders` count. */
COUNTING Bitboard king_danger(const Attacks *a, const Board *board, int us, Bitboard sliders) {
    Bitboard pieces = board->by_colour[!us],
             occupied = board_occupied(board) ^ bit_at(board->king[us]);
    Approaches near = a->approaches[(board->rights & home_rank(us)) != 0][board->king[us]];
    Bitboard attacked = pawn_attacks(board->pawns & pieces, !us) | a->king[board->king[!us]];
    for (Bitboard rest = board->knights & pieces & near.knight; rest;)
        attacked |= a->knight[pop_square(&rest)];
    for (Bitboard rest = board->diagonal & pieces & near.diagonal & sliders; rest;)
        attacked |= diagonal_attacks(a, pop_square(&rest), occupied);
    for (Bitboard rest = board->straight & pieces & near.straight & sliders; rest;)
        attacked |= straight_attacks(a, pop_square(&rest), occupied);
    return attacked;
}

/* A colour's home rank as a set of files, and back. */
COUNTING unsigned home_files(Bitboard squares, int colour) {
    return (unsigned)(squares >> 56 * colour & RANK_1_SQUARES);
}

COUNTING Bitboard home_squares(unsigned files, int colour) {
    return (Bitboard)files << 56 * colour;
}

COUNTING Castling castling_with(const Attacks *a, const Board *board, int us, unsigned rook_file) {
    return a->castling[(board->king[us] & 7) * 8 + rook_file];
}

/* The rooks that may castle now. In Chess960 a rook can be what shields the king's way, and
 * then it is pinned. */
COUNTING Bitboard castling_rooks(const Attacks *a, const Board *board, const Restraints *restraints,
                                 int us, Bitboard attacked) {
    unsigned occupied = home_files(board_occupied(board), us), legal = 0;
    for (unsigned rooks = home_files(board->rights & ~restraints->straight_pins, us); rooks;) {
        unsigned file = (unsigned)highest_bit32(rooks);
        Castling castling = castling_with(a, board, us, file);
        rooks ^= 1U << file;
        if (!(castling.path & occupied) && !(castling.way & home_files(attacked, us)))
            legal |= 1U << file;
    }
    return home_squares(legal, us);
}

COUNTING Bitboard king_targets(const Attacks *a, const Board *board, int us, Bitboard attacked) {
    return a->king[board->king[us]] & ~board->by_colour[us] & ~attacked;
}
