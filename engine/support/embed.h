/* Builds a file into the program, as the bytes from `name` to `name_end`. */
#pragma once

#ifdef _WIN32
#define CONSTANTS_SECTION ".rdata, \"dr\""
#else
#define CONSTANTS_SECTION ".rodata"
#endif

// NOLINTBEGIN(bugprone-macro-parentheses): `name` is declared
#define EMBED_IN_SECTION(section, name, path)                                                      \
    __asm__(".section " section "\n.balign 8\n" #name ": .incbin \"" path "\"\n" #name             \
            "_end:\n.text");                                                                       \
    extern const char name[], name##_end[]
// NOLINTEND(bugprone-macro-parentheses)

#define EMBED_FILE(name, path) EMBED_IN_SECTION(CONSTANTS_SECTION, name, path)
