#include "uci/analysis/reader.h"

#include "engine/board/notation.h"
#include "uci/analysis/epd.h"
#include "uci/support/freeform.h"
#include "uci/support/text.h"

#include <ctype.h>
#include <stdio.h>
#include <string.h>
#include <zlib.h>

/* The rows so far were a title. */
static void title_drop(Title *title) {
    for (int i = title->released; i < title->count; i++) row_release(&title->rows[i]);
    title->count = title->released = 0;
    title->releasing = false;
}

/* They were bad rows, which `title_take` now gives out. */
static void title_release(Title *title) {
    title->releasing = title->count > 0;
}

static void title_add(Title *title, Row *row) {
    title->rows[title->count++] = *row;
    row->kept = NULL;
    title->over |= title->count > MAX_TITLE_LINES;
    if (title->over) title_release(title);
}

static bool title_take(Title *title, Row *row) {
    if (!title->releasing) return false;
    *row = title->rows[title->released++];
    if (title->released == title->count) title_drop(title);
    return true;
}

enum { MAX_RECORD_LINES = 100 };

/* A tag other than FEN, or the first move of a game. */
static bool is_pgn(const char *line) {
    if (line[0] == '[')
        return isalpha((unsigned char)line[1]) && strstr(line, " \"") &&
               !starts_with(line, "[FEN ");
    char move[MOVE_TEXT_SIZE];
    return sscanf(line, "1%*[. ]%7s", move) == 1 && line[1] == '.' && resembles_move(move) &&
           !resembles_position(line);
}

/* An array, or an object that is spread over many lines. */
static bool is_other_json(const char *line) {
    return strcmp(line, "{") == 0 || (*line == '[' && begins_json_object(line + 1));
}

/* Blank lines and the like, Excel's note of its separator, and the tag that goes with a FEN tag. */
static bool says_nothing(const char *line) {
    return (is_filler_line(line) || starts_with(line, "sep=") || starts_with(line, "[SetUp ")) &&
           !find_board(line);
}

static bool play_puzzle(char *moves, Row *row) {
    const char *first = moves ? next_word(&moves) : NULL;
    const char *second = first ? next_word(&moves) : NULL;
    if (!second) return fail(&row->message, "a puzzle needs a Moves column with two moves or more");
    Move move = move_from_san(&row->game.position, first);
    if (!move) return fail(&row->message, "illegal move %.40s at ply 1", first);
    game_play(&row->game, move);
    if (!solution_add_move(&row->solution.best, &row->game.position, second, &row->message))
        return false;
    solution_accept_other_mates(&row->solution, &row->game.position);
    return true;
}

static bool parse_cells(Reader *reader, Cells cells, Row *row) {
    bool unnamed = cells.id && !row_set_id(row, cells.id);
    Error why_unnamed = row->message;
    if (unnamed && (!cells.id_rank || cells.id_rank == ID_EXACT)) return false;
    if (!cells.fen) return fail(&row->message, "the row ends before its FEN column");
    if (!row_parse(cells.fen, reader->options.chess960, row)) return false;
    if (unnamed) row->message = why_unnamed; /* a long description must not cost its position */
    if (reader->options.puzzles) return play_puzzle(cells.moves, row);
    if (reader->columns.puzzles && !reader->told_of_puzzles && !row->message.text[0]) {
        reader->told_of_puzzles = true;
        fail(&row->message, "these FENs stand one move before the puzzles; --puzzles plays it");
    }
    return true;
}

/* What a line or a record came to. */
typedef enum Parsed { PARSED_NOTHING, PARSED_ACCEPTED, PARSED_REJECTED } Parsed;

static Parsed verdict(bool accepted) {
    return accepted ? PARSED_ACCEPTED : PARSED_REJECTED;
}

static Parsed refuse_to_keep(Reader *reader, Row *row) {
    reader->refused = true;
    return verdict(fail(&row->message, "EPD cannot hold the columns of a table or the fields of "
                                       "JSON: use --keep with csv or jsonl"));
}

