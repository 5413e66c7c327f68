/* Moves as text. The spellings in the table agree with python-chess. */
#include "engine/board/fen.h"
#include "engine/board/notation.h"
#include "tests/unit/cases.h"
#include "tests/unit/support.h"

#define CASTLES "r3k2r/8/8/8/8/8/8/R3K2R"
#define QUEENS "6k1/8/8/8/Q2Q4/8/8/Q6K w"
#define PROMOTIONS "3r3k/2P1P3/8/8/8/8/8/K7 w"

static const struct {
    const char *fen, *uci, *uci_960, *san;
} SPELLINGS[] = {
    {START_FEN, "e2e4", "e2e4", "e4"},
    {START_FEN, "g1f3", "g1f3", "Nf3"},
    {"4k3/8/8/3pP3/8/8/8/4K3 w - d6", "e5d6", "e5d6", "exd6"},
    {"6k1/5ppp/8/8/8/8/8/R5K1 w", "a1a8", "a1a8", "Ra8#"},
    {"4k3/8/8/8/8/2n5/1P1B4/4K3 w", "b2c3", "b2c3", "bxc3"},
    {"4k3/8/8/8/8/2n5/1P1B4/4K3 w", "d2c3", "d2c3", "Bxc3"},
    /* By file, by rank, by both, and not at all when the rival is pinned. */
    {"4k3/8/8/8/8/5N2/8/1N2K3 w", "b1d2", "b1d2", "Nbd2"},
    {QUEENS, "d4d1", "d4d1", "Qdd1"},
    {QUEENS, "a1d1", "a1d1", "Q1d1"},
    {QUEENS, "a4d1", "a4d1", "Qa4d1"},
    {"4k3/8/8/8/1b6/2N5/8/4K1N1 w", "g1e2", "g1e2", "Ne2"},
    {PROMOTIONS, "c7d8q", "c7d8q", "cxd8=Q+"},
    {PROMOTIONS, "e7d8n", "e7d8n", "exd8=N"},
    {PROMOTIONS, "e7e8r", "e7e8r", "e8=R+"},
    {PROMOTIONS, "c7c8b", "c7c8b", "c8=B"},
    {CASTLES " w KQkq", "e1g1", "e1h1", "O-O"},
    {CASTLES " b KQkq", "e8c8", "e8a8", "O-O-O"},
    {"5k2/8/8/8/8/8/8/4K2R w K", "e1g1", "e1h1", "O-O+"},
    /* Chess960: a king step beside a castling to the same square, and a king that stays put. */
    {"4k3/8/8/8/8/8/8/5K1R w H", "f1g1", "f1g1", "Kg1"},
    {"4k3/8/8/8/8/8/8/5K1R w H", "f1h1", "f1h1", "O-O"},
    {"4k3/8/8/8/8/8/8/6KR w H", "g1h1", "g1h1", "O-O"},
    {"4k3/8/8/8/8/8/8/RK6 w A", "b1a1", "b1a1", "O-O-O"},
};

START_TEST(a_move_is_read_and_written_in_each_notation) {
    Position position = position_from(SPELLINGS[_i].fen);
    char text[MOVE_TEXT_SIZE];
    Move move = move_from_uci(&position, SPELLINGS[_i].uci);
    ck_assert_str_eq(move_to_uci(move, false, text), SPELLINGS[_i].uci);
    ck_assert_str_eq(move_to_uci(move, true, text), SPELLINGS[_i].uci_960);
    ck_assert_str_eq(move_to_san(&position, move, text), SPELLINGS[_i].san);
    ck_assert_uint_eq(move_from_uci(&position, SPELLINGS[_i].uci_960), move);
    ck_assert_uint_eq(move_from_san(&position, SPELLINGS[_i].san), move);
}

START_TEST(case_in_uci_and_marks_in_san_make_no_difference) {
    Position position = position_from(PROMOTIONS);
    Move move = move_from_uci(&position, "c7d8q");
    ck_assert_uint_ne(move, MOVE_NONE);
    ck_assert_uint_eq(move_from_uci(&position, "C7D8Q"), move);
    ck_assert_uint_eq(move_from_san(&position, "cxd8=Q"), move);
    ck_assert_uint_eq(move_from_san(&position, "cxd8=Q+!?"), move);
}

