/* `rookery analyse`: searches each position in turn, and hands the result to a format. */
#include "engine/board/fen.h"
#include "engine/support/clock.h"
#include "uci/analysis.h"
#include "uci/engine_setup.h"
#include "uci/text.h"

#include <inttypes.h>
#include <stdio.h>
#include <string.h>

enum { DEFAULT_MOVETIME_MS = 3000, MAX_MOVETIME_MS = INT32_MAX };

static const char *const FORMAT_NAMES[] = {"text", "jsonl", NULL};
static const AnalysisFormat *const FORMATS[] = {&ANALYSIS_TEXT, &ANALYSIS_JSONL};

typedef struct Analyser {
    Engine *engine;
    Limits limits;
    const AnalysisFormat *format;
    Analysis analysis;
} Analyser;

static void on_report(void *context, const Report *report) {
    Analyser *analyser = context;
    if (analyser->format->update) analyser->format->update(&analyser->analysis, report);
}

static void on_notice(void *context, const char *text) {
    Analyser *analyser = context;
    analyser->analysis.live_rows = 0; /* or the next update would draw over the notice */
    complain("%s", text);
}

/* From a clear table, so that the result does not depend on the positions before it. */
static void search_position(Analyser *analyser) {
    Analysis *analysis = &analyser->analysis;
    Game game;
    game_start(&game, &analysis->position);
    Signals signals = {0};
    if (analyser->format->begin) analyser->format->begin(analysis);
    engine_clear(analyser->engine);
    analyser->limits.start_microseconds = clock_microseconds();
    Report report = engine_search(analyser->engine, &game, &analyser->limits, &signals);
    analysis->device = engine_device(analyser->engine);
    analyser->format->finish(analysis, &report);
}

/* False when the FEN is rejected. `source` and `number` tell the user where it came from. */
static bool analyse_fen(Analyser *analyser, const char *source, int64_t number, const char *fen) {
    Analysis *analysis = &analyser->analysis;
    analysis->number = number;
    Error message;
    bool accepted = fen_parse(fen, analysis->chess960, &analysis->position, &message);
    if (message.text[0]) complain("%s %" PRId64 ": %s", source, number, message.text);
    if (accepted)
        search_position(analyser);
    else if (analyser->format->reject)
        analyser->format->reject(analysis, message.text);
    fflush(stdout);
    return accepted;
}

static bool analyse_operands(Analyser *analyser, Operands fens) {
    if (!fens.count) return analyse_fen(analyser, "position", 1, START_FEN);
    bool all_accepted = true;
    for (int i = 0; i < fens.count; i++) {
        const char *fen = trim(fens.texts[i]);
        if (strcmp(fen, "startpos") == 0) fen = START_FEN;
        if (!analyse_fen(analyser, "position", i + 1, fen)) all_accepted = false;
    }
    return all_accepted;
}

static Operands read_flags(int argc, char **argv, Analyser *analyser, EngineSetup *setup) {
    Limits *limits = &analyser->limits;
    int format = 0, multipv = 0;
    CommandLine line = {
        .name = "analyse",
        .synopsis = "[FEN]...",
        .about = "Finds the best move in each position, or in the starting one.\n"
                 "The first limit that is reached ends a search; with none it takes 3 seconds."};
    flag_int64(&line, "depth", "N", "limit in plies", &limits->depth, 1, MAX_DEPTH);
    flag_int64(&line, "nodes", "N", "limit in nodes", &limits->nodes, 1, NO_LIMIT - 1);
    flag_int64(&line, "movetime", "MS", "limit in milliseconds", &limits->movetime_ms, 0,
               MAX_MOVETIME_MS);
    flag_int(&line, "multipv", "K", "show the best K moves", &multipv, 1, MAX_MULTIPV);
    flag_choice(&line, "format", "of the results", &format, FORMAT_NAMES);
    flag_chess960(&line, &analyser->analysis.chess960);
    flags_engine(&line, setup);
    Operands fens = parse_command_line(&line, argc, argv);

    for (int i = 1; i < fens.count; i++)
        if (strcmp(fens.texts[i], "w") == 0 || strcmp(fens.texts[i], "b") == 0)
            usage_error(&line, "a FEN is one argument: put it in quotes");
    if (limits->depth == NO_LIMIT && limits->nodes == NO_LIMIT && limits->movetime_ms == NO_LIMIT)
        limits->movetime_ms = DEFAULT_MOVETIME_MS;
    limits->multipv = max_int(multipv, 1);
    analyser->analysis.all_lines = multipv > 0;
    analyser->format = FORMATS[format];
    return fens;
}

int command_analyse(int argc, char **argv) {
    Analyser analyser = {.limits = limits_none()};
    EngineSetup setup = {.config = engine_default_config()};
    Operands fens = read_flags(argc, argv, &analyser, &setup);
    Listener listener = {.context = &analyser, .on_report = on_report, .on_notice = on_notice};
    ExitStatus status = start_engine(&setup, listener, &analyser.engine);
    if (status != STATUS_DONE) return status;
    if (!analyse_operands(&analyser, fens)) status = STATUS_REJECTED;
    engine_destroy(analyser.engine);
    return status;
}
