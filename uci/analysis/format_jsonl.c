/* Analysis for scripts: one JSON object a position. Jansson writes only the text that comes from
 * the user: whole objects cost it several times as much, and one thread writes for a whole GPU. */
#include "engine/board/fen.h"
#include "engine/board/notation.h"
#include "uci/analysis/format.h"

#include <inttypes.h>
#include <jansson.h>

static void print_text_field(const char *name, const char *text) {
    json_t *string = json_string(text);
    printf(",\"%s\":", name);
    json_dumpf(string ? string : json_null(), stdout, JSON_ENCODE_ANY);
    json_decref(string);
}

static void open_object(const Row *row) {
    printf("{\"line\":%" PRId64, row->line);
    if (row->id[0]) print_text_field("id", row->id);
}

static void print_first_move(const char *name, const Analysis *analysis, const Line *line) {
    char uci[MOVE_TEXT_SIZE], san[MOVE_TEXT_SIZE];
    if (line->length)
        printf("\"%s\":\"%s\",\"san\":\"%s\"", name,
               move_to_uci(line->moves[0], analysis->chess960, uci),
               move_to_san(&analysis->row->game.position, line->moves[0], san));
    else
        printf("\"%s\":null,\"san\":null", name);
}

static void print_score(const ScoredLine *scored) {
    bool mate = score_is_mate(scored->score);
    printf(",\"score\":{\"%s\":%d},\"wdl\":[%d,%d,%d]", mate ? "mate" : "cp",
           mate ? moves_to_mate(scored->score) : scored->centipawns, scored->chances.win,
           scored->chances.draw, scored->chances.loss);
}

static void print_moves(const Analysis *analysis, const Line *line) {
    char uci[MOVE_TEXT_SIZE];
    fputs(",\"pv\":[", stdout);
    for (int i = 0; i < line->length; i++)
        printf(i ? ",\"%s\"" : "\"%s\"", move_to_uci(line->moves[i], analysis->chess960, uci));
    putchar(']');
}

static void print_lines(const Analysis *analysis, const Report *report) {
    fputs(",\"lines\":[", stdout);
    for (int i = 0; i < report->line_count && report->lines[i].line.length; i++) {
        fputs(i ? ",{" : "{", stdout);
        print_first_move("move", analysis, &report->lines[i].line);
        print_score(&report->lines[i]);
        print_moves(analysis, &report->lines[i].line);
        putchar('}');
    }
    putchar(']');
}

static void finish(Analysis *analysis, const Report *report) {
    const Mark *mark = &analysis->mark;
    const ScoredLine *best = report->lines;
    char fen[FEN_SIZE];
    fen_format(&analysis->row->game.position, analysis->chess960, fen);
    open_object(analysis->row);
    printf(",\"fen\":\"%s\",", fen);
    print_first_move("bestmove", analysis, &best->line);
    print_score(best);
    printf(",\"depth\":%d,\"nodes\":%" PRIu64, report->depth, report->nodes);
    print_moves(analysis, &best->line);
    if (analysis->all_lines) print_lines(analysis, report);
    if (mark->judged) printf(",\"solved\":%s", mark->solved ? "true" : "false");
    if (mark->graded) printf(",\"points\":%d", mark->points);
    puts("}");
}

static void reject(const Row *row) {
    open_object(row);
    print_text_field("error", row->message.text);
    puts("}");
}

const AnalysisFormat ANALYSIS_JSONL = {.finish = finish, .reject = reject};
