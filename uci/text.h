/* Checked reading of the numbers and names that users type. */
#pragma once

#include "engine/support/error.h"

#define COUNT_OF(array) (sizeof(array) / sizeof((array)[0]))

/* A whole decimal number in [low, high]. On failure `*value` is left alone. */
bool parse_integer(const char *text, int64_t low, int64_t high, int64_t *value, Error *error);

/* The index of `text`, in any case, among `names`, which end with NULL. */
bool parse_choice(const char *text, const char *const *names, int *index, Error *error);

/* Writes "rookery: " and a line to standard error. */
void complain(const char *format, ...) __attribute__((format(printf, 1, 2)));
