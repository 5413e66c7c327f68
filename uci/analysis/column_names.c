#include "uci/analysis/column_names.h"

#include "uci/support/freeform.h"

#include <ctype.h>
#include <string.h>
#include <strings.h>

enum { NAME_SIZE = 32 };

#define SUBJECT "(puzzle|position|problem|exercise|test|game|opening)"
#define OF_START "?(x|chess|start|starting|initial|puzzle|position|board)"

/* By rank. They are for names without their spaces and signs. */
static const char *const FEN_PATTERNS[] = {
    [FEN_POSITION] = OF_START "@(position|board)?(s)",
    [FEN_DESCRIBED] = OF_START "@(fen|epd)?(s|str|string|code|notation|text|position|before)",
};
static const char *const ID_PATTERNS[] = {
    [ID_NUMBER] = "?" SUBJECT "@(#|n|no|nr|num|number|index)",
    [ID_SUBJECT] = "@(puzzle|problem|exercise|test|opening|description)",
    [ID_KEY] = "@(@" SUBJECT "id|@(fen|pos|row|record|case|uu)id|identifier|key)",
    [ID_NAME] = "?" SUBJECT "@(name|title|label)",
    [ID_EXACT] = "?(puzzle|position)id",
};

/* False if it is too long for a name. */
static bool strip_signs(const char *name, char plain[NAME_SIZE]) {
    int length = 0;
    for (; *name && length < NAME_SIZE - 1; name++)
        if (isalnum((unsigned char)*name) || strchr("#:", *name)) plain[length++] = *name;
    plain[length] = '\0';
    return !*name;
}

static int rank_among(const char *const *patterns, int rank, const char *plain) {
    while (rank && !matches_any(plain, (const char *[]){patterns[rank], NULL})) rank--;
    return rank;
}

ColumnName read_column_name(const char *name) {
    char plain[NAME_SIZE];
    if (!strip_signs(name, plain)) return (ColumnName){0};
    bool is_fen = strcasecmp(name, "FEN") == 0;
    return (ColumnName){.fen = is_fen ? FEN_EXACT
                                      : (FenRank)rank_among(FEN_PATTERNS, FEN_DESCRIBED, plain),
                        .id = (IdRank)rank_among(ID_PATTERNS, ID_EXACT, plain),
                        .moves = strcasecmp(plain, "moves") == 0,
                        .puzzle_id = strcasecmp(plain, "puzzleid") == 0};
}
