#include "uci/analysis/output.h"

#include "uci/support/messages.h"

#include <inttypes.h>
#include <stdio.h>

void output_start(const Output *output) {
    if (output->format->header) puts(output->format->header);
}

bool output_begin_row(Output *output, const Row *row) {
    const AnalysisFormat *format = output->format;
    const char *message = row->message.text;
    if (*message && output->file) complain("%s:%" PRId64 ": %s", output->file, row->line, message);
    if (*message && !output->file) complain("position %" PRId64 ": %s", row->line, message);
    output->analysis.row = row;
    output->rows++;
    output->rejected += row->rejected;
    if (row->rejected && format->reject) format->reject(row);
    if (!row->rejected && format->begin) format->begin(&output->analysis);
    return !row->rejected;
}

void output_finish_row(Output *output, const Report *report) {
    Analysis *analysis = &output->analysis;
    analysis->mark = goal_judge(&analysis->row->goal, report->lines, &output->score);
    output->nodes += report->nodes;
    output->format->finish(analysis, report);
}

static void print_share(FILE *stream, const char *name, int64_t part, int64_t whole) {
    if (!whole) return;
    fprintf(stream, "%s: %" PRId64 " of %" PRId64 " (%.1f%%)\n", name, part, whole,
            100.0 * (double)part / (double)whole);
}

void output_end(const Output *output) {
    const SuiteScore *score = &output->score;
    FILE *stream = output->format->for_people ? stdout : stderr;
    fflush(stdout);
    print_share(stream, "Solved", score->solved, score->judged);
    print_share(stream, "Mates of any length", score->mates_found, score->mates);
    print_share(stream, "Points", score->points, score->most_points);
    fflush(stdout);
}
