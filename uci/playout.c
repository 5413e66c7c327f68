/* `rookery playout`: plays random games from one position, and prints the shares of their results
 * with confidence intervals, as text or JSON. */
#include "perft/playout.h"
#include "engine/board/fen.h"
#include "engine/board/notation.h"
#include "engine/support/clock.h"
#include "uci/commands.h"
#include "uci/support/flags.h"
#include "uci/support/messages.h"
#include "uci/support/process.h"
#include "uci/support/text.h"

#include <inttypes.h>
#include <jansson.h>
#include <math.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#define Z_95 1.959963984540054 /* 95% of a normal distribution lies within this many deviations */
enum { JSON_DIGITS = 10, SHARE_WIDTH = 30 };
enum { WIN, DRAW, LOSS, RESULT_COUNT };

static const char *const RESULT_NAMES[RESULT_COUNT] = {"win", "draw", "loss"};

/* The games that began with one move, or all of them. */
typedef struct Row {
    char move[MOVE_TEXT_SIZE], san[MOVE_TEXT_SIZE];
    uint64_t games, results[RESULT_COUNT];
} Row;

typedef struct EndingRow {
    const char *key, *words;
    uint64_t games;
} EndingRow;

typedef struct Summary {
    char fen[FEN_SIZE];
    Row all, moves[MAX_MOVES];
    EndingRow endings[ENDING_COUNT - 1]; /* won and lost are both checkmate */
} Summary;

typedef struct Share {
    double rate, low, high;
} Share;

/* Wilson's score interval, which stays sound for rare results. `games` must not be zero. */
static Share share_of(uint64_t count, uint64_t games) {
    double n = (double)games, rate = (double)count / n, z2 = Z_95 * Z_95;
    double centre = (n * rate + z2 / 2) / (n + z2);
    double radius = Z_95 * sqrt(n * rate * (1 - rate) + z2 / 4) / (n + z2);
    return (Share){rate, count == 0 ? 0 : centre - radius, count == games ? 1 : centre + radius};
}

static Row row_of(const unsigned long long games[ENDING_COUNT]) {
    Row row = {.results = {[WIN] = games[ENDING_WON], [LOSS] = games[ENDING_LOST]}};
    for (int ending = 0; ending < ENDING_COUNT; ending++) row.games += games[ending];
    row.results[DRAW] = row.games - row.results[WIN] - row.results[LOSS];
    return row;
}

static double score_of(const Row *row) {
    if (!row->games) return -1;
    return ((double)row->results[WIN] + (double)row->results[DRAW] / 2) / (double)row->games;
}

static int best_first(const void *a, const void *b) {
    double lead = score_of(a) - score_of(b);
    if (lead != 0) return lead > 0 ? -1 : 1;
    return strcmp(((const Row *)a)->move, ((const Row *)b)->move);
}

static Summary summarise(const Position *position, const PlayoutResult *result, bool chess960) {
    unsigned long long totals[ENDING_COUNT] = {0};
    for (int move = 0; move < MAX_MOVES; move++)
        for (int ending = 0; ending < ENDING_COUNT; ending++)
            totals[ending] += result->tally.games[move][ending];
    Summary summary = {.all = row_of(totals),
                       .endings = {
                           {"checkmate", "checkmate", totals[ENDING_WON] + totals[ENDING_LOST]},
                           {"stalemate", "stalemate", totals[ENDING_STALEMATE]},
                           {"insufficient_material", "insufficient material",
                            totals[ENDING_INSUFFICIENT_MATERIAL]},
                           {"fifty_moves", "fifty moves", totals[ENDING_FIFTY_MOVES]},
                           {"repetition", "repetition", totals[ENDING_REPETITION]},
                       }};
    fen_format(position, chess960, summary.fen);
    for (int i = 0; i < result->moves.count; i++) {
        Row *row = &summary.moves[i];
        *row = row_of(result->tally.games[i]);
        move_to_uci(result->moves.moves[i], chess960, row->move);
        move_to_san(position, result->moves.moves[i], row->san);
    }
    qsort(summary.moves, (size_t)result->moves.count, sizeof(Row), best_first);
    return summary;
}

