/* The queues and the mailbox at their limits. The test plays the device, a turn at a time. */
#include "engine/hybrid/channel.h"
#include "engine/hybrid/host_scheduler.h"
#include "engine/search/cpu/host_table.h"
#include "engine/search/params.h"
#include "engine/support/memory.h"
#include "tests/unit/reference.h"
#include "tests/unit/support.h"

#include <stdlib.h>

enum {
    WORKERS = QUEUE_COUNT,
    RING_BITS = 10,
    JOB_DEPTH = 3,
    MOST_LAUNCHES_A_JOB = 100000,
    NEAR_WRAP = 20,
};

typedef struct Rig {
    Scheduler scheduler;
    Backend device;
    Channel channel;
    Worker worker;
    SearchParams params;
    Table table;
    Histories histories;
    uint32_t launch;
} Rig;

static Rig *rig_create(void) {
    Rig *rig = allocate_zeroed(sizeof *rig);
    Error error;
    rig->scheduler = (Scheduler){.ring_bits = RING_BITS,
                                 .split_point_count = 256,
                                 .worker_count = WORKERS,
                                 .serial_depth = 1};
    ck_assert(host_scheduler_allocate(&rig->scheduler) && table_resize(&rig->table, 1, &error));
    rig->params = params_exact();
    rig->device = (Backend){.mailbox = rig->scheduler.mailbox, .begin = begin_nothing};
    rig->channel.backend = &rig->device;
    ck_assert(channel_begin(&rig->channel, &rig->params, 0, &error));
    host_worker_begin(&rig->worker, &rig->scheduler, default_network(), &rig->params, &rig->table,
                      &rig->histories);
    return rig;
}

static void rig_destroy(Rig *rig) {
    host_scheduler_release(&rig->scheduler);
    table_release(&rig->table);
    free(rig);
}

/* As a search of many days would leave them. */
static void wind_counters_on(Rig *rig) {
    const uint32_t late = (uint32_t)-NEAR_WRAP;
    SchedulerControl *control = rig->scheduler.control;
    rig->launch = rig->worker.turn = late;
    control->arrivals = late * (WORKERS + 1);
    rig->channel.replies = control->replies = late;
    rig->channel.commands = control->commands_read = rig->scheduler.mailbox->commands_read = late;
    for (uint32_t queue = 0; queue < QUEUE_COUNT; queue++) {
        Queue *q = &control->queues[queue];
        q->head = q->tail = q->ended_launches = late;
        for (uint32_t back = 1; back <= 1 << RING_BITS; back++)
            queue_put(&rig->scheduler, queue, late - back, 0);
    }
    for (int slot = 0; slot < JOB_SLOTS; slot++)
        rig->channel.stamps[slot] = rig->scheduler.states[slot] = late;
}

static void play_worker(Rig *rig, uint32_t id) {
    Worker *w = &rig->worker;
    w->id = id;
    w->ticket = rig->scheduler.tickets[id];
    if (worker_take_task(w, &w->task)) host_worker_run(w, next_step(STEP_START_TASK));
    rig->scheduler.tickets[id] = w->ticket;
}

/* The dispatcher delivers once, and each worker has one turn. */
static void play_launch(Rig *rig) {
    channel_flush(&rig->channel);
    rig->worker.launch = rig->launch;
    for (uint32_t arrival = 0; arrival <= WORKERS; arrival++) {
        if (arrive_in_launch(&rig->scheduler, rig->launch) != arrival)
            ck_abort_msg("launch %u has two teams in one role", rig->launch);
        if (arrival == 0)
            dispatcher_deliver(&rig->scheduler, &rig->table);
        else
            play_worker(rig, arrival - 1);
    }
    bool ended_early = launch_has_ended(&rig->worker);
    dispatcher_end_launch(&rig->scheduler, rig->launch++);
    if (ended_early || !launch_has_ended(&rig->worker))
        ck_abort_msg("launch %u did not end when it was told to", rig->worker.launch);
}

static int post(Rig *rig, const Game *game, int beta) {
    GameState state;
    Frame frame;
    game_state_of_game(game, &state);
    frame_open(&frame, beta - 1, beta, JOB_DEPTH, 0, game->position.checkers != 0);
    return channel_post(&rig->channel, &state, &frame);
}

static int score_of_job(Rig *rig, const Game *game, int beta) {
    post(rig, game, beta);
    int slot = 0, score = 0;
    for (int launches = 0; !channel_collect(&rig->channel, &slot, &score); launches++) {
        if (launches == MOST_LAUNCHES_A_JOB) ck_abort_msg("a job got no reply");
        play_launch(rig);
    }
    return score;
}

static void finish_leftover_tasks(Rig *rig) {
    for (uint32_t queue = 0; queue < QUEUE_COUNT; queue++)
        while (queue_backlog(&rig->scheduler, queue) >= 0) play_launch(rig);
}

static void check_cancelled_job_is_not_searched(Rig *rig, const Game *game) {
    uint32_t nodes = rig->worker.nodes;
    channel_cancel(&rig->channel, post(rig, game, SCORE_DRAW));
    play_launch(rig);
    int slot = 0, score = 0;
    ck_assert(!channel_collect(&rig->channel, &slot, &score));
    ck_assert_uint_eq(rig->worker.nodes, nodes);
    ck_assert_int_eq(channel_jobs_out(&rig->channel), 0);
}

START_TEST(jobs_get_their_scores_while_every_counter_wraps) {
    Philox random = philox_start(26, 0);
    Rig *rig = rig_create();
    wind_counters_on(rig);
    for (int i = 0; i < 2 * NEAR_WRAP; i++) {
        Game game = random_sparse_game(&random);
        int value = reference_score(default_network(), &game, JOB_DEPTH);
        ck_assert_int_eq(score_of_job(rig, &game, value + i % 2), value);
        finish_leftover_tasks(rig);
        check_cancelled_job_is_not_searched(rig, &game);
    }
    ck_assert_uint_lt(rig->launch, INT32_MAX);
    ck_assert_uint_lt(rig->scheduler.control->queues[0].head, INT32_MAX);
    ck_assert(!channel_has_overflowed(&rig->channel));
    rig_destroy(rig);
}

START_TEST(the_host_hears_of_one_task_more_than_a_ring_holds) {
    Rig *rig = rig_create();
    if (_i) wind_counters_on(rig);
    Queue *queue = &rig->scheduler.control->queues[0];
    const Task first = make_task(1, MOVE_NONE, 0), other = make_task(2, MOVE_NONE, 0);
    Task task = 0;
    for (int i = 0; i < 1 << RING_BITS; i++)
        queue_put(&rig->scheduler, 0, queue->tail++, i ? other : first);
    ck_assert(queue_peek(&rig->scheduler, 0, queue->head, &task) && task == first);
    ck_assert(!queue_peek(&rig->scheduler, 0, queue->tail, &task));
    ck_assert(!channel_has_overflowed(&rig->channel));

    queue_put(&rig->scheduler, 0, queue->tail++, other);
    ck_assert(!queue_peek(&rig->scheduler, 0, queue->head, &task));
    ck_assert(channel_has_overflowed(&rig->channel));
    rig_destroy(rig);
}

void add_tests(TCase *tests, bool on_gpu) {
    (void)on_gpu;
    tcase_add_test(tests, jobs_get_their_scores_while_every_counter_wraps);
    tcase_add_loop_test(tests, the_host_hears_of_one_task_more_than_a_ring_holds, 0, 2);
}
