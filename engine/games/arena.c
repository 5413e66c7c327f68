#include "engine/games/arena.h"

#include "engine/search/board.h"

#include <stdlib.h>

enum {
    /* Both sides agree that one is lost, or that nothing is happening. */
    RESIGN_SCORE = 1500,
    RESIGN_PLIES = 6,
    DRAWN_SCORE = 8,
    DRAWN_PLIES = 12,
    DRAWN_EARLIEST_PLY = 70,
};

typedef struct Bout {
    bool under_way;
    Pairing pairing;
    Game game;
    uint64_t nodes;
    int white_lead_plies; /* negative for Black's lead */
    int drawn_plies;
    int plies;
    Record records[MAX_GAME_PLIES];
} Bout;

typedef struct Arena {
    Farm *farm;
    const FarmConfig *config;
    const ArenaHost *host;
    Bout *bouts; /* by group, then place */
    int asked[FARM_GROUPS];
    bool games_left;
} Arena;

static void start_bout(Arena *arena, Bout *bout) {
    arena->games_left =
        arena->games_left && arena->host->next_game(arena->host->context, &bout->pairing);
    bout->under_way = arena->games_left;
    bout->game = bout->pairing.opening;
    bout->nodes = 0;
    bout->white_lead_plies = bout->drawn_plies = bout->plies = 0;
}

static void write_question(const Arena *arena, const Bout *bout, Question *question) {
    const Player *player = &bout->pairing.players[bout->game.position.side];
    int seats = arena->config->seats_per_place;
    job_of_game(&bout->game, 1, &question->job);
    question->params = player->params;
    question->network = (uint32_t)player->network;
    question->nodes = arena->config->nodes;
    if (seats == ONE_SEAT) {
        question->age = (uint32_t)bout->plies + 1; /* never zero, which would clear it for all */
        return;
    }
    question->seat = (uint32_t)((bout - arena->bouts) * seats + bout->plies % seats);
    question->age = (uint32_t)(bout->plies / seats);
}

static bool ask_group(Arena *arena, int group, Error *error) {
    Farm *farm = arena->farm;
    Bout *bouts = arena->bouts + (ptrdiff_t)group * farm->width;
    int count = 0;
    for (Bout *bout = bouts; bout < bouts + farm->width; bout++) {
        if (!bout->under_way && arena->games_left) start_bout(arena, bout);
        if (bout->under_way) write_question(arena, bout, &farm->questions[group][count++]);
    }
    arena->asked[group] = count;
    return count == 0 || farm->submit(farm, group, count, error);
}

static void follow_scores(Bout *bout, int white_score) {
    int lead = white_score >= RESIGN_SCORE ? 1 : white_score <= -RESIGN_SCORE ? -1 : 0;
    bout->white_lead_plies =
        lead * bout->white_lead_plies > 0 ? bout->white_lead_plies + lead : lead;
    bout->drawn_plies = abs_int(white_score) <= DRAWN_SCORE ? bout->drawn_plies + 1 : 0;
}

static void play_move(Bout *bout, const Answer *answer, Move move) {
    const Position *position = &bout->game.position;
    bout->records[bout->plies++] = make_record(position, answer->score, move);
    bout->nodes += answer->nodes;
    follow_scores(bout, position->side == WHITE ? answer->score : -answer->score);
    game_play(&bout->game, move);
}

/* False while the game goes on. */
static bool judge(const Bout *bout, GameResult *white_result) {
    Outcome outcome = game_outcome(&bout->game);
    *white_result = RESULT_DRAW;
    if (outcome == OUTCOME_CHECKMATE)
        *white_result = bout->game.position.side == WHITE ? RESULT_LOSS : RESULT_WIN;
    if (outcome != OUTCOME_OPEN) return true;
    if (abs_int(bout->white_lead_plies) >= RESIGN_PLIES) {
        *white_result = bout->white_lead_plies > 0 ? RESULT_WIN : RESULT_LOSS;
        return true;
    }
    return bout->plies == MAX_GAME_PLIES ||
           (bout->plies >= DRAWN_EARLIEST_PLY && bout->drawn_plies >= DRAWN_PLIES);
}

static Verdict end_bout(const Arena *arena, Bout *bout, GameResult white_result, Error *error) {
    for (int i = 0; i < bout->plies; i++) record_set_result(&bout->records[i], white_result);
    bout->under_way = false;
    FinishedGame game = {bout->pairing.label, white_result, bout->records, bout->plies,
                         bout->nodes};
    return arena->host->game_over(arena->host->context, &game, error);
}

static Verdict hear_answer(const Arena *arena, Bout *bout, const Answer *answer,
                           const Record *samples, Error *error) {
    const ArenaHost *host = arena->host;
    Move move = find_legal_move(&bout->game.position, answer->move);
    if (!move) {
        fail(error, "the device answered with a move that is not legal");
        return ARENA_FAILED;
    }
    Searched searched = {&bout->game, answer, samples};
    Verdict verdict =
        host->searched ? host->searched(host->context, &searched, &move, error) : ARENA_GO_ON;
    if (verdict != ARENA_GO_ON) return verdict;
    if (!move) return end_bout(arena, bout, RESULT_DRAW, error);
    play_move(bout, answer, move);
    GameResult result = RESULT_DRAW;
    return judge(bout, &result) ? end_bout(arena, bout, result, error) : ARENA_GO_ON;
}

static Verdict hear_group(Arena *arena, int group, Error *error) {
    Farm *farm = arena->farm;
    if (!arena->asked[group]) return ARENA_GO_ON;
    if (!farm->wait(farm, group, error)) return ARENA_FAILED;
    Bout *bouts = arena->bouts + (ptrdiff_t)group * farm->width;
    const Answer *answer = farm->answers[group];
    const Record *samples = farm->samples[group];
    Verdict verdict = ARENA_GO_ON;
    for (Bout *bout = bouts; bout < bouts + farm->width && verdict == ARENA_GO_ON; bout++) {
        if (!bout->under_way) continue;
        verdict = hear_answer(arena, bout, answer++, samples, error);
        if (samples) samples += SAMPLES_PER_SEARCH;
    }
    return verdict;
}

static Verdict play_all(Arena *arena, Error *error) {
    for (int group = 0, idle_groups = 0; idle_groups < FARM_GROUPS;
         group = (group + 1) % FARM_GROUPS) {
        Verdict verdict = hear_group(arena, group, error);
        if (verdict != ARENA_GO_ON) return verdict;
        if (!arena->host->tick(arena->host->context)) return ARENA_STOP;
        if (!ask_group(arena, group, error)) return ARENA_FAILED;
        idle_groups = arena->asked[group] ? 0 : idle_groups + 1;
    }
    return ARENA_STOP;
}

bool arena_run(Farm *farm, const FarmConfig *config, const ArenaHost *host, Error *error) {
    Arena arena = {.farm = farm, .config = config, .host = host, .games_left = true};
    arena.bouts = calloc((size_t)FARM_GROUPS * (size_t)farm->width, sizeof(Bout));
    if (!arena.bouts) return fail(error, "there is no memory for the games");
    Verdict verdict = play_all(&arena, error);
    free(arena.bouts);
    bool finished = !host->finish || host->finish(host->context, error);
    return finished && verdict != ARENA_FAILED;
}
