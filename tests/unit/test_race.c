/* Which jobs a job worker takes, and what becomes of them. The test plays the device. */
#include "engine/board/fen.h"
#include "engine/hybrid/race.h"
#include "engine/search/cpu/host_table.h"
#include "engine/search/params.h"
#include "engine/support/memory.h"
#include "tests/unit/support.h"

#include <stdlib.h>

enum {
    QUICK_DEPTH = 2,
    ENDLESS_SPRINT = 12, /* without pruning */
    ENDLESS_DEPTH = 30,
    ENOUGH_ADVANCES = 2000,
    LONG_AFTER = 1000000,
};

typedef struct Track {
    Mailbox mailbox;
    Backend device;
    Link link;
    Race race;
    Helpers nobody;
    Searcher leader;
    SearchParams params;
    Table table;
} Track;

static Track *track_create(void) {
    Track *track = allocate_zeroed(sizeof *track);
    Error error;
    track->params = params_exact();
    track->device = (Backend){.mailbox = &track->mailbox, .begin = begin_nothing};
    track->link.backend = &track->device;
    track->race.link = &track->link;
    track->race.host_races = true;
    ck_assert(table_resize(&track->table, 1, &error));
    ck_assert(link_begin(&track->link, &track->params, 0, &error));
    searcher_begin(&track->leader, default_network(), &track->params, &track->table);
    race_begin(&track->race, &track->leader, &track->nobody);
    return track;
}

static void track_destroy(Track *track) {
    table_release(&track->table);
    free(track);
}

static JobId offer(Track *track, int depth, bool urgent) {
    Situation situation = {.position = position_from(START_FEN)};
    Frame frame;
    frame_open(&frame, 0, 1, depth, 1, false);
    JobId job = link_job_in(&track->link, link_post(&track->link, &situation, &frame));
    race_offer(&track->race, (Heat){.job = job, .depth = (int16_t)depth, .urgent = urgent});
    return job;
}

static int next_winner(Track *track) {
    int slot = NO_SLOT, score = 0;
    for (int i = 0; i < ENOUGH_ADVANCES && !race_advance(&track->race, &slot, &score); i++) {
    }
    return slot;
}

/* The device's score is passed on only while the job is wanted. */
static bool device_answers(Track *track, JobId job) {
    int slot = 0, score = 0;
    track->mailbox.replies[track->link.replies % JOB_SLOTS] = make_reply(job.slot, 0);
    return link_collect(&track->link, &slot, &score);
}

START_TEST(the_device_has_a_head_start_unless_the_job_is_urgent) {
    Track *track = track_create();
    JobId usual = offer(track, QUICK_DEPTH, false), urgent = offer(track, QUICK_DEPTH, true);
    ck_assert_int_eq(next_winner(track), urgent.slot);
    ck_assert_int_eq(next_winner(track), NO_SLOT);
    track->link.now += LONG_AFTER;
    ck_assert_int_eq(next_winner(track), usual.slot);
    track_destroy(track);
}

START_TEST(a_job_that_a_job_worker_won_is_not_merged_again) {
    Track *track = track_create();
    JobId job = offer(track, QUICK_DEPTH, true);
    ck_assert_int_eq(next_winner(track), job.slot);
    ck_assert(!device_answers(track, job));
    track_destroy(track);
}

START_TEST(a_job_worker_that_lost_does_not_answer_for_the_next_job_in_its_slot) {
    Track *track = track_create();
    JobId lost = offer(track, QUICK_DEPTH, true);
    int slot = 0, score = 0;
    ck_assert(!race_advance(&track->race, &slot, &score));
    ck_assert(device_answers(track, lost));
    ck_assert_int_eq(offer(track, ENDLESS_DEPTH, true).slot, lost.slot);
    ck_assert_int_eq(next_winner(track), NO_SLOT);
    track_destroy(track);
}

/* A deep job gives way to any sprint, and a sprint to an urgent one. */
START_TEST(a_job_worker_drops_its_job_for_a_more_pressing_one_and_then_returns) {
    Track *track = track_create();
    JobId endless = offer(track, _i ? ENDLESS_SPRINT : ENDLESS_DEPTH, false);
    track->link.now += LONG_AFTER;
    ck_assert_int_eq(next_winner(track), NO_SLOT);
    JobId pressing = offer(track, QUICK_DEPTH, _i);
    track->link.now += LONG_AFTER;
    ck_assert_int_eq(next_winner(track), pressing.slot);
    ck_assert_int_eq(next_winner(track), NO_SLOT);
    ck_assert_int_eq(track->race.running[0].job.slot, endless.slot);
    ck_assert_uint_eq(track->race.running[0].job.stamp, endless.stamp);
    track_destroy(track);
}

START_TEST(jobs_that_are_over_make_room_for_new_ones) {
    Track *track = track_create();
    for (int i = 0; i < 2 * JOB_SLOTS; i++)
        ck_assert(device_answers(track, offer(track, ENDLESS_DEPTH, true)));
    JobId last = offer(track, QUICK_DEPTH, true);
    ck_assert_int_eq(next_winner(track), last.slot);
    track_destroy(track);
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
