/* Finds where each piece may legally go, and from that counts, lists or classifies the moves.
 *
 * This is a second generator beside engine/board/movegen.c, because that one lists every move with
 * what the search needs to know of it, and this one can count moves without listing them. With
 * two_plies.h it is 14 times as fast as a perft on that generator which counts the last ply's
 * lists. That is the median ratio of CPU times in alternating runs of Kiwipete to depth 5, and of
 * the starting position to depth 6, on one thread of a Zen 3 with GCC 12. */
#pragma once

#include "perft/rules/board.h"
#include "perft/rules/counts.h"

/* What checks and pins leave to the pieces other than the king. */
typedef struct MoveMasks {
    Bitboard destinations;                 /* not on our own pieces, and answering any check */
    Bitboard diagonal_pins, straight_pins; /* from beside the king to the pinning piece */
} MoveMasks;

/* The sliders of `colour` that would attack `square` on an empty board. */
COUNTING Bitboard snipers_of(const Attacks *a, const Board *board, int colour, unsigned square) {
    Rays rays = a->rays[square];
    return ((rays.diagonal & board->diagonal) | (rays.straight & board->straight)) &
           board->by_colour[colour];
}

COUNTING MoveMasks find_move_masks(const Attacks *a, const Board *board, int us) {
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
    MoveMasks masks = {destinations, pins & diagonals, pins & ~diagonals};
    return masks;
}

COUNTING Bitboard pin_lines(const MoveMasks *masks) {
    return masks->diagonal_pins | masks->straight_pins;
}

/* For a piece that no straight line pins. */
COUNTING Bitboard diagonal_targets(const Attacks *a, const Board *board, const MoveMasks *masks,
                                   unsigned from) {
    Bitboard targets = diagonal_attacks(a, from, board_occupied(board)) & masks->destinations;
    return masks->diagonal_pins & bit_at(from) ? targets & masks->diagonal_pins : targets;
}

/* For a piece that no diagonal pins. */
COUNTING Bitboard straight_targets(const Attacks *a, const Board *board, const MoveMasks *masks,
                                   unsigned from) {
    Bitboard targets = straight_attacks(a, from, board_occupied(board)) & masks->destinations;
    return masks->straight_pins & bit_at(from) ? targets & masks->straight_pins : targets;
}

/* Captures are kept apart by direction, because two pawns can take on one square. */
typedef struct PawnTargets {
    Bitboard pushes, double_steps, east, west;
} PawnTargets;

COUNTING Bitboard step_within_pins(Bitboard pawns, Bitboard pins, int direction) {
    return step(pawns, direction) & (pins | ~shift(pins, direction));
}

