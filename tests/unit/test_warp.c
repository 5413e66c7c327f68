/* The warp's board primitives and serial search against the CPU's. */
#include "engine/search/cpu/searcher.h"
#include "engine/search/params.h"
#include "gpu/gpu.h"
#include "gpu/testing/testing.h"
#include "tests/unit/reference.h"
#include "tests/unit/support.h"

#include <stdlib.h>

static const SurveyedMove *find_surveyed(const Survey *survey, Move move) {
    for (int i = 0; i < survey->count; i++)
        if (move_plain(survey->moves[i].move) == move) return &survey->moves[i];
    return NULL;
}

static Move expected_attack_flags(const Position *position, Move move) {
    Bitboard occupied = position_occupied(position);
    bool from = position_attackers(position, !position->side, move_from(move), occupied);
    bool to = position_attackers(position, !position->side, move_to(move), occupied);
    return move_is_quiet(move) ? from * MOVE_FROM_ATTACKED | to * MOVE_TO_ATTACKED : 0;
}

static bool move_agrees(const Network *network, const Board *board, Move move,
                        const SurveyedMove *found) {
    Position after;
    position_play(&board->top->position, move, &after);
    uint32_t exchanges = 0;
    for (int i = 0; i < SURVEY_THRESHOLDS; i++)
        exchanges |= (uint32_t)exchange_at_least(board, move, survey_threshold(i)) << i;
    return found && found->key == after.key && found->exchanges == exchanges &&
           found->eval == network_evaluate(network, &after) &&
           !(found->move & MOVE_GIVES_CHECK) == !after.checkers &&
           (found->move & (MOVE_FROM_ATTACKED | MOVE_TO_ATTACKED)) ==
               expected_attack_flags(&board->top->position, move) &&
           found->lacks_material == position_has_insufficient_material(&after);
}

static void check_line(const Network *network, const Position *start, const Survey *survey) {
    Position position = *start;
    for (int ply = 0; ply < survey->length; ply++) {
        if (survey->line_evals[ply] != network_evaluate(network, &position))
            ck_abort_msg("%s: ply %d of the line", fen_of(start), ply);
        position_play(&position, move_plain(survey->line[ply]), &position);
    }
}

static void check_attacks(Board *board, const Survey *survey) {
    const Position *position = &board->top->position;
    for (int colour = WHITE; colour <= BLACK; colour++) {
        Bitboard attacks = 0;
        for (int square = 0; square < 64; square++)
            if (position_attackers(position, colour, square, position_occupied(position)))
                attacks |= square_bit(square);
        if (survey->attacks[colour] != attacks || moves_attacks(board, colour) != attacks)
            ck_abort_msg("%s: the attacks of colour %d", fen_of(position), colour);
    }
    if (survey->faces_threat != moves_face_threat(board))
        ck_abort_msg("%s: the threat", fen_of(position));
}

static void check_all_moves(Search *s, const Survey *survey) {
    const Board *board = &s->board;
    const Network *network = board->network;
    const Position *position = &board->top->position;
    MoveList list;
    bool all = frame_wants_all_moves(&board->top->frame);
    list.count = generate_moves(position, all ? MOVES_ALL : MOVES_NOISY, ~0ULL, list.moves);
    ck_assert_msg(survey->count == list.count && survey->key == position->key &&
                      survey->eval == network_evaluate(network, position),
                  "%s: %d moves of %d", fen_of(position), survey->count, list.count);
    check_attacks(&s->board, survey);
    Position recorded = record_position(&survey->record);
    ck_assert_mem_eq(recorded.board, position->board, sizeof recorded.board);
    ck_assert_int_eq(recorded.side, position->side);
    for (int i = 0; i < list.count; i++)
        if (!move_agrees(network, board, list.moves[i], find_surveyed(survey, list.moves[i])))
            ck_abort_msg("%s: move %#x", fen_of(position), list.moves[i]);
    check_line(network, position, survey);
}

/* Some jobs are in quiescence, and most name a first move: a legal one, or any 15 bits. */
static Job random_job(Philox *random) {
    Game game = random_game(random);
    MoveList list;
    legal_moves(&game.position, &list);
    Job job = job_from(&game.position, philox_below(random, 4) > 0);
    Move named = list.moves[philox_below(random, (uint32_t)list.count)];
    job.frame.table_move = philox_below(random, 2) ? move_short(named) : philox_below(random, 4096);
    return job;
}

/* Quiet moves are futile from the start, or once a few have been tried. */
static Job futile_job(Philox *random) {
    Job job = random_job(random);
    job.frame.depth = 1 + (int)philox_below(random, 6);
    job.frame.ply = 1;
    job.frame.has_escape = true;
    job.frame.tried = philox_below(random, 2) ? MAX_MOVES : 0;
    return job;
}

/* Which quiet moves come before the futility depends on their order, but all the checks must. */
static void check_futile_moves(Search *s, const Survey *survey) {
    Frame *f = board_frame(&s->board);
    const char *fen = fen_of(&s->board.top->position);
    bool futile_from_the_start = f->tried == MAX_MOVES;
    int count = 0;
    for (f->tried = MAX_MOVES; pick_move(s, f); count++) {
        bool spared = !move_is_quiet(f->move) || f->in_check || f->stage == STAGE_TABLE_MOVE_TAKEN;
        if (!spared && !(f->move & MOVE_GIVES_CHECK))
            ck_abort_msg("%s: %#x is futile", fen, f->move);
        if (!find_surveyed(survey, move_plain(f->move)))
            ck_abort_msg("%s: the warp lacks %#x", fen, f->move);
    }
    if (futile_from_the_start && survey->count != count)
        ck_abort_msg("%s: %d moves, not %d", fen, survey->count, count);
}

