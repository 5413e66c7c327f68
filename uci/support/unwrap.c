#include "uci/support/unwrap.h"

#include "uci/support/resemblance.h"
#include "uci/support/text.h"

#include <ctype.h>
#include <stddef.h>
#include <string.h>

#define SPACES " \t"

static bool skip_prefix(char **text, const char *prefix) {
    if (!starts_with(*text, prefix)) return false;
    *text += strlen(prefix);
    *text += strspn(*text, SPACES);
    return true;
}

/* As a spreadsheet writes the quotes inside a quoted cell. */
static void undouble_quotes(char *text) {
    char *out = text;
    for (; *text; text++)
        if (text[0] != '"' || text[1] != '"') *out++ = *text;
    *out = '\0';
}

/* The last closing quote ends the text. */
static char *unquote(char *text) {
    static const char *const QUOTES[][2] = {
        {"\"", "\""}, {"'", "'"}, {"`", "`"}, {"\u201c", "\u201d"}, {"\u2018", "\u2019"}};
    for (size_t i = 0; i < COUNT_OF(QUOTES); i++) {
        char *inner = text, *close = NULL;
        if (!skip_prefix(&inner, QUOTES[i][0])) continue;
        for (char *found = inner; (found = strstr(found, QUOTES[i][1])); found++) close = found;
        if (!close) break;
        *close = '\0';
        undouble_quotes(inner);
        return inner;
    }
    return text;
}

/* Takes one character, or all the bytes of a sign that stands for one. */
static char take_plain(const char **text) {
    static const char *const SIGNS[][2] = {
        {"\u00a0", " "}, {"\u2013", "-"}, {"\u2014", "-"}, {"\u2022", "*"}};
    for (size_t i = 0; i < COUNT_OF(SIGNS) && !isascii(**text); i++) {
        if (!starts_with(*text, SIGNS[i][0])) continue;
        *text += strlen(SIGNS[i][0]);
        return *SIGNS[i][1];
    }
    return *(*text)++;
}

void undo_typography(char *text) {
    const ptrdiff_t opcode = strlen(" id ");
    char *out = text;
    bool in_id = false;
    for (const char *in = text; *in;) {
        if (in_id)
            *out++ = *in++;
        else
            *out++ = take_plain(&in);
        if (out[-1] == ';') in_id = false;
        if (out - text >= opcode && strchr(" ;", out[-opcode]))
            in_id |= starts_with(out - opcode + 1, "id ");
    }
    *out = '\0';
}

int list_marker_length(const char *text) {
    const char *number = text + (*text && strchr("#([", *text));
    if (begins_with_board(number)) return 0;
    const char *after = number + strspn(number, "0123456789");
    const char *end = after + strspn(after, after > number ? SPACES ".):]-" : SPACES "-*+");
    bool marks = after > number || number == text;
    return marks && end > after && *end ? (int)(end - text) : 0;
}

/* As in `Mate in 2: FEN`. */
static Unwrapped split_label(char *text) {
    const char *found = find_board(text);
    if (!found || found == text || !strchr(SPACES ":\"", found[-1]) ||
        starts_with(text, "startpos") || ispunct((unsigned char)*text))
        return (Unwrapped){text, NULL};
    char *board = text + (found - text), *end = board;
    while (end > text && strchr(SPACES ":\"-", end[-1])) end--;
    *end = '\0';
    return (Unwrapped){board, text};
}

Unwrapped unwrap_position(char *text) {
    undo_typography(text);
    text = trim(text);
    text += list_marker_length(text);
    if (skip_prefix(&text, "position ")) text += list_marker_length(text);
    if (!skip_prefix(&text, "[FEN ") && !skip_prefix(&text, "FEN:")) skip_prefix(&text, "FEN ");
    return split_label(unquote(text));
}
