#include "uci/analysis/columns.h"

#include "uci/support/freeform.h"
#include "uci/support/text.h"

#include <ctype.h>
#include <string.h>
#include <strings.h>

#define SUBJECT "(puzzle|position|problem|exercise|test|game|opening)"
#define OF_START "?(x|chess|start|starting|initial|puzzle|position|board)"

/* By rank. They are for names without their spaces and signs. */
static const char *const FEN_PATTERNS[] = {
    [FEN_POSITION] = OF_START "@(position|board)?(s)",
    [FEN_DESCRIBED] = OF_START "@(fen|epd)?(s|str|string|code|notation|text|position|before)",
};
static const char *const ID_PATTERNS[] = {
    [ID_NUMBER] = "?" SUBJECT "@(#|n|no|nr|num|number|index)",
    [ID_SUBJECT] = "@(puzzle|problem|exercise|test|opening|description)",
    [ID_KEY] = "@(@" SUBJECT "id|@(fen|pos|row|record|case|uu)id|identifier|key)",
    [ID_NAME] = "?" SUBJECT "@(name|title|label)",
    [ID_EXACT] = "?(puzzle|position)id",
};

/* False if it is too long for a name. */
static bool strip_signs(const char *name, char plain[NAME_SIZE]) {
    int length = 0;
    for (; *name && length < NAME_SIZE - 1; name++)
        if (isalnum((unsigned char)*name) || strchr("#:", *name)) plain[length++] = *name;
    plain[length] = '\0';
    return !*name;
}

static int rank_among(const char *const *patterns, int rank, const char *plain) {
    while (rank && !matches_any(plain, (const char *[]){patterns[rank], NULL})) rank--;
    return rank;
}

static ColumnName guess_column_name(const char *name) {
    char plain[NAME_SIZE];
    if (!strip_signs(name, plain)) return (ColumnName){0};
    bool is_fen = strcasecmp(name, "FEN") == 0;
    return (ColumnName){.fen = is_fen ? FEN_EXACT
                                      : (FenRank)rank_among(FEN_PATTERNS, FEN_DESCRIBED, plain),
                        .id = (IdRank)rank_among(ID_PATTERNS, ID_EXACT, plain),
                        .moves = strcasecmp(plain, "moves") == 0,
                        .puzzle_id = strcasecmp(plain, "puzzleid") == 0};
}

ColumnName read_column_name(const char *name, const char *fen_name) {
    if (fen_name && strcasecmp(name, fen_name) == 0)
        return (ColumnName){.fen = strcmp(name, fen_name) == 0 ? FEN_CHOSEN : FEN_EXACT};
    ColumnName guess = guess_column_name(name);
    if (fen_name) guess.fen = FEN_UNNAMED;
    return guess;
}

/* Copies from after an opening quote, and returns what follows the closing one. */
static const char *copy_quoted(CellCutter *cutter, const char *in) {
    for (; *in; *cutter->out++ = *in++)
        if (*in == '"' && *++in != '"') return in;
    cutter->open = true;
    return in;
}

char *cut_cell(CellCutter *cutter) {
    if (!cutter->next) return NULL;
    char *cell = cutter->out;
    const char *in = cutter->next + strspn(cutter->next, " ");
    in = *in == '"' ? copy_quoted(cutter, in + 1) : cutter->next;
    while (*in && *in != cutter->separator) *cutter->out++ = *in++;
    *cutter->out++ = '\0';
    cutter->next = *in ? in + 1 : NULL;
    return cell;
}

static char *next_cell(CellCutter *cutter) {
    char *cell = cut_cell(cutter);
    return cell ? trim(cell) : NULL;
}

static Columns name_columns(CellCutter cutter, const char *fen_name) {
    Columns columns = {cutter.separator, .fen = NO_COLUMN, .id = NO_COLUMN, .moves = NO_COLUMN};
    int count = 0;
    for (const char *cell; (cell = next_cell(&cutter)); count++) {
        ColumnName name = read_column_name(cell, fen_name);
        if (name.fen > columns.fen_rank) columns.fen = count, columns.fen_rank = name.fen;
        if (name.id > columns.id_rank) columns.id = count, columns.id_rank = name.id;
        if (name.moves) columns.moves = count;
        columns.puzzles |= name.puzzle_id;
    }
    columns.puzzles &= columns.moves != NO_COLUMN;
    return count > 1 ? columns : (Columns){.fen_rank = columns.fen_rank};
}

bool columns_from_header(const char *line, const char *fen_name, char *scratch, Columns *columns) {
    if (resembles_position(line)) return false; /* a record may have a cell that says "fen" too */
    *columns = (Columns){0};
    for (const char *separator = SEPARATORS; *separator; separator++) {
        Columns found = name_columns((CellCutter){line, scratch, *separator, false}, fen_name);
        /* With no separator in the line, its signs would be taken for part of one name. */
        if (!found.separator && strpbrk(line, SEPARATORS)) continue;
        if (found.fen_rank > columns->fen_rank || (!columns->fen_rank && found.id_rank))
            *columns = found;
    }
    return columns->fen_rank || (columns->id_rank && !fen_name);
}

static int board_column(const char *record, char *scratch, char separator) {
    CellCutter cutter = {record, scratch, separator, false};
    const char *cell;
    for (int i = 0; (cell = next_cell(&cutter)); i++)
        if (begins_with_board(cell)) return i;
    return NO_COLUMN;
}

/* The Lichess puzzles keep this order, and lose their header to grep or split. */
bool columns_from_record(const char *line, char *scratch, Columns *columns) {
    for (const char *separator = SEPARATORS; *separator; separator++) {
        int fen = board_column(line, scratch, *separator);
        if (fen <= 0) continue;
        *columns = (Columns){*separator, .fen = fen, .id = 0, .moves = fen + 1};
        return true;
    }
    return false;
}

bool columns_confirm(Columns *columns, const char *record, char *scratch) {
    const char *named = columns_split(columns, record, scratch).fen;
    if (columns->fen_rank >= FEN_EXACT || (named && resembles_position(named))) return true;
    columns->fen = board_column(record, scratch, columns->separator);
    if (columns->moves == NO_COLUMN) columns->moves = columns->fen + 1;
    return columns->fen != NO_COLUMN && columns->fen != columns->id;
}

Cells columns_split(const Columns *columns, const char *record, char *scratch) {
    CellCutter cutter = {record, scratch, columns->separator, false};
    Cells cells = {.id_rank = columns->id_rank, .empty = true};
    char *cell;
    for (int i = 0; (cell = next_cell(&cutter)); i++) {
        if (i == columns->fen) cells.fen = cell;
        if (i == columns->id) cells.id = cell;
        if (i == columns->moves) cells.moves = cell;
        if (*cell) cells.empty = false;
    }
    cells.open = cutter.open;
    return cells;
}

/* In EPD a quote opens in the middle of an operation, which rules a table out. */
bool ends_in_quoted_cell(const char *line, char *scratch) {
    const char *quote = strchr(line, '"'), *start = quote;
    if (!quote) return false;
    while (start > line && start[-1] == ' ') start--;
    if (start > line && !strchr(begins_with_board(line) ? ",\t" : SEPARATORS, start[-1]))
        return false;
    Columns columns = {.separator = start > line ? start[-1] : (char)','};
    return columns_split(&columns, line, scratch).open;
}

const char *after_quoted_cell(const char *line) {
    for (; *line; line++)
        if (*line == '"' && *++line != '"')
            return strchr(SEPARATORS, line[strspn(line, " ")]) ? line : NULL;
    return NULL;
}