static void print_share(uint64_t count, uint64_t games) {
    Share share = share_of(count, games);
    char text[2 * SHARE_WIDTH];
    snprintf(text, sizeof text, "%.3f [%.3f, %.3f]", 100 * share.rate, 100 * share.low,
             100 * share.high);
    printf("%*s", SHARE_WIDTH, text);
}

static void print_row(const char *name, const Row *row) {
    printf("%-7s%14" PRIu64, name, row->games);
    for (int i = 0; row->games && i < RESULT_COUNT; i++) print_share(row->results[i], row->games);
    putchar('\n');
}

static void print_text(const PlayoutRequest *request, const PlayoutResult *result, bool chess960) {
    Summary summary = summarise(&request->position, result, chess960);
    double games = (double)result->games;
    printf("%s\nSeed %" PRIu64 ", %.1f plies a game. Results for %s in percent, with 95%% "
           "intervals.\n\n",
           summary.fen, request->seed, (double)result->tally.plies / games,
           request->position.side == WHITE ? "White" : "Black");
    printf("%-7s%14s", "move", "games");
    for (int i = 0; i < RESULT_COUNT; i++) printf("%*s", SHARE_WIDTH, RESULT_NAMES[i]);
    putchar('\n');
    print_row("all", &summary.all);
    for (int i = 0; i < result->moves.count; i++)
        print_row(summary.moves[i].san, &summary.moves[i]);

    printf("\n%-21s%14s%*s\n", "ending", "games", SHARE_WIDTH, "share");
    for (size_t i = 0; i < COUNT_OF(summary.endings); i++) {
        printf("%-21s%14" PRIu64, summary.endings[i].words, summary.endings[i].games);
        print_share(summary.endings[i].games, result->games);
        putchar('\n');
    }
    fprintf(stderr, "%.3f s on the %s, %.0f games/s\n", result->seconds,
            perft_device_name(result->device), games / result->seconds);
}

static json_t *share_json(uint64_t count, uint64_t games) {
    if (!games) return json_pack("{s:i,s:n,s:f,s:f}", "count", 0, "rate", "low", 0.0, "high", 1.0);
    Share share = share_of(count, games);
    return json_pack("{s:I,s:f,s:f,s:f}", "count", (json_int_t)count, "rate", share.rate, "low",
                     share.low, "high", share.high);
}

static bool add_results(json_t *object, const Row *row) {
    bool added = !json_object_set_new(object, "games", json_integer((json_int_t)row->games));
    for (int i = 0; added && i < RESULT_COUNT; i++)
        added =
            !json_object_set_new(object, RESULT_NAMES[i], share_json(row->results[i], row->games));
    return added;
}

static bool add_endings(json_t *object, const Summary *summary) {
    json_t *endings = json_object();
    bool added = !json_object_set_new(object, "endings", endings);
    for (size_t i = 0; added && i < COUNT_OF(summary->endings); i++)
        added = !json_object_set_new(endings, summary->endings[i].key,
                                     share_json(summary->endings[i].games, summary->all.games));
    return added;
}

static bool add_moves_json(json_t *object, const Row *rows, int count) {
    json_t *moves = json_array();
    bool added = !json_object_set_new(object, "moves", moves);
    for (int i = 0; added && i < count; i++) {
        json_t *move = json_pack("{s:s,s:s}", "move", rows[i].move, "san", rows[i].san);
        added = !json_array_append_new(moves, move) && add_results(move, &rows[i]);
    }
    return added;
}

