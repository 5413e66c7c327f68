#include "uci/support/resemblance.h"

#include <fnmatch.h>
#include <string.h>

static bool matches_any(const char *text, const char *const *patterns, int flags) {
    while (*patterns && fnmatch(*patterns, text, flags | FNM_EXTMATCH) != 0) patterns++;
    return *patterns;
}

bool resembles_move(const char *word) {
    enum { LONGEST_MOVE = sizeof "e7xd8=Q+!?" };
    static const char *const SHAPES[] = {
        "*([0-9.])?([KQRBNP])?([a-h])?([0-9])?([-x:])[a-h][0-9]?([!0-9]*)", /* Nbd7, e7e8q, e2e9 */
        "+([!0-9])[0-9]+([!0-9])[0-9]?([!0-9]*)", /* i2i4, or letters of another alphabet */
        "[O0]-[O0]*",
        "0000",
        "null",
        "--",
        "?@??",
        NULL};
    return fnmatch("*[a-h][1-8][a-h][1-8]*", word, 0) == 0 ||
           (strlen(word) < LONGEST_MOVE && matches_any(word, SHAPES, FNM_CASEFOLD));
}
