/* What the fuzzers share. */
#pragma once

#include "engine/board/position.h"

#include <stdlib.h>

/* Each fuzzer defines it. It returns zero, and crashes on a fault. */
int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size);

/* Unlike `assert`, it holds in every build. */
#define REQUIRE(condition) ((condition) ? (void)0 : abort())

/* The path of a file in memory that holds these bytes until the next call. */
const char *file_holding(const void *data, size_t size);

/* A position that a parser accepts can be written, read back and played from. */
void check_position(const Position *position);
