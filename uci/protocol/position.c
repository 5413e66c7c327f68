/* The UCI commands that set and show the position. */
#include "engine/board/fen.h"
#include "engine/board/notation.h"
#include "uci/protocol/session.h"
#include "uci/support/diagram.h"
#include "uci/support/text.h"

#include <inttypes.h>
#include <string.h>

static bool set_up(Session *session, char *words, Error *error) {
    const char *kind = next_word(&words), *fen = words;
    if (kind && strcmp(kind, "startpos") == 0) {
        const char *extra = next_word(&words);
        if (extra) return fail(error, "expected 'moves' after startpos, not '%.40s'", extra);
        fen = START_FEN;
    } else if (!kind || strcmp(kind, "fen") != 0) {
        return fail(error, "a position begins with 'startpos' or 'fen'");
    }
    Position position;
    if (!fen_parse(fen, session->settings.chess960, &position, error)) return false;
    if (error->text[0]) console_send(&session->console, "info string warning: %s", error->text);
    game_start(&session->game, &position);
    return true;
}

static bool play_moves(Game *game, char *words, Error *error) {
    size_t ply = 1;
    for (const char *word; (word = next_word(&words)); ply++) {
        Move move = move_from_uci(&game->position, word);
        if (move == MOVE_NONE) return fail(error, "illegal move %.40s at ply %zu", word, ply);
        game_play(game, move);
    }
    return true;
}

void uci_position(Session *session, Message *message) {
    char *moves = split_at_word(message->arguments, "moves");
    Error error;
    bool accepted = set_up(session, message->arguments, &error) &&
                    (!moves || play_moves(&session->game, moves, &error));
    session->position_rejected = !accepted;
    if (!accepted) console_error(&session->console, error.text);
}

bool require_position(Session *session) {
    if (session->position_rejected)
        console_error(&session->console, "the last position was rejected");
    return !session->position_rejected;
}

static void send_checkers(Console *console, Bitboard checkers) {
    char text[MAX_MEN_PER_SIDE * sizeof " a1"] = "", *out = text;
    while (checkers) {
        int square = pop_lowest_bit(&checkers);
        out += sprintf(out, " %c%c", 'a' + file_of(square), '1' + rank_of(square));
    }
    console_send(console, "Checkers:%s", text);
}

void uci_display(Session *session, Message *message) {
    (void)message;
    if (!require_position(session)) return;
    const Position *position = &session->game.position;
    Diagram diagram = draw_diagram(position);
    for (int row = 0; row < DIAGRAM_ROWS; row++)
        console_send(&session->console, "%s", diagram.rows[row]);
    char fen[FEN_SIZE];
    fen_format(position, session->settings.chess960, fen);
    console_send(&session->console, "Fen: %s", fen);
    console_send(&session->console, "Key: %016" PRIX64, position->key);
    send_checkers(&session->console, position->checkers);
}

void uci_eval(Session *session, Message *message) {
    (void)message;
    if (!require_position(session)) return;
    const Position *position = &session->game.position;
    int score = engine_evaluate(session->engine, position);
    console_send(&session->console, "Evaluation: %+.2f for White",
                 (position->side == WHITE ? score : -score) / 100.0);
}
