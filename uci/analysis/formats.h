/* One position under analysis, and the formats that `analyse` writes it in. */
#pragma once

#include "engine/engine.h"
#include "uci/analysis/epd.h"

typedef struct Analysis {
    const Row *row; /* the input: its line number, id and position */
    Mark mark;      /* against a test suite's solution, once the search is finished */
    bool chess960;
    bool all_lines; /* --multipv was given */
    Device device;
    int live_rows; /* on the terminal, to be drawn over */
} Analysis;

/* A format writes to standard output. Only `name` and `finish` are required, but without `reject` a
 * bad line of input leaves no row. Where `score_is_mate` holds for a line's `score`, write
 * `moves_to_mate` of it instead of its `centipawns`. A line has no moves if the game is over. */
typedef struct AnalysisFormat {
    const char *name;            /* as --format takes it */
    const char *file_names;      /* a shell pattern for those by which --output chooses it */
    Keep keeps;                  /* what it can hold of a row's `kept` */
    bool for_people;             /* a suite's score then goes to standard output too */
    const char *multipv_refusal; /* why it cannot hold several lines of a position */
    const struct AnalysisFormat *for_files; /* takes this one's place with --file */

    void (*header)(
        const Kept *columns); /* before all positions; the columns are a row's, or NULL */

    /* For each position in turn. A position from a file gets no updates. */
    void (*begin)(Analysis *analysis);
    void (*update)(Analysis *analysis, const Report *report); /* as the search deepens */
    void (*finish)(Analysis *analysis, const Report *report); /* the result */
    void (*reject)(const Row *row);                           /* in place of the other three */
} AnalysisFormat;

extern const AnalysisFormat ANALYSIS_FORMATS[];

/* In the same order, ending with NULL. */
const char *const *analysis_format_names(void);

/* The index of the format that a file of this name has, or -1. */
int analysis_format_of(const char *path);