/* `separator` is zero for a record that is not known to be a table's. */
static Parsed keep_record(Reader *reader, char separator, bool accepted, Row *row) {
    if (!reader->options.keep) return verdict(accepted);
    Keeper *keeper = &reader->keeper;
    const char *line = separator ? reader->original : trim(reader->original);
    if (!separator) separator = separator_after_fen(keeper, line, row->fen_end);
    if (separator && reader->options.keep != KEEP_ALL) return refuse_to_keep(reader, row);
    row->kept = separator ? keep_cells(keeper, line, separator)
                          : keep_operations(keeper, line, row->fen_end);
    return verdict(accepted);
}

static Parsed parse_loose_record(Reader *reader, Row *row) {
    char *line = trim(reader->record);
    Columns columns = {0};
    bool in_cell = !begins_with_board(line) && columns_from_record(line, reader->scratch, &columns);
    Cells cells = in_cell ? columns_split(&columns, line, reader->scratch) : (Cells){.fen = line};
    return keep_record(reader, columns.separator, parse_cells(reader, cells, row), row);
}

static bool parse_fields(Reader *reader, const Kept *fields, Row *row) {
    const char *name = reader->options.fen_column;
    Cells cells = json_record_cells(fields, name, &reader->json_names, reader->scratch);
    reader->has_positions |= cells.fen != NULL;
    if (cells.fen) return parse_cells(reader, cells, row);
    if (cells.id) row_set_id(row, cells.id);
    if (name) return fail(&row->message, "no field '%.100s' holds a string", name);
    return fail(&row->message, "no field holds a position; --fen-column names one");
}

static Parsed parse_json_record(Reader *reader, const char *line, Row *row) {
    if (!reader->in_json) title_drop(&reader->title);
    reader->in_json = true;
    Kept *fields = json_record_fields(line, &row->message);
    if (fields && reader->options.keep == KEEP_OPERATIONS) {
        json_decref(fields);
        return refuse_to_keep(reader, row);
    }
    row->kept = fields;
    bool accepted = fields && parse_fields(reader, fields, row);
    if (!reader->options.keep) row_release(row);
    if (reader->options.keep && !fields) row->kept = keep_operations(&reader->keeper, line, 0);
    return verdict(accepted);
}

/* A row with neither an id nor a position holds units, or totals with no word before them. */
static Parsed parse_table_record(Reader *reader, Row *row) {
    Cells cells = columns_split(&reader->columns, reader->record, reader->scratch);
    bool nameless = cells.id && !*cells.id && cells.fen && !*cells.fen;
    if (cells.empty || (nameless && !resembles_position(reader->record))) return PARSED_NOTHING;
    return keep_record(reader, reader->columns.separator, parse_cells(reader, cells, row), row);
}

/* In a table, a vaguer header than its own is more likely a row that has lost its position. */
static bool can_follow(const Reader *reader, const Columns *header) {
    const Columns *old = &reader->columns;
    if (!reader->has_positions && header->fen_rank >= old->fen_rank) return true;
    if (header->fen_rank >= FEN_EXACT || !old->separator) return header->fen_rank != FEN_UNNAMED;
    return header->separator == old->separator && header->fen == old->fen;
}

static bool take_header(Reader *reader) {
    Columns header;
    if (!columns_from_header(reader->record, reader->options.fen_column, reader->scratch,
                             &header) ||
        !can_follow(reader, &header))
        return false;
    reader->columns = header;
    keeper_note_header(&reader->keeper, reader->record, header.separator);
    title_drop(&reader->title);
    return true;
}

static bool record_is_open(Reader *reader) {
    return reader->columns.separator
               ? columns_split(&reader->columns, reader->record, reader->scratch).open
               : ends_in_quoted_cell(reader->record, reader->scratch);
}

