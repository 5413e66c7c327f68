#include "uci/text.h"

#include <errno.h>
#include <inttypes.h>
#include <stdarg.h>
#include <stdio.h>
#include <string.h>
#include <strings.h>

bool parse_integer(const char *text, int64_t low, int64_t high, int64_t *value, Error *error) {
    char *end = NULL;
    errno = 0;
    int64_t number = strtoimax(text, &end, 10);
    if (end == text || *end) return fail(error, "'%.40s' is not a whole number", text);
    if (errno == ERANGE || number < low || number > high)
        return fail(error, "%.40s is not between %" PRId64 " and %" PRId64, text, low, high);
    *value = number;
    return true;
}

bool parse_choice(const char *text, const char *const *names, int *index, Error *error) {
    for (int i = 0; names[i]; i++) {
        if (strcasecmp(text, names[i]) != 0) continue;
        *index = i;
        return true;
    }
    fail(error, "'%.40s' is not one of", text);
    for (int i = 0; names[i]; i++) {
        size_t used = strlen(error->text);
        snprintf(error->text + used, sizeof error->text - used, "%s %s", i ? "," : "", names[i]);
    }
    return false;
}

void complain(const char *format, ...) {
    fflush(stdout); /* keeps the order of lines when both streams go to one place */
    va_list arguments;
    va_start(arguments, format);
    fputs("rookery: ", stderr);
    vfprintf(stderr, format, arguments);
    fputc('\n', stderr);
    va_end(arguments);
}
