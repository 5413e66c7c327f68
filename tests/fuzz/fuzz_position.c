/* A FEN on the first line, and then moves in UCI notation or SAN. */
#include "engine/board/fen.h"
#include "engine/board/notation.h"
#include "tests/fuzz/support.h"
#include "uci/support/text.h"

#include <string.h>

static void play(Position *position, const char *word, bool chess960) {
    Move move = move_from_uci(position, word);
    if (move == MOVE_NONE) move = move_from_san(position, word);
    if (move == MOVE_NONE) return;
    char text[MOVE_TEXT_SIZE];
    REQUIRE(move_from_uci(position, move_to_uci(move, chess960, text)) == move);
    REQUIRE(move_from_san(position, move_to_san(position, move, text)) == move);
    position_play(position, move, position);
    check_position(position);
}

static void read_game(char *text, bool chess960) {
    Position position;
    Error message;
    if (!fen_parse(strsep(&text, "\n"), chess960, &position, &message)) {
        REQUIRE(message.text[0]);
        return;
    }
    check_position(&position);
    for (const char *word; text && (word = next_word(&text));) play(&position, word, chess960);
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size) {
    for (int chess960 = 0; chess960 < 2; chess960++) {
        char *text = strndup((const char *)data, size);
        read_game(text, chess960);
        free(text);
    }
    return 0;
}
