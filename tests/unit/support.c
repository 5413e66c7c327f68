#include "tests/unit/support.h"

#include "engine/board/fen.h"
#include "engine/board/notation.h"

#include <stdlib.h>

/* Rich in castling of both kinds, en passant, promotions, pins, mates and draws. */
static const char *const SEEDS[] = {
    START_FEN,
    "r3k2r/p1ppqpb1/bn2pnp1/3PN3/1p2P3/2N2Q1p/PPPBBPPP/R3K2R w KQkq - 0 1",
    "1r2k1r1/ppp2ppp/8/3pP3/1b3Pp1/8/PPP4P/RK4R1 w GAgb d6 0 1",
    "rk1r4/pp3ppp/8/8/8/8/PPP3PP/4RKR1 w GEda - 0 1",
    "n1n5/PPPk4/8/8/8/8/4Kppp/5N1N b - - 0 1",
    "8/2p3p1/3p4/KP3P1r/1R3p1k/8/4P1P1/8 w - - 0 1",
    "4k3/pppppppp/8/P1P2P1P/1p1p2p1/8/2P1P2P/Q3K2B b - - 0 1",
    "6k1/5ppp/8/8/8/1b6/5PPP/R2n2K1 w - - 88 70",
    "7k/8/5K2/8/8/2b5/1n6/R5B1 w - - 0 1",
    "R6R/3Q4/1Q4Q1/4Q3/2Q4Q/Q4Q2/pp1Q4/kBNN1KB1 w - - 0 1",
};

Position position_from(const char *fen) {
    Position position;
    Error message;
    ck_assert_msg(fen_parse(fen, true, &position, &message) && !message.text[0], "%s: %s", fen,
                  message.text);
    return position;
}

Game game_from(const char *fen, const char *moves) {
    Game game;
    Position position = position_from(fen);
    game_start(&game, &position);
    char *copy = strdup(moves), *rest = NULL;
    for (char *text = strtok_r(copy, " ", &rest); text; text = strtok_r(NULL, " ", &rest)) {
        Move move = move_from_uci(&game.position, text);
        ck_assert_msg(move, "%s is not legal", text);
        game_play(&game, move);
    }
    free(copy);
    return game;
}

static Game random_walk(Philox *random, uint32_t max_plies) {
    Game game = game_from(SEEDS[philox_below(random, sizeof SEEDS / sizeof *SEEDS)], "");
    for (uint32_t plies = philox_below(random, 1 + philox_below(random, max_plies)); plies--;) {
        MoveList list;
        legal_moves(&game.position, &list);
        Game next = game;
        game_play(&next, list.moves[philox_below(random, (uint32_t)list.count)]);
        if (game_outcome(&next) == OUTCOME_OPEN) game = next;
    }
    return game;
}

Game random_game(Philox *random) {
    return random_walk(random, 80);
}

Game random_sparse_game(Philox *random) {
    for (;;) {
        Game game = random_walk(random, 200);
        const Position *p = &game.position;
        if (count_bits(position_occupied(p)) <= 20 && count_bits(p->by_type[QUEEN]) <= 2 &&
            count_bits(position_occupied(p) & ~p->by_type[PAWN]) <= 9)
            return game;
    }
}

static int random_within(Philox *random, int limit) {
    return (int)philox_below(random, 2 * (uint32_t)limit + 1) - limit;
}

static void randomise(Philox *random, int16_t *weights, size_t size, int limit) {
    for (size_t i = 0; i < size / sizeof *weights; i++)
        weights[i] = (int16_t)random_within(random, limit);
}

static void randomise_bytes(Philox *random, void *weights, size_t size, int limit) {
    for (size_t i = 0; i < size; i++) ((int8_t *)weights)[i] = (int8_t)random_within(random, limit);
}

/* Small weights in the first dense layer keep most of its sums from clipping. */
static void randomise_layers(Philox *random, OutputLayers *layers, int dense1_limit) {
    for (int view = 0; view < 2; view++)
        randomise(random, layers->output[view], sizeof layers->output[view], MAX_WEIGHT);
    randomise_bytes(random, layers->dense1, sizeof layers->dense1, dense1_limit);
    randomise_bytes(random, layers->dense2, sizeof layers->dense2, MAX_WEIGHT);
    randomise_bytes(random, layers->dense_output, sizeof layers->dense_output, MAX_WEIGHT);
    for (int i = 0; i < DENSE1_OUTPUTS; i++) layers->dense1_biases[i] = random_within(random, 4000);
    for (int i = 0; i < DENSE2_OUTPUTS; i++) layers->dense2_biases[i] = random_within(random, 8000);
    layers->output_bias = random_within(random, 5000);
}

/* Rows are stretches of a short list, as six million random numbers would take long to draw. */
static void randomise_rows(Philox *random, Network *network) {
    enum { STARTS = 1 << 14 };
    int16_t small[STARTS + NETWORK_WIDTH], large[STARTS + NETWORK_WIDTH];
    randomise(random, small, sizeof small, 40);
    randomise(random, large, sizeof large, MAX_ROW_WEIGHT);
    for (int index = 0; index < NETWORK_ROWS; index++) {
        if (psq_type(index) < PAWN || psq_type(index) > KING) continue;
        int16_t *row = network->rows[index], *partners = row + NETWORK_PAIRS;
        memcpy(row, (index % 5 ? small : large) + philox_below(random, STARTS),
               sizeof network->rows[index]);
        row[0] = row[1] = partners[0] = partners[2] = MAX_ROW_WEIGHT;
        row[2] = row[3] = partners[1] = partners[3] = -MAX_ROW_WEIGHT;
    }
}

Network *random_network(uint64_t seed) {
    Philox random = philox_start(seed, 0);
    Network *network = network_create();
    randomise_rows(&random, network);
    randomise(&random, network->biases, sizeof network->biases, MAX_ROW_WEIGHT);
    for (int bucket = 0; bucket < OUTPUT_BUCKETS; bucket++)
        randomise_layers(&random, &network->layers[bucket], bucket % 3 ? 8 : MAX_WEIGHT);
    return network;
}

const Network *default_network(void) {
    static Network *network;
    Error error = {""};
    if (!network) network = network_load(NULL, &error);
    ck_assert_msg(network, "%s", error.text);
    return network;
}

Job job_from(const Position *position, int depth) {
    Job job;
    Game game;
    game_start(&game, position);
    job_of_game(&game, depth, &job);
    return job;
}

bool begin_nothing(Backend *self, const SearchParams *params, uint32_t age, Error *error) {
    (void)self, (void)params, (void)age, (void)error;
    return true;
}

const char *fen_of(const Position *position) {
    static char fen[FEN_SIZE];
    fen_format(position, true, fen);
    return fen;
}
