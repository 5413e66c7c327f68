#include "engine/root/vote.h"

enum {
    NOBODY = -1,
    /* What the vote with the lowest score still counts for, as a score. */
    BASE_WEIGHT = 10,
};

typedef struct Election {
    const Vote *votes;
    int count;
    bool beside_device;
    int needed_depth; /* for a vote to be followed */
    int lowest_score; /* of those that prove nothing */
} Election;

static bool proves_win(const Vote *vote) {
    return vote->score >= SCORE_DECIDED_BOUND;
}

static bool proves_loss(const Vote *vote) {
    return score_is_loss(vote->score) && vote->bound != BOUND_LOWER;
}

/* Of two equal wins, only an exact one is sure to come with its whole line. */
static bool wins_sooner(const Vote *vote, const Vote *other) {
    if (vote->score != other->score) return vote->score > other->score;
    return vote->bound == BOUND_EXACT && other->bound != BOUND_EXACT;
}

static int shortest_win(const Vote *votes, int count) {
    int best = 0;
    for (int i = 1; i < count; i++)
        if (wins_sooner(&votes[i], &votes[best])) best = i;
    return proves_win(&votes[best]) ? best : NOBODY;
}

/* The vote that proves the quickest loss after this move. */
static int refutation_of(const Election *election, Move move) {
    const Vote *votes = election->votes;
    int found = NOBODY;
    for (int i = 0; i < election->count; i++)
        if (votes[i].move == move && proves_loss(&votes[i]) &&
            (found == NOBODY || votes[i].score < votes[found].score))
            found = i;
    return found;
}

static int longest_defence(const Election *election) {
    const Vote *votes = election->votes;
    int best = NOBODY;
    for (int i = 0; i < election->count; i++)
        if (refutation_of(election, votes[i].move) == i &&
            (best == NOBODY || votes[i].score > votes[best].score))
            best = i;
    return best;
}

static int64_t weight_of(const Election *election, int index) {
    const Vote *vote = &election->votes[index];
    if (election->beside_device && (index == 0 || vote->depth < election->needed_depth)) return 0;
    return (int64_t)(vote->score - election->lowest_score + BASE_WEIGHT) * vote->depth;
}

static int64_t support_for(const Election *election, Move move) {
    int64_t support = 0;
    for (int i = 0; i < election->count; i++)
        if (election->votes[i].move == move) support += weight_of(election, i);
    return support;
}

/* The deepest vote for the move with the most support. */
static int most_supported(const Election *election) {
    const Vote *votes = election->votes;
    int best = NOBODY;
    int64_t most = -1;
    for (int i = 0; i < election->count; i++) {
        if (votes[i].depth < election->needed_depth) continue;
        if (refutation_of(election, votes[i].move) != NOBODY) continue;
        int64_t support = support_for(election, votes[i].move);
        if (support < most || (support == most && votes[i].depth <= votes[best].depth)) continue;
        best = i;
        most = support;
    }
    return best;
}

int vote_winner(const Vote *votes, int count, bool beside_device) {
    int winner = shortest_win(votes, count);
    if (winner != NOBODY) return winner;
    Election election = {votes, count, beside_device, votes[0].depth, SCORE_INFINITE};
    /* A thread whose best move loses has found that all do. A shallower one has yet to see it. */
    for (const Vote *vote = votes; vote < votes + count; vote++)
        if (proves_loss(vote))
            election.needed_depth = max_int(election.needed_depth, vote->depth);
        else
            election.lowest_score = min_int(election.lowest_score, vote->score);
    winner = most_supported(&election);
    return winner != NOBODY ? winner : longest_defence(&election);
}
