/* Which jobs a job worker takes, and what becomes of them. The test plays the device. */
#include "engine/board/fen.h"
#include "engine/hybrid/host_jobs.h"
#include "engine/search/cpu/host_table.h"
#include "engine/search/params.h"
#include "engine/support/memory.h"
#include "tests/unit/support.h"

#include <stdlib.h>

enum {
    QUICK_DEPTH = 2,
    ENDLESS_SHALLOW = 12, /* without pruning */
    ENDLESS_DEPTH = 30,
    ENOUGH_ADVANCES = 2000,
    LONG_AFTER = 1000000,
};

typedef struct Rig {
    Mailbox mailbox;
    Backend device;
    Channel channel;
    HostJobs host_jobs;
    Helpers nobody;
    Searcher leader;
    SearchParams params;
    Table table;
} Rig;

static Rig *rig_create(void) {
    Rig *rig = allocate_zeroed(sizeof *rig);
    Error error;
    rig->params = params_exact();
    rig->device = (Backend){.mailbox = &rig->mailbox, .begin = begin_nothing};
    rig->channel.backend = &rig->device;
    rig->host_jobs.channel = &rig->channel;
    rig->host_jobs.host_takes_jobs = true;
    ck_assert(table_resize(&rig->table, 1, &error));
    ck_assert(channel_begin(&rig->channel, &rig->params, 0, &error));
    searcher_begin(&rig->leader, default_network(), &rig->params, &rig->table);
    host_jobs_begin(&rig->host_jobs, &rig->leader, &rig->nobody);
    return rig;
}

static void rig_destroy(Rig *rig) {
    table_release(&rig->table);
    free(rig);
}

static JobId offer(Rig *rig, int depth, bool urgent) {
    GameState state = {.position = position_from(START_FEN)};
    Frame frame;
    frame_open(&frame, 0, 1, depth, 1, false);
    JobId job = channel_job_in(&rig->channel, channel_post(&rig->channel, &state, &frame));
    host_jobs_offer(&rig->host_jobs,
                    (PendingJob){.job = job, .depth = (int16_t)depth, .urgent = urgent});
    return job;
}

static int next_winner(Rig *rig) {
    int slot = NO_SLOT, score = 0;
    for (int i = 0; i < ENOUGH_ADVANCES && !host_jobs_advance(&rig->host_jobs, &slot, &score);
         i++) {
    }
    return slot;
}

/* The device's score is passed on only while the job is wanted. */
static bool device_answers(Rig *rig, JobId job) {
    int slot = 0, score = 0;
    rig->mailbox.replies[rig->channel.replies % JOB_SLOTS] = make_reply(job.slot, 0);
    return channel_collect(&rig->channel, &slot, &score);
}

START_TEST(the_device_has_a_head_start_unless_the_job_is_urgent) {
    Rig *rig = rig_create();
    JobId usual = offer(rig, QUICK_DEPTH, false), urgent = offer(rig, QUICK_DEPTH, true);
    ck_assert_int_eq(next_winner(rig), urgent.slot);
    ck_assert_int_eq(next_winner(rig), NO_SLOT);
    rig->channel.now += LONG_AFTER;
    ck_assert_int_eq(next_winner(rig), usual.slot);
    rig_destroy(rig);
}

START_TEST(a_job_that_a_job_worker_won_is_not_merged_again) {
    Rig *rig = rig_create();
    JobId job = offer(rig, QUICK_DEPTH, true);
    ck_assert_int_eq(next_winner(rig), job.slot);
    ck_assert(!device_answers(rig, job));
    rig_destroy(rig);
}

START_TEST(a_job_worker_that_lost_does_not_answer_for_the_next_job_in_its_slot) {
    Rig *rig = rig_create();
    JobId lost = offer(rig, QUICK_DEPTH, true);
    int slot = 0, score = 0;
    ck_assert(!host_jobs_advance(&rig->host_jobs, &slot, &score));
    ck_assert(device_answers(rig, lost));
    ck_assert_int_eq(offer(rig, ENDLESS_DEPTH, true).slot, lost.slot);
    ck_assert_int_eq(next_winner(rig), NO_SLOT);
    rig_destroy(rig);
}

/* A deep job gives way to any shallow one, and that to an urgent one. */
START_TEST(a_job_worker_drops_its_job_for_a_more_pressing_one_and_then_returns) {
    Rig *rig = rig_create();
    JobId endless = offer(rig, _i ? ENDLESS_SHALLOW : ENDLESS_DEPTH, false);
    rig->channel.now += LONG_AFTER;
    ck_assert_int_eq(next_winner(rig), NO_SLOT);
    JobId pressing = offer(rig, QUICK_DEPTH, _i);
    rig->channel.now += LONG_AFTER;
    ck_assert_int_eq(next_winner(rig), pressing.slot);
    ck_assert_int_eq(next_winner(rig), NO_SLOT);
    ck_assert_int_eq(rig->host_jobs.running[0].job.slot, endless.slot);
    ck_assert_uint_eq(rig->host_jobs.running[0].job.stamp, endless.stamp);
    rig_destroy(rig);
}

START_TEST(jobs_that_are_over_make_room_for_new_ones) {
    Rig *rig = rig_create();
    for (int i = 0; i < 2 * JOB_SLOTS; i++)
        ck_assert(device_answers(rig, offer(rig, ENDLESS_DEPTH, true)));
    JobId last = offer(rig, QUICK_DEPTH, true);
    ck_assert_int_eq(next_winner(rig), last.slot);
    rig_destroy(rig);
}

void add_tests(TCase *tests, bool on_gpu) {
    (void)on_gpu;
    tcase_add_test(tests, the_device_has_a_head_start_unless_the_job_is_urgent);
    tcase_add_test(tests, a_job_that_a_job_worker_won_is_not_merged_again);
    tcase_add_test(tests, a_job_worker_that_lost_does_not_answer_for_the_next_job_in_its_slot);
    tcase_add_loop_test(tests, a_job_worker_drops_its_job_for_a_more_pressing_one_and_then_returns,
                        0, 2);
    tcase_add_test(tests, jobs_that_are_over_make_room_for_new_ones);
}
