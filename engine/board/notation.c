#include "engine/board/notation.h"

#include "engine/board/movegen.h"

#include <string.h>
#include <strings.h>

char piece_letter(int piece) {
    return ".PNBRQK..pnbrqk."[piece];
}

static char file_letter(int square) {
    return (char)('a' + file_of(square));
}

static char rank_digit(int square) {
    return (char)('1' + rank_of(square));
}

static char *write_square(char *out, int square) {
    *out++ = file_letter(square);
    *out++ = rank_digit(square);
    return out;
}

char *move_to_uci(Move move, bool chess960, char text[MOVE_TEXT_SIZE]) {
    if (move == MOVE_NONE) return memcpy(text, "0000", sizeof "0000");
    int from = move_from(move), to = move_to(move);
    /* A castling that only Chess960 has keeps its own spelling, which no king step shares. */
    if (move & MOVE_CASTLING && !chess960 && file_of(from) == FILE_E)
        to = castling_king_target(from, to);
    char *out = write_square(write_square(text, from), to);
    if (move_promotion(move)) *out++ = piece_letter(make_piece(BLACK, move_promotion(move)));
    *out = '\0';
    return text;
}

Move move_from_uci(const Position *position, const char *text) {
    MoveList list;
    legal_moves(position, &list);
    for (int i = 0; i < list.count; i++) {
        char spelling[MOVE_TEXT_SIZE];
        if (strcasecmp(text, move_to_uci(list.moves[i], false, spelling)) == 0 ||
            strcasecmp(text, move_to_uci(list.moves[i], true, spelling)) == 0)
            return list.moves[i];
    }
    return MOVE_NONE;
}

/* As much of the origin as tells the move from those of like pieces to the same square. */
static char *write_origin(char *out, const Position *position, Move move) {
    int from = move_from(move);
    Bitboard like = position->by_type[piece_type(move_piece(move))] ^ square_bit(from), rivals = 0;
    MoveList list;
    list.count = generate_moves(position, MOVES_ALL, like, list.moves);
    for (int i = 0; i < list.count; i++)
        if (move_to(list.moves[i]) == move_to(move)) rivals |= square_bit(move_from(list.moves[i]));
    bool file_shared = rivals & tables.lines[from][LINE_FILE];
    bool rank_shared = rivals & tables.lines[from][LINE_RANK];
    if (rivals && (!file_shared || rank_shared)) *out++ = file_letter(from);
    if (file_shared) *out++ = rank_digit(from);
    return out;
}

static char *write_san_without_check(char *out, const Position *position, Move move) {
    int type = piece_type(move_piece(move));
    if (move & MOVE_CASTLING) return stpcpy(out, move_to(move) > move_from(move) ? "O-O" : "O-O-O");
    if (type != PAWN) {
        *out++ = piece_letter(type);
        out = write_origin(out, position, move);
    } else if (move_victim(move)) {
        *out++ = file_letter(move_from(move));
    }
    if (move_victim(move)) *out++ = 'x';
    out = write_square(out, move_to(move));
    if (move_promotion(move)) {
        *out++ = '=';
        *out++ = piece_letter(move_promotion(move));
    }
    return out;
}

char *move_to_san(const Position *position, Move move, char text[MOVE_TEXT_SIZE]) {
    char *out = write_san_without_check(text, position, move);
    Position after;
    position_play(position, move, &after);
    if (after.checkers) {
        MoveList replies;
        legal_moves(&after, &replies);
        *out++ = replies.count ? '+' : '#';
    }
    *out = '\0';
    return text;
}

Move move_from_san(const Position *position, const char *text) {
    size_t length = strcspn(text, "+#!?");
    MoveList list;
    legal_moves(position, &list);
    for (int i = 0; i < list.count; i++) {
        char spelling[MOVE_TEXT_SIZE];
        char *end = write_san_without_check(spelling, position, list.moves[i]);
        if ((size_t)(end - spelling) == length && memcmp(spelling, text, length) == 0)
            return list.moves[i];
    }
    return MOVE_NONE;
}
