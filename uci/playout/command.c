/* `rookery playout`: reads the flags, and plays random games from one position. */
#include "engine/board/fen.h"
#include "engine/support/clock.h"
#include "uci/commands.h"
#include "uci/playout/output.h"
#include "uci/support/flags.h"
#include "uci/support/messages.h"
#include "uci/support/process.h"

#include <inttypes.h>
#include <stdio.h>
#include <string.h>

#define MAX_PLAYOUTS 1000000000000
enum { DEFAULT_PLAYOUTS = 100000, PROGRESS_SECONDS = 5 };

typedef struct Progress {
    int64_t games, last_shown_microseconds;
} Progress;

static void show_progress(void *context, uint64_t games_played) {
    Progress *progress = context;
    if (seconds_since(progress->last_shown_microseconds) < PROGRESS_SECONDS) return;
    progress->last_shown_microseconds = clock_microseconds();
    fprintf(stderr, "%" PRIu64 " of %" PRId64 " games\n", games_played, progress->games);
}

static void show_fallback(void *context, const char *reason) {
    (void)context;
    complain("playing on the CPU: %s", reason);
}

static bool read_position(Operands operands, bool chess960, Position *position) {
    bool is_start = operands.count == 0 || strcmp(operands.texts[0], "startpos") == 0;
    Error message;
    bool accepted =
        fen_parse(is_start ? START_FEN : operands.texts[0], chess960, position, &message);
    if (message.text[0]) complain("%s", message.text);
    return accepted;
}

static ExitStatus play(const PlayoutRequest *request, Format format, bool chess960) {
    PlayoutResult result;
    Error error;
    PerftStatus status = playout_run(request, &result, &error);
    if (status != PERFT_DONE && status != PERFT_STOPPED) {
        complain("%s", error.text);
        return status == PERFT_DEVICE_FAILED ? STATUS_NO_DEVICE : STATUS_REJECTED;
    }
    if (format == FORMAT_TEXT) {
        print_playout_text(request, &result, chess960);
    } else if (!print_playout_jsonl(request, &result, chess960)) {
        complain("out of memory");
        return STATUS_REJECTED;
    }
    if (status == PERFT_DONE) return STATUS_DONE;
    complain("interrupted; the finished games count");
    return STATUS_INTERRUPTED;
}

ExitStatus command_playout(int argc, char **argv) {
    CommandLine line = {
        .name = "playout",
        .synopsis = "[FEN]",
        .about = "Plays whole games of random moves, from the starting position by default, and\n"
                 "counts the wins, draws and losses of the side to move."};
    PlayoutRequest request = {
        .threads = all_threads(), .on_fallback = show_fallback, .on_progress = show_progress};
    int64_t games = DEFAULT_PLAYOUTS, seed = 1;
    Format format = FORMAT_TEXT;
    bool chess960 = false;
    Device device = DEVICE_AUTO;
    flag_int64(&line, "games", "N", "how many to play", &games, 1, MAX_PLAYOUTS);
    flag_int64(&line, "seed", "S", "gives the same games on every device", &seed, 0, INT64_MAX);
    flag_format(&line, &format);
    flag_chess960(&line, &chess960);
    flag_device(&line, &device);
    flag_gpu(&line, &request.gpu_index);
    flag_threads(&line, &request.threads);
    Operands operands = parse_command_line(&line, argc, argv);
    if (operands.count > 1)
        usage_error(&line, "'%.40s' is not understood: give one FEN, in quotes", operands.texts[1]);
    if (!read_position(operands, chess960, &request.position)) return STATUS_REJECTED;

    Progress progress = {games, clock_microseconds()};
    request.context = &progress;
    request.games = (uint64_t)games;
    request.stop = catch_interruptions();
    request.seed = (uint64_t)seed;
    request.device = perft_device(device);
    return play(&request, format, chess960);
}
