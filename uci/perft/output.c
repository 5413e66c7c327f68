/* JSON is written directly, because Jansson's integers are too narrow
 * for a count; no text of the user's goes into it here. */
#include "uci/perft/output.h"

#include "engine/board/notation.h"
#include "uci/support/flags.h"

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
