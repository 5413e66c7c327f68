#include "engine/games/arena.h"

#include "engine/search/board.h"

#include <stdlib.h>

/* A table has room for the trees of the last few moves. */
enum { MIN_BUCKETS = 1024, MAX_BUCKETS = 1 << 22 };

/* A game ends when both sides agree, for some plies in a row, that one is lost or that nothing is
 * happening. */
typedef struct Adjudication {
    int win_score, win_plies;
    int draw_score, draw_plies, earliest_draw;
    int most_plies;
} Adjudication;

static const Adjudication LATE_ADJUDICATION = {1500, 6, 8, 12, 70, MAX_GAME_PLIES};
static const Adjudication EARLY_ADJUDICATION = {600, 4, 24, 8, 40, MAX_GAME_PLIES / 2};

typedef struct LiveGame {
    bool under_way;
    Pairing pairing;
    Game game;
    uint64_t nodes;
    int white_lead_plies; /* negative for Black's lead */
    int drawn_plies;
    int plies;
    Record records[MAX_GAME_PLIES];
} LiveGame;

typedef struct Arena {
    BatchDevice *device;
    const ArenaCallbacks *callbacks;
    Adjudication adjudication;
    LiveGame *games; /* by batch, then index */
    int submitted[GAME_BATCHES];
    bool games_left;
} Arena;

static void start_game(Arena *arena, LiveGame *live) {
    arena->games_left =
        arena->games_left && arena->callbacks->next_game(arena->callbacks->context, &live->pairing);
    live->under_way = arena->games_left;
    live->game = live->pairing.opening;
    live->nodes = 0;
    live->white_lead_plies = live->drawn_plies = live->plies = 0;
}

static void write_request(const Arena *arena, const LiveGame *live, BatchRequest *request) {
    const Player *player = &live->pairing.players[live->game.position.side];
    int sets = arena->device->config.table_sets_per_game;
    job_of_game(&live->game, 1, &request->job);
    request->params = player->params;
    request->network = (uint32_t)player->network;
    request->lines = 1;
    if (sets == SHARED_TABLES) {
        request->age = (uint32_t)live->plies + 1; /* never zero, which would clear it for all */
        return;
    }
    request->tables = (uint32_t)((live - arena->games) * sets + live->plies % sets);
    request->age = (uint32_t)(live->plies / sets);
}

static bool submit_batch(Arena *arena, int batch, Error *error) {
    BatchDevice *device = arena->device;
    LiveGame *games = arena->games + (ptrdiff_t)batch * device->config.width;
    int count = 0;
    for (LiveGame *live = games; live < games + device->config.width; live++) {
        if (!live->under_way && arena->games_left) start_game(arena, live);
        if (live->under_way) write_request(arena, live, &device->requests[batch][count++]);
    }
    arena->submitted[batch] = count;
    return count == 0 || device->submit(device, batch, count, error);
}

static void follow_scores(const Adjudication *rules, LiveGame *live, int white_score) {
    int lead = white_score >= rules->win_score ? 1 : white_score <= -rules->win_score ? -1 : 0;
    live->white_lead_plies =
        lead * live->white_lead_plies > 0 ? live->white_lead_plies + lead : lead;
    live->drawn_plies = abs_int(white_score) <= rules->draw_score ? live->drawn_plies + 1 : 0;
}

static void play_move(const Arena *arena, LiveGame *live, const BatchResult *result, Move move) {
    const Position *position = &live->game.position;
    live->records[live->plies++] = make_record(position, result->score, move);
    live->nodes += result->nodes;
    follow_scores(&arena->adjudication, live,
                  position->side == WHITE ? result->score : -result->score);
    game_play(&live->game, move);
}

/* False while the game goes on. */
static bool judge(const Adjudication *rules, const LiveGame *live, GameResult *white_result) {
    Outcome outcome = game_outcome(&live->game);
    *white_result = RESULT_DRAW;
    if (outcome == OUTCOME_CHECKMATE)
        *white_result = live->game.position.side == WHITE ? RESULT_LOSS : RESULT_WIN;
    if (outcome != OUTCOME_OPEN) return true;
    if (abs_int(live->white_lead_plies) >= rules->win_plies) {
        *white_result = live->white_lead_plies > 0 ? RESULT_WIN : RESULT_LOSS;
        return true;
    }
    return live->plies == rules->most_plies ||
           (live->plies >= rules->earliest_draw && live->drawn_plies >= rules->draw_plies);
}

