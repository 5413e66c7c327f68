/* Analysis for people, in SAN: a diagram with lines that a terminal shows as they deepen, or a
 * list. */
#include "engine/board/fen.h"
#include "engine/board/notation.h"
#include "engine/support/clock.h"
#include "uci/analysis/format.h"
#include "uci/support/flags.h"

#include <inttypes.h>
#include <limits.h>
#include <stdio.h>
#include <sys/ioctl.h>
#include <unistd.h>

enum { WORD_SIZE = 32, SCORE_COLUMNS = 8, HEADING_SIZE = 128, NUMBER_COLUMNS = 6, ID_COLUMNS = 12 };
enum { USUAL_ROWS = 24, USUAL_COLUMNS = 80 };

static void begin(Analysis *analysis) {
    const Position *position = &analysis->row->game.position;
    Diagram diagram = draw_diagram(position);
    char fen[FEN_SIZE];
    fen_format(position, analysis->chess960, fen);
    if (analysis->row->line > 1) putchar('\n');
    for (int row = 0; row < DIAGRAM_ROWS; row++) puts(diagram.rows[row]);
    const char *side = position->side == WHITE ? "White" : "Black";
    printf("\n%s\n%s to move; scores are for %s.\n\n", fen, side, side);
}

static void format_score(const ScoredLine *line, char text[WORD_SIZE]) {
    static const char *const BOUND_SIGNS[] = {"", ">", "<", ""};
    if (score_is_mate(line->score))
        snprintf(text, WORD_SIZE, "%s#%d", BOUND_SIGNS[line->bound], moves_to_mate(line->score));
    else
        snprintf(text, WORD_SIZE, "%s%+.2f", BOUND_SIGNS[line->bound], line->centipawns / 100.0);
}

/* The move after a space, with its number where a score sheet would have one. */
static int format_move(const Position *position, Move move, bool first, char text[WORD_SIZE]) {
    char san[MOVE_TEXT_SIZE];
    move_to_san(position, move, san);
    if (position->side == BLACK && !first) return snprintf(text, WORD_SIZE, " %s", san);
    return snprintf(text, WORD_SIZE, " %d%s %s", position->move_number,
                    position->side == WHITE ? "." : "...", san);
}

/* As many whole moves as fit in `columns`. */
static void print_line(Position position, const ScoredLine *line, int columns) {
    char word[WORD_SIZE];
    format_score(line, word);
    columns -= printf("%*s ", SCORE_COLUMNS, word);
    for (int i = 0; i < line->line.length; i++) {
        columns -= format_move(&position, line->line.moves[i], i == 0, word);
        if (columns < 0) break;
        fputs(word, stdout);
        position_play(&position, line->line.moves[i], &position);
    }
    putchar('\n');
}

/* Returns how many rows it printed. */
static int print_report(const Analysis *analysis, const Report *report, int rows, int columns) {
    char heading[HEADING_SIZE];
    snprintf(heading, sizeof heading, "Depth %d, %" PRIu64 " nodes", report->depth, report->nodes);
    printf("%.*s\n", columns, heading);
    int lines = min_int(report->line_count, rows - 1);
    for (int i = 0; i < lines; i++)
        print_line(analysis->row->game.position, &report->lines[i], columns);
    return lines + 1;
}

static void erase_live_rows(Analysis *analysis) {
    if (analysis->live_rows) printf("\033[%dA\033[J", analysis->live_rows); /* up, then clear */
    analysis->live_rows = 0;
}

/* What is drawn over must neither wrap nor scroll away, so it is cut to the window. */
static void update(Analysis *analysis, const Report *report) {
    struct winsize window;
    if (ioctl(STDOUT_FILENO, TIOCGWINSZ, &window) != 0) return; /* not a terminal */
    int rows = window.ws_row ? window.ws_row : USUAL_ROWS;
    int columns = window.ws_col ? window.ws_col : USUAL_COLUMNS;
    erase_live_rows(analysis);
    analysis->live_rows = print_report(analysis, report, max_int(rows - 1, 1), columns - 1);
}

static void print_speed(const Analysis *analysis, const Report *report) {
    double seconds = (double)report->microseconds * 1e-6;
    fflush(stdout);
    fprintf(stderr, "%.2f s, %.2f M nodes/s", seconds,
            (double)nodes_per_second(report->nodes, seconds) * 1e-6);
    if (analysis->device == DEVICE_CPU || !report->nodes)
        fputs(" on cpu\n", stderr);
    else
        fprintf(stderr, ", %.1f%% of them on %s\n",
                100.0 * (double)report->device_nodes / (double)report->nodes,
                DEVICE_NAMES[analysis->device]);
}

static const char *ending_of(const Position *position) {
    return position->checkers ? "Checkmate." : "Stalemate.";
}

static void finish(Analysis *analysis, const Report *report) {
    const Line *best = &report->lines[0].line;
    erase_live_rows(analysis);
    if (!best->length) {
        puts(ending_of(&analysis->row->game.position));
        return;
    }
    char san[MOVE_TEXT_SIZE];
    print_report(analysis, report, INT_MAX, INT_MAX);
    printf("\nBest move: %s\n", move_to_san(&analysis->row->game.position, best->moves[0], san));
    print_speed(analysis, report);
}

/* Returns how many columns it printed. */
static int list_name(const Row *row) {
    int columns = printf("%*" PRId64 "  ", NUMBER_COLUMNS, row->line);
    return row->id[0] ? columns + printf("%-*s  ", ID_COLUMNS, row->id) : columns;
}

static void list_position(Analysis *analysis, const Report *report) {
    const Position *position = &analysis->row->game.position;
    const Mark *mark = &analysis->mark;
    int columns = list_name(analysis->row);
    if (mark->judged) columns += printf("%s  ", mark->solved ? "solved" : "missed");
    if (mark->graded) columns += printf("%2d/%d  ", mark->points, mark->most_points);
    if (!report->lines[0].line.length) {
        puts(ending_of(position));
        return;
    }
    columns += printf("depth %2d", report->depth);
    for (int i = 0; i < report->line_count; i++) {
        if (i) printf("%*s", columns, "");
        print_line(*position, &report->lines[i], INT_MAX);
    }
}

static void list_rejection(const Row *row) {
    list_name(row);
    printf("error: %s\n", row->message.text);
}

const AnalysisFormat ANALYSIS_DIAGRAM = {
    .for_people = true, .begin = begin, .update = update, .finish = finish};
const AnalysisFormat ANALYSIS_LIST = {
    .for_people = true, .finish = list_position, .reject = list_rejection};
