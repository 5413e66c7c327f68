/* Telling a shared GPU from one's own, by a clock that the tests move. */
#include "engine/hybrid/backend.h"
#include "engine/hybrid/contention.h"
#include "tests/unit/cases.h"
#include "tests/unit/support.h"

enum { LOOK = 10, TURN = 2000, MILLISECOND = 1000, SECOND = 1000000 };

typedef struct SharedCard {
    Contention contention;
    int64_t now;
    uint64_t posted, read;
} SharedCard;

/* The host posts a command before each look, and the device reads them all in its turns. */
static void search(SharedCard *card, int programs, int64_t duration) {
    card->posted = card->read = 0;
    contention_begin(&card->contention, card->now);
    for (int64_t end = card->now + duration; card->now < end; card->now += LOOK) {
        if (card->now / TURN % programs == 0) card->read = card->posted;
        contention_look(&card->contention, ++card->posted, card->read, card->now);
    }
}

static const struct {
    int programs;
    bool is_too_busy;
} SHARES[] = {{1, false}, {2, false}, {4, true}, {16, true}};

START_TEST(a_small_share_of_the_card_loses_time) {
    SharedCard card = {0};
    search(&card, SHARES[_i].programs, SECOND);
    ck_assert_int_eq(card.contention.lost >= MIN_TIMEOUT, SHARES[_i].is_too_busy);
}

START_TEST(lost_time_adds_up_over_the_moves_of_a_fast_game) {
    const int64_t move = 12 * TURN; /* whole rounds of four programs */
    SharedCard card = {0};
    for (int i = 0; i < 100; i++) {
        search(&card, SHARES[_i].programs, move);
        card.now += move;
    }
    ck_assert_int_eq(card.contention.lost >= MIN_TIMEOUT, SHARES[_i].is_too_busy);
}

START_TEST(a_rest_or_a_free_card_makes_up_for_lost_time) {
    SharedCard card = {0};
    search(&card, 16, SECOND);
    int64_t lost = card.contention.lost;
    if (_i)
        card.now += IDLE_RECOVERY * lost;
    else
        search(&card, 1, lost / STALLS_PER_TURN + MILLISECOND);
    contention_begin(&card.contention, card.now);
    ck_assert_int_eq(card.contention.lost, 0);
}

START_TEST(a_long_search_does_not_make_a_short_one_leave_a_free_card) {
    SharedCard card = {0};
    search(&card, 16, 2 * (int64_t)SECOND);
    ck_assert_int_gt(card.contention.lost, MIN_TIMEOUT);
    search(&card, 1, LOOK);
    ck_assert_int_lt(card.contention.lost, MIN_TIMEOUT);
}

START_TEST(short_waits_lose_nothing_however_many_they_are) {
    Contention contention = {0};
    for (int64_t now = 0; now < SECOND; now += LOOK) {
        uint64_t read = (uint64_t)now / LEAST_STALL;
        contention_look(&contention, read + 1, read, now);
        ck_assert_int_eq(contention.lost, 0);
    }
}

START_TEST(a_device_is_not_blamed_for_a_host_that_is_away_or_posts_nothing) {
    Contention contention = {0};
    contention_look(&contention, 1, 0, 0);
    for (int64_t seconds = 1; seconds <= 2; seconds++) {
        contention_look(&contention, 1, 1, seconds * SECOND);
        ck_assert_int_eq(contention.lost, 0);
    }
}

void add_tests(TCase *tests, bool on_gpu) {
    (void)on_gpu;
    tcase_add_loop_test(tests, a_small_share_of_the_card_loses_time, 0, CASES(SHARES));
    tcase_add_loop_test(tests, lost_time_adds_up_over_the_moves_of_a_fast_game, 0, CASES(SHARES));
    tcase_add_loop_test(tests, a_rest_or_a_free_card_makes_up_for_lost_time, 0, 2);
    tcase_add_test(tests, a_long_search_does_not_make_a_short_one_leave_a_free_card);
    tcase_add_test(tests, short_waits_lose_nothing_however_many_they_are);
    tcase_add_test(tests, a_device_is_not_blamed_for_a_host_that_is_away_or_posts_nothing);
}