/* `check` finds the job's node on the CPU's stack. */
static void check_surveys(SurveyJobs *survey_jobs, int count, Job (*draw_job)(Philox *),
                          void (*check)(Search *, const Survey *)) {
    Philox random = philox_start(11, 0);
    Network *network = random_network(5);
    SearchParams params = params_default();
    Searcher *searcher = searcher_create();
    Job *jobs = aligned_alloc(alignof(Job), sizeof(Job) * (size_t)count);
    Survey *surveys = calloc((size_t)count, sizeof *surveys);
    Error error = {""};
    searcher_begin(searcher, network, &params, NULL);
    for (int i = 0; i < count; i++) jobs[i] = draw_job(&random);
    ck_assert_msg(survey_jobs(network, jobs, count, surveys, &error), "%s", error.text);
    for (int i = 0; i < count; i++) {
        board_start_job(&searcher->search.board, &jobs[i]);
        check(&searcher->search, &surveys[i]);
    }
    free(surveys);
    free(jobs);
    free(searcher);
    free(network);
}

static Job ending_job(Philox *random) {
    static const char *const FENS[] = {"7k/8/8/6KP/7P/8/4B3/8 w",     "8/5b2/8/p7/pk6/8/8/1K6 b",
                                       "6k1/6p1/5r2/8/4K3/8/3Q4/8 w", "8/8/3k4/8/8/2N1KN2/8/8 b",
                                       "4B3/k7/7K/8/7N/8/8/8 w",      "8/8/2RK4/8/8/8/8/kq6 b",
                                       "8/8/4k3/8/2r5/8/3B4/KR6 w"};
    Position position = position_from(FENS[philox_below(random, sizeof FENS / sizeof *FENS)]);
    return job_from(&position, 1);
}

static void check_ending(Search *s, const Survey *survey) {
    ck_assert(survey->holds_corner == king_holds_corner(&s->board));
    ck_assert_int_eq(survey->ending_scores[0], ending_score(&s->board, SURVEY_LEAD));
    ck_assert_int_eq(survey->ending_scores[1], ending_score(&s->board, -SURVEY_LEAD));
}

static void check_jobs(BackendOpen *open, int count, int depth) {
    Philox random = philox_start(12, 0);
    Error error = {""};
    Backend *backend =
        open(&(BackendConfig){.network = default_network(), .hash_mb = 16, .slots = 4096}, &error);
    ck_assert_msg(backend, "%s", error.text);
    Job *jobs = aligned_alloc(alignof(Job), sizeof(Job) * (size_t)count);
    Game *games = calloc((size_t)count, sizeof *games);
    JobOutcome *outcomes = calloc((size_t)count, sizeof *outcomes);
    for (int i = 0; i < count; i++) {
        games[i] = random_sparse_game(&random);
        games[i].known = 0;
        jobs[i] = job_from(&games[i].position, depth);
    }
    SearchParams exact = params_exact();
    double seconds = 0;
    ck_assert_msg(backend->run_jobs(backend, &exact, jobs, count, outcomes, &seconds, &error), "%s",
                  error.text);
    for (int i = 0; i < count; i++) {
        int expected = reference_score(default_network(), &games[i], depth);
        ck_assert_msg(outcomes[i].score == expected, "%s: %d, not %d", fen_of(&games[i].position),
                      outcomes[i].score, expected);
    }
    backend->destroy(backend);
    free(outcomes);
    free(games);
    free(jobs);
}

START_TEST(emulated_warp_finds_the_same_moves_keys_and_evaluations) {
    check_surveys(emulator_survey, 3000, random_job, check_all_moves);
}

START_TEST(emulated_warp_keeps_the_same_checks_when_quiet_moves_are_futile) {
    check_surveys(emulator_survey, 1000, futile_job, check_futile_moves);
}

START_TEST(emulated_warp_knows_the_same_endings) {
    check_surveys(emulator_survey, 40, ending_job, check_ending);
}

START_TEST(warp_knows_the_same_endings) {
    check_surveys(gpu_survey, 40, ending_job, check_ending);
}

START_TEST(emulated_warp_searches_to_the_reference_score) {
    check_jobs(emulator_open, 100, 3);
}

START_TEST(warp_finds_the_same_moves_keys_and_evaluations) {
    check_surveys(gpu_survey, 4096, random_job, check_all_moves);
}

START_TEST(warp_keeps_the_same_checks_when_quiet_moves_are_futile) {
    check_surveys(gpu_survey, 4096, futile_job, check_futile_moves);
}

START_TEST(warp_searches_to_the_reference_score) {
    check_jobs(gpu_open, 300, 3);
}

void add_tests(TCase *tests, bool on_gpu) {
    if (on_gpu) {
        tcase_add_test(tests, warp_finds_the_same_moves_keys_and_evaluations);
        tcase_add_test(tests, warp_keeps_the_same_checks_when_quiet_moves_are_futile);
        tcase_add_test(tests, warp_knows_the_same_endings);
        tcase_add_test(tests, warp_searches_to_the_reference_score);
    } else {
        tcase_add_test(tests, emulated_warp_finds_the_same_moves_keys_and_evaluations);
        tcase_add_test(tests, emulated_warp_keeps_the_same_checks_when_quiet_moves_are_futile);
        tcase_add_test(tests, emulated_warp_knows_the_same_endings);
        tcase_add_test(tests, emulated_warp_searches_to_the_reference_score);
    }
}