static void note_first_position(Reader *reader) {
    reader->has_positions = true;
    if (reader->columns.separator &&
        !columns_confirm(&reader->columns, reader->record, reader->scratch))
        reader->columns = (Columns){0};
    reader->in_json = false;
    if (!reader->columns.separator) keeper_try_title(&reader->keeper, reader->record);
}

static Parsed parse_record(Reader *reader, int64_t first_line, Row *row) {
    const char *record = reader->record;
    row->line = first_line;
    reader->record_line = record_is_open(reader) ? first_line : 0;
    if (reader->record_line || take_header(reader) || is_totals_line(record)) return PARSED_NOTHING;
    if (*record == '#' && !resembles_position(record)) return PARSED_NOTHING;
    if (!reader->has_positions && resembles_position(record)) note_first_position(reader);
    if (!reader->has_positions && !reader->columns.separator)
        keeper_note_header(&reader->keeper, record, 0);
    const char *name = reader->options.fen_column;
    if (name && reader->has_positions && !reader->columns.fen_rank) {
        reader->refused = !reader->accepted;
        return verdict(fail(&row->message, "no column is named '%.100s'", name));
    }
    if (reader->options.keep) stpcpy(reader->original, record);
    return reader->columns.separator ? parse_table_record(reader, row)
                                     : parse_loose_record(reader, row);
}

static bool has_position(Reader *reader, const char *line) {
    if (!reader->columns.separator || reader->columns.fen == NO_COLUMN) return find_board(line);
    const char *fen = columns_split(&reader->columns, line, reader->scratch).fen;
    return fen && begins_with_board(fen);
}

/* A position shows that the open quote was a stray one, unless it comes after the cell's end. */
static bool continues_record(Reader *reader) {
    const char *line = reader->lines.text;
    if (reader->held != LINE_READ ||
        reader->lines.number - reader->record_line >= MAX_RECORD_LINES ||
        strlen(reader->record) + strlen("\r\n") + strlen(line) >= RECORD_SIZE)
        return false;
    const char *rest = after_quoted_cell(line);
    return !has_position(reader, line) || (rest && rest <= find_board(line));
}

static Parsed extend_record(Reader *reader, Row *row) {
    char *end = strchr(reader->record, '\0');
    stpcpy(stpcpy(end, reader->lines.break_before), reader->lines.text);
    return parse_record(reader, reader->record_line, row);
}

static Parsed abandon_record(Reader *reader, Row *row) {
    row->line = reader->record_line;
    reader->record_line = 0;
    if (reader->options.keep) row->kept = keep_operations(&reader->keeper, reader->record, 0);
    return verdict(fail(&row->message, "a quote is not closed"));
}

/* # can also number a position, begin an id, or name the column of numbers. */
static bool is_comment(Reader *reader, const char *line) {
    if (starts_with(line, "//") || starts_with(line, "% ")) return !reader->columns.separator;
    if (*line != '#') return false;
    if (line[1] && strchr(",;\t", line[1])) return false;
    if (begins_with_board(line + 1 + strspn(line + 1, " "))) return true;
    if (reader->columns.separator) {
        bool numbered = isdigit((unsigned char)line[1 + strspn(line + 1, " ")]);
        return numbered ? !resembles_position(line) : line[1] == ' ' || !has_position(reader, line);
    }
    Columns columns;
    return !isdigit((unsigned char)line[1]) ||
           !(begins_with_board(line + list_marker_length(line)) ||
             columns_from_record(line, reader->scratch, &columns));
}

