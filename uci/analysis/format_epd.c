/* Analysis for chess programs: one EPD record a position. */
#include "engine/board/fen.h"
#include "engine/board/notation.h"
#include "uci/analysis/format.h"

#include <inttypes.h>
#include <stdio.h>
#include <string.h>

enum { EPD_MATE = 32767 }; /* less the plies to it */

static void print_position(const Position *position, bool chess960) {
    char fen[FEN_SIZE];
    fen_format(position, chess960, fen);
    *strrchr(fen, ' ') = '\0'; /* the two counters are operations */
    *strrchr(fen, ' ') = '\0';
    fputs(fen, stdout);
}

static int evaluation(const ScoredLine *scored) {
    if (!score_is_mate(scored->score)) return scored->centipawns;
    int size = EPD_MATE - plies_to_mate(scored->score);
    return scored->score > 0 ? size : -size;
}

static void print_id(const char *id) {
    if (!*id) return;
    fputs(" id \"", stdout);
    for (; *id; id++) {
        if (*id == '"' || *id == '\\') putchar('\\');
        putchar(*id);
    }
    fputs("\";", stdout);
}

static void print_moves(const char *opcode, Position position, const Move *moves, int count) {
    if (!count) return;
    char san[MOVE_TEXT_SIZE];
    printf(" %s", opcode);
    for (int i = 0; i < count; i++) {
        printf(" %s", move_to_san(&position, moves[i], san));
        position_play(&position, moves[i], &position);
    }
    putchar(';');
}

/* The standard wants the operations in the order of their names. */
static void finish(Analysis *analysis, const Report *report) {
    const Position *position = &analysis->row->game.position;
    const ScoredLine *best = report->lines;
    print_position(position, analysis->chess960);
    printf(" acd %d; acn %" PRIu64 ";", report->depth, report->nodes);
    print_moves("bm", *position, best->line.moves, min_int(best->line.length, 1));
    printf(" ce %d;", evaluation(best));
    if (score_is_mate(best->score) && best->score > 0)
        printf(" dm %d;", moves_to_mate(best->score));
    printf(" fmvn %d; hmvc %d;", position->move_number, position->fifty);
    print_id(analysis->row->id);
    print_moves("pv", *position, best->line.moves, best->line.length);
    putchar('\n');
}

static void reject(const Row *row) {
    printf("# line %" PRId64 ": error: %s\n", row->line, row->message.text);
}

const AnalysisFormat ANALYSIS_EPD = {.finish = finish, .reject = reject};
