/* A game of random moves, one ply at a time. CPU threads and the kernel both run this. */
#pragma once

#include "perft/rules/hash.h"
#include "perft/rules/numbered_moves.h"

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

enum { TRAIL_KEYS = 128, SHORTEST_CYCLE = 4 };
static_assert((int)TRAIL_KEYS > (int)FIFTY_MOVE_PLIES, "a trail holds all that can repeat");

/* The keys of the latest positions, in a ring that runs on from game to game. So the threads of a
 * warp all stand at the same place in theirs, and their reads coalesce. */
typedef struct Trail {
    Key *keys; /* TRAIL_KEYS of them; an array here would keep `next` out of a register */
    unsigned next;
} Trail;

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

/* Adds the present position, and returns how often it has stood before. */
COUNTING int trail_visit(Trail *trail, const Playout *game, const Choices *choices) {
    Board board = game->board;
    if (!choices->en_passant_capturers) board.rights &= BACK_RANK_SQUARES;
    Key key = board_key(&board, 0).check;
    int earlier = 0, reach = min_int(game->fifty, game->plies);
    for (int back = SHORTEST_CYCLE; back <= reach; back += 2)
        earlier += trail->keys[(trail->next - (unsigned)back) % TRAIL_KEYS] == key;
    trail->keys[trail->next++ % TRAIL_KEYS] = key;
    return earlier;
}

COUNTING Ending playout_ending(const Playout *game, const Choices *choices, int repeats) {
    const Board *board = &game->board;
    if (choices->count == 0) {
        bool in_check = choices->restraints.destinations != ~board->by_colour[WHITE];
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
COUNTING Ending playout_step(const Attacks *a, Playout *game, Trail *trail, uint32_t random) {
    Choices choices = find_choices(a, &game->board);
    Ending ending = playout_ending(game, &choices, trail_visit(trail, game, &choices));
    if (ending != ENDING_NONE) return ending;
    int number = (int)((uint64_t)random * (uint32_t)choices.count >> 32);
    if (game->plies == 0) game->first_choice = number;
    playout_play(game, numbered_move(a, &game->board, &choices, number));
    return ENDING_NONE;
}
