/* Predicts how many replies a quiet move will have, without making it.
 *
 * Suppose that we pass, and count their moves. Far from their king, a piece of ours changes that
 * count only by standing where it does: it shortens their rays, blocks their pawns and gives their
 * pawns something to take. So each square has a cost, and after a move from one square to another
 *
 *     replies = replies after a pass + cost of the square left - cost of the square entered.
 *
 * The forecast also names the squares where this may be untrue. A move that touches one is made
 * and counted. Naming too many squares costs time; naming too few gives a wrong count. */
#pragma once

#include "perft/rules/moves.h"

#include <string.h>

enum {
    COST_BITS = 3,
    BASE_COST = 2, /* of a square that nothing touches: two pawns attacking it make that zero */
};

typedef struct Forecast {
    int replies;              /* after a pass */
    Bitboard cost[COST_BITS]; /* a binary number on each square that is not theirs */
    Bitboard free;            /* their pieces that are not pinned */
    Bitboard attacked;        /* by their free sliders */
    Bitboard screens;         /* our pawns that hide a file from a slider ahead of them */

    /* No forecast holds for a move that leaves or enters these squares: for any piece, and by the
     * kind of piece. */
    Bitboard unsure;
    Bitboard unsure_pawn, unsure_knight, unsure_diagonal, unsure_straight, unsure_king;

    /* Nor for a quiet move that starts here and runs along this line: its costs would overlap. */
    Bitboard shared_rank, shared_file, shared_rising, shared_falling;
} Forecast;

/* Adds a two-bit number to every square's cost. */
COUNTING void add_cost(Forecast *f, Bitboard ones, Bitboard twos) {
    Bitboard addend[COST_BITS] = {ones, twos, 0}, carry = 0;
    for (int bit = 0; bit < COST_BITS; bit++) {
        Bitboard before = f->cost[bit];
        f->cost[bit] = before ^ addend[bit] ^ carry;
        carry = (before & addend[bit]) | (carry & (before ^ addend[bit]));
    }
    f->unsure |= carry;
}

/* A pinned piece moves only along its pin, which is unsure ground anyway, so it weighs nothing. */
COUNTING void weigh_pawns(Forecast *f, const Board *board, int them) {
    int up = forward(them);
    Bitboard pawns = board->pawns & f->free, empty = ~board_occupied(board);
    Bitboard east = step(pawns, up + EAST), west = step(pawns, up + WEST), first = shift(pawns, up);
    Bitboard passed = first & relative_rank(them, 2), second = shift(passed, up);
    Bitboard blocks = first | (second & shift(empty, up));
    Bitboard blocks_twice = passed & shift(empty, -up);
    f->cost[0] = ~east ^ ~west ^ blocks;
    f->cost[1] = (~east & ~west) | (blocks & (east ^ west));
    add_cost(f, blocks_twice, 0);
    f->shared_file = passed | second;
    /* A promotion is four moves. */
    f->unsure |= ((east | west | first) & home_rank(!them)) | (pawns & relative_rank(them, 6));
}

/* A piece on a ray costs the moves beyond it. Returns the squares where there are any. */
COUNTING Bitboard weigh_rays(Forecast *f, const Board *board, int them, Bitboard sliders,
                             int direction) {
    Bitboard empty = ~board_occupied(board), reached = slide(sliders & f->free, empty, direction);
    f->attacked |= reached;
    reached &= ~board->by_colour[them];
    f->replies += count_bits(reached);
    /* Our pawn, pushed towards the slider, goes on hiding what lies behind it. */
    if (direction == forward(them)) {
        f->screens = reached & board->pawns;
        reached ^= f->screens;
    }

    Bitboard one = step(~board->by_colour[them], -direction); /* at least this many moves beyond */
    Bitboard open = empty & enterable(direction);
    Bitboard two = shift(one & open, -direction), three = shift(two & open, -direction);
    add_cost(f, reached & (one ^ two ^ three), reached & two);
    f->unsure |= reached & shift(three & open, -direction); /* too rare to be worth a third bit */
    return reached & one;
}

COUNTING Bitboard weigh_line(Forecast *f, const Board *board, int them, Bitboard sliders,
                             int direction) {
    Bitboard out = weigh_rays(f, board, them, sliders, direction);
    return out | weigh_rays(f, board, them, sliders, -direction);
}

