#include "engine/root/job_worker.h"

enum { NODES_PER_STEP = 24 }; /* about as long as a warp takes for one task */

static bool is_to_search(uint32_t order) {
    return order % 2;
}

void job_worker_begin(JobWorker *worker, Searcher *searcher) {
    worker->order = worker->heard = worker->answered = 0;
    worker->searcher = searcher;
}

bool job_worker_step(JobWorker *worker) {
    Search *s = &worker->searcher->search;
    uint32_t order = word_load(&worker->order);
    if (order != worker->heard) {
        if (is_to_search(order)) board_start_job(&s->board, &worker->job);
        word_store(&worker->heard, order);
    }
    if (!is_to_search(order) || worker->answered == order) return false;
    if (searcher_run(worker->searcher, PHASE_ENTER, NODES_PER_STEP) == PHASE_RETURN) {
        worker->score = s->score;
        word_store(&worker->answered, order);
    }
    return true;
}

bool job_worker_is_free(const JobWorker *worker) {
    return !is_to_search(worker->order) && word_load(&worker->heard) == worker->order;
}

void job_worker_start(JobWorker *worker, const Job *job) {
    worker->job = *job;
    word_store(&worker->order, worker->order + 1);
}

bool job_worker_has_finished(const JobWorker *worker, int *score) {
    if (word_load(&worker->answered) != worker->order) return false;
    *score = worker->score;
    return true;
}

void job_worker_rest(JobWorker *worker) {
    word_store(&worker->order, worker->order + 1);
}
