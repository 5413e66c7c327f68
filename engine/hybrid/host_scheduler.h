/* The scheduler in host memory, as the simulated device and the splitter use it. */
#pragma once

#include "engine/scheduler/dispatcher.h"
#include "engine/scheduler/split.h"
#include "engine/search/moves.h"

/* Allocates for the sizes already in `scheduler`. False without memory. */
bool host_scheduler_allocate(Scheduler *scheduler);
void host_scheduler_release(Scheduler *scheduler);

/* Empties the queues and frees every split point. */
void host_scheduler_reset(const Scheduler *scheduler);

void host_worker_begin(Worker *worker, const Scheduler *scheduler, const Network *network,
                       const SearchParams *params, const Table *table, Histories *histories);

/* `worker_run`, compiled once. */
WorkerStep host_worker_run(Worker *worker, NextStep next);
