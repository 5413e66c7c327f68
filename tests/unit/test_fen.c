/* Reading and writing FEN. */
#include "engine/board/fen.h"
#include "tests/unit/cases.h"
#include "tests/unit/support.h"

#define KINGS "4k3/8/8/8/8/8/8/4K3"

START_TEST(every_field_is_read) {
    Position p = position_from("r3k2r/8/8/3pP3/8/8/8/R3K2R w Kq d6 7 42");
    ck_assert_uint_eq(p.by_colour[WHITE], 0x0000001000000091);
    ck_assert_uint_eq(p.by_colour[BLACK], 0x9100000800000000);
    ck_assert_uint_eq(p.by_type[PAWN], 0x0000001800000000);
    ck_assert_uint_eq(p.by_type[ROOK], 0x8100000000000081);
    ck_assert_uint_eq(p.castling, 0x0100000000000080);
    ck_assert_int_eq(p.board[square_at(FILE_E, 7)], make_piece(BLACK, KING));
    ck_assert_int_eq(p.side, WHITE);
    ck_assert_int_eq(p.en_passant, square_at(FILE_D, 5));
    ck_assert_int_eq(p.fifty, 7);
    ck_assert_int_eq(p.move_number, 42);
}

static const struct {
    bool chess960;
    const char *given, *written, *dropped;
} READINGS[] = {
    {false, START_FEN, START_FEN, ""},
    {false, KINGS " b", KINGS " b - - 0 1", ""},
    {false, " \t" KINGS "/  W\t- -  3 0\r\n", KINGS " w - - 3 1", ""},
    {false, KINGS " w - - 1000000 1000000", KINGS " w - - 1000000 1000000", ""},
    {false, "7k/8/8/8/r2K3r/8/8/8 w", "7k/8/8/8/r2K3r/8/8/8 w - - 0 1", ""},
    /* En passant: legal, with no pawn to take, with none to take it, and with that one pinned. */
    {false, "4k3/8/8/8/3Pp3/8/8/4K3 b - d3", "4k3/8/8/8/3Pp3/8/8/4K3 b - d3 0 1", ""},
    {false, "4k3/8/8/3P4/8/8/8/4K3 w - e6", "4k3/8/8/3P4/8/8/8/4K3 w - - 0 1", ""},
    {false, "4k3/8/8/4p3/8/8/8/4K3 w - e6", "4k3/8/8/4p3/8/8/8/4K3 w - - 0 1", ""},
    {false, "4k3/8/8/K2pP2r/8/8/8/8 w - d6", "4k3/8/8/K2pP2r/8/8/8/8 w - - 0 1", ""},
    /* Castling. */
    {false, "r3k2r/8/8/8/8/8/8/R3K2R w qkQK", "r3k2r/8/8/8/8/8/8/R3K2R w KQkq - 0 1", ""},
    {false, "r3k2r/8/8/8/8/8/8/R3K2R w HAha", "r3k2r/8/8/8/8/8/8/R3K2R w KQkq - 0 1", ""},
    {false, "r3k3/8/8/8/8/8/8/4K2R w KQkq", "r3k3/8/8/8/8/8/8/4K2R w Kq - 0 1", "Qk"},
    {false, "r4rk1/8/8/8/8/8/8/R4RK1 w KQkq", "r4rk1/8/8/8/8/8/8/R4RK1 w - - 0 1", "KQkq"},
    {true, "1r2k1r1/8/8/8/8/8/8/RK4R1 w GAgb", "1r2k1r1/8/8/8/8/8/8/RK4R1 w KQkq - 0 1", ""},
    {true, "3k4/8/8/8/8/8/8/1K2R2R w E", "3k4/8/8/8/8/8/8/1K2R2R w E - 0 1", ""},
    {true, "4k3/8/8/8/8/8/8/1K3R1R w HF", "4k3/8/8/8/8/8/8/1K3R1R w K - 0 1", "F"},
};

