/* Playing below strength, as a person does: by seeing only so far, and misjudging each move a
 * little. See docs/guide/play.md. */
#pragma once

#include "engine/root/iteration.h"
#include "engine/search/cpu/searcher.h"

/* Deepens until the level or the root's limits say stop. The first line of each iteration is the
 * move that it would play, with its true score. */
void strength_limit_deepen(Searcher *searcher, Root *root, Iteration *iteration);
