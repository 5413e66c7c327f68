/* One position under analysis, and the formats that `analyse` writes it in. */
#pragma once

#include "engine/engine.h"
#include "uci/analysis/epd.h"

typedef struct Analysis {
    const Row *row;
    Mark mark; /* once it is finished */
    bool chess960;
    bool all_lines; /* --multipv was given */
    Device device;
    int live_rows; /* on the terminal, to be drawn over */
} Analysis;

/* A format writes to standard output. Only `name` and `finish` are required. */
typedef struct AnalysisFormat {
    const char *name;                       /* as --format takes it */
    const char *header;                     /* a line before all positions */
    bool for_people;                        /* a suite's score then goes to standard output too */
    const char *multipv_refusal;            /* why it cannot hold several lines of a position */
    const struct AnalysisFormat *for_files; /* takes this one's place with --file */
    void (*begin)(Analysis *analysis);
    void (*update)(Analysis *analysis, const Report *report);
    void (*finish)(Analysis *analysis, const Report *report);
    void (*reject)(const Row *row); /* in place of the other three */
} AnalysisFormat;

extern const AnalysisFormat ANALYSIS_FORMATS[];

/* In the same order, ending with NULL. */
const char *const *analysis_format_names(void);
