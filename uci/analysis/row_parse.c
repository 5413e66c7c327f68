#include "uci/analysis/row_parse.h"

#include "engine/board/fen.h"
#include "engine/board/notation.h"
#include "uci/analysis/operations.h"
#include "uci/support/freeform.h"
#include "uci/support/text.h"

#include <ctype.h>
#include <string.h>
#include <strings.h>

#define SPACES " \t"
/* What these begin is a comment, or other columns. */
#define REMARK_STARTS ",|#[\"'"

enum { FIELD_CASTLING = 2, FIELD_FIFTY = 4, FEN_FIELDS = 6 };

static bool is_word(const char *text, size_t length, const char *word) {
    return length == strlen(word) && strncasecmp(text, word, length) == 0;
}

/* Shredder-FEN's `CE` or `ACD` is no opcode: no en-passant field could be the operand of one. */
static bool are_castling_files(const char *word, size_t length) {
    const char *next = word + length + strspn(word + length, SPACES);
    return strspn(word, "ABCDEFGHabcdefgh") == length &&
           !isdigit((unsigned char)next[strspn(next, "+-")]);
}

/* EPD stops after four fields, and people after two. */
static bool can_be_field(int field, const char *word, size_t length) {
    if (field < FIELD_CASTLING) return true;
    if (!length || strchr(REMARK_STARTS, *word) || is_word(word, length, "moves")) return false;
    if (field == FIELD_CASTLING && are_castling_files(word, length)) return true;
    if (field < FIELD_FIFTY) return !is_opcode(word, length);
    return *word == '-' || isdigit((unsigned char)*word);
}

/* After four fields with spaces between them, a tab and a lone number are a label, not a clock. */
static bool is_next_column(const char *fen, const char *gap, const char *word_end) {
    return strchr(fen, '\t') == gap && *word_end != ' ';
}

/* Adds to the warning of an accepted FEN, if Chess960's rules would give none. */
static void suggest_chess960(const char *fen, Error *message) {
    Position position;
    Error other = {""}, warning = *message;
    if (warning.text[0] && fen_parse(fen, true, &position, &other) && !other.text[0])
        fail(message, "%s (Chess960 needs --chess960)", warning.text);
}

/* Returns what follows the FEN, or NULL if it is rejected. */
static char *read_fen(char *text, bool chess960, Row *row) {
    char *end = text;
    int fields = 0;
    for (; fields < FEN_FIELDS; fields++) {
        char *word = end + strspn(end, SPACES);
        size_t length = strcspn(word, fields ? SPACES ";,|\"'" : SPACES ";,");
        if (!can_be_field(fields, word, length)) break;
        if (fields == FIELD_FIFTY && is_next_column(text, end, word + length)) break;
        end = word + length;
        if (is_word(text, (size_t)(end - text), "startpos")) break;
    }
    char following = *end;
    *end = '\0';
    const char *fen = strcasecmp(text, "startpos") == 0 ? START_FEN : text;
    bool accepted = fen_parse(fen, chess960, &row->game.position, &row->message);
    if (accepted && !chess960) suggest_chess960(fen, &row->message);
    *end = following;
    return accepted ? end : NULL;
}

/* As in PGN, `12.` or `12...` may stand before a move, with or without a space. */
static const char *skip_move_number(const char *word) {
    const char *dots = word + strspn(word, "0123456789");
    return *dots == '.' ? dots + strspn(dots, ".") : word;
}

/* Returns what follows the moves, or NULL. */
static char *play_moves(char *text, Row *row) {
    char *end = text + strcspn(text, ";"), *rest = *end ? end + 1 : end;
    *end = '\0';
    int ply = 1;
    for (const char *word; (word = next_word(&text)) && *word != '#';) {
        word = skip_move_number(word);
        if (!*word) continue;
        Move move = move_from_san(&row->game.position, word);
        if (!move) {
            fail(&row->message, "illegal move %.40s at ply %d", word, ply);
            return NULL;
        }
        game_play(&row->game, move);
        ply++;
    }
    return rest;
}

bool row_parse(char *text, bool chess960, Row *row) {
    LabelledFen found = extract_fen(text);
    if (found.label && !row->id[0] && !row_set_id(row, found.label)) return false;
    char *gap = read_fen(found.text, chess960, row);
    if (!gap) return false;
    char *rest = gap + strspn(gap, SPACES);
    size_t length = strcspn(rest, SPACES ";");
    if (is_word(rest, length, "moves")) {
        rest = play_moves(rest + length, row);
        return rest && read_operations(rest, row);
    }
    if (!*rest || strchr(REMARK_STARTS, *rest)) return true;
    if (is_opcode(rest, length) || strchr(rest, ';')) return read_operations(rest, row);
    return *gap == '\t' || fail(&row->message, "unexpected text after the FEN: '%.24s'", rest);
}
