/* The host's side of the GPU back end, on the mock of NVIDIA's driver. */
#include "engine/hybrid/channel.h"
#include "engine/search/starting_histories.h"
#include "engine/support/memory.h"
#include "gpu/gpu.h"
#include "tests/unit/support.h"

#include <stdio.h>
#include <stdlib.h>
#include <time.h>

enum { BUSY_MICROSECONDS = 3 * MIN_TIMEOUT / 2 };

static void begin(Channel *channel) {
    Error error = {""};
    SearchParams params = params_default();
    ck_assert_msg(channel_begin(channel, &params, 0, &error), "%s", error.text);
}

static void look(Channel *channel) {
    Error error = {""};
    if (!channel_poll(channel, &error)) ck_abort_msg("%s", error.text);
}

static void settle(Channel *channel) {
    Error error = {""};
    ck_assert_msg(backend_settle(channel->backend, MAX_TIMEOUT, &error), "%s", error.text);
}

static Channel *open_card(void) {
    Error error = {""};
    BackendConfig config = {.network = default_network(), .hash_mb = 1, .slots = 16};
    Channel *channel = allocate_zeroed(sizeof *channel);
    channel->backend = gpu_open(&config, &error);
    ck_assert_msg(channel->backend, "%s", error.text);
    return channel;
}

static void close_card(Channel *channel) {
    channel->backend->destroy(channel->backend);
    free(channel);
}

/* From now on, other programs keep all work waiting. */
static void share_card(void) {
    char text[16];
    snprintf(text, sizeof text, "%d", BUSY_MICROSECONDS);
    setenv("MOCK_BUSY_MICROSECONDS", text, true);
}

static void post_job(Channel *channel) {
    GameState state = {.position = position_from("7k/8/5K2/8/8/8/8/R7 w")};
    Frame frame;
    frame_open(&frame, 0, 1, 1, 0, false);
    channel_post(channel, &state, &frame);
}

/* Each launch ends by copying the card's histories to the host. */
static bool card_has_starting_histories(Channel *channel) {
    static Histories starting;
    histories_reset(&starting);
    begin(channel);
    settle(channel);
    return memcmp(channel->backend->histories, &starting, sizeof starting) == 0;
}

START_TEST(a_new_or_cleared_card_has_the_starting_histories) {
    Channel *channel = open_card();
    ck_assert(card_has_starting_histories(channel));
    memset(channel->backend->histories, 0, sizeof(Histories));
    Error error = {""};
    ck_assert_msg(channel->backend->clear(channel->backend, &error), "%s", error.text);
    ck_assert(card_has_starting_histories(channel));
    close_card(channel);
}

/* The next search looks once, and does without a card that is still active. */
START_TEST(one_look_collects_all_launches_that_ended_after_a_stop) {
    Channel *channel = open_card();
    share_card();
    begin(channel);
    nanosleep(&(struct timespec){.tv_nsec = BUSY_MICROSECONDS * 1000L / 10}, NULL);
    look(channel); /* which queues a second launch */
    channel_stop(channel);
    nanosleep(&(struct timespec){.tv_nsec = BUSY_MICROSECONDS * 1000L}, NULL);
    look(channel);
    ck_assert(!channel->backend->active);
    close_card(channel);
}

START_TEST(a_search_never_begins_with_enough_lost_time_to_leave_the_card) {
    Channel *channel = open_card();
    const Backend *backend = channel->backend;
    share_card();
    begin(channel);
    while (backend->lost_time < MIN_TIMEOUT) {
        if (backend->mailbox->commands_read == channel->commands) post_job(channel);
        look(channel);
    }
    settle(channel);
    begin(channel);
    ck_assert_int_lt(backend->lost_time, MIN_TIMEOUT);
    close_card(channel);
}

void add_tests(TCase *tests, bool on_gpu) {
    tcase_add_test(tests, a_new_or_cleared_card_has_the_starting_histories);
    if (on_gpu) return;
    tcase_add_test(tests, one_look_collects_all_launches_that_ended_after_a_stop);
    tcase_add_test(tests, a_search_never_begins_with_enough_lost_time_to_leave_the_card);
}
