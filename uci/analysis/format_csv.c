/* Analysis for spreadsheets and data frames: a row for each line of each position. */
#include "engine/board/fen.h"
#include "engine/board/notation.h"
#include "uci/analysis/format.h"

#include <inttypes.h>
#include <stdio.h>
#include <string.h>

#define DIGITS "0123456789"
#define HEADER                                                                                     \
    "line,id,fen,multipv,bestmove,san,cp,mate,win,draw,loss,depth,nodes,pv,solved,points,error"

enum { COLUMNS_BETWEEN_ID_AND_ERROR = 14, SPREADSHEET_DIGITS = 11 };

/* Would a spreadsheet run it as a formula, or rewrite it as a number, a date or a time? */
static bool needs_apostrophe(const char *text) {
    size_t length = strlen(text);
    if (length && strchr("=+-@'", text[0])) return true;
    bool plain_integer = strspn(text, DIGITS) == length && length <= SPREADSHEET_DIGITS &&
                         (text[0] != '0' || length == 1);
    return !plain_integer && strspn(text, DIGITS ".,:/-+%eE ") == length && strpbrk(text, DIGITS);
}

/* Semicolons are quoted too, since many spreadsheets split at them. */
static void print_text(const char *text) {
    bool quoted = strpbrk(text, ",;\"") != NULL;
    if (quoted) putchar('"');
    if (needs_apostrophe(text)) putchar('\'');
    for (; *text; text++) {
        if (*text == '"') putchar('"');
        putchar(*text);
    }
    if (quoted) putchar('"');
}

static void print_line_and_id(const Row *row) {
    printf("%" PRId64 ",", row->line);
    print_text(row->id);
    putchar(',');
}

static void print_move_and_score(const Analysis *analysis, const ScoredLine *scored) {
    char uci[MOVE_TEXT_SIZE] = "", san[MOVE_TEXT_SIZE] = "";
    if (scored->line.length) {
        move_to_uci(scored->line.moves[0], analysis->chess960, uci);
        move_to_san(&analysis->row->game.position, scored->line.moves[0], san);
    }
    printf("%s,%s,", uci, san);
    if (score_is_mate(scored->score))
        printf(",%d,", moves_to_mate(scored->score));
    else
        printf("%d,,", scored->centipawns);
    printf("%d,%d,%d,", scored->chances.win, scored->chances.draw, scored->chances.loss);
}

static void print_moves(const Analysis *analysis, const Line *line) {
    char uci[MOVE_TEXT_SIZE];
    for (int i = 0; i < line->length; i++)
        printf("%s%s", i ? " " : "", move_to_uci(line->moves[i], analysis->chess960, uci));
}

static void print_mark(Mark mark) {
    printf(",%s,", !mark.judged ? "" : mark.solved ? "1" : "0");
    if (mark.graded) printf("%d", mark.points);
}

static void finish(Analysis *analysis, const Report *report) {
    char fen[FEN_SIZE];
    fen_format(&analysis->row->game.position, analysis->chess960, fen);
    for (int i = 0; i < report->line_count; i++) {
        print_line_and_id(analysis->row);
        printf("%s,%d,", fen, i + 1);
        print_move_and_score(analysis, &report->lines[i]);
        printf("%d,%" PRIu64 ",", report->depth, report->nodes);
        print_moves(analysis, &report->lines[i].line);
        print_mark(i ? (Mark){0} : analysis->mark);
        puts(",");
    }
}

static void reject(const Row *row) {
    print_line_and_id(row);
    for (int i = 0; i < COLUMNS_BETWEEN_ID_AND_ERROR; i++) putchar(',');
    print_text(row->message.text);
    putchar('\n');
}

const AnalysisFormat ANALYSIS_CSV = {.header = HEADER, .finish = finish, .reject = reject};
