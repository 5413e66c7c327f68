/* Every form of the network's arithmetic against a plain loop that follows docs/network.md. */
#include "engine/eval/kernels.h"
#include "tests/unit/support.h"

#include <stdlib.h>

static int plain_sum(const Network *network, const Position *position, int view, int neuron) {
    int sum = network->biases[neuron];
    bool mirrored = network->mirrored && position_king(position, view) % 8 >= 4;
    int flip = (view == WHITE ? 0 : 56) + (mirrored ? 7 : 0);
    for (int square = 0; square < 64; square++) {
        int piece = position->board[square];
        if (!piece) continue;
        int seen = make_piece(piece_colour(piece) != view, piece_type(piece));
        sum += network->rows[make_man(seen, square ^ flip)][neuron];
    }
    return sum;
}

static int plain_score(const Network *network, const Position *position) {
    int64_t total = 0;
    int bucket = (count_bits(position_occupied(position)) - 1) / 4;
    for (int half = 0; half < 2; half++) {
        for (int i = 0; i < NETWORK_WIDTH; i++) {
            int active = clamp_int(plain_sum(network, position, position->side ^ half, i), 0, 255);
            total += active * active * network->output[bucket][half][i];
        }
    }
    int32_t wrapped = (int32_t)(uint32_t)total;
    return clamp_int((wrapped / 255 + network->output_biases[bucket]) * 5 / 204, -20000, 20000);
}

static void check_move(const Network *network, const Position *position, Move move) {
    Position after;
    Accumulator before, fresh;
    position_play(position, move, &after);
    accumulator_refresh(network, position, &before);
    accumulator_refresh(network, &after, &fresh);
    int expected = plain_score(network, &after);
    ck_assert_int_eq(network_evaluate(network, &after), expected);
    for (int rank = 0; network_kernels(rank); rank++) {
        const NetworkKernels *kernels = network_kernels(rank);
        Accumulator updated = {0};
        kernels->update(network, &before, move_effect(move), &after, &updated);
        ck_assert_msg(memcmp(updated.sums, fresh.sums, sizeof fresh.sums) == 0 &&
                          kernels->evaluate(network, &updated, &after) == expected,
                      "%s: %s: move %#x", kernels->name, fen_of(position), move);
    }
}

static void check_position(const Network *network, const Position *position) {
    MoveList list;
    legal_moves(position, &list);
    for (int i = 0; i < list.count; i++) check_move(network, position, list.moves[i]);
    if (!position->checkers) check_move(network, position, MOVE_NULL);
}

static void check_network(const Network *network) {
    /* Between them: castling of both kinds, en passant, and promotion with and without capture. */
    Position white = position_from("r3k2r/1P6/8/3pP3/8/8/8/R3K2R w KQkq d6");
    Position black = position_from("1rk4r/8/8/8/3Pp3/8/1p6/R5K1 b hb d3");
    check_position(network, &white);
    check_position(network, &black);
    Philox random = philox_start(4, 0);
    for (int i = 0; i < 25; i++) {
        Game game = random_game(&random);
        check_position(network, &game.position);
    }
}

START_TEST(all_forms_agree_on_the_embedded_network) {
    check_network(default_network());
}

START_TEST(all_forms_agree_on_weights_that_clip) {
    Network *network = random_network(1);
    check_network(network);
    free(network);
}

START_TEST(all_forms_agree_when_the_total_wraps) {
    Network *network = random_network(2);
    for (int i = 0; i < NETWORK_WIDTH; i++) {
        network->biases[i] = MAX_ROW_WEIGHT;
        for (int bucket = 0; bucket < OUTPUT_BUCKETS; bucket++)
            network->output[bucket][0][i] = network->output[bucket][1][i] = MAX_OUTPUT_WEIGHT;
    }
    check_network(network);
    free(network);
}

START_TEST(the_last_form_is_the_portable_one) {
    int count = 0;
    while (network_kernels(count)) count++;
    ck_assert_str_eq(network_kernels(count - 1)->name, "portable");
}

void add_tests(TCase *tests, bool on_gpu) {
    (void)on_gpu;
    tcase_add_test(tests, all_forms_agree_on_the_embedded_network);
    tcase_add_test(tests, all_forms_agree_on_weights_that_clip);
    tcase_add_test(tests, all_forms_agree_when_the_total_wraps);
    tcase_add_test(tests, the_last_form_is_the_portable_one);
}