COUNTING PawnTargets pawn_targets(const Board *board, const MoveMasks *masks, int us) {
    int up = forward(us);
    Bitboard pawns = board->pawns & board->by_colour[us], empty = ~board_occupied(board);
    Bitboard capturers = pawns & ~masks->straight_pins,
             victims = board->by_colour[!us] & masks->destinations;
    Bitboard pushes =
        step_within_pins(pawns & ~masks->diagonal_pins, masks->straight_pins, up) & empty;
    PawnTargets targets = {
        pushes & masks->destinations,
        shift(pushes & relative_rank(us, 2), up) & empty & masks->destinations,
        step_within_pins(capturers, masks->diagonal_pins, up + EAST) & victims,
        step_within_pins(capturers, masks->diagonal_pins, up + WEST) & victims,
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
COUNTING Bitboard castling_rooks(const Attacks *a, const Board *board, const MoveMasks *masks,
                                 int us, Bitboard attacked) {
    unsigned occupied = home_files(board_occupied(board), us), legal = 0;
    for (unsigned rooks = home_files(board->rights & ~masks->straight_pins, us); rooks;) {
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

enum { PROMOTION_CHOICES = 4 };

COUNTING int count_pawn_moves(const Board *board, const MoveMasks *masks, int us) {
    PawnTargets to = pawn_targets(board, masks, us);
    int moves = count_bits(to.pushes | to.double_steps | to.east) + count_bits(to.west);
    if (board->pawns & board->by_colour[us] & relative_rank(us, 6))
        moves += (PROMOTION_CHOICES - 1) * (count_bits(home_files(to.pushes | to.east, !us)) +
                                            count_bits(home_files(to.west, !us)));
    return moves;
}

COUNTING int count_knight_moves(const Attacks *a, const Board *board, const MoveMasks *masks,
                                int us) {
    int moves = 0;
    for (Bitboard rest = board->knights & board->by_colour[us] & ~pin_lines(masks); rest;)
        moves += count_bits(a->knight[pop_square(&rest)] & masks->destinations);
    return moves;
}

COUNTING int count_free_slider_moves(const Attacks *a, const Board *board, const MoveMasks *masks,
                                     int us) {
    Bitboard free = board->by_colour[us] & ~pin_lines(masks), occupied = board_occupied(board);
    int moves = 0;
    for (Bitboard rest = board->diagonal & free; rest;)
        moves += count_bits(diagonal_attacks(a, pop_square(&rest), occupied) & masks->destinations);
    for (Bitboard rest = board->straight & free; rest;)
        moves += count_bits(straight_attacks(a, pop_square(&rest), occupied) & masks->destinations);
    return moves;
}

/* Pinned sliders are rare, so they are kept out of the loops above. */
COUNTING int count_pinned_slider_moves(const Attacks *a, const Board *board, const MoveMasks *masks,
                                       int us) {
    Bitboard diagonal = board->by_colour[us] & board->diagonal & masks->diagonal_pins;
    Bitboard straight = board->by_colour[us] & board->straight & masks->straight_pins;
    if (!(diagonal | straight)) return 0;
    int moves = 0;
    while (diagonal) moves += count_bits(diagonal_targets(a, board, masks, pop_square(&diagonal)));
    while (straight) moves += count_bits(straight_targets(a, board, masks, pop_square(&straight)));
    return moves;
}

COUNTING int count_king_moves(const Attacks *a, const Board *board, const MoveMasks *masks, int us,
                              Bitboard attacked) {
    return count_bits(king_targets(a, board, us, attacked)) +
           count_bits(castling_rooks(a, board, masks, us, attacked));
}

COUNTING int count_moves(const Attacks *a, const Board *board, int us) {
    MoveMasks masks = find_move_masks(a, board, us);
    return count_pawn_moves(board, &masks, us) + count_bits(en_passant_capturers(a, board, us)) +
           count_knight_moves(a, board, &masks, us) +
           count_free_slider_moves(a, board, &masks, us) +
           count_pinned_slider_moves(a, board, &masks, us) +
           count_king_moves(a, board, &masks, us, king_danger(a, board, us, ~0ULL));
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
COUNTING Bitboard movable_pieces(const Board *board, const MoveMasks *masks, int us,
                                 unsigned kind) {
    Bitboard ours = board->by_colour[us];
    switch (kind) {
    case AS_KNIGHT: return ours & board->knights & ~pin_lines(masks);
    case AS_BISHOP: return ours & board->diagonal & ~board->straight & ~masks->straight_pins;
    case AS_ROOK: return ours & board->straight & ~board->diagonal & ~masks->diagonal_pins;
    default: return ours & board->diagonal & board->straight;
    }
}

COUNTING Bitboard piece_targets(const Attacks *a, const Board *board, const MoveMasks *masks,
                                unsigned kind, unsigned from) {
    if (kind == AS_KNIGHT) return a->knight[from] & masks->destinations;
    if (kind == AS_BISHOP) return diagonal_targets(a, board, masks, from);
    if (kind == AS_ROOK) return straight_targets(a, board, masks, from);
    Bitboard diagonal = diagonal_targets(a, board, masks, from);
    Bitboard straight = straight_targets(a, board, masks, from);
    return (masks->straight_pins & bit_at(from) ? 0 : diagonal) |
           (masks->diagonal_pins & bit_at(from) ? 0 : straight);
}

COUNTING void list_piece_moves(const Attacks *a, const Board *board, const MoveMasks *masks, int us,
                               unsigned kind, MoveWindow *window) {
    for (Bitboard rest = movable_pieces(board, masks, us, kind); rest;) {
        unsigned from = pop_square(&rest);
        add_moves(window, from, piece_targets(a, board, masks, kind, from), kind);
    }
}

COUNTING void list_moves(const Attacks *a, const Board *board, int us, MoveWindow *window) {
    MoveMasks masks = find_move_masks(a, board, us);
    list_pawn_moves(a, board, us, pawn_targets(board, &masks, us), window);
    list_piece_moves(a, board, &masks, us, AS_KNIGHT, window);
    list_piece_moves(a, board, &masks, us, AS_BISHOP, window);
    list_piece_moves(a, board, &masks, us, AS_ROOK, window);
    list_piece_moves(a, board, &masks, us, AS_QUEEN, window);
    Bitboard attacked = king_danger(a, board, us, ~0ULL);
    add_moves(window, board->king[us], king_targets(a, board, us, attacked), AS_KING);
    add_moves(window, board->king[us], castling_rooks(a, board, &masks, us, attacked), AS_CASTLING);
}

/* Bit `stat` is set for each Stat that White's move counts towards. */
COUNTING unsigned classify_move(const Attacks *a, const Board *board, unsigned move) {
    unsigned kind = board_move_kind(move);
    Bitboard from = bit_at(board_move_from(move)), to = bit_at(board_move_to(move));
    Board after = board_after(board, WHITE, move);
    bool check = board_attackers(a, &after, WHITE, after.king[BLACK], board_occupied(&after)) != 0;
    return (unsigned)(after.by_colour[BLACK] != board->by_colour[BLACK]) << STAT_CAPTURES |
           (unsigned)(kind == AS_EN_PASSANT) << STAT_EN_PASSANT |
           (unsigned)(kind == AS_CASTLING) << STAT_CASTLES |
           (unsigned)(from & board->pawns && to & home_rank(BLACK)) << STAT_PROMOTIONS |
           (unsigned)check << STAT_CHECKS |
           (unsigned)(check && count_moves(a, &after, BLACK) == 0) << STAT_MATES;
}
