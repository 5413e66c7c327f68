#include "uci/analysis/stream.h"

#include "engine/support/clock.h"
#include "uci/support/messages.h"
#include "uci/support/process.h"

#include <inttypes.h>
#include <math.h>
#include <stdbool.h>
#include <stdint.h>
#include <stdio.h>
#include <unistd.h>

static void write_header(Output *output, const Kept *columns) {
    if (!output->started && output->format->header) output->format->header(columns);
    output->started = true;
}

void output_start(Output *output) {
    if (!output->keep) write_header(output, NULL);
}

bool output_begin_row(Output *output, const Row *row) {
    const AnalysisFormat *format = output->format;
    const char *message = row->message.text;
    write_header(output, row->columns);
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
    analysis->mark = solution_judge(&analysis->row->solution, report->lines, &output->score);
    output->nodes += report->nodes;
    output->format->finish(analysis, report);
}

static void print_share(FILE *stream, const char *name, int64_t part, int64_t whole) {
    if (!whole) return;
    fprintf(stream, "%s: %" PRId64 " of %" PRId64 " (%.1f%%)\n", name, part, whole,
            100.0 * (double)part / (double)whole);
}

void output_end(Output *output) {
    write_header(output, NULL);
    const SuiteScore *score = &output->score;
    FILE *stream = output->format->for_people ? stdout : stderr;
    fflush(stdout);
    print_share(stream, "Solved", score->solved, score->judged);
    print_share(stream, "Mates of any length", score->mates_found, score->mates);
    print_share(stream, "Points", score->points, score->most_points);
    fflush(stdout);
}

/* A progress bar on standard error, if that is a terminal. */
typedef struct Progress {
    bool wanted;
    int64_t size; /* of the input in bytes; zero when it is not known */
    int64_t start_microseconds, drawn_microseconds;
} Progress;

enum { BAR_COLUMNS = 20, TEXT_SIZE = 128 };

static Progress progress_start(int64_t size) {
    bool user_is_typing = !size && isatty(STDIN_FILENO);
    return (Progress){.wanted = isatty(STDERR_FILENO) && !user_is_typing,
                      .size = size,
                      .start_microseconds = clock_microseconds()};
}

static void draw_bar(double share, double seconds, const char *counts) {
    char bar[BAR_COLUMNS + 1] = "";
    for (int i = 0; i < BAR_COLUMNS; i++) bar[i] = i + 1 <= share * BAR_COLUMNS ? '#' : '.';
    long left = lround(seconds * (1 - share) / share);
    progress_print("[%s] %3.0f%%  %s, %ld:%02ld:%02ld left", bar, floor(100 * share), counts,
                   left / 3600, left / 60 % 60, left % 60);
}

/* `offset` is how far into the input the finished rows reach. */
static void progress_show(Progress *progress, int64_t rows, int64_t offset) {
    if (!progress->wanted) return;
    if (!progress_is_due(&progress->drawn_microseconds) && progress_is_showing()) return;
    double seconds = fmax(seconds_since(progress->start_microseconds), 1e-6);
    char counts[TEXT_SIZE];
    snprintf(counts, sizeof counts, "%" PRId64 " positions, %.0f/s", rows, (double)rows / seconds);
    if (progress->size && offset)
        draw_bar(fmin((double)offset / (double)progress->size, 1), seconds, counts);
    else
        progress_print("%s", counts);
}

enum { INTERRUPTION_CHECK_MS = 50 };

typedef struct Streaming {
    Analyser *analyser;
    Output *output;
    Progress progress;
    const atomic_bool *interrupted;
    int64_t last_line, offset; /* of the last row written */
} Streaming;

static void write_rows(Streaming *streaming, QueueRange ready) {
    if (progress_is_showing() && isatty(STDOUT_FILENO)) progress_erase();
    for (int i = 0; i < ready.count; i++) {
        const QueuedPosition *entry =
            position_at(analyser_queue(streaming->analyser), ready.first + i);
        const Row *row = entry->note;
        if (output_begin_row(streaming->output, row))
            output_finish_row(streaming->output, &entry->report);
        streaming->last_line = row->line;
        streaming->offset = row->offset;
    }
    fflush(stdout);
}

static void write_all_rows(Streaming *streaming) {
    PositionQueue *queue = analyser_queue(streaming->analyser);
    for (QueueRange ready; positions_collect(queue, INTERRUPTION_CHECK_MS, &ready);) {
        if (ready.count) write_rows(streaming, ready);
        positions_release(queue, ready);
        if (*streaming->interrupted || ferror(stdout)) analyser_stop(streaming->analyser);
        if (ferror(stdout)) break;
        progress_show(&streaming->progress, streaming->output->rows, streaming->offset);
    }
    progress_erase();
}

static void show_totals(const Streaming *streaming, const char *description) {
    Output *output = streaming->output;
    double seconds = seconds_since(streaming->progress.start_microseconds);
    uint64_t positions = (uint64_t)(output->rows - output->rejected);
    output_end(output);
    if (!output->rows && !*streaming->interrupted) complain("%s: no positions", output->file);
    if (!positions) return;
    fprintf(stderr, "%" PRIu64 " analysed", positions);
    if (output->rejected) fprintf(stderr, " and %" PRId64 " rejected", output->rejected);
    fprintf(stderr, " in %.2f s: %.1f positions/s, %.2f M nodes/s on %s\n", seconds,
            (double)positions / seconds, (double)nodes_per_second(output->nodes, seconds) * 1e-6,
            description);
}

static void show_where_it_stopped(const Streaming *streaming) {
    const QueuedPosition *dropped = positions_first_dropped(analyser_queue(streaming->analyser));
    int64_t line = dropped ? ((const Row *)dropped->note)->line : streaming->last_line + 1;
    complain("%s: stopped; everything before line %" PRId64 " is answered", streaming->output->file,
             line);
}

static ExitStatus run(Streaming *streaming, Input *input, const char *description) {
    PositionQueue *queue = analyser_queue(streaming->analyser);
    Output *output = streaming->output;
    Error error;
    if (!input_start(input, queue, &error)) {
        complain("%s", error.text);
        analyser_stop(streaming->analyser);
        return STATUS_REJECTED;
    }
    output_start(output);
    write_all_rows(streaming);
    bool read = input_finish(input, &error);
    if (!read) complain("%s: %s", output->file, error.text);
    if (ferror(stdout)) return STATUS_REJECTED;
    show_totals(streaming, description);
    if (positions_stopped(queue)) show_where_it_stopped(streaming);
    if (*streaming->interrupted) return STATUS_INTERRUPTED;
    return read && !output->rejected ? STATUS_DONE : STATUS_REJECTED;
}

ExitStatus stream_analysis(Input *input, const Workers *workers, Output *output) {
    Error error;
    Streaming streaming = {.analyser = analyser_start(&workers->analyser, &error),
                           .output = output,
                           .progress = progress_start(input_size(input)),
                           .interrupted = catch_interruptions()};
    if (!streaming.analyser) {
        complain("%s", error.text);
        return STATUS_REJECTED;
    }
    ExitStatus status = run(&streaming, input, workers->description);
    /* All is written, and a warp may need long to end its iteration. */
    if (status == STATUS_INTERRUPTED && workers->analyser.device) _exit(status);
    if (analyser_finish(streaming.analyser, &error)) return status;
    complain("%s", error.text);
    return STATUS_NO_DEVICE;
}