static Verdict end_game(const Arena *arena, LiveGame *live, GameResult white_result, Error *error) {
    for (int i = 0; i < live->plies; i++) record_set_result(&live->records[i], white_result);
    live->under_way = false;
    FinishedGame game = {live->pairing.label, white_result, live->records, live->plies,
                         live->nodes};
    return arena->callbacks->game_over(arena->callbacks->context, &game, error);
}

static Verdict take_result(const Arena *arena, LiveGame *live, const BatchResult *result,
                           const Record *samples, Error *error) {
    const ArenaCallbacks *callbacks = arena->callbacks;
    Move move = find_legal_move(&live->game.position, result->move);
    if (!move) {
        fail(error, "the device answered with a move that is not legal");
        return ARENA_FAILED;
    }
    Searched searched = {&live->game, result, samples};
    Verdict verdict = callbacks->searched
                          ? callbacks->searched(callbacks->context, &searched, &move, error)
                          : ARENA_GO_ON;
    if (verdict != ARENA_GO_ON) return verdict;
    if (!move) return end_game(arena, live, RESULT_DRAW, error);
    play_move(arena, live, result, move);
    GameResult white_result = RESULT_DRAW;
    return judge(&arena->adjudication, live, &white_result)
               ? end_game(arena, live, white_result, error)
               : ARENA_GO_ON;
}

static Verdict collect_batch(Arena *arena, int batch, Error *error) {
    BatchDevice *device = arena->device;
    if (!arena->submitted[batch]) return ARENA_GO_ON;
    if (!device->wait(device, batch, error)) return ARENA_FAILED;
    LiveGame *games = arena->games + (ptrdiff_t)batch * device->config.width;
    const BatchResult *result = device->results[batch];
    const Record *samples = device->samples[batch];
    Verdict verdict = ARENA_GO_ON;
    for (LiveGame *live = games; live < games + device->config.width && verdict == ARENA_GO_ON;
         live++) {
        if (!live->under_way) continue;
        verdict = take_result(arena, live, result++, samples, error);
        if (samples) samples += SAMPLES_PER_SEARCH;
    }
    return verdict;
}

static Verdict play_all(Arena *arena, Error *error) {
    for (int batch = 0, idle_batches = 0; idle_batches < GAME_BATCHES;
         batch = (batch + 1) % GAME_BATCHES) {
        Verdict verdict = collect_batch(arena, batch, error);
        if (verdict != ARENA_GO_ON) return verdict;
        if (!arena->callbacks->tick(arena->callbacks->context)) return ARENA_STOP;
        if (!submit_batch(arena, batch, error)) return ARENA_FAILED;
        idle_batches = arena->submitted[batch] ? 0 : idle_batches + 1;
    }
    return ARENA_STOP;
}

void arena_configure(BatchConfig *config, int nodes, int64_t games) {
    int64_t width = (games - 1) / GAME_BATCHES + 1;
    bool shared = config->table_sets_per_game == SHARED_TABLES;
    config->kind = config->teacher ? BATCH_SAMPLING : BATCH_GAMES;
    config->stop = (StopPolicy){.depth = MAX_DEPTH, .nodes = nodes};
    config->lines = 1;
    config->buckets = shared ? MAX_BUCKETS : (uint32_t)clamp_int(nodes, MIN_BUCKETS, MAX_BUCKETS);
    config->width = width < INT32_MAX ? (int)width : INT32_MAX;
}

bool arena_run(BatchDevice *device, Adjudicate when, const ArenaCallbacks *callbacks,
               Error *error) {
    Arena arena = {.device = device,
                   .callbacks = callbacks,
                   .adjudication =
                       when == ADJUDICATE_EARLY ? EARLY_ADJUDICATION : LATE_ADJUDICATION,
                   .games_left = true};
    arena.games = calloc((size_t)GAME_BATCHES * (size_t)device->config.width, sizeof(LiveGame));
    if (!arena.games) return fail(error, "there is no memory for the games");
    Verdict verdict = play_all(&arena, error);
    free(arena.games);
    bool finished = !callbacks->finish || callbacks->finish(callbacks->context, error);
    return finished && verdict != ARENA_FAILED;
}
