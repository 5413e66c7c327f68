/* Builds a file into the program, as the bytes from `name` to `name_end`. */
#pragma once

#ifdef _WIN32
#define CONSTANTS_SECTION ".rdata, \"dr\""
#else
#define CONSTANTS_SECTION ".rodata"
#endif

// NOLINTBEGIN(bugprone-macro-parentheses): `name` is declared
#define EMBED_FILE(name, path)                                                                     \
    __asm__(".section " CONSTANTS_SECTION "\n" #name ": .incbin \"" path "\"\n" #name              \
            "_end:\n.text");                                                                       \
    extern const char name[], name##_end[]
// NOLINTEND(bugprone-macro-parentheses)
