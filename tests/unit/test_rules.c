/* Keys, checks and the ends of games. The outcomes in the table agree with python-chess. */
#include "engine/board/fen.h"
#include "engine/board/notation.h"
#include "tests/unit/cases.h"
#include "tests/unit/support.h"

#define KNIGHTS_OUT_AND_BACK "g1f3 g8f6 f3g1 f6g8 "
#define KINGS_OUT_AND_BACK "e1f1 g8h8 f1e1 h8g8 "
#define ROOKS_OUT_AND_BACK "h1h2 h8h7 h2h1 h7h8 "

static void check_move(const Position *before, Move move) {
    Position after;
    position_play(before, move, &after);
    Position fresh = position_from(fen_of(&after));
    bool gives_check = move != MOVE_NULL && position_gives_check(before, move);
    if (after.key != fresh.key || after.checkers != fresh.checkers ||
        gives_check != (fresh.checkers != 0))
        ck_abort_msg("%s: move %#x", fen_of(before), move);
}

static void check_all_moves(const Position *position) {
    MoveList list;
    legal_moves(position, &list);
    for (int i = 0; i < list.count; i++) check_move(position, list.moves[i]);
    if (!position->checkers) check_move(position, MOVE_NULL);
}

START_TEST(keys_and_checks_after_a_move_equal_those_from_scratch) {
    /* Checks that random games seldom give: by castling, en passant and promotion. */
    static const char *const RARE[] = {
        "5k2/8/8/8/8/8/8/4K2R w K",       "8/8/8/8/8/8/8/RK5k w A", "8/8/8/k2pP2R/8/8/8/4K3 w - d6",
        "6k1/8/8/3pP3/8/8/B7/4K3 w - d6", "8/4P3/8/8/4k3/8/8/K7 w", "8/R2P3k/8/8/8/8/8/K7 w",
    };
    for (int i = 0; i < CASES(RARE); i++) {
        Position position = position_from(RARE[i]);
        check_all_moves(&position);
    }
    Philox random = philox_start(3, 0);
    for (int i = 0; i < 600; i++) {
        Game game = random_game(&random);
        check_all_moves(&game.position);
    }
}

START_TEST(the_side_and_each_right_change_the_key) {
    static const char *const FENS[] = {
        "r3k2r/8/8/2pPp3/8/8/8/R3K2R w KQkq -",  "r3k2r/8/8/2pPp3/8/8/8/R3K2R b KQkq -",
        "r3k2r/8/8/2pPp3/8/8/8/R3K2R w KQkq c6", "r3k2r/8/8/2pPp3/8/8/8/R3K2R w KQkq e6",
        "r3k2r/8/8/2pPp3/8/8/8/R3K2R w Qkq -",   "r3k2r/8/8/2pPp3/8/8/8/R3K2R w Kkq -",
        "r3k2r/8/8/2pPp3/8/8/8/R3K2R w KQq -",   "r3k2r/8/8/2pPp3/8/8/8/R3K2R w KQk -",
    };
    for (int i = 0; i < CASES(FENS); i++)
        for (int j = 0; j < i; j++)
            ck_assert_uint_ne(position_from(FENS[i]).key, position_from(FENS[j]).key);
}

