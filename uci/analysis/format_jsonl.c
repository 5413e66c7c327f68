/* Analysis for scripts: one JSON object a position. */
#include "engine/board/fen.h"
#include "engine/board/notation.h"
#include "uci/analysis/format.h"

#include <jansson.h>
#include <stdlib.h>

static json_t *score_json(const ScoredLine *line) {
    return score_is_mate(line->score) ? json_pack("{si}", "mate", moves_to_mate(line->score))
                                      : json_pack("{si}", "cp", line->centipawns);
}

static json_t *chances_json(const ScoredLine *line) {
    return json_pack("[iii]", line->chances.win, line->chances.draw, line->chances.loss);
}

static json_t *move_json(const Analysis *analysis, Move move) {
    char text[MOVE_TEXT_SIZE];
    return json_string(move_to_uci(move, analysis->chess960, text));
}

static json_t *first_move_json(const Analysis *analysis, const Line *line) {
    return line->length ? move_json(analysis, line->moves[0]) : json_null();
}

static json_t *first_san_json(const Analysis *analysis, const Line *line) {
    char text[MOVE_TEXT_SIZE];
    return line->length
               ? json_string(move_to_san(&analysis->row->game.position, line->moves[0], text))
               : json_null();
}

static json_t *moves_json(const Analysis *analysis, const Line *line) {
    json_t *moves = json_array();
    for (int i = 0; i < line->length; i++)
        json_array_append_new(moves, move_json(analysis, line->moves[i]));
    return moves;
}

static json_t *lines_json(const Analysis *analysis, const Report *report) {
    json_t *lines = json_array();
    for (int i = 0; i < report->line_count && report->lines[i].line.length; i++) {
        const Line *line = &report->lines[i].line;
        json_array_append_new(lines, json_pack("{so so so so so}",                      //
                                               "move", first_move_json(analysis, line), //
                                               "san", first_san_json(analysis, line),   //
                                               "score", score_json(&report->lines[i]),  //
                                               "wdl", chances_json(&report->lines[i]),  //
                                               "pv", moves_json(analysis, line)));
    }
    return lines;
}

static void write_object(json_t *object) {
    char *text = json_dumps(object, JSON_COMPACT); /* far quicker than a write for each token */
    if (text) puts(text);
    free(text);
    json_decref(object);
}

/* NULL, which leaves the field out, when there is none. */
static const char *id_of(const Row *row) {
    return row->id[0] ? row->id : NULL;
}

static void finish(Analysis *analysis, const Report *report) {
    const Row *row = analysis->row;
    const Mark *mark = &analysis->mark;
    char fen[FEN_SIZE];
    fen_format(&row->game.position, analysis->chess960, fen);
    const Line *best = &report->lines[0].line;
    write_object(json_pack("{sI ss* ss so so so so si sI so so* so* so*}",                     //
                           "line", (json_int_t)row->line,                                      //
                           "id", id_of(row),                                                   //
                           "fen", fen,                                                         //
                           "bestmove", first_move_json(analysis, best),                        //
                           "san", first_san_json(analysis, best),                              //
                           "score", score_json(report->lines),                                 //
                           "wdl", chances_json(report->lines),                                 //
                           "depth", report->depth,                                             //
                           "nodes", (json_int_t)report->nodes,                                 //
                           "pv", moves_json(analysis, best),                                   //
                           "lines", analysis->all_lines ? lines_json(analysis, report) : NULL, //
                           "solved", mark->judged ? json_boolean(mark->solved) : NULL,         //
                           "points", mark->graded ? json_integer(mark->points) : NULL));
}

static void reject(const Row *row) {
    write_object(json_pack("{sI ss* ss}", "line", (json_int_t)row->line, "id", id_of(row), "error",
                           row->message.text));
}

const AnalysisFormat ANALYSIS_JSONL = {.finish = finish, .reject = reject};
