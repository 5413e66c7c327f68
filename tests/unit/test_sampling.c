/* The samples of a device's searches, the games that they come from, and their labels. */
#include "engine/board/fen.h"
#include "engine/games/arena.h"
#include "engine/search/cpu/searcher.h"
#include "engine/search/params.h"
#include "engine/support/memory.h"
#include "engine/training/exploration.h"
#include "engine/training/writer.h"
#include "gpu/gpu.h"
#include "tests/unit/support.h"

#include <stdlib.h>

static int random_weight(Philox *random, int limit) {
    return (int)philox_below(random, 2 * (uint32_t)limit + 1) - limit;
}

static void randomise_layers(TeacherLayers *layers, Philox *random) {
    for (int out = 0; out < TEACHER_FIRST_OUTPUTS; out++)
        for (int i = 0; i < TEACHER_WIDTH; i++)
            layers->first[out][i] = (int8_t)random_weight(random, 4);
    for (int out = 0; out < TEACHER_HIDDEN; out++) {
        layers->output[out] = (int8_t)random_weight(random, 127);
        for (int i = 0; i < TEACHER_HIDDEN; i++)
            layers->second[out][i] = (int8_t)random_weight(random, 30);
    }
}

/* Each row is another stretch of the same numbers, since 69 million would take long to draw. */
static Teacher *random_teacher(void) {
    static int16_t weights[TEACHER_INPUTS + TEACHER_WIDTH];
    Philox random = philox_start(3, 0);
    for (int i = 0; i < TEACHER_INPUTS + TEACHER_WIDTH; i++)
        weights[i] = (int16_t)random_weight(&random, 25);
    Teacher *teacher = allocate_zeroed(sizeof *teacher);
    for (int i = 0; i < TEACHER_WIDTH; i++) teacher->biases[i] = (int16_t)(30 + weights[i]);
    for (int input = 0; input < TEACHER_INPUTS; input++) {
        memcpy(teacher->rows[input], weights + input, sizeof teacher->rows[input]);
        for (int bucket = 0; bucket < TEACHER_BUCKETS; bucket++)
            teacher->square_values[input][bucket] = random_weight(&random, 3000);
    }
    for (int bucket = 0; bucket < TEACHER_BUCKETS; bucket++)
        randomise_layers(&teacher->layers[bucket], &random);
    return teacher;
}

static bool is_quiet(Board *board, const Position *position) {
    Job job = job_from(position, 1);
    board_start_job(board, &job);
    MoveList list;
    legal_moves(position, &list);
    for (int i = 0; i < list.count; i++)
        if (!move_promotion(list.moves[i]) && exchange_at_least(board, list.moves[i], 1))
            return false;
    return !position->checkers;
}

/* Returns how many samples the search left. */
static int check_samples(const Record *samples, const Teacher *teacher, Board *board) {
    int count = 0;
    for (const Record *sample = samples; sample < samples + SAMPLES_PER_SEARCH; sample++) {
        if (!sample->occupied) continue;
        Position position = record_position(sample);
        position_from(fen_of(&position));
        ck_assert_msg(is_quiet(board, &position), "%s", fen_of(&position));
        ck_assert_int_eq(sample->score, teacher_evaluate(teacher, sample));
        count++;
    }
    return count;
}

static void check_device(BatchOpen *open, int searches) {
    Teacher *teacher = random_teacher();
    const Network *network = default_network();
    BatchConfig config = {.networks = {network},
                          .network_count = 1,
                          .threads = searches,
                          .table_sets_per_game = SHARED_TABLES,
                          .teacher = teacher};
    arena_configure(&config, 300, (int64_t)GAME_BATCHES * searches);
    Error error = {""};
    BatchDevice *device = open(&config, &error);
    ck_assert_msg(device && device->config.width == searches, "%s", error.text);
    Philox random = philox_start(7, 0);
    SearchParams params = params_default();
    for (int i = 0; i < searches; i++) {
        BatchRequest *request = &device->requests[0][i];
        *request = (BatchRequest){.lines = 1, .age = 1, .params = params};
        Game game = random_game(&random);
        job_of_game(&game, 1, &request->job);
    }
    ck_assert_msg(device->submit(device, 0, searches, &error) && device->wait(device, 0, &error),
                  "%s", error.text);
    Searcher *searcher = searcher_create();
    searcher_begin(searcher, network, &params, NULL);
    int samples = 0;
    for (ptrdiff_t i = 0; i < searches; i++)
        samples += check_samples(device->samples[0] + i * SAMPLES_PER_SEARCH, teacher,
                                 &searcher->search.board);
    ck_assert_int_gt(samples, 4 * searches);
    device->destroy(device);
    free(searcher);
    free(teacher);
}

START_TEST(threads_leave_quiet_samples_with_the_teachers_score) {
    check_device(thread_batch_open, 12);
}

START_TEST(warps_leave_quiet_samples_with_the_teachers_score) {
    check_device(gpu_batch_open, 500);
}

START_TEST(starts_are_legal_and_of_every_kind) {
    static Starts starts;
    Position level = position_from("r3k3/ppp2ppp/8/8/8/8/PPP2PPP/R3K3 w");
    Position lost = position_from("r3k3/ppp2ppp/8/8/8/8/PPP2PPP/1N2K3 w");
    starts_offer(&starts, &level, 20);
    starts_offer(&starts, &lost, -900);
    Philox random = philox_start(1, 0);
    int by_pieces[33] = {0}, kept = 0, chess960 = 0;
    for (int i = 0; i < 2000; i++) {
        Position start = starts_draw(&starts, &random), read;
        char fen[FEN_SIZE];
        Error error;
        fen_format(&start, true, fen);
        ck_assert_msg(fen_parse(fen, true, &read, &error) && read.key == start.key, "%s", fen);
        ck_assert_uint_ne(start.key, lost.key);
        by_pieces[count_bits(position_occupied(&start))]++;
        kept += start.key == level.key;
        chess960 +=
            start.castling & RANK_1_SQUARES && file_of(position_king(&start, WHITE)) != FILE_E;
    }
    ck_assert(kept && chess960 && by_pieces[32] > chess960 && by_pieces[28] && by_pieces[12] &&
              by_pieces[7] && by_pieces[4]);
}

static int label(const char *fen, int teacher_score) {
    Position position = position_from(fen);
    Record record = make_record(&position, teacher_score, MOVE_NONE);
    return label_of(&record, NULL);
}

START_TEST(material_has_a_share_only_in_lopsided_labels) {
    ck_assert_int_eq(label(START_FEN, 150), 100);
    ck_assert_int_eq(label("4k3/pp6/8/8/8/8/PP6/R3K3 b", -1500), -1000);
    int queen = label("4k3/pp6/8/8/8/8/PP6/3QK3 w", 2100);
    int and_rook = label("4k3/pp6/8/8/8/8/PP6/R2QK3 w", 1800);
    int and_two = label("4k3/pp6/8/8/8/8/PP6/R2QK2R w", 1500);
    ck_assert(1400 < queen && queen < and_rook && and_rook < and_two);
    ck_assert_int_eq(label("4k3/pp6/8/8/8/8/PP6/R2QK3 b", -1800), -and_rook);
}

void add_tests(TCase *tests, bool on_gpu) {
    if (on_gpu) {
        tcase_add_test(tests, warps_leave_quiet_samples_with_the_teachers_score);
        return;
    }
    tcase_add_test(tests, threads_leave_quiet_samples_with_the_teachers_score);
    tcase_add_test(tests, starts_are_legal_and_of_every_kind);
    tcase_add_test(tests, material_has_a_share_only_in_lopsided_labels);
}
