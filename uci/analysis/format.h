/* One position under analysis, and the formats that `analyse` writes it in. */
#pragma once

#include "engine/engine.h"
#include "uci/analysis/row.h"

typedef struct Analysis {
    const Row *row;
    Mark mark; /* once it is finished */
    bool chess960;
    bool all_lines; /* --multipv was given */
    Device device;
    int live_rows; /* on the terminal, to be drawn over */
} Analysis;

/* A format writes to standard output. Only `finish` is required. */
typedef struct AnalysisFormat {
    const char *header; /* before all positions */
    bool for_people;    /* so a suite's score may follow them */
    void (*begin)(Analysis *analysis);
    void (*update)(Analysis *analysis, const Report *report);
    void (*finish)(Analysis *analysis, const Report *report);
    void (*reject)(const Row *row); /* in place of the other three */
} AnalysisFormat;

/* Text is a diagram for an argument, and a list for a file. */
extern const AnalysisFormat ANALYSIS_DIAGRAM, ANALYSIS_LIST, ANALYSIS_JSONL, ANALYSIS_CSV,
    ANALYSIS_EPD;
