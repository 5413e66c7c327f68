/* What `rookery perft` prints. JSON is written directly, because Jansson's integers are too narrow
 * for a count; no text of the user's goes into it here. */
#include "engine/board/notation.h"
#include "uci/perft/command.h"
#include "uci/support/hardware.h"
#include "uci/support/messages.h"

#include <inttypes.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

static const char *const STAT_NAMES[STAT_KINDS] = {
    [STAT_CAPTURES] = "captures",     [STAT_EN_PASSANT] = "en_passant", [STAT_CASTLES] = "castles",
    [STAT_PROMOTIONS] = "promotions", [STAT_CHECKS] = "checks",         [STAT_MATES] = "mates",
};

typedef struct MoveLine {
    char move[MOVE_TEXT_SIZE], count[PERFT_COUNT_SIZE];
} MoveLine;

static int by_move_text(const void *a, const void *b) {
    return strcmp(((const MoveLine *)a)->move, ((const MoveLine *)b)->move);
}

static void print_divide(const PerftCommand *command, const PerftResult *result) {
    MoveLine lines[MAX_MOVES];
    for (int i = 0; i < result->moves.count; i++) {
        move_to_uci(result->moves.moves[i], command->chess960, lines[i].move);
        perft_count_text(result->by_move[i], lines[i].count);
    }
    qsort(lines, (size_t)result->moves.count, sizeof *lines, by_move_text);
    if (command->jsonl) fputs(",\"moves\":{", stdout);
    for (int i = 0; i < result->moves.count; i++) {
        if (command->jsonl)
            printf("%s\"%s\":%s", i ? "," : "", lines[i].move, lines[i].count);
        else
            printf("%s %s\n", lines[i].move, lines[i].count);
    }
    putchar(command->jsonl ? '}' : '\n');
}

static void print_stats(const PerftCommand *command, const Stats *stats) {
    for (int stat = 0; stat < STAT_KINDS; stat++)
        printf(command->jsonl ? ",\"%s\":%" PRIu64 : "%s %" PRIu64 "\n", STAT_NAMES[stat],
               stats->counts[stat]);
    if (!command->jsonl) putchar('\n');
}

void print_perft_result(const PerftCommand *command, const PerftRequest *request,
                        const PerftResult *result) {
    char nodes[PERFT_COUNT_SIZE];
    perft_count_text(result->nodes, nodes);
    const char *device = perft_device_name(result->device);
    if (command->jsonl)
        printf("{\"nodes\":%s,\"seconds\":%.6f,\"device\":\"%s\"", nodes, result->seconds, device);
    else
        fprintf(stderr, "%.3f s on the %s\n", result->seconds, device);
    if (command->divide) print_divide(command, result);
    if (request->stats) print_stats(command, &result->stats);
    puts(command->jsonl ? "}" : nodes);
}

static void format_duration(double seconds, char *text, size_t size) {
    const double minute = 60, hour = 60 * minute, day = 24 * hour;
    if (seconds < 2 * minute)
        snprintf(text, size, "%.0f s", seconds);
    else if (seconds < 2 * hour)
        snprintf(text, size, "%.0f min", seconds / minute);
    else if (seconds < 2 * day)
        snprintf(text, size, "%.1f h", seconds / hour);
    else
        snprintf(text, size, "%.1f days", seconds / day);
}

void show_perft_progress(void *context, double fraction_done, double seconds_left) {
    PerftCommand *command = context;
    if (!progress_is_due(&command->last_progress_microseconds)) return;
    char duration[32];
    format_duration(seconds_left, duration, sizeof duration);
    progress_print("%.1f%% done, %s %s left", 100 * fraction_done,
                   fraction_done > 0 ? "about" : "at least", duration);
}
