#include "uci/analysis/stream.h"

#include "engine/support/clock.h"
#include "uci/analysis/progress.h"
#include "uci/support/messages.h"
#include "uci/support/process.h"

#include <inttypes.h>
#include <stdio.h>
#include <unistd.h>

enum { INTERRUPTION_CHECK_MS = 50 };

typedef struct Streaming {
    Bulk *bulk;
    Output *output;
    Progress progress;
    const atomic_bool *interrupted;
    int64_t last_line, offset; /* of the last row written */
} Streaming;

static void write_rows(Streaming *streaming, RequestRange ready) {
    if (progress_is_showing() && isatty(STDOUT_FILENO)) progress_erase();
    for (int i = 0; i < ready.count; i++) {
        const Request *request = request_at(bulk_queue(streaming->bulk), ready.first + i);
        const Row *row = request->note;
        if (output_begin_row(streaming->output, row))
            output_finish_row(streaming->output, &request->report);
        streaming->last_line = row->line;
        streaming->offset = row->offset;
    }
    fflush(stdout);
}

static void write_all_rows(Streaming *streaming) {
    RequestQueue *queue = bulk_queue(streaming->bulk);
    for (RequestRange ready; requests_collect(queue, INTERRUPTION_CHECK_MS, &ready);) {
        if (ready.count) write_rows(streaming, ready);
        requests_release(queue, ready);
        if (*streaming->interrupted || ferror(stdout)) bulk_stop(streaming->bulk);
        if (ferror(stdout)) break;
        progress_show(&streaming->progress, streaming->output->rows, streaming->offset);
    }
    progress_erase();
}

static void show_totals(const Streaming *streaming, const char *description) {
    const Output *output = streaming->output;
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
    const Request *dropped = requests_first_dropped(bulk_queue(streaming->bulk));
    int64_t line = dropped ? ((const Row *)dropped->note)->line : streaming->last_line + 1;
    complain("%s: stopped; everything before line %" PRId64 " is answered", streaming->output->file,
             line);
}

static ExitStatus run(Streaming *streaming, Input *input, const char *description) {
    RequestQueue *queue = bulk_queue(streaming->bulk);
    Output *output = streaming->output;
    Error error;
    if (!input_start(input, queue, &error)) {
        complain("%s", error.text);
        bulk_stop(streaming->bulk);
        return STATUS_REJECTED;
    }
    output_start(output);
    write_all_rows(streaming);
    bool read = input_finish(input, &error);
    if (!read) complain("%s: %s", output->file, error.text);
    if (ferror(stdout)) return STATUS_REJECTED;
    show_totals(streaming, description);
    if (requests_stopped(queue)) show_where_it_stopped(streaming);
    if (*streaming->interrupted) return STATUS_INTERRUPTED;
    return read && !output->rejected ? STATUS_DONE : STATUS_REJECTED;
}

ExitStatus stream_analysis(Input *input, const Workers *workers, Output *output) {
    Error error;
    Streaming streaming = {.bulk = bulk_start(&workers->bulk, &error),
                           .output = output,
                           .progress = progress_start(input_size(input)),
                           .interrupted = catch_interruptions()};
    if (!streaming.bulk) {
        complain("%s", error.text);
        return STATUS_REJECTED;
    }
    ExitStatus status = run(&streaming, input, workers->description);
    /* All is written, and a warp may need long to end its iteration. */
    if (status == STATUS_INTERRUPTED && workers->bulk.warps) _exit(status);
    if (bulk_finish(streaming.bulk, &error)) return status;
    complain("%s", error.text);
    return STATUS_NO_DEVICE;
}
