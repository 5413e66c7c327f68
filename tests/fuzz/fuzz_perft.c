/* Perft's files. The input is tried as a suite and as a checkpoint. */
#include "engine/board/fen.h"
#include "perft/checkpoint.h"
#include "perft/setup.h"
#include "tests/fuzz/support.h"
#include "uci/perft/suite.h"

/* Of the seed checkpoint, a count from the starting position. */
enum { CHECKPOINT_DEPTH = 2 };

static void read_suite(const char *path, bool chess960, bool jsonl) {
    PerftOptions options = {.device = PERFT_CPU, .threads = 1};
    PerftCommand command = {.perft = perft_open(&options), .chess960 = chess960, .jsonl = jsonl};
    ExitStatus status = check_perft_suite(&command, path, 1);
    REQUIRE(status == STATUS_DONE || status == STATUS_REJECTED);
    perft_close(command.perft);
}

static void read_checkpoint(const char *path) {
    PerftRequest request = {.depth = CHECKPOINT_DEPTH, .checkpoint = path};
    Error error;
    Plan plan;
    fen_parse(START_FEN, false, &request.position, &error);
    REQUIRE(plan_make(&plan, perft_attacks(), &request));
    Tally tally = {0};
    if (checkpoint_load(&(Checkpoint){&request, &plan, plan_fingerprint(&plan)}, &tally, &error))
        REQUIRE(tally.finished <= plan.size);
    else
        REQUIRE(error.text[0]);
    plan_free(&plan);
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size) {
    const char *path = file_holding(data, size);
    read_suite(path, size & 1, size & 2);
    read_checkpoint(path);
    return 0;
}
