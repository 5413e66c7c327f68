/* Which thread's line is played. */
#include "engine/root/vote.h"
#include "tests/unit/cases.h"
#include "tests/unit/support.h"

enum { A = 1, B, C, MOST_VOTES = 4 };

#define EXACT(move, depth, score)                                                                  \
    { move, depth, score, BOUND_EXACT }
#define AT_LEAST(move, depth, score)                                                               \
    { move, depth, score, BOUND_LOWER }
#define MATE(plies) (SCORE_MATE - (plies))
#define TABLE_WIN(plies) (SCORE_TABLEBASE_WIN - (plies))

static const struct {
    const char *name;
    int winner, winner_beside_device;
    Vote votes[MOST_VOTES];
} ELECTIONS[] = {
    {"alone", 0, 0, {EXACT(A, 10, 20)}},
    {"a tie", 0, 1, {EXACT(A, 10, 20), EXACT(B, 10, 20)}},
    {"agreement", 0, 0, {EXACT(A, 10, 20), EXACT(A, 10, 30)}},
    {"the deepest line", 2, 2, {EXACT(A, 10, 20), EXACT(A, 11, 30), EXACT(A, 12, 10)}},
    {"depth", 1, 1, {EXACT(A, 10, 20), EXACT(B, 11, 20)}},
    {"a higher score", 1, 1, {EXACT(A, 10, 20), EXACT(B, 10, 21)}},
    {"a lower score", 0, 1, {EXACT(A, 10, -20), EXACT(B, 10, -21)}},
    {"a majority", 2, 2, {EXACT(A, 10, 22), EXACT(B, 9, 20), EXACT(B, 10, 20)}},
    {"shallow support", 0, 2, {EXACT(A, 10, 20), EXACT(A, 9, 20), EXACT(B, 11, 20)}},
    {"only shallow support", 0, 0, {EXACT(A, 10, 20), EXACT(B, 9, 90), EXACT(B, 9, 90)}},
    {"a discovery", 2, 2, {EXACT(A, 10, 20), EXACT(A, 10, 20), AT_LEAST(B, 10, 200)}},
    {"a shallow mate", 2, 2, {EXACT(A, 20, 900), EXACT(A, 20, 900), EXACT(B, 5, MATE(9))}},
    {"a mate in hand", 0, 0, {EXACT(A, 5, MATE(9)), EXACT(B, 20, 900), EXACT(B, 20, 900)}},
    {"a shorter mate", 1, 1, {EXACT(A, 20, MATE(9)), EXACT(B, 9, MATE(7)), EXACT(A, 20, MATE(9))}},
    {"equal mates", 0, 0, {EXACT(A, 10, MATE(9)), EXACT(B, 12, MATE(9))}},
    {"a whole mate", 1, 1, {AT_LEAST(A, 12, MATE(9)), EXACT(B, 10, MATE(9))}},
    {"a table's win", 1, 1, {EXACT(A, 20, 900), EXACT(B, 9, TABLE_WIN(8))}},
    {"mate before a table", 1, 1, {EXACT(A, 20, TABLE_WIN(2)), EXACT(B, 9, MATE(41))}},
    {"a lost move", 2, 2, {EXACT(A, 10, 50), EXACT(A, 10, -MATE(8)), EXACT(B, 10, -300)}},
    {"a table's loss", 1, 1, {EXACT(A, 10, -TABLE_WIN(8)), EXACT(B, 10, -300)}},
    {"a loss not yet seen", 1, 1, {EXACT(A, 10, -300), EXACT(B, 11, -MATE(12))}},
    {"a loss, not a guess", 1, 1, {EXACT(A, 10, -300), EXACT(A, 9, -MATE(12))}},
    {"a bound is no loss", 0, 0, {EXACT(A, 10, -300), AT_LEAST(A, 9, -MATE(12))}},
    {"the longest defence",
     2,
     2,
     {EXACT(A, 10, -MATE(20)), EXACT(A, 10, -MATE(6)), EXACT(B, 10, -MATE(10)),
      EXACT(C, 10, -MATE(8))}},
};

START_TEST(the_right_vote_wins) {
    const Vote *votes = ELECTIONS[_i].votes;
    int count = 0;
    while (count < MOST_VOTES && votes[count].move) count++;
    int winner = vote_winner(votes, count, false), beside_device = vote_winner(votes, count, true);
    ck_assert_msg(winner == ELECTIONS[_i].winner &&
                      beside_device == ELECTIONS[_i].winner_beside_device,
                  "%s: %d, and %d beside a device", ELECTIONS[_i].name, winner, beside_device);
}

START_TEST(the_heaviest_votes_of_the_most_threads_add_up) {
    static Vote votes[MAX_THREADS];
    for (int i = 0; i < MAX_THREADS; i++) votes[i] = (Vote)EXACT(B, MAX_DEPTH, SCORE_MAX_EVAL);
    votes[0] = (Vote)EXACT(A, MAX_DEPTH, -SCORE_MAX_EVAL);
    ck_assert_int_eq(vote_winner(votes, MAX_THREADS, false), 1);
}

void add_tests(TCase *tests, bool on_gpu) {
    (void)on_gpu;
    tcase_add_loop_test(tests, the_right_vote_wins, 0, CASES(ELECTIONS));
    tcase_add_test(tests, the_heaviest_votes_of_the_most_threads_add_up);
}
