/* The UCI commands that set and show the position. */
#include "engine/board/fen.h"
#include "engine/board/notation.h"
#include "uci/protocol/session.h"
#include "uci/support/freeform.h"
#include "uci/support/text.h"

#include <inttypes.h>
#include <stdlib.h>
#include <string.h>

enum { FIELD_BOARD, FIELD_SIDE, FIELD_CASTLING, FIELD_EN_PASSANT, FEN_FIELDS = 6 };

/* The protocol has an engine skip unknown words. One that may be a mistyped move or field is not
 * unknown: without it the engine would think about another position than the client's. */
typedef struct Reading {
    const char *first_skipped;
    int skipped;
    Error warning;
} Reading;

static void skip(Reading *reading, const char *word) {
    if (!reading->skipped++) reading->first_skipped = word;
}

static bool skip_before_moves(Reading *reading, const char *word, Error *error) {
    if (resembles_move(word)) return fail(error, "expected 'moves' before '%.40s'", word);
    skip(reading, word);
    return true;
}

static bool resembles_field(int field, const char *word) {
    size_t length = strlen(word);
    switch (field) {
    case FIELD_BOARD: return strchr(word, '/');
    case FIELD_SIDE: return length == 1;
    case FIELD_CASTLING:
        return strspn(word, "KQkqABCDEFGHabcdefgh-") == length ||
               (strchr("KQkq-", *word) && length <= strlen("KQkq"));
    case FIELD_EN_PASSANT: return length <= strlen("e3");
    default: return field < FEN_FIELDS && (length == 1 || strchr("0123456789+-", *word));
    }
}

/* `fen` has room for all the words, and a space after them. */
static bool gather_fen(Reading *reading, char *words, char *fen, Error *error) {
    int field = FIELD_BOARD;
    for (const char *word; (word = next_word(&words));) {
        if (resembles_field(field, word)) {
            fen = stpcpy(stpcpy(fen, word), " ");
            field++;
        } else if (!skip_before_moves(reading, word, error)) {
            return false;
        }
    }
    return field > FIELD_BOARD || !reading->skipped ||
           fail(error, "not a FEN: '%.40s'", reading->first_skipped);
}

static bool read_fen(Reading *reading, char *words, bool chess960, Position *position,
                     Error *error) {
    char *fen = calloc(strlen(words) + sizeof " ", 1);
    if (!fen) return fail(error, "there is no memory for the FEN");
    bool read = gather_fen(reading, words, fen, error) && fen_parse(fen, chess960, position, error);
    free(fen);
    if (read) reading->warning = *error;
    return read;
}

static bool read_start(Reading *reading, char *words, bool chess960, Position *position,
                       Error *error) {
    const char *word;
    while ((word = next_word(&words)) && strcmp(word, "startpos") != 0) {
        if (strcmp(word, "fen") == 0) return read_fen(reading, words, chess960, position, error);
        skip(reading, word);
    }
    if (!word) return fail(error, "a position needs 'startpos' or 'fen'");
    while ((word = next_word(&words))) {
        if (strchr(word, '/')) return fail(error, "give either 'startpos' or a FEN");
        if (!skip_before_moves(reading, word, error)) return false;
    }
    return fen_parse(START_FEN, chess960, position, error);
}

static bool play_moves(Reading *reading, Game *game, char *words, Error *error) {
    size_t ply = 1;
    for (const char *word; (word = next_word(&words));) {
        Move move = move_from_uci(&game->position, word);
        if (move != MOVE_NONE) {
            game_play(game, move);
            ply++;
        } else if (resembles_move(word)) {
            return fail(error, "illegal move %.40s at ply %zu", word, ply);
        } else {
            skip(reading, word);
        }
    }
    return true;
}

static bool set_up(Session *session, Reading *reading, char *words, Error *error) {
    char *moves = split_at_word(words, "moves");
    Position position;
    if (!read_start(reading, words, session->settings.chess960, &position, error)) return false;
    game_start(&session->game, &position);
    return !moves || play_moves(reading, &session->game, moves, error);
}

static void send_warnings(Console *console, const Reading *reading) {
    if (reading->warning.text[0])
        console_send(console, "info string warning: %s", reading->warning.text);
    if (reading->skipped)
        console_send(console, "info string warning: position: ignored '%.40s'%s",
                     reading->first_skipped, reading->skipped > 1 ? " and other words" : "");
}

void uci_position(Session *session, Message *message) {
    Reading reading = {0};
    Error error;
    session->position_rejected = !set_up(session, &reading, message->arguments, &error);
    if (session->position_rejected)
        console_error(&session->console, error.text);
    else
        send_warnings(&session->console, &reading);
}

bool require_position(Session *session) {
    if (session->position_rejected)
        console_error(&session->console, "the last position was rejected");
    return !session->position_rejected;
}

static void send_checkers(Console *console, Bitboard checkers) {
    char text[MAX_PIECES_PER_SIDE * sizeof " a1"] = "", *out = text;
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
