/* Counts the last two plies. Most moves are not made: the number of their replies is forecast.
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

#include "perft/rules/movegen.h"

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
COUNTING MoveMasks watch_king(Forecast *f, const Attacks *a, const Board *board, int them) {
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
    MoveMasks masks = {~theirs, pins & diagonals, pins & ~diagonals};
    return masks;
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
    MoveMasks masks = watch_king(&f, a, board, them);
    Bitboard guarded = watch_zone(&f, a, board, them, king_zone(&f, a, board, them));
    f.free = board->by_colour[them] & ~pin_lines(&masks);
    f.replies = count_pawn_moves(board, &masks, them) + count_knight_moves(a, board, &masks, them) +
                count_pinned_slider_moves(a, board, &masks, them) +
                count_king_moves(a, board, &masks, them, guarded);
    weigh_pawns(&f, board, them);
    weigh_sliders(&f, board, them);
    return f;
}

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
    Bitboard victims = sure & board->by_colour[!us];
    Bitboard quiet = sure & ~victims & ~shared_lines(a, f, kind, from);
    add_captures(captures, from, victims);
    add_moves(unsure, from, targets ^ victims ^ quiet, kind);
    return count_bits(quiet) * (f->replies + cost_at(f, from)) - cost_of(f, quiet);
}

COUNTING int settle_pieces(const Attacks *a, const Board *board, const MoveMasks *masks, int us,
                           const Forecast *f, unsigned kind, Captures *captures,
                           MoveWindow *unsure) {
    int replies = 0;
    for (Bitboard rest = movable_pieces(board, masks, us, kind); rest;) {
        unsigned from = pop_square(&rest);
        Bitboard targets = piece_targets(a, board, masks, kind, from);
        replies += settle_piece(a, board, us, f, kind, from, targets, captures, unsure);
    }
    return replies;
}

COUNTING int settle_pawns(const Attacks *a, const Board *board, const MoveMasks *masks, int us,
                          const Forecast *f, Captures *captures, MoveWindow *unsure) {
    int up = forward(us);
    PawnTargets to = pawn_targets(board, masks, us);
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
    MoveMasks masks = find_move_masks(a, board, us);
    unsigned king = board->king[us];
    /* Rays that were weighed stop at our king, and leave out pinned pieces. */
    Bitboard again = f.attacked & bit_at(king) ? ~0ULL : ~f.free;
    Bitboard attacked = f.attacked | king_danger(a, board, us, again);
    add_moves(unsure, king, castling_rooks(a, board, &masks, us, attacked), AS_CASTLING);
    int leaves = settle_piece(a, board, us, &f, AS_KING, king, king_targets(a, board, us, attacked),
                              &captures, unsure);
    leaves += settle_pawns(a, board, &masks, us, &f, &captures, unsure);
    leaves += settle_pieces(a, board, &masks, us, &f, AS_KNIGHT, &captures, unsure);
    leaves += settle_pieces(a, board, &masks, us, &f, AS_BISHOP, &captures, unsure);
    leaves += settle_pieces(a, board, &masks, us, &f, AS_ROOK, &captures, unsure);
    leaves += settle_pieces(a, board, &masks, us, &f, AS_QUEEN, &captures, unsure);
    KEEP_LOOP
    for (int i = 0; i < captures.count; i++)
        leaves += replies_to_capture(a, board, us, &f, room[i]);
    return leaves;
}

COUNTING int count_replies(const Attacks *a, const Board *board, int us, unsigned move) {
    Board after = board_after(board, us, move);
    return count_moves(a, &after, !us);
}
