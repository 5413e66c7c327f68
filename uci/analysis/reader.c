#include "uci/analysis/reader.h"

#include "engine/board/notation.h"
#include "uci/support/text.h"

#include <ctype.h>
#include <string.h>
#include <strings.h>

enum { MAX_RECORD_LINES = 100 };

static bool starts_with(const char *text, const char *prefix) {
    return strncasecmp(text, prefix, strlen(prefix)) == 0;
}

/* A tag other than FEN, or the first move of a game. */
static bool is_pgn(const char *line) {
    if (line[0] == '[')
        return isupper((unsigned char)line[1]) && strstr(line, " \"") &&
               !starts_with(line, "[FEN ");
    if (!starts_with(line, "1.")) return false;
    const char *move = line + 2 + strspn(line + 2, " ");
    return isalpha((unsigned char)*move) && !begins_with_board(move);
}

/* Blank lines, comments, Excel's note of its separator, the tag that goes with a FEN tag, and
 * Markdown's fences. */
static bool says_nothing(const char *line) {
    return !line[strspn(line, " \t,;\"")] || *line == '#' || starts_with(line, "sep=") ||
           starts_with(line, "[SetUp ") || starts_with(line, "```");
}

static bool play_puzzle(char *moves, Row *row) {
    const char *first = moves ? next_word(&moves) : NULL;
    const char *second = first ? next_word(&moves) : NULL;
    if (!second) return fail(&row->message, "a puzzle needs a Moves column with two moves or more");
    Move move = move_from_san(&row->game.position, first);
    if (!move) return fail(&row->message, "illegal move %.40s at ply 1", first);
    game_play(&row->game, move);
    if (!goal_add_move(&row->goal.best, &row->game.position, second, &row->message)) return false;
    goal_accept_other_mates(&row->goal, &row->game.position);
    return true;
}

static bool parse_cells(Reader *reader, Cells cells, Row *row) {
    if (cells.id && !row_set_id(row, cells.id)) return false;
    if (!cells.fen) return fail(&row->message, "the row ends before its FEN column");
    if (!row_parse(cells.fen, reader->options.chess960, row)) return false;
    if (reader->options.puzzles) return play_puzzle(cells.moves, row);
    if (reader->columns.puzzles && !reader->told_of_puzzles && !row->message.text[0]) {
        reader->told_of_puzzles = true;
        fail(&row->message, "these FENs stand one move before the puzzles; --puzzles plays it");
    }
    return true;
}

/* What a line or a record came to. */
typedef enum Yield { YIELD_NOTHING, YIELD_ACCEPTED, YIELD_REJECTED } Yield;

static Yield verdict(bool accepted) {
    return accepted ? YIELD_ACCEPTED : YIELD_REJECTED;
}

static Yield parse_loose_line(Reader *reader, char *line, Row *row) {
    Columns columns;
    if (!begins_with_board(line) && columns_from_record(line, reader->scratch, &columns))
        return verdict(parse_cells(reader, columns_split(&columns, line, reader->scratch), row));
    return verdict(parse_cells(reader, (Cells){.fen = line}, row));
}

static bool has_position(Reader *reader, const char *line) {
    const char *fen = columns_split(&reader->columns, line, reader->scratch).fen;
    return fen && begins_with_board(fen);
}

static Yield parse_record(Reader *reader, int64_t first_line, Row *row) {
    Cells cells = columns_split(&reader->columns, reader->record, reader->scratch);
    reader->record_line = cells.open ? first_line : 0;
    row->line = first_line;
    return cells.open || cells.empty ? YIELD_NOTHING : verdict(parse_cells(reader, cells, row));
}

/* A line with a position of its own shows that the open quote was a stray one. */
static bool continues_record(Reader *reader) {
    const char *line = reader->lines.text;
    return reader->held == LINE_READ &&
           reader->lines.number - reader->record_line < MAX_RECORD_LINES &&
           strlen(reader->record) + 1 + strlen(line) < RECORD_SIZE && !has_position(reader, line);
}

static Yield extend_record(Reader *reader, Row *row) {
    char *end = strchr(reader->record, '\0');
    *end = '\n';
    stpcpy(end + 1, reader->lines.text);
    return parse_record(reader, reader->record_line, row);
}

static Yield abandon_record(Reader *reader, Row *row) {
    row->line = reader->record_line;
    reader->record_line = 0;
    return verdict(fail(&row->message, "a quote is not closed"));
}

static Yield parse_line(Reader *reader, Row *row) {
    const Columns *columns = &reader->columns;
    stpcpy(reader->record, reader->lines.text); /* with its tabs, which may be empty cells */
    char *line = trim(reader->lines.text);
    /* In a table, # can also begin an id, or name the column of numbers. */
    bool comment = *line == '#' && (!line[1] || !strchr(",;\t", line[1]));
    if (!comment && columns_from_header(reader->record, reader->scratch, &reader->columns))
        return YIELD_NOTHING;
    bool numbered = *line == '#' && line[1] != ' ' && columns->id == 0 && columns->separator &&
                    has_position(reader, line);
    if (says_nothing(line) && !numbered) return YIELD_NOTHING;
    if (is_pgn(line) && !(columns->separator && has_position(reader, line))) {
        reader->refused = !reader->accepted;
        return verdict(fail(&row->message, "this is PGN: rookery-annotate analyses whole games"));
    }
    return columns->separator ? parse_record(reader, row->line, row)
                              : parse_loose_line(reader, line, row);
}

static Yield use_held_line(Reader *reader, Row *row) {
    if (reader->record_line && !continues_record(reader)) return abandon_record(reader, row);
    LineResult result = reader->held;
    reader->held = LINE_NONE;
    if (reader->record_line) return extend_record(reader, row);
    if (result == LINE_READ) return parse_line(reader, row);
    reader->refused = result == LINE_NOT_TEXT;
    row->message = reader->held_error;
    return YIELD_REJECTED;
}

bool reader_next(Reader *reader, Bytes *bytes, Row *row) {
    Yield yield = YIELD_NOTHING;
    while (yield == YIELD_NOTHING) {
        if (reader->refused) return false;
        if (reader->held == LINE_NONE)
            reader->held = lines_next(&reader->lines, bytes, &reader->held_error);
        if (reader->held == LINE_NONE && !(bytes->last && reader->record_line)) return false;
        *row = (Row){.line = reader->lines.number, .offset = reader->lines.offset};
        yield = use_held_line(reader, row);
    }
    reader->accepted += yield == YIELD_ACCEPTED;
    row_close(row, yield == YIELD_ACCEPTED);
    return true;
}
