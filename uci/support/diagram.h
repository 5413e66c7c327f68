/* A board as rows of text, with White at the bottom. */
#pragma once

#include "engine/board/position.h"

enum { DIAGRAM_ROWS = 11, DIAGRAM_ROW_SIZE = 24 };

typedef struct Diagram {
    char rows[DIAGRAM_ROWS][DIAGRAM_ROW_SIZE];
} Diagram;

Diagram draw_diagram(const Position *position);
