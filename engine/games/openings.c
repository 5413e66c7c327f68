#include "engine/games/openings.h"

#include "engine/board/fen.h"
#include "engine/search/params.h"

#include <stdlib.h>

enum {
    PLAYABLE_SCORE = 350,
    JUDGE_DEPTH = 1,
    MOST_ATTEMPTS = 100, /* for a network that finds nothing playable */
};

bool openings_begin(Openings *openings, const Network *network, uint64_t seed, int plies) {
    /* An exact search gives the same verdict whatever it has searched before. */
    *openings = (Openings){
        .judge = searcher_create(), .params = params_exact(), .seed = seed, .plies = plies};
    if (!openings->judge) return false;
    openings->table = (Table){.buckets = &openings->bucket, .bucket_count = 1};
    searcher_begin(openings->judge, network, &openings->params, &openings->table);
    return true;
}

void openings_end(Openings *openings) {
    free(openings->judge);
}

static Game random_moves(Philox *random, int plies) {
    Position start;
    Error unused;
    Game game;
    fen_parse(START_FEN, false, &start, &unused);
    do {
        game_start(&game, &start);
        for (int i = plies + (int)philox_below(random, 2); i > 0; i--) {
            MoveList list;
            legal_moves(&game.position, &list);
            if (list.count)
                game_play(&game, list.moves[philox_below(random, (uint32_t)list.count)]);
        }
    } while (game_outcome(&game) != OUTCOME_OPEN);
    return game;
}

static bool is_playable(Openings *openings, const Game *game) {
    Job job;
    job_of_game(game, JUDGE_DEPTH, &job);
    job.frame.alpha = -PLAYABLE_SCORE;
    job.frame.beta = PLAYABLE_SCORE;
    return abs_int(searcher_run_job(openings->judge, &job).score) < PLAYABLE_SCORE;
}

Game opening_at(Openings *openings, uint64_t index) {
    Philox random = philox_start(openings->seed, index);
    Game game = random_moves(&random, openings->plies);
    for (int attempt = 1; attempt < MOST_ATTEMPTS && !is_playable(openings, &game); attempt++)
        game = random_moves(&random, openings->plies);
    return game;
}
