/* Takes off what people put around a FEN when they list, quote or paste it. */
#pragma once

typedef struct Unwrapped {
    char *text;
    const char *label; /* the words before the position, or NULL */
} Unwrapped;

/* Writes into `text`. */
Unwrapped unwrap_position(char *text);

/* Web pages and word processors put other signs for spaces and hyphens. An EPD id keeps its own. */
void undo_typography(char *text);

/* The length of a list's `12.`, `12)`, `#12` or bullet at the start, with the blanks after it. */
int list_marker_length(const char *text);
