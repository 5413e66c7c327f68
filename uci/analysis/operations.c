#include "uci/analysis/operations.h"

#include "uci/support/text.h"

#include <ctype.h>
#include <string.h>
#include <strings.h>

enum { MAX_COUNTER = 1000000, MAX_MATE = 1000 };

typedef enum Opcode {
    OP_ID,
    OP_BEST_MOVES,
    OP_AVOID_MOVES,
    OP_MATE,
    OP_FIFTY,
    OP_MOVE_NUMBER,
    /* The Strategic Test Suite's comments. */
    OP_MOVES_WITH_POINTS,
    OP_GRADED_SAN,
    OP_POINTS,
    OP_GRADED_UCI,
    OP_COUNT,
} Opcode;

/* By Opcode, and then some that mean nothing here. */
static const char *const OPCODES[] = {"id", "bm",  "am",  "dm",  "hmvc", "fmvn", "c0", "c7", "c8",
                                      "c9", "acd", "acn", "acs", "ce",   "pv",   "pm", "sm", "eco"};

static int find_opcode(const char *word, size_t length) {
    for (int i = 0; i < (int)COUNT_OF(OPCODES); i++)
        if (strlen(OPCODES[i]) == length && strncasecmp(OPCODES[i], word, length) == 0) return i;
    return -1;
}

/* c7, c8 and c9 look too much like a wrong en-passant square. */
bool is_opcode(const char *word, size_t length) {
    int code = find_opcode(word, length);
    return code >= 0 && (code < OP_GRADED_SAN || code > OP_GRADED_UCI);
}

/* Cuts the text up to the next semicolon off `*cursor`, without its quotes. NULL if one is open. */
static char *cut_operands(char **cursor) {
    char *in = *cursor, *start = in, *out = in;
    bool quoted = false;
    for (char before = ' '; *in && (quoted || *in != ';'); before = *in++) {
        if (!quoted && before == ' ' && in[0] == '#' && in[1] == ' ') {
            in += strlen(in);
            break;
        }
        if (*in == '"' && (quoted || isspace((unsigned char)before))) {
            quoted = !quoted;
            continue;
        }
        if (quoted && *in == '\\' && (in[1] == '"' || in[1] == '\\')) in++;
        *out++ = *in;
    }
    *cursor = *in ? in + 1 : in;
    *out = '\0';
    return quoted ? NULL : trim(start);
}

static bool split_operations(char *text, char *operands[OP_COUNT], Error *error) {
    while (*(text += strspn(text, " \t;")) && *text != '#') {
        size_t length = strcspn(text, " \t;\":=");
        int code = find_opcode(text, length);
        length += strspn(text + length, ":=");
        text += code < 0 ? strcspn(text, " \t;") : length; /* 00'40" opens no quote */
        char *found = cut_operands(&text);
        if (code < 0 || code >= OP_COUNT) continue; /* free-form notes may hold anything */
        if (!found) return fail(error, "a quote is not closed");
        operands[code] = found;
    }
    return true;
}

static char *next_item(char **list) {
    return *list ? strtok_r(*list, " \t,", list) : NULL;
}

static bool read_number(const char *text, int low, int high, int *value, Error *error) {
    int64_t number = *value;
    if (text && !parse_integer(text, low, high, &number, error)) return false;
    *value = (int)number;
    return true;
}

/* `#N` among the moves is a mate. */
static bool read_moves(char *list, Row *row, GoalMoves *moves, Error *error) {
    for (const char *item; (item = next_item(&list));) {
        bool read = *item == '#'
                        ? read_number(item + 1, -MAX_MATE, MAX_MATE, &row->goal.mate, error)
                        : goal_add_move(moves, &row->game.position, item, error);
        if (!read) return false;
    }
    return true;
}

static bool grade_move(Row *row, const char *move, const char *points, Error *error) {
    Goal *goal = &row->goal;
    int value = 0;
    if (!read_number(points, 0, MAX_POINTS, &value, error) ||
        !goal_add_move(&goal->graded, &row->game.position, move, error))
        return false;
    goal->points[goal->graded.count - 1] = (int16_t)value;
    return true;
}

/* "f4f5 d4e5" and "10 2". */
static bool grade_by_lists(char *moves, char *points, Row *row) {
    Error ignored;
    for (;;) {
        const char *move = next_item(&moves), *value = next_item(&points);
        if (!move || !value) return !move && !value && row->goal.graded.count;
        if (!grade_move(row, move, value, &ignored)) return false;
    }
}

/* "f5=10, Be5+=2". */
static bool grade_by_pairs(char *pairs, Row *row) {
    Error ignored;
    for (char *pair; (pair = next_item(&pairs));) {
        char *sign = strrchr(pair, '=');
        if (!sign) return false;
        *sign = '\0';
        if (!grade_move(row, pair, sign + 1, &ignored)) return false;
    }
    return true;
}

/* Comments may hold anything, so those that are not points are no fault. */
static void read_points(char *operands[OP_COUNT], Row *row) {
    char *moves = operands[OP_GRADED_UCI] ? operands[OP_GRADED_UCI] : operands[OP_GRADED_SAN];
    if (grade_by_lists(moves, operands[OP_POINTS], row)) return;
    row->goal.graded.count = 0;
    if (!grade_by_pairs(operands[OP_MOVES_WITH_POINTS], row)) row->goal.graded.count = 0;
}

static void read_goal(char *operands[OP_COUNT], Row *row) {
    Goal *goal = &row->goal;
    Error error;
    if (read_moves(operands[OP_BEST_MOVES], row, &goal->best, &error) &&
        read_moves(operands[OP_AVOID_MOVES], row, &goal->avoid, &error) &&
        read_number(operands[OP_MATE], -MAX_MATE, MAX_MATE, &goal->mate, &error)) {
        read_points(operands, row);
        return;
    }
    *goal = (Goal){0};
    fail(&row->message, "not scored: %.200s", error.text);
}

bool read_operations(char *text, Row *row) {
    char *operands[OP_COUNT] = {NULL};
    Position *position = &row->game.position;
    Error error;
    if (!split_operations(text, operands, &row->message) ||
        (operands[OP_ID] && !row_set_id(row, operands[OP_ID])))
        return false;
    if (!read_number(operands[OP_FIFTY], 0, MAX_COUNTER, &position->fifty, &error))
        return fail(&row->message, "hmvc: %.200s", error.text);
    if (!read_number(operands[OP_MOVE_NUMBER], 0, MAX_COUNTER, &position->move_number, &error))
        return fail(&row->message, "fmvn: %.200s", error.text);
    position->move_number = max_int(position->move_number, 1);
    read_goal(operands, row);
    return true;
}
