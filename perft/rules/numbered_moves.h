/* Numbers the legal moves of a board, and finds one by its number without listing the others.
 * Pieces are taken from a1 upwards on every device, which `pop_square` does not promise. */
#pragma once

#include "perft/rules/moves.h"

/* What counting the moves and finding one of them both need. White is to move. */
typedef struct Choices {
    Restraints restraints;
    PawnTargets pawns;
    Bitboard en_passant_capturers, king_targets, castling_rooks;
    int count;
} Choices;

/* Kinds of group whose kind of move is settled only for the move that is taken. */
enum { GROUP_PROMOTIONS = AS_CASTLING + 1, GROUP_SLIDER };

/* The moves of one piece, or of all the pawns in one direction. */
typedef struct MoveGroup {
    Bitboard targets;
    unsigned origin; /* the piece's square, or the pawns' step */
    unsigned kind;
} MoveGroup;

/* Passes over the groups, and keeps the one that holds the wanted move. */
typedef struct MoveFinder {
    int wanted, passed;
    MoveGroup group;
    int within; /* the wanted move's number in its group */
} MoveFinder;

COUNTING void pass_group(MoveFinder *finder, Bitboard targets, unsigned origin, unsigned kind) {
    if (finder->passed <= finder->wanted) {
        MoveGroup group = {targets, origin, kind};
        finder->group = group;
        finder->within = finder->wanted - finder->passed;
    }
    finder->passed += count_bits(targets) * (kind == GROUP_PROMOTIONS ? PROMOTION_CHOICES : 1);
}

COUNTING void pass_pawns(MoveFinder *finder, PawnTargets to, Bitboard ranks, unsigned kind) {
    pass_group(finder, to.pushes & ranks, NORTH, kind);
    pass_group(finder, to.east & ranks, NORTH + EAST, kind);
    pass_group(finder, to.west & ranks, NORTH + WEST, kind);
}

/* A queen is passed twice: with the bishops, and with the rooks. */
COUNTING void pass_pieces(MoveFinder *finder, const Attacks *a, const Board *board,
                          const Restraints *restraints) {
    Bitboard ours = board->by_colour[WHITE];
    for (Bitboard rest = movable_pieces(board, restraints, WHITE, AS_KNIGHT); rest;) {
        unsigned from = (unsigned)pop_lowest_bit(&rest);
        pass_group(finder, piece_targets(a, board, restraints, AS_KNIGHT, from), from, AS_KNIGHT);
    }
    for (Bitboard rest = ours & board->diagonal & ~restraints->straight_pins; rest;) {
        unsigned from = (unsigned)pop_lowest_bit(&rest);
        pass_group(finder, diagonal_targets(a, board, restraints, from), from, GROUP_SLIDER);
    }
    for (Bitboard rest = ours & board->straight & ~restraints->diagonal_pins; rest;) {
        unsigned from = (unsigned)pop_lowest_bit(&rest);
        pass_group(finder, straight_targets(a, board, restraints, from), from, GROUP_SLIDER);
    }
}

/* The order here decides which games a seed gives. */
COUNTING MoveFinder pass_all_groups(const Attacks *a, const Board *board, const Choices *choices,
                                    int wanted) {
    MoveFinder finder = {wanted, 0, {0, 0, 0}, 0};
    pass_pawns(&finder, choices->pawns, ~home_rank(BLACK), AS_PAWN);
    pass_pawns(&finder, choices->pawns, home_rank(BLACK), GROUP_PROMOTIONS);
    pass_group(&finder, choices->pawns.double_steps, 2 * NORTH, AS_DOUBLE_STEP);
    for (Bitboard rest = choices->en_passant_capturers; rest;)
        pass_group(&finder, en_passant_target(board, WHITE), (unsigned)pop_lowest_bit(&rest),
                   AS_EN_PASSANT);
    pass_pieces(&finder, a, board, &choices->restraints);
    pass_group(&finder, choices->king_targets, board->king[WHITE], AS_KING);
    pass_group(&finder, choices->castling_rooks, board->king[WHITE], AS_CASTLING);
    return finder;
}

COUNTING Choices find_choices(const Attacks *a, const Board *board) {
    Restraints restraints = find_restraints(a, board, WHITE);
    Bitboard attacked = king_danger(a, board, WHITE, ~0ULL);
    Choices choices = {
        restraints,
        pawn_targets(board, &restraints, WHITE),
        en_passant_capturers(a, board, WHITE),
        king_targets(a, board, WHITE, attacked),
        castling_rooks(a, board, &restraints, WHITE, attacked),
        0,
    };
    choices.count = pass_all_groups(a, board, &choices, -1).passed;
    return choices;
}

/* The square that has `below` squares of the set under it, found by halving. */
COUNTING unsigned nth_square(Bitboard squares, int below) {
    unsigned square = 0;
    for (unsigned width = 32; width; width /= 2) {
        int lower = count_bits((uint32_t)(squares >> square) & ~0U >> (32 - width));
        if (lower <= below) below -= lower, square += width;
    }
    return square;
}

/* `number` is below `choices->count`. */
COUNTING unsigned numbered_move(const Attacks *a, const Board *board, const Choices *choices,
                                int number) {
    MoveFinder found = pass_all_groups(a, board, choices, number);
    unsigned from = found.group.origin, kind = found.group.kind;
    bool promotes = kind == GROUP_PROMOTIONS;
    unsigned to =
        nth_square(found.group.targets, promotes ? found.within / PROMOTION_CHOICES : found.within);
    if (promotes || kind == AS_PAWN || kind == AS_DOUBLE_STEP) from = to - from;
    if (promotes) {
        int choice = found.within % PROMOTION_CHOICES;
        kind = choice == PROMOTION_CHOICES - 1 ? AS_QUEEN : AS_KNIGHT << choice;
    } else if (kind == GROUP_SLIDER) {
        kind = (board->diagonal & bit_at(from) ? AS_BISHOP : 0) |
               (board->straight & bit_at(from) ? AS_ROOK : 0);
    }
    return board_move(from, to, kind);
}
