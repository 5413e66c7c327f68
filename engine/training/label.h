/* From the teacher's score to the one that a network should learn. */
#pragma once

#include "engine/board/record.h"
#include "engine/endgame/tablebases.h"

/* `sample` has the teacher's score. `tablebases` may be NULL. */
int label_of(const Record *sample, Tablebases *tablebases);
