/* The C library has no conversions for 128 bits. */
#include "perft/perft.h"

#include <ctype.h>

char *perft_count_text(PerftCount count, char text[PERFT_COUNT_SIZE]) {
    int digits = 1;
    for (PerftCount rest = count; rest >= 10; rest /= 10) digits++;
    text[digits] = '\0';
    for (; digits > 0; count /= 10) text[--digits] = (char)('0' + (int)(count % 10));
    return text;
}

bool perft_count_parse(const char *text, PerftCount *count) {
    const char *next = text;
    for (*count = 0; isdigit((unsigned char)*next); next++)
        *count = capped(*count * 10 + (unsigned)(*next - '0'));
    return next != text && !*next && *count < COUNT_LIMIT;
}
