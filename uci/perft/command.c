/* `rookery perft`: reads the flags, and counts one position or checks a suite. */
#include "engine/board/fen.h"
#include "engine/board/notation.h"
#include "uci/commands.h"
#include "uci/perft/output.h"
#include "uci/perft/suite.h"
#include "uci/support/flags.h"
#include "uci/support/messages.h"
#include "uci/support/process.h"
#include "uci/support/text.h"

#include <stdlib.h>
#include <string.h>

enum { MAX_HASH_MEGABYTES = 1 << 25 };

/* What the flags say, apart from what they put straight into the options and the request. */
typedef struct Arguments {
    const char *fen, *moves, *suite;
    Shard shard; /* with no count unless it was given */
    Device device;
    Format format;
    int hash_megabytes, max_depth;
} Arguments;

static void declare_flags(CommandLine *line, Arguments *arguments, PerftCommand *command,
                          PerftOptions *options, PerftRequest *request) {
    flag_text(line, "fen", "FEN", "the position; the starting one by default", &arguments->fen);
    flag_text(line, "moves", "MOVES", "play these first: \"e2e4 e7e5\"", &arguments->moves);
    flag_switch(line, "divide", "count each move apart", &command->divide);
    flag_switch(line, "stats", "count captures, checks and so on too (slower)", &request->stats);
    flag_shard(line, "count only part I of N, from 1", &arguments->shard, PERFT_MAX_SHARDS);
    flag_text(line, "checkpoint", "FILE", "save progress here, and resume from it",
              &request->checkpoint);
    flag_text(line, "suite", "FILE", "check lines like 'FEN ;D1 20 ;D2 400'; - is standard input",
              &arguments->suite);
    flag_int(line, "max-depth", "N", "skip a suite's deeper counts", &arguments->max_depth, 0,
             PERFT_MAX_DEPTH);
    flag_int(line, "hash", "MB", "reuse the counts of transposed positions",
             &arguments->hash_megabytes, 0, MAX_HASH_MEGABYTES);
    flag_format(line, &arguments->format);
    flag_chess960(line, &command->chess960);
    flag_device(line, &arguments->device);
    flag_gpu(line, &options->gpu_index);
    flag_threads(line, &options->threads);
}

static void read_count_arguments(const CommandLine *line, Operands operands,
                                 const Arguments *arguments, PerftRequest *request) {
    if (operands.count == 0) usage_error(line, "give a depth, or --suite");
    if (operands.count > 1)
        usage_error(line, "'%.40s' is not understood: a FEN or move list needs its flag and quotes",
                    operands.texts[1]);
    if (arguments->max_depth >= 0) usage_error(line, "--max-depth goes with --suite");
    int64_t depth = 0;
    Error error;
    if (!parse_integer(operands.texts[0], 0, PERFT_MAX_DEPTH, &depth, &error))
        usage_error(line, "the depth: %s", error.text);
    request->depth = (int)depth;
    request->shard = (int)arguments->shard.index;
    request->shards = (int)arguments->shard.count;
    if (request->checkpoint && !*request->checkpoint)
        usage_error(line, "--checkpoint needs the name of a file");
}

static bool play_moves(char *moves, Position *position) {
    int ply = 1;
    for (const char *word; (word = next_word(&moves)); ply++) {
        Move move = move_from_uci(position, word);
        if (move == MOVE_NONE) {
            complain("--moves: '%.40s' is not a legal move at ply %d", word, ply);
            return false;
        }
        position_play(position, move, position);
    }
    return true;
}

static bool set_up_position(const Arguments *arguments, bool chess960, Position *position) {
    bool is_start = !arguments->fen || strcmp(arguments->fen, "startpos") == 0;
    Error message;
    bool accepted = fen_parse(is_start ? START_FEN : arguments->fen, chess960, position, &message);
    if (message.text[0]) complain("--fen: %s", message.text);
    if (!accepted || !arguments->moves) return accepted;
    char *moves = strdup(arguments->moves);
    if (!moves) complain("out of memory");
    accepted = moves && play_moves(moves, position);
    free(moves);
    return accepted;
}

static ExitStatus count_position(PerftCommand *command, const Arguments *arguments,
                                 PerftRequest *request) {
    if (!set_up_position(arguments, command->chess960, &request->position)) return STATUS_REJECTED;
    if (request->stats && arguments->hash_megabytes) complain("--stats makes no use of --hash");
    PerftResult result;
    ExitStatus status = run_perft(command, request, &result);
    if (status == STATUS_DONE) print_perft_result(command, request, &result);
    return status;
}

ExitStatus command_perft(int argc, char **argv) {
    CommandLine line = {.name = "perft",
                        .synopsis = "[DEPTH]",
                        .about =
                            "Counts the ways to play DEPTH plies, or checks a suite of counts."};
    Arguments arguments = {.device = DEVICE_AUTO, .max_depth = -1};
    PerftCommand command = {0};
    PerftRequest request = {0};
    PerftOptions options = {.threads = all_threads(),
                            .on_notice = complain_of,
                            .on_progress = show_perft_progress,
                            .context = &command};
    declare_flags(&line, &arguments, &command, &options, &request);
    Operands operands = parse_command_line(&line, argc, argv);
    if (!arguments.suite)
        read_count_arguments(&line, operands, &arguments, &request);
    else if (operands.count || arguments.fen || arguments.moves || arguments.shard.count ||
             command.divide || request.stats || request.checkpoint)
        usage_error(&line, "--suite takes no depth, --fen, --moves, --divide, --stats, --shard or "
                           "--checkpoint");

    command.jsonl = arguments.format == FORMAT_JSONL;
    options.device = perft_device(arguments.device);
    options.hash_megabytes = request.stats ? 0 : (size_t)arguments.hash_megabytes;
    if (request.checkpoint) options.stop = catch_interruptions();
    command.perft = perft_open(&options);
    if (!command.perft) {
        complain("out of memory");
        return STATUS_REJECTED;
    }
    int max_depth = arguments.max_depth >= 0 ? arguments.max_depth : PERFT_MAX_DEPTH;
    ExitStatus status = arguments.suite ? check_perft_suite(&command, arguments.suite, max_depth)
                                        : count_position(&command, &arguments, &request);
    perft_close(command.perft);
    return status;
}
