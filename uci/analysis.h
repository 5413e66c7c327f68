/* One position under analysis, and the formats that `analyse` writes it in. */
#pragma once

#include "engine/engine.h"

typedef struct Analysis {
    int64_t number; /* of the position in the input, from 1 */
    Position position;
    bool chess960;
    bool all_lines; /* --multipv was given */
    Device device;
    int live_rows; /* on the terminal, to be drawn over */
} Analysis;

/* A format writes to standard output. Only `finish` is required. */
typedef struct AnalysisFormat {
    void (*begin)(Analysis *analysis);
    void (*update)(Analysis *analysis, const Report *report);
    void (*finish)(Analysis *analysis, const Report *report);
    void (*reject)(Analysis *analysis, const char *reason); /* in place of the other three */
} AnalysisFormat;

extern const AnalysisFormat ANALYSIS_TEXT, ANALYSIS_JSONL;
