#include "engine/hybrid/host_flow.h"

#include "engine/support/memory.h"

#include <stdlib.h>

bool host_flow_allocate(Flow *flow) {
    void *scratch = allocate_zeroed(flow_scratch_size(flow));
    if (!scratch) return false;
    flow_place_scratch(flow, scratch);
    flow->mailbox = allocate_zeroed(sizeof(Mailbox));
    /* Not zeroed, so that split points which are never used take no memory. */
    flow->split_points =
        aligned_alloc(alignof(SplitPoint), sizeof(SplitPoint) * (size_t)flow->split_point_count);
    return flow->mailbox && flow->split_points;
}

void host_flow_release(Flow *flow) {
    free(flow->control);
    free(flow->mailbox);
    free(flow->split_points);
}

void host_flow_reset(const Flow *flow) {
    memset(flow->control, 0, flow_scratch_size(flow));
}

void host_worker_begin(Worker *worker, const Flow *flow, const Network *network,
                       const SearchParams *params, const Table *table, Histories *histories) {
    worker->flow = flow;
    worker->delegate_depth = NO_DELEGATION;
    worker->ticket = worker->launch = worker->nodes = 0;
    worker->search.params = params;
    worker->search.table = table;
    worker->search.histories = histories;
    worker->search.until_pause = 0;
    worker->search.board.network = network;
    worker->search.board.kernels = network_kernels(0);
}

FlowStep host_flow_run(Worker *worker, Course next) {
    return flow_run(worker, next);
}
