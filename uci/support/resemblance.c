#include "uci/support/resemblance.h"

#include <ctype.h>
#include <fnmatch.h>
#include <stdio.h>
#include <string.h>

enum { BOARD_SLASHES = 7, DATE_SLASHES = 2, WORD_SIZE = 16 };

bool matches_any(const char *text, const char *const *patterns) {
    while (*patterns && fnmatch(*patterns, text, FNM_CASEFOLD | FNM_EXTMATCH) != 0) patterns++;
    return *patterns;
}

bool resembles_move(const char *word) {
    static const char *const SHAPES[] = {
        "*([0-9.])?([KQRBNP])?([a-h])?([0-9])?([-x:])[a-h][0-9]?([!0-9]*)", /* Nbd7, e7e8q, e2e9 */
        "+([!0-9])[0-9]+([!0-9])[0-9]?([!0-9]*)", /* i2i4, or letters of another alphabet */
        "@([O0]-[O0]*|0000|null|--|?@*)",         /* castling, a null move or a drop */
        NULL};
    return fnmatch("*[a-h][1-8][a-h][1-8]*", word, 0) == 0 ||
           (strlen(word) < WORD_SIZE && matches_any(word, SHAPES));
}

static bool is_board_letter(char letter) {
    return letter == '/' || isalnum((unsigned char)letter);
}

bool begins_with_board(const char *text) {
    int slashes = 0;
    for (; is_board_letter(*text); text++) slashes += *text == '/';
    return slashes >= BOARD_SLASHES;
}

const char *find_board(const char *text) {
    while (*text && !begins_with_board(text)) {
        while (is_board_letter(*text)) text++;
        while (*text && !is_board_letter(*text)) text++;
    }
    return *text ? text : NULL;
}

static bool has_some_ranks(const char *text) {
    for (int slashes = 0; *text; text++) {
        slashes = strchr("/0123456789pnbrqkPNBRQK", *text) ? slashes + (*text == '/') : 0;
        if (slashes > DATE_SLASHES) return true;
    }
    return false;
}

bool resembles_position(const char *text) {
    return find_board(text) || has_some_ranks(text) || strcasestr(text, "startpos") ||
           fnmatch("* [wb] [-KQkq]*", text, 0) == 0;
}

/* Copies the next run of letters, cut to fit, and returns what follows it. NULL if there is none.
 */
static const char *next_letters(const char *text, char word[WORD_SIZE]) {
    while (*text && !isalpha((unsigned char)*text)) text++;
    int length = 0;
    while (isalpha((unsigned char)text[length])) length++;
    snprintf(word, WORD_SIZE, "%.*s", length, text);
    return length ? text + length : NULL;
}

bool is_totals_line(const char *line) {
    static const char *const TOTALS[] = {"?(sub)total?(s|e)", "sum?(me|a)", "gesamt*", NULL};
    static const char *const OTHERS[] = {"@(grand|count|average|avg|mean|min|max|number|of|in)",
                                         "@(row|record|line|position|puzzle|item|fen)s", "row",
                                         NULL};
    char word[WORD_SIZE];
    const char *rest = next_letters(line, word);
    if (!rest || resembles_position(line)) return false;
    if (matches_any(word, TOTALS) && !isalpha((unsigned char)rest[strspn(rest, " ")])) return true;
    for (; rest; rest = next_letters(rest, word))
        if (!matches_any(word, TOTALS) && !matches_any(word, OTHERS)) return false;
    return true;
}

bool is_filler_line(const char *line) {
    return !line[strspn(line, " \t,;|\"-=_*+:")] || strncmp(line, "```", strlen("```")) == 0;
}
