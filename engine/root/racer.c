#include "engine/root/racer.h"

enum { NODES_PER_STEP = 24 }; /* about as long as a warp takes for one task */

static bool is_to_search(uint32_t order) {
    return order % 2;
}

void racer_begin(Racer *racer, Searcher *searcher) {
    racer->order = racer->heard = racer->answered = 0;
    racer->searcher = searcher;
}

bool racer_step(Racer *racer) {
    Search *s = &racer->searcher->search;
    uint32_t order = word_load(&racer->order);
    if (order != racer->heard) {
        if (is_to_search(order)) board_start_job(&s->board, &racer->job);
        word_store(&racer->heard, order);
    }
    if (!is_to_search(order) || racer->answered == order) return false;
    if (searcher_run(racer->searcher, PHASE_ENTER, NODES_PER_STEP) == PHASE_RETURN) {
        racer->score = s->score;
        word_store(&racer->answered, order);
    }
    return true;
}

bool racer_is_free(const Racer *racer) {
    return !is_to_search(racer->order) && word_load(&racer->heard) == racer->order;
}

void racer_start(Racer *racer, const Job *job) {
    racer->job = *job;
    word_store(&racer->order, racer->order + 1);
}

bool racer_has_finished(const Racer *racer, int *score) {
    if (word_load(&racer->answered) != racer->order) return false;
    *score = racer->score;
    return true;
}

void racer_rest(Racer *racer) {
    word_store(&racer->order, racer->order + 1);
}
