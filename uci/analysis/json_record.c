#include "uci/analysis/json_record.h"

#include "uci/support/freeform.h"

#include <string.h>

#define SPACES " \t"

bool begins_json_object(const char *line) {
    return *line == '{' && strchr("\"}", line[1 + strspn(line + 1, SPACES)]);
}

static bool take_sign(const char **text, char sign) {
    *text += strspn(*text, SPACES);
    if (**text != sign) return false;
    ++*text;
    *text += strspn(*text, SPACES);
    return true;
}

/* Jansson checks a value and says where it ends. As reals, integers of any width get through. */
static json_t *take_value(const char **text, Error *error) {
    const size_t flags =
        JSON_DECODE_ANY | JSON_DISABLE_EOF_CHECK | JSON_DECODE_INT_AS_REAL | JSON_ALLOW_NUL;
    json_error_t problem;
    json_t *value = json_loads(*text, flags, &problem);
    if (value) *text += problem.position;
    if (!value) fail(error, "not valid JSON: %s", problem.text);
    return value;
}

static bool take_field(const char **text, Kept *fields, Error *error) {
    json_t *key = take_value(text, error);
    if (!key) return false;
    const char *name = json_string_value(key);
    bool named = (name && strlen(name) == json_string_length(key) && take_sign(text, ':')) ||
                 fail(error, "not valid JSON: a name and ':' expected near '%.20s'", *text);
    const char *start = *text;
    json_t *value = named ? take_value(text, error) : NULL;
    bool taken = value != NULL;
    if (taken) kept_add(fields, name, KEPT_JSON, start, (size_t)(*text - start));
    json_decref(value);
    json_decref(key);
    return taken;
}

static bool take_object(const char *text, Kept *fields, Error *error) {
    take_sign(&text, '{');
    if (*text != '}') {
        do
            if (!take_field(&text, fields, error)) return false;
        while (take_sign(&text, ','));
    }
    if (!take_sign(&text, '}'))
        return fail(error, "not valid JSON: ',' or '}' expected near '%.20s'", text);
    return !*text || fail(error, "not JSON Lines: '%.20s' follows the object", text);
}

Kept *json_record_fields(const char *line, Error *error) {
    Kept *fields = kept_create();
    if (take_object(line, fields, error)) return fields;
    json_decref(fields);
    return NULL;
}

static ColumnName meaning_of(JsonNames *names, int index, const char *name, const char *fen_name) {
    if (index >= REMEMBERED_NAMES || strlen(name) >= NAME_SIZE)
        return read_column_name(name, fen_name);
    if (strcmp(names->texts[index], name) != 0) {
        stpcpy(names->texts[index], name);
        names->meanings[index] = read_column_name(name, fen_name);
    }
    return names->meanings[index];
}

static char *copy_text(const KeptField *field, char **scratch) {
    if (!field->name) return NULL;
    json_t *text = kept_text(field);
    char *cell = *scratch;
    *scratch = stpcpy(cell, json_string_value(text)) + 1;
    json_decref(text);
    return cell;
}

/* As in a table, a vague name such as `position` counts only if it has one, and a board needs no
 * name at all. Returns zero for a field that is not the position. */
static int fen_claim(const KeptField *field, FenRank rank, bool by_name_only) {
    if (*field->value != '"') return 0;
    if (rank >= FEN_EXACT || (rank && resembles_position(field->value))) return 1 + (int)rank;
    return !by_name_only && begins_with_board(field->value + 1);
}

Cells json_record_cells(const Kept *fields, const char *fen_name, JsonNames *names, char *scratch) {
    KeptField field = {0}, fen = {0}, id = {0}, moves = {0};
    int best_claim = 0;
    IdRank id_rank = ID_UNNAMED;
    for (int i = 0; kept_next(fields, &field); i++) {
        ColumnName name = meaning_of(names, i, field.name, fen_name);
        int claim = fen_claim(&field, name.fen, fen_name != NULL);
        bool is_scalar = strchr("\"-0123456789", *field.value);
        if (claim > best_claim)
            fen = field, best_claim = claim;
        else if (is_scalar && name.id > id_rank)
            id = field, id_rank = name.id;
        else if (is_scalar && name.moves)
            moves = field;
    }
    Cells cells = {.id_rank = id_rank};
    cells.fen = copy_text(&fen, &scratch);
    cells.id = copy_text(&id, &scratch);
    cells.moves = copy_text(&moves, &scratch);
    return cells;
}