START_TEST(a_fen_is_written_as_it_was_understood) {
    Position position;
    Error message;
    char text[FEN_SIZE];
    bool chess960 = READINGS[_i].chess960;
    ck_assert_msg(fen_parse(READINGS[_i].given, chess960, &position, &message), "%s", message.text);
    fen_format(&position, chess960, text);
    ck_assert_str_eq(text, READINGS[_i].written);
    const char *dropped = message.text[0] ? strrchr(message.text, ' ') + 1 : "";
    ck_assert_str_eq(dropped, READINGS[_i].dropped);
}

static const struct {
    const char *fen, *reason;
} REJECTIONS[] = {
    {" \r\n", "the FEN is empty"},
    {"e2e4", "not a FEN: 'e2e4'"},
    {"\x1b[2J\xff", "not a FEN: '?[2J?'"},
    {"4k3/8/8/8/8/8/4K3 w", "7 ranks"},
    {"4k3/8/8/8/8/8/8/8/4K3 w", "9 ranks"},
    {"4k3/8/8/8/8/8/7/4K3 w", "rank 2 has 7 squares"},
    {"4k3p/8/8/8/8/8/8/4K3 w", "rank 8 has 9 squares"},
    {"4k3/8/8//8/8/8/4K3 w", "rank 5 has 0 squares"},
    {"4k3/8/8/3x4/8/8/8/4K3 w", "no piece: 'x'"},
    {"6k1/5ppp/8/8/8/8/8/R7 w", "White has no king"},
    {"3kk3/8/8/8/8/8/8/4K3 w", "Black has 2 kings"},
    {"4k3/8/8/8/8/PPPPPPPP/PPPPPPPP/4K3 w", "White has 17 men"},
    {"P3k3/8/8/8/8/8/8/4K3 w", "first or last rank"},
    {"4k3/8/8/8/8/8/8/p3K3 w", "first or last rank"},
    {KINGS, "the side to move (w or b) is missing"},
    {KINGS " white", "not w or b: 'white'"},
    {"4k3/8/8/8/8/8/4R3/4K3 w", "Black is in check but it is White's move"},
    {"8/8/8/8/8/8/4k3/4K3 b", "White is in check"},
    {KINGS " w KX", "castling rights"},
    {KINGS " w KQkqK", "castling rights"},
    {KINGS " w - e9", "en-passant square"},
    {KINGS " w - e", "en-passant square"},
    {KINGS " w - - -1 1", "half-move clock"},
    {KINGS " w - - 1000001 1", "half-move clock"},
    {KINGS " w - - 0 1x", "move number"},
    {KINGS " w - - 0 99999999999999999999", "move number"},
    {KINGS " w - - 0 1 e2e4", "after the FEN: 'e2e4'"},
};

START_TEST(a_bad_fen_is_rejected_with_its_reason) {
    Position position = position_from(START_FEN);
    Error error;
    ck_assert(!fen_parse(REJECTIONS[_i].fen, false, &position, &error));
    ck_assert_msg(strstr(error.text, REJECTIONS[_i].reason), "%s", error.text);
    ck_assert_str_eq(fen_of(&position), START_FEN);
}

START_TEST(a_position_survives_writing_and_reading) {
    Philox random = philox_start(1, 0);
    for (int i = 0; i < 2000; i++) {
        Position before = random_game(&random).position, after = position_from(fen_of(&before));
        ck_assert_msg(memcmp(before.board, after.board, sizeof after.board) == 0 &&
                          before.side == after.side && before.castling == after.castling &&
                          before.en_passant == after.en_passant && before.fifty == after.fifty &&
                          before.move_number == after.move_number,
                      "%s", fen_of(&before));
    }
}

void add_tests(TCase *tests, bool on_gpu) {
    (void)on_gpu;
    tcase_add_test(tests, every_field_is_read);
    tcase_add_loop_test(tests, a_fen_is_written_as_it_was_understood, 0, CASES(READINGS));
    tcase_add_loop_test(tests, a_bad_fen_is_rejected_with_its_reason, 0, CASES(REJECTIONS));
    tcase_add_test(tests, a_position_survives_writing_and_reading);
}
