/* Perft's files. The input is tried as a suite and as a checkpoint. */
#include "engine/board/fen.h"
#include "perft/checkpoint.h"
#include "perft/setup.h"
#include "tests/fuzz/support.h"
#include "uci/commands.h"

#include <unistd.h>

/* Of the seed checkpoint, a count from the starting position. */
enum { CHECKPOINT_DEPTH = 2 };

static void read_suite(const char *path, bool chess960, bool jsonl) {
    char *arguments[] = {"perft",
                         "--suite",
                         (char *)path,
                         "--max-depth=1",
                         "--device=cpu",
                         "--threads=1",
                         jsonl ? "--format=jsonl" : "--format=text",
                         chess960 ? "--chess960" : NULL,
                         NULL};
    int count = 0;
    while (arguments[count]) count++;
    optind = 1;
    ExitStatus status = command_perft(count, arguments);
    REQUIRE(status == STATUS_DONE || status == STATUS_REJECTED);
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
