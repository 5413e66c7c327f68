#include "uci/protocol/go_arguments.h"

#include "engine/board/notation.h"
#include "uci/support/text.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

/* In the order of KEYWORDS: first those that take a number. */
typedef enum Keyword {
    WTIME,
    BTIME,
    WINC,
    BINC,
    MOVESTOGO,
    MOVETIME,
    DEPTH,
    NODES,
    MATE,
    PERFT,
    NUMBER_KEYWORDS,
    INFINITE = NUMBER_KEYWORDS,
    PONDER,
    SEARCHMOVES,
    NO_KEYWORD,
} Keyword;

#define LONGEST_MS 1e11 /* three years: leaves room for any arithmetic in microseconds */

static const struct {
    const char *name;
    double low, high; /* a number outside is clamped */
} KEYWORDS[NO_KEYWORD] = {
    [WTIME] = {"wtime", -LONGEST_MS, LONGEST_MS},
    [BTIME] = {"btime", -LONGEST_MS, LONGEST_MS},
    [WINC] = {"winc", 0, LONGEST_MS},
    [BINC] = {"binc", 0, LONGEST_MS},
    [MOVESTOGO] = {"movestogo", 0, 10000},
    [MOVETIME] = {"movetime", 0, LONGEST_MS},
    [DEPTH] = {"depth", 0, MAX_DEPTH},
    [NODES] = {"nodes", 0, 1e18},
    [MATE] = {"mate", 0, MAX_DEPTH},
    [PERFT] = {"perft", -1, 1000}, /* wide enough for a wrong depth to be refused, not changed */
    [INFINITE] = {.name = "infinite"},
    [PONDER] = {.name = "ponder"},
    [SEARCHMOVES] = {.name = "searchmoves"},
};

typedef struct Reader {
    const char *word; /* the next to be read, or NULL */
    char *rest;
    Console *console;
} Reader;

static Keyword find_keyword(const char *word) {
    Keyword keyword = 0;
    while (keyword < NO_KEYWORD && strcmp(word, KEYWORDS[keyword].name) != 0) keyword++;
    return keyword;
}

static const char *take_word(Reader *reader) {
    const char *word = reader->word;
    reader->word = next_word(&reader->rest);
    return word;
}

static bool value_follows(const Reader *reader) {
    return reader->word && find_keyword(reader->word) == NO_KEYWORD;
}

static void warn_of_ignored(Console *console, const char *word) {
    console_send(console, "info string warning: go: ignored '%.40s'", word);
}

/* An unreadable limit counts as zero: dropping it would leave the client waiting for ever. */
static int64_t read_number(Reader *reader, Keyword keyword) {
    const char *text = "";
    while (value_follows(reader)) {
        if (*text) warn_of_ignored(reader->console, text);
        text = take_word(reader);
        char *end = NULL;
        double number = strtod(text, &end);
        if (!*end && !isnan(number))
            return (int64_t)fmin(fmax(number, KEYWORDS[keyword].low), KEYWORDS[keyword].high);
    }
    console_send(reader->console, "info string warning: %s needs a number, not '%.40s'; using 0",
                 KEYWORDS[keyword].name, text);
    return 0;
}

static void add_once(MoveList *list, Move move) {
    for (int i = 0; i < list->count; i++)
        if (list->moves[i] == move) return;
    list->moves[list->count++] = move;
}

static void read_moves(Reader *reader, const Position *position, MoveList *list) {
    while (value_follows(reader)) {
        const char *word = take_word(reader);
        if (!position) continue;
        Move move = move_from_uci(position, word);
        if (move != MOVE_NONE)
            add_once(list, move);
        else
            console_send(reader->console,
                         "info string warning: searchmoves: dropped illegal move %.40s", word);
    }
}

static void set_clock(Limits *limits, const int64_t *numbers, int side) {
    /* Given only the opponent's clock, take ours to be the same: the client expects a move. */
    int clock_side = numbers[WTIME + side] != NO_LIMIT ? side : !side;
    limits->clock_ms = numbers[WTIME + clock_side];
    if (numbers[WINC + side] != NO_LIMIT) limits->increment_ms = numbers[WINC + side];
    if (numbers[MOVESTOGO] != NO_LIMIT && numbers[MOVESTOGO] > 0)
        limits->moves_to_go = numbers[MOVESTOGO];
}

Go read_go_arguments(char *words, const Position *position, Console *console) {
    Go go = {.limits = limits_none()};
    int64_t numbers[NUMBER_KEYWORDS];
    for (int i = 0; i < NUMBER_KEYWORDS; i++) numbers[i] = NO_LIMIT;

    Reader reader = {.rest = words, .console = console};
    take_word(&reader);
    while (reader.word) {
        const char *word = take_word(&reader);
        Keyword keyword = find_keyword(word);
        switch (keyword) {
        case INFINITE: go.infinite = true; break;
        case PONDER: go.ponder = true; break;
        case SEARCHMOVES: read_moves(&reader, position, &go.limits.root_moves); break;
        case NO_KEYWORD: warn_of_ignored(console, word); break;
        default: numbers[keyword] = read_number(&reader, keyword); break;
        }
    }

    go.perft_depth = numbers[PERFT];
    go.limits.depth = numbers[DEPTH];
    go.limits.nodes = numbers[NODES];
    go.limits.mate = numbers[MATE];
    go.limits.movetime_ms = numbers[MOVETIME];
    set_clock(&go.limits, numbers, position ? position->side : WHITE);
    return go;
}
