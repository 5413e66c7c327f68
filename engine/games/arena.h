/* Many whole games at once, on a farm. */
#pragma once

#include "engine/board/game.h"
#include "engine/board/record_io.h"
#include "engine/games/farm.h"

/* A game that goes on so long is a draw. */
enum { MAX_GAME_PLIES = 400 };

typedef struct Player {
    SearchParams params;
    int network; /* an index into the farm's */
} Player;

typedef struct Pairing {
    Game opening;
    Player players[2]; /* White and Black */
    uint64_t label;    /* the host's own */
} Pairing;

typedef struct FinishedGame {
    uint64_t label;
    GameResult white_result;
    const Record *records; /* of every position that was searched, with the result */
    int record_count;
    uint64_t nodes;
} FinishedGame;

typedef enum Verdict { ARENA_GO_ON, ARENA_STOP, ARENA_FAILED } Verdict;

/* One finished search in a game. */
typedef struct Searched {
    const Game *game;
    const Answer *answer;
    const Record *samples; /* as in a Farm */
} Searched;

/* Who sets up the games and takes their results. */
typedef struct ArenaHost {
    void *context;
    /* False when no more games are to start. */
    bool (*next_game)(void *context, Pairing *pairing);
    Verdict (*game_over)(void *context, const FinishedGame *game, Error *error);
    /* Called a few times a second at least. False abandons the games under way. */
    bool (*tick)(void *context);
    /* May be NULL. It may change the search's move, or set MOVE_NONE to end the game as a draw. */
    Verdict (*searched)(void *context, const Searched *searched, Move *move, Error *error);
    /* May be NULL. Called last, whatever the verdict was. */
    bool (*finish)(void *context, Error *error);
} ArenaHost;

/* With one seat to a place, the two sides of a game share their tables. */
bool arena_run(Farm *farm, const FarmConfig *config, const ArenaHost *host, Error *error);