COUNTING void weigh_sliders(Forecast *f, const Board *board, int them) {
    f->shared_rank = weigh_line(f, board, them, board->straight, EAST);
    f->shared_file |= weigh_line(f, board, them, board->straight, NORTH);
    f->shared_rising = weigh_line(f, board, them, board->diagonal, NORTH + EAST);
    f->shared_falling = weigh_line(f, board, them, board->diagonal, NORTH + WEST);
}

/* Marks the moves that could give check, or make or break a pin. Returns the present pins. */
COUNTING Restraints watch_king(Forecast *f, const Attacks *a, const Board *board, int them) {
    unsigned king = board->king[them];
    Bitboard theirs = board->by_colour[them], occupied = board_occupied(board), pins = 0;
    for (Bitboard snipers = snipers_of(a, board, !them, king); snipers;) {
        unsigned sniper = pop_square(&snipers);
        Bitboard gap = squares_between(a, king, sniper), ours = gap & board->by_colour[!them];
        if (!at_most_one(gap & theirs)) continue;
        if (!ours) pins |= gap | bit_at(sniper);
        if (at_most_one(ours)) f->unsure |= ours;
    }
    f->unsure |= pins;
    Bitboard shields =
        theirs & (diagonal_attacks(a, king, occupied) | straight_attacks(a, king, occupied));
    f->unsure_diagonal = diagonal_attacks(a, king, occupied ^ shields);
    f->unsure_straight = straight_attacks(a, king, occupied ^ shields);
    f->unsure_knight = a->knight[king];
    Bitboard diagonals = a->rays[king].diagonal;
    Restraints restraints = {~theirs, pins & diagonals, pins & ~diagonals};
    return restraints;
}

/* The squares whose safety decides their king's moves. */
COUNTING Bitboard king_zone(Forecast *f, const Attacks *a, const Board *board, int them) {
    Bitboard theirs = board->by_colour[them], zone = a->king[board->king[them]] & ~theirs;
    f->unsure |= a->king[board->king[them]] | (board->rights & theirs);
    for (unsigned rooks = home_files(board->rights, them); rooks;) {
        unsigned file = (unsigned)highest_bit32(rooks);
        Castling castling = castling_with(a, board, them, file);
        rooks ^= 1U << file;
        if (castling.path & home_files(theirs, them)) continue;
        zone |= home_squares(castling.way, them);
        f->unsure |= home_squares(castling.path, them);
    }
    return zone & ~bit_at(board->king[them]);
}

/* Marks the moves that could change which squares of the zone we attack, and returns those. */
COUNTING Bitboard watch_zone(Forecast *f, const Attacks *a, const Board *board, int them,
                             Bitboard zone) {
    int us = !them;
    Bitboard ours = board->by_colour[us], occupied = board_occupied(board);
    Bitboard guarded = pawn_attacks(board->pawns & ours, us) | a->king[board->king[us]];
    f->unsure_pawn = pawn_attacks(zone | bit_at(board->king[them]), them);
    while (zone) {
        unsigned square = pop_square(&zone);
        f->unsure_king |= a->king[square];
        f->unsure_knight |= a->knight[square];
        f->unsure_diagonal |= diagonal_attacks(a, square, occupied);
        f->unsure_straight |= straight_attacks(a, square, occupied);
        if (a->knight[square] & board->knights & ours) guarded |= bit_at(square);
        for (Bitboard snipers = snipers_of(a, board, us, square); snipers;) {
            Bitboard gap = squares_between(a, square, pop_square(&snipers));
            Bitboard blockers = gap & occupied;
            if (!blockers) guarded |= bit_at(square);
            if (at_most_one(blockers)) f->unsure |= blockers ? blockers : gap;
        }
    }
    return guarded;
}

COUNTING Forecast forecast_replies(const Attacks *a, const Board *board, int them) {
    Forecast f;
    memset(&f, 0, sizeof f);
    Restraints restraints = watch_king(&f, a, board, them);
    Bitboard guarded = watch_zone(&f, a, board, them, king_zone(&f, a, board, them));
    f.free = board->by_colour[them] & ~pin_lines(&restraints);
    f.replies = count_pawn_moves(board, &restraints, them) +
                count_knight_moves(a, board, &restraints, them) +
                count_pinned_slider_moves(a, board, &restraints, them) +
                count_king_moves(a, board, &restraints, them, guarded);
    weigh_pawns(&f, board, them);
    weigh_sliders(&f, board, them);
    return f;
}