static Parsed parse_line(Reader *reader, Row *row) {
    /* With its tabs, which may be empty cells. */
    stpcpy(reader->record, skip_byte_order_mark(reader->lines.text));
    const char *line = trim(reader->lines.text);
    if (!reader->has_positions && is_other_json(line)) {
        reader->refused = true;
        return verdict(
            fail(&row->message, "this is not JSON Lines: jq -c '.[]' converts an array"));
    }
    if (!reader->columns.separator && begins_json_object(line))
        return parse_json_record(reader, line, row);
    bool opens_cell = reader->columns.separator && record_is_open(reader);
    if (is_comment(reader, line) || (says_nothing(line) && !opens_cell)) return PARSED_NOTHING;
    if (is_pgn(line) && !(reader->columns.separator && has_position(reader, line))) {
        reader->refused = !reader->accepted;
        return verdict(fail(&row->message, "this is PGN: rookery-annotate analyses whole games"));
    }
    return parse_record(reader, row->line, row);
}

static Parsed use_held_line(Reader *reader, Row *row) {
    if (reader->record_line && !continues_record(reader)) return abandon_record(reader, row);
    LineResult result = reader->held;
    reader->held = LINE_NONE;
    if (reader->record_line) return extend_record(reader, row);
    if (result == LINE_READ) return parse_line(reader, row);
    reader->refused = result == LINE_NOT_TEXT;
    row->message = reader->held_error;
    reader->title.over = true;
    return PARSED_REJECTED;
}

/* The first good row decides, and not the first of a shard, so that shards have the same header. */
static void choose_kept_columns(Reader *reader, const Row *row) {
    if (!reader->options.keep || reader->kept_columns) return;
    char separator = reader->columns.separator;
    Kept *columns = row->kept ? kept_require(json_deep_copy(row->kept)) : NULL;
    if (!columns || (separator && !row->fen_end)) {
        json_decref(columns);
        columns = separator ? keep_cells(&reader->keeper, reader->keeper.header, separator)
                            : kept_create();
    }
    reader->kept_columns = columns;
}

static void hold_next_line(Reader *reader, Bytes *bytes) {
    reader->held = lines_next(&reader->lines, bytes, &reader->held_error);
    if (reader->held == LINE_NONE) return;
    const char *text = reader->held == LINE_READ ? reader->lines.text : reader->held_error.text;
    reader->checksum =
        (uint32_t)crc32(reader->checksum, (const Bytef *)text, (uInt)strlen(text) + 1);
}

static bool next_row(Reader *reader, Bytes *bytes, Row *row) {
    Parsed parsed = PARSED_NOTHING;
    while (parsed == PARSED_NOTHING) {
        if (reader->refused) return false;
        if (reader->held == LINE_NONE) hold_next_line(reader, bytes);
        if (reader->held == LINE_NONE && !(bytes->last && reader->record_line)) return false;
        *row = (Row){.line = reader->lines.number,
                     .offset = reader->lines.offset,
                     .checksum = reader->checksum};
        parsed = use_held_line(reader, row);
    }
    reader->accepted += parsed == PARSED_ACCEPTED;
    if (parsed == PARSED_ACCEPTED) choose_kept_columns(reader, row);
    row_close(row, parsed == PARSED_ACCEPTED);
    return true;
}

static bool next_row_after_title(Reader *reader, Bytes *bytes, Row *row) {
    Title *title = &reader->title;
    if (title->over && !title->count) return next_row(reader, bytes, row);
    while (!title->releasing && next_row(reader, bytes, row)) {
        title->over |= reader->has_positions || reader->refused;
        /* Text above a list is its title, but in a table or in JSON it is a bad row. */
        if (title->over && !reader->columns.separator && !reader->in_json) title_drop(title);
        title_add(title, row);
    }
    if (bytes->last) title_release(title);
    return title_take(title, row);
}

bool reader_next(Reader *reader, Bytes *bytes, Row *row) {
    if (!next_row_after_title(reader, bytes, row)) return false;
    choose_kept_columns(reader, row);
    row->columns = reader->kept_columns;
    return true;
}

void reader_close(Reader *reader) {
    title_drop(&reader->title);
    lines_close(&reader->lines);
    keeper_close(&reader->keeper);
    json_decref(reader->kept_columns);
}

void reader_release_title(Reader *reader) {
    title_release(&reader->title);
}
