#include "tests/fuzz/support.h"

#include "engine/board/fen.h"
#include "engine/board/movegen.h"
#include "gpu/gpu.h"

#include <stdio.h>
#include <string.h>
#include <sys/mman.h>
#include <unistd.h>

static int file;

int LLVMFuzzerInitialize(int *argc, char ***argv) {
    (void)argc, (void)argv;
    tables_init(gpu_random_fill);
    file = memfd_create("input", 0);
    REQUIRE(file >= 0);
    return 0;
}

const char *file_holding(const void *data, size_t size) {
    static char path[32];
    snprintf(path, sizeof path, "/proc/self/fd/%d", file);
    REQUIRE(pwrite(file, data, size, 0) == (ssize_t)size && ftruncate(file, (off_t)size) == 0);
    return path;
}

void check_position(const Position *position) {
    char fen[FEN_SIZE], again[FEN_SIZE];
    Position read;
    Error message;
    fen_format(position, true, fen);
    REQUIRE(fen_parse(fen, true, &read, &message) && !message.text[0]);
    fen_format(&read, true, again);
    REQUIRE(strcmp(fen, again) == 0 && read.key == position->key);

    MoveList list;
    legal_moves(position, &list);
    for (int i = 0; i < list.count; i++) {
        position_play(position, list.moves[i], &read);
        REQUIRE(count_bits(read.by_type[KING]) == 2);
    }
}
