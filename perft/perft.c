#include "perft/perft.h"

#include "engine/support/clock.h"

#include <stdlib.h>

struct Perft {
    PerftOptions options;
};

Perft *perft_open(const PerftOptions *options) {
    Perft *perft = calloc(1, sizeof *perft);
    if (perft) perft->options = *options;
    return perft;
}

void perft_close(Perft *perft) {
    free(perft);
}

static bool stopped(const Perft *perft) {
    return perft->options.stop && atomic_load(perft->options.stop);
}

static PerftCount count_after(const Perft *perft, const Position *before, Move move, int depth) {
    if (depth == 0) return 1;
    Position position;
    MoveList list;
    position_play(before, move, &position);
    legal_moves(&position, &list);
    PerftCount nodes = 0;
    for (int i = 0; i < list.count && !stopped(perft); i++)
        nodes += count_after(perft, &position, list.moves[i], depth - 1);
    return nodes;
}

PerftStatus perft_count(Perft *perft, const PerftRequest *request, PerftResult *result,
                        Error *error) {
    if (perft->options.device == PERFT_GPU) {
        fail(error, "perft does not run on the GPU");
        return PERFT_DEVICE_FAILED;
    }
    int64_t start = clock_microseconds();
    *result = (PerftResult){.nodes = request->depth == 0, .device = PERFT_CPU};
    if (request->depth > 0) legal_moves(&request->position, &result->moves);
    for (int i = 0; i < result->moves.count; i++) {
        result->by_move[i] =
            count_after(perft, &request->position, result->moves.moves[i], request->depth - 1);
        result->nodes += result->by_move[i];
    }
    result->seconds = seconds_since(start);
    return stopped(perft) ? PERFT_STOPPED : PERFT_DONE;
}

char *perft_count_text(PerftCount count, char text[PERFT_COUNT_SIZE]) {
    int digits = 1;
    for (PerftCount rest = count; rest >= 10; rest /= 10) digits++;
    text[digits] = '\0';
    for (; digits > 0; count /= 10) text[--digits] = (char)('0' + (int)(count % 10));
    return text;
}