static const struct {
    const char *fen, *text, *uci;
} LOOSE_SPELLINGS[] = {
    {CASTLES " w KQkq", "0-0", "e1g1"},
    {CASTLES " b KQkq", "o-o-o!", "e8c8"},
    {CASTLES " w KQkq", "e1-g1", "e1g1"},
    {PROMOTIONS, "e8Q", "e7e8q"},
    {PROMOTIONS, "c8(N)", "c7c8n"},
    {PROMOTIONS, "cd8b", "c7d8b"},
    {START_FEN, "Ngf3", "g1f3"},
    {START_FEN, "Ng1-f3?!", "g1f3"},
    {START_FEN, "g1f3", "g1f3"},
    {START_FEN, "Pe4", "e2e4"},
    {START_FEN, "nf3", "g1f3"},
    {"4k3/8/8/3pP3/8/8/8/4K3 w - d6", "exd6e.p.", "e5d6"},
    {"4k3/8/8/8/8/2n5/1P1B4/4K3 w", "B2c3", "d2c3"},
};

START_TEST(san_is_read_as_people_write_it) {
    Position position = position_from(LOOSE_SPELLINGS[_i].fen);
    char text[MOVE_TEXT_SIZE];
    Move move = move_from_san(&position, LOOSE_SPELLINGS[_i].text);
    ck_assert_str_eq(move_to_uci(move, false, text), LOOSE_SPELLINGS[_i].uci);
}

static const struct {
    const char *fen, *text;
} NON_MOVES[] = {
    {START_FEN, ""},          {START_FEN, "0000"},      {START_FEN, "e2e5"},
    {START_FEN, "e2e4q"},     {START_FEN, "e7e5"},      {START_FEN, "O-O"},
    {CASTLES " w Q", "e1g1"}, {QUEENS, "Qd1"},          {QUEENS, "Qad1"},
    {PROMOTIONS, "c7c8"},     {PROMOTIONS, "c7c8k"},    {PROMOTIONS, "c8"},
    {PROMOTIONS, "d8=Q"},     {START_FEN, "Nbf3"},      {START_FEN, "f3+x"},
    {START_FEN, "Q"},         {START_FEN, "Ng1g1g1f3"}, {CASTLES " w KQ", "Kh1"},
};

START_TEST(illegal_and_ambiguous_text_is_no_move) {
    Position position = position_from(NON_MOVES[_i].fen);
    ck_assert_uint_eq(move_from_uci(&position, NON_MOVES[_i].text), MOVE_NONE);
    ck_assert_uint_eq(move_from_san(&position, NON_MOVES[_i].text), MOVE_NONE);
}

START_TEST(every_spelling_names_its_own_move) {
    Philox random = philox_start(2, 0);
    for (int i = 0; i < 150; i++) {
        Position p = random_game(&random).position;
        MoveList list;
        legal_moves(&p, &list);
        for (const Move *move = list.moves; move < list.moves + list.count; move++) {
            char text[MOVE_TEXT_SIZE];
            if (move_from_uci(&p, move_to_uci(*move, false, text)) != *move ||
                move_from_uci(&p, move_to_uci(*move, true, text)) != *move ||
                move_from_san(&p, move_to_san(&p, *move, text)) != *move)
                ck_abort_msg("%s: %s", fen_of(&p), text);
        }
    }
}

void add_tests(TCase *tests, bool on_gpu) {
    (void)on_gpu;
    tcase_add_loop_test(tests, a_move_is_read_and_written_in_each_notation, 0, CASES(SPELLINGS));
    tcase_add_test(tests, case_in_uci_and_marks_in_san_make_no_difference);
    tcase_add_loop_test(tests, san_is_read_as_people_write_it, 0, CASES(LOOSE_SPELLINGS));
    tcase_add_loop_test(tests, illegal_and_ambiguous_text_is_no_move, 0, CASES(NON_MOVES));
    tcase_add_test(tests, every_spelling_names_its_own_move);
}