static const struct {
    const char *fen, *moves;
    Outcome outcome;
} ENDINGS[] = {
    {START_FEN, "f2f3 e7e5 g2g4 d8h4", OUTCOME_CHECKMATE},
    {"k7/2Q5/8/8/8/8/8/6K1 b", "", OUTCOME_STALEMATE},

    {START_FEN, KNIGHTS_OUT_AND_BACK "g1f3 g8f6 f3g1", OUTCOME_OPEN},
    {START_FEN, KNIGHTS_OUT_AND_BACK KNIGHTS_OUT_AND_BACK, OUTCOME_REPETITION},
    /* A lost castling right or a legal en-passant capture makes the first position another one. */
    {"4k2r/8/8/8/8/8/8/4K2R w Kk", ROOKS_OUT_AND_BACK ROOKS_OUT_AND_BACK, OUTCOME_OPEN},
    {"4k2r/8/8/8/8/8/8/4K2R w -", ROOKS_OUT_AND_BACK ROOKS_OUT_AND_BACK, OUTCOME_REPETITION},
    {"6k1/8/8/3pP3/8/8/8/4K3 w - d6", KINGS_OUT_AND_BACK KINGS_OUT_AND_BACK, OUTCOME_OPEN},
    {"4r1k1/8/8/3pP3/8/8/8/4K3 w - d6", KINGS_OUT_AND_BACK KINGS_OUT_AND_BACK, OUTCOME_REPETITION},

    {"6k1/5ppp/8/8/8/8/1n5P/R5K1 w - - 98 90", "a1b1", OUTCOME_OPEN},
    {"6k1/5ppp/8/8/8/8/1n5P/R5K1 w - - 99 90", "a1b1", OUTCOME_FIFTY_MOVES},
    {"6k1/5ppp/8/8/8/8/1n5P/R5K1 w - - 99 90", "h2h3", OUTCOME_OPEN},
    {"6k1/5ppp/8/8/8/8/n6P/R5K1 w - - 99 90", "a1a2", OUTCOME_OPEN},
    {"6k1/5ppp/8/8/8/8/1n5P/R5K1 w - - 99 90", "a1a8", OUTCOME_CHECKMATE},
    {"4k3/8/8/8/8/8/8/4K2R w K - 99 90", "e1g1", OUTCOME_FIFTY_MOVES},

    {"4k3/8/8/8/8/8/4q3/4K3 w", "e1e2", OUTCOME_INSUFFICIENT_MATERIAL},
    {"4k3/8/8/8/8/8/8/4KN2 w", "", OUTCOME_INSUFFICIENT_MATERIAL},
    {"4kb2/8/8/8/8/8/8/4K3 w", "", OUTCOME_INSUFFICIENT_MATERIAL},
    {"4kb2/8/8/8/8/8/8/B1B1K3 w", "", OUTCOME_INSUFFICIENT_MATERIAL},
    {"4kb2/8/8/8/8/8/8/4KB2 w", "", OUTCOME_OPEN},
    {"4kb2/8/8/8/8/8/8/4KN2 w", "", OUTCOME_OPEN},
    {"4k3/8/8/8/8/8/8/1N2KN2 w", "", OUTCOME_OPEN},
    {"4k3/8/8/8/8/8/P7/4K3 w", "", OUTCOME_OPEN},
    {"4k3/8/8/8/8/8/8/Q3K3 w", "", OUTCOME_OPEN},
};

START_TEST(a_game_ends_as_the_laws_say) {
    Game game = game_from(ENDINGS[_i].fen, ENDINGS[_i].moves);
    ck_assert_int_eq(game_outcome(&game), ENDINGS[_i].outcome);
}

START_TEST(a_very_long_game_remembers_its_last_hundred_plies) {
    static const char *const CYCLE[] = {"g1f3", "g8f6", "f3g1", "f6g8"};
    Game game = game_from(START_FEN, "");
    for (int ply = 0; ply < 4000; ply++)
        game_play(&game, move_from_uci(&game.position, CYCLE[ply % 4]));
    ck_assert_int_eq(game.position.move_number, 2001);
    ck_assert_int_eq(game_occurrences(&game, position_from(START_FEN).key), 1 + 100 / 4);
}

void add_tests(TCase *tests, bool on_gpu) {
    (void)on_gpu;
    tcase_add_test(tests, keys_and_checks_after_a_move_equal_those_from_scratch);
    tcase_add_test(tests, the_side_and_each_right_change_the_key);
    tcase_add_loop_test(tests, a_game_ends_as_the_laws_say, 0, CASES(ENDINGS));
    tcase_add_test(tests, a_very_long_game_remembers_its_last_hundred_plies);
}
