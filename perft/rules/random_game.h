/* A game of random moves, one ply at a time. CPU threads and the kernel both run this. */
#pragma once

#include "perft/rules/hash.h"
#include "perft/rules/movegen.h"

/* The legal moves are numbered, so that one can be found without listing the others. Pieces are
 * taken from a1 upwards on every device, which `pop_square` does not promise. */

/* What counting the moves and finding one of them both need. White is to move. */
typedef struct Choices {
    MoveMasks masks;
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
                          const MoveMasks *masks) {
    Bitboard ours = board->by_colour[WHITE];
    for (Bitboard rest = movable_pieces(board, masks, WHITE, AS_KNIGHT); rest;) {
        unsigned from = (unsigned)pop_lowest_bit(&rest);
        pass_group(finder, piece_targets(a, board, masks, AS_KNIGHT, from), from, AS_KNIGHT);
    }
    for (Bitboard rest = ours & board->diagonal & ~masks->straight_pins; rest;) {
        unsigned from = (unsigned)pop_lowest_bit(&rest);
        pass_group(finder, diagonal_targets(a, board, masks, from), from, GROUP_SLIDER);
    }
    for (Bitboard rest = ours & board->straight & ~masks->diagonal_pins; rest;) {
        unsigned from = (unsigned)pop_lowest_bit(&rest);
        pass_group(finder, straight_targets(a, board, masks, from), from, GROUP_SLIDER);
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
    pass_pieces(&finder, a, board, &choices->masks);
    pass_group(&finder, choices->king_targets, board->king[WHITE], AS_KING);
    pass_group(&finder, choices->castling_rooks, board->king[WHITE], AS_CASTLING);
    return finder;
}

COUNTING Choices find_choices(const Attacks *a, const Board *board) {
    MoveMasks masks = find_move_masks(a, board, WHITE);
    Bitboard attacked = king_danger(a, board, WHITE, ~0ULL);
    Choices choices = {
        masks,
        pawn_targets(board, &masks, WHITE),
        en_passant_capturers(a, board, WHITE),
        king_targets(a, board, WHITE, attacked),
        castling_rooks(a, board, &masks, WHITE, attacked),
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

/* Won and lost are by checkmate, for the side that was to move at the start. */
typedef enum Ending {
    ENDING_WON,
    ENDING_LOST,
    ENDING_STALEMATE,
    ENDING_INSUFFICIENT_MATERIAL,
    ENDING_FIFTY_MOVES,
    ENDING_REPETITION,
    ENDING_COUNT,
    ENDING_NONE = ENDING_COUNT,
} Ending;

typedef struct Playout {
    Board board;
    int fifty;        /* plies since a capture or pawn move */
    int plies;        /* since the start */
    int first_choice; /* the number of the first move; zero until there is one */
} Playout;

enum { HISTORY_KEYS = 128, SHORTEST_CYCLE = 4 };
static_assert((int)HISTORY_KEYS > (int)FIFTY_MOVE_PLIES, "a history holds all that can repeat");

/* The keys of the latest positions, in a ring that runs on from game to game. So the threads of a
 * warp all stand at the same place in theirs, and their reads coalesce. */
typedef struct KeyHistory {
    Key *keys; /* HISTORY_KEYS of them; an array here would keep `next` out of a register */
    unsigned next;
} KeyHistory;

/* Games by first move and ending. The type is the one that CUDA's atomics take. */
typedef struct PlayoutTally {
    unsigned long long games[MAX_MOVES][ENDING_COUNT];
    unsigned long long plies;
} PlayoutTally;

/* Game `g` draws from subsequence `g` of the seed's Philox generator, one number a ply. */
typedef struct PlayoutBatch {
    Playout start;
    uint64_t seed, first_game;
    uint32_t games;
} PlayoutBatch;

/* Adds the present position to the history, and returns how often it has stood before. */
COUNTING int count_repetitions(KeyHistory *history, const Playout *game, const Choices *choices) {
    Board board = game->board;
    if (!choices->en_passant_capturers) board.rights &= BACK_RANK_SQUARES;
    Key key = board_key(&board, 0).check;
    int earlier = 0, reach = min_int(game->fifty, game->plies);
    for (int back = SHORTEST_CYCLE; back <= reach; back += 2)
        earlier += history->keys[(history->next - (unsigned)back) % HISTORY_KEYS] == key;
    history->keys[history->next++ % HISTORY_KEYS] = key;
    return earlier;
}

COUNTING Ending playout_ending(const Playout *game, const Choices *choices, int repeats) {
    const Board *board = &game->board;
    if (choices->count == 0) {
        bool in_check = choices->masks.destinations != ~board->by_colour[WHITE];
        if (!in_check) return ENDING_STALEMATE;
        return game->plies % 2 ? ENDING_WON : ENDING_LOST;
    }
    if (!(board->pawns | board->straight) && minors_cannot_mate(board->knights, board->diagonal))
        return ENDING_INSUFFICIENT_MATERIAL;
    if (game->fifty >= FIFTY_MOVE_PLIES) return ENDING_FIFTY_MOVES;
    return repeats >= 2 ? ENDING_REPETITION : ENDING_NONE;
}

COUNTING void playout_play(Playout *game, unsigned move) {
    bool resets = (game->board.pawns & bit_at(board_move_from(move))) ||
                  (game->board.by_colour[BLACK] & bit_at(board_move_to(move)));
    game->fifty = resets ? 0 : game->fifty + 1;
    game->plies++;
    game->board = board_child(&game->board, move);
}

/* Says how the game has ended, or else plays the move that `random` chooses. */
COUNTING Ending playout_step(const Attacks *a, Playout *game, KeyHistory *history,
                             uint32_t random) {
    Choices choices = find_choices(a, &game->board);
    Ending ending = playout_ending(game, &choices, count_repetitions(history, game, &choices));
    if (ending != ENDING_NONE) return ending;
    int number = (int)((uint64_t)random * (uint32_t)choices.count >> 32);
    if (game->plies == 0) game->first_choice = number;
    playout_play(game, numbered_move(a, &game->board, &choices, number));
    return ENDING_NONE;
}
