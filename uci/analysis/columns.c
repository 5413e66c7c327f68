#include "uci/analysis/columns.h"

#include "uci/analysis/row.h"
#include "uci/support/text.h"

#include <string.h>
#include <strings.h>

#define SEPARATORS ",;\t"

typedef struct CellCutter {
    const char *next; /* NULL after the last cell */
    char *out;
    char separator;
    bool open;
} CellCutter;

/* Copies from after an opening quote, and returns what follows the closing one. */
static const char *copy_quoted(CellCutter *cutter, const char *in) {
    for (; *in; *cutter->out++ = *in++)
        if (*in == '"' && *++in != '"') return in;
    cutter->open = true;
    return in;
}

static char *next_cell(CellCutter *cutter) {
    if (!cutter->next) return NULL;
    char *cell = cutter->out;
    const char *in = cutter->next + strspn(cutter->next, " ");
    if (*in == '"') in = copy_quoted(cutter, in + 1);
    while (*in && *in != cutter->separator) *cutter->out++ = *in++;
    *cutter->out++ = '\0';
    cutter->next = *in ? in + 1 : NULL;
    return trim(cell);
}

static bool is_id_name(const char *name) {
    static const char *const NAMES[] = {"id", "PuzzleId", "puzzle_id", "position_id", NULL};
    int index = 0;
    Error ignored;
    return parse_choice(name, NAMES, &index, &ignored);
}

static Columns name_columns(CellCutter cutter) {
    Columns columns = {cutter.separator, NO_COLUMN, NO_COLUMN, NO_COLUMN, false};
    const char *name;
    for (int i = 0; (name = next_cell(&cutter)); i++) {
        if (columns.fen == NO_COLUMN && strcasecmp(name, "FEN") == 0) columns.fen = i;
        if (columns.id == NO_COLUMN && is_id_name(name)) columns.id = i;
        if (strcasecmp(name, "Moves") == 0) columns.moves = i;
        if (strcasecmp(name, "PuzzleId") == 0) columns.puzzles = true;
    }
    return columns;
}

/* The Lichess puzzles keep this order, and lose their header to grep or split. */
static Columns guess_columns(CellCutter cutter) {
    const char *cell;
    for (int i = 0; (cell = next_cell(&cutter)); i++)
        if (begins_with_board(cell))
            return (Columns){cutter.separator, i ? i : NO_COLUMN, 0, i + 1, false};
    return (Columns){.fen = NO_COLUMN};
}

static bool find_columns(Columns (*find)(CellCutter), const char *line, char *scratch,
                         Columns *columns) {
    for (const char *separator = SEPARATORS; *separator; separator++) {
        /* A table of one column has no separator at all. */
        if (!strchr(line, *separator) && strpbrk(line, SEPARATORS)) continue;
        Columns found = find((CellCutter){line, scratch, *separator, false});
        if (found.fen == NO_COLUMN) continue;
        *columns = found;
        return true;
    }
    return false;
}

bool columns_from_header(const char *line, char *scratch, Columns *columns) {
    enum { BOARD_SLASHES = 7 };
    if (!strcasestr(line, "FEN")) return false;
    int slashes = 0; /* a record may have a cell that says "fen" too */
    for (const char *letter = line; *letter; letter++) slashes += *letter == '/';
    return slashes < BOARD_SLASHES && find_columns(name_columns, line, scratch, columns);
}

bool columns_from_record(const char *line, char *scratch, Columns *columns) {
    return find_columns(guess_columns, line, scratch, columns);
}

Cells columns_split(const Columns *columns, const char *record, char *scratch) {
    CellCutter cutter = {record, scratch, columns->separator, false};
    Cells cells = {.empty = true};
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
