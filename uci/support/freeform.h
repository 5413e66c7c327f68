/* Finds positions and moves in text that people have typed, listed, quoted or pasted. A mistyped
 * move or position must get an error, while other words around it can be passed over. */
#pragma once

#include <stdbool.h>

/* In coordinates or SAN, legal or not. */
bool resembles_move(const char *word);

/* Does the text have a board, part of one, the fields that follow one, or `startpos`? */
bool resembles_position(const char *text);

/* Does the first word have the eight ranks of a FEN? */
bool begins_with_board(const char *text);

/* Where the first such word begins, or NULL. */
const char *find_board(const char *text);

/* A line that sums up a list or a table, such as `Total,,3300` or `(12 rows)`. */
bool is_totals_line(const char *line);

/* A blank line, a rule, a row of bare separators, or one of Markdown's fences. */
bool is_filler_line(const char *line);

/* Does the text fit one of these shell patterns, in any case? The list ends with NULL. */
bool matches_any(const char *text, const char *const *patterns);

typedef struct LabelledFen {
    char *text;
    const char *label; /* the words before the position, or NULL */
} LabelledFen;

/* Takes off the list markers, tags, quotes and label around a FEN. Writes into `text`. */
LabelledFen extract_fen(char *text);

/* Web pages and word processors put other signs for spaces and hyphens. An EPD id keeps its own. */
void undo_typography(char *text);

/* What follows the part of `text` that `undo_typography` makes into this many bytes. */
const char *skip_typography(const char *text, int length);

/* The length of a list's `12.`, `12)`, `#12` or bullet at the start, with the blanks after it. */
int list_marker_length(const char *text);