/* False without memory. */
static bool print_jsonl(const PlayoutRequest *request, const PlayoutResult *result, bool chess960) {
    Summary summary = summarise(&request->position, result, chess960);
    json_t *object =
        json_pack("{s:s,s:I,s:s,s:f,s:I}", "fen", summary.fen, "seed", (json_int_t)request->seed,
                  "device", perft_device_name(result->device), "seconds", result->seconds, "plies",
                  (json_int_t)result->tally.plies);
    bool whole = add_results(object, &summary.all) && add_endings(object, &summary) &&
                 add_moves_json(object, summary.moves, result->moves.count);
    if (whole) {
        json_dumpf(object, stdout, JSON_COMPACT | JSON_REAL_PRECISION(JSON_DIGITS));
        putchar('\n');
    }
    json_decref(object);
    return whole;
}

#define MAX_PLAYOUTS 1000000000000
enum { DEFAULT_PLAYOUTS = 100000, PROGRESS_SECONDS = 5 };

typedef struct Progress {
    int64_t games, last_shown_microseconds;
} Progress;

static void show_progress(void *context, uint64_t games_played) {
    Progress *progress = context;
    if (seconds_since(progress->last_shown_microseconds) < PROGRESS_SECONDS) return;
    progress->last_shown_microseconds = clock_microseconds();
    fprintf(stderr, "%" PRIu64 " of %" PRId64 " games\n", games_played, progress->games);
}

static void show_fallback(void *context, const char *reason) {
    (void)context;
    complain("playing on the CPU: %s", reason);
}

static bool read_position(Operands operands, bool chess960, Position *position) {
    bool is_start = operands.count == 0 || strcmp(operands.texts[0], "startpos") == 0;
    Error message;
    bool accepted =
        fen_parse(is_start ? START_FEN : operands.texts[0], chess960, position, &message);
    if (message.text[0]) complain("%s", message.text);
    return accepted;
}

static ExitStatus play(const PlayoutRequest *request, Format format, bool chess960) {
    PlayoutResult result;
    Error error;
    PerftStatus status = playout_run(request, &result, &error);
    if (status != PERFT_DONE && status != PERFT_STOPPED) {
        complain("%s", error.text);
        return status == PERFT_DEVICE_FAILED ? STATUS_NO_DEVICE : STATUS_REJECTED;
    }
    if (format == FORMAT_TEXT) {
        print_text(request, &result, chess960);
    } else if (!print_jsonl(request, &result, chess960)) {
        complain("out of memory");
        return STATUS_REJECTED;
    }
    if (status == PERFT_DONE) return STATUS_DONE;
    complain("interrupted; the finished games count");
    return STATUS_INTERRUPTED;
}

ExitStatus command_playout(int argc, char **argv) {
    CommandLine line = {
        .name = "playout",
        .synopsis = "[FEN]",
        .about = "Plays whole games of random moves, from the starting position by default, and\n"
                 "counts the wins, draws and losses of the side to move."};
    PlayoutRequest request = {
        .threads = all_threads(), .on_fallback = show_fallback, .on_progress = show_progress};
    int64_t games = DEFAULT_PLAYOUTS, seed = 1;
    Format format = FORMAT_TEXT;
    bool chess960 = false;
    Device device = DEVICE_AUTO;
    flag_int64(&line, "games", "N", "how many to play", &games, 1, MAX_PLAYOUTS);
    flag_int64(&line, "seed", "S", "gives the same games on every device", &seed, 0, INT64_MAX);
    flag_format(&line, &format);
    flag_chess960(&line, &chess960);
    flag_device(&line, &device);
    flag_gpu(&line, &request.gpu_index);
    flag_threads(&line, &request.threads);
    Operands operands = parse_command_line(&line, argc, argv);
    if (operands.count > 1)
        usage_error(&line, "'%.40s' is not understood: give one FEN, in quotes", operands.texts[1]);
    if (!read_position(operands, chess960, &request.position)) return STATUS_REJECTED;

    Progress progress = {games, clock_microseconds()};
    request.context = &progress;
    request.games = (uint64_t)games;
    request.stop = catch_interruptions();
    request.seed = (uint64_t)seed;
    request.device = perft_device(device);
    return play(&request, format, chess960);
}
