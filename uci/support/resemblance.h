/* What a piece of text was meant to be. A mistyped move or position must get an error, while other
 * words around it can be passed over. */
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
