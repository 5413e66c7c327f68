/* Flow in host memory, as the simulated device and the splitter use it. */
#pragma once

#include "engine/scheduler/dispatcher.h"
#include "engine/scheduler/flow.h"
#include "engine/search/moves.h"

/* Allocates for the sizes already in `flow`. False without memory. */
bool host_flow_allocate(Flow *flow);
void host_flow_release(Flow *flow);

/* Empties the queues and frees every split point. */
void host_flow_reset(const Flow *flow);

void host_worker_begin(Worker *worker, const Flow *flow, const Network *network,
                       const SearchParams *params, const Table *table, Histories *histories);

/* `flow_run`, compiled once. */
FlowStep host_flow_run(Worker *worker, Course next);
