#include "tests/perft/support.h"

#include "engine/board/fen.h"
#include "perft/rules/attacks.h"

Position position_of(const char *fen) {
    Position position;
    Error error;
    ck_assert_msg(fen_parse(fen, true, &position, &error), "%s: %s", fen, error.text);
    return position;
}

static void classify(const Position *position, Move move, Stats *stats) {
    Position after;
    position_play(position, move, &after);
    stats->counts[STAT_CAPTURES] += move_victim(move) != NO_TYPE;
    stats->counts[STAT_EN_PASSANT] += (move & MOVE_EN_PASSANT) != 0;
    stats->counts[STAT_CASTLES] += (move & MOVE_CASTLING) != 0;
    stats->counts[STAT_PROMOTIONS] += move_promotion(move) != NO_TYPE;
    stats->counts[STAT_CHECKS] += after.checkers != 0;
    stats->counts[STAT_MATES] += after.checkers && plain_count(&after, 1, NULL) == 0;
}

uint64_t plain_count(const Position *position, int depth, Stats *stats) {
    if (depth == 0) return 1;
    MoveList list;
    legal_moves(position, &list);
    if (depth == 1) {
        for (int i = 0; stats && i < list.count; i++) classify(position, list.moves[i], stats);
        return (uint64_t)list.count;
    }
    uint64_t leaves = 0;
    for (int i = 0; i < list.count; i++) {
        Position after;
        position_play(position, list.moves[i], &after);
        leaves += plain_count(&after, depth - 1, stats);
    }
    return leaves;
}

void assert_count(PerftCount found, PerftCount expected, const Position *position, int depth) {
    if (found == expected) return; /* Check writes to a file for each assertion that passes */
    char fen[FEN_SIZE], found_text[PERFT_COUNT_SIZE], expected_text[PERFT_COUNT_SIZE];
    fen_format(position, true, fen);
    ck_abort_msg("%s at depth %d: counted %s, not %s", fen, depth,
                 perft_count_text(found, found_text), perft_count_text(expected, expected_text));
}

typedef struct Builder {
    Position position;
    Philox *random;
} Builder;

static int below(Builder *b, int bound) {
    return (int)philox_below(b->random, (uint32_t)bound);
}

/* Puts the piece on one of the squares and returns which, or -1 if there is no room for it. */
static int drop(Builder *b, int colour, int type, Bitboard squares) {
    squares &= ~position_occupied(&b->position) & (type == PAWN ? ~BACK_RANK_SQUARES : ~0ULL);
    if (!squares || count_bits(b->position.by_colour[colour]) == MAX_PIECES_PER_SIDE) return -1;
    for (int skip = below(b, count_bits(squares)); skip > 0; skip--) squares &= squares - 1;
    position_place(&b->position, make_psq(make_piece(colour, type), lowest_bit(squares)));
    return lowest_bit(squares);
}

/* Up to `most` pieces, of types from `first` to `last`. */
static void scatter(Builder *b, int colour, int first, int last, int most, Bitboard squares) {
    for (int pieces = below(b, most + 1); pieces > 0; pieces--)
        drop(b, colour, first + below(b, last - first + 1), squares);
}

static Bitboard ranks(int colour, int first, int last) {
    Bitboard squares = 0;
    for (int rank = first; rank <= last; rank++) squares |= relative_rank(colour, rank);
    return squares;
}

static void build_pins(Builder *b, int colour) {
    Bitboard lines = piece_attacks(QUEEN, drop(b, colour, KING, ~0ULL), 0);
    scatter(b, !colour, BISHOP, QUEEN, 4, lines);
    scatter(b, colour, PAWN, QUEEN, 6, lines);
    scatter(b, !colour, PAWN, KNIGHT, 2, lines);
}

static void build_en_passant(Builder *b, int colour) {
    drop(b, colour, KING, ranks(colour, 3, 5));
    scatter(b, colour, PAWN, PAWN, 5, ranks(colour, 1, 1));
    scatter(b, colour, PAWN, PAWN, 4, ranks(colour, 4, 4));
    scatter(b, colour, BISHOP, QUEEN, 3, ranks(colour, 0, 4));
}

static void build_promotions(Builder *b, int colour) {
    drop(b, colour, KING, ranks(colour, 0, 2));
    scatter(b, colour, PAWN, PAWN, 7, ranks(colour, 5, 6));
    scatter(b, colour, KNIGHT, QUEEN, 4, ranks(colour, 0, 0));
}

static void build_castling(Builder *b, int colour) {
    Bitboard home = home_rank(colour);
    Bitboard west = square_bit(drop(b, colour, KING, home)) - 1;
    const Bitboard wings[] = {home & west, home & ~west};
    for (int wing = 0; wing < 2; wing++) {
        int rook = drop(b, colour, ROOK, wings[wing]);
        if (rook >= 0) b->position.castling |= square_bit(rook);
    }
    scatter(b, below(b, 2), KNIGHT, QUEEN, 1, home);
    scatter(b, colour, PAWN, PAWN, 6, ranks(colour, 1, 1));
}

/* Chance alone never reaches 200 moves, so this shakes the position that has the most. */
static void build_queens(Builder *b, int colour) {
    enum { ONE_IN = 8 };
    Position record;
    Error error;
    fen_parse(MOST_MOVES, false, &record, &error);
    for (Bitboard pieces = record.by_colour[colour]; pieces;) {
        int square = pop_lowest_bit(&pieces);
        drop(b, colour, piece_type(record.board[square]),
             below(b, ONE_IN) ? square_bit(square) : ~0ULL);
    }
}

static bool is_legal(const Position *position) {
    int us = position->side;
    return !position_attackers(position, us, position_king(position, !us),
                               position_occupied(position));
}

static Position build(Philox *random, Theme theme) {
    static void (*const BUILDERS[])(Builder *, int) = {
        build_pins, build_en_passant, build_promotions, build_castling, build_queens};
    for (;;) {
        Builder b = {.random = random};
        BUILDERS[theme](&b, WHITE);
        BUILDERS[theme](&b, BLACK);
        for (int colour = WHITE; colour <= BLACK; colour++)
            scatter(&b, colour, PAWN, QUEEN, 3, ~0ULL);
        b.position.side = below(&b, 2);
        if (count_bits(b.position.by_type[KING]) < 2 || !is_legal(&b.position)) continue;
        position_finish_setup(&b.position);
        return b.position;
    }
}

static void play_at_random(Philox *random, Position *position, uint32_t most_plies) {
    for (uint32_t plies = philox_below(random, most_plies + 1); plies > 0; plies--) {
        MoveList list;
        legal_moves(position, &list);
        if (!list.count) return;
        position_play(position, list.moves[philox_below(random, (uint32_t)list.count)], position);
    }
}

static void offer_en_passant(Position *position) {
    MoveList list;
    legal_moves(position, &list);
    for (int i = 0; i < list.count; i++) {
        Position after;
        position_play(position, list.moves[i], &after);
        if (after.en_passant == NO_EN_PASSANT) continue;
        *position = after;
        return;
    }
}

Position random_position(Philox *random, Theme theme) {
    enum { GAME_PLIES = 40 };
    Position position;
    Error error;
    if (theme == THEME_GAME)
        fen_parse(philox_below(random, 2) ? KIWIPETE : START_FEN, false, &position, &error);
    else
        position = build(random, theme);
    if (theme == THEME_GAME) play_at_random(random, &position, GAME_PLIES);
    if (theme == THEME_EN_PASSANT && philox_below(random, 2)) offer_en_passant(&position);
    return position;
}
