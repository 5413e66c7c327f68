#include "engine/teacher/starts.h"

#include "engine/board/game.h"

#include <string.h>

/* Of a hundred games. The rest have four pieces: they last a few plies, and give few samples. */
enum {
    KEPT_GAMES = 25,
    USUAL_GAMES = 14,
    CHESS960_GAMES = 3,
    ODDS_GAMES = 1,
    ENDING_GAMES = 4,
    ALL_GAMES = 100
};
enum { MOST_ODDS = 5, TABLEBASE_PIECES = 4, MOST_ENDING_PIECES = 10 };
enum { FEWEST_KEPT_PIECES = 13, PIECES_PER_PHASE = 4, LEVEL_SCORE = 300 };

static const uint8_t USUAL_RANK[8] = {ROOK, KNIGHT, BISHOP, QUEEN, KING, BISHOP, KNIGHT, ROOK};

static int below(Philox *random, int bound) {
    return (int)philox_below(random, (uint32_t)bound);
}

static bool is_chess960_rank(const uint8_t types[8]) {
    int bishop_files = 0, rooks = 0;
    for (int file = 0; file < 8; file++) {
        if (types[file] == BISHOP) bishop_files += file;
        if (types[file] == KING && rooks != 1) return false;
        rooks += types[file] == ROOK;
    }
    return bishop_files % 2 == 1;
}

static void shuffle_rank(uint8_t types[8], Philox *random) {
    do {
        for (int file = 1; file < 8; file++) {
            int other = below(random, file + 1);
            uint8_t type = types[file];
            types[file] = types[other];
            types[other] = type;
        }
    } while (!is_chess960_rank(types));
}

/* Leaves out what would stand on `missing`, except the king. */
static void place_army(Position *position, int colour, bool shuffled, Bitboard missing,
                       Philox *random) {
    uint8_t types[8];
    memcpy(types, USUAL_RANK, sizeof types);
    if (shuffled) shuffle_rank(types, random);
    for (int i = 0; i < MAX_MEN_PER_SIDE; i++) {
        int square = colour == WHITE ? i : i ^ 56, type = i < 8 ? types[i] : PAWN;
        if (type == KING || !(missing & square_bit(square)))
            position_place(position, make_man(make_piece(colour, type), square));
    }
    position->castling |= position_men(position, colour, ROOK);
}

static Position armies(bool shuffled, int odds, Philox *random) {
    Bitboard missing = 0;
    while (odds--) missing |= square_bit(below(random, MAX_MEN_PER_SIDE) ^ 56 * below(random, 2));
    Position position = {.move_number = 1};
    for (int colour = WHITE; colour <= BLACK; colour++)
        place_army(&position, colour, shuffled, missing, random);
    return position;
}

static void scatter(Position *position, int colour, int type, Philox *random) {
    Bitboard barred = position_occupied(position) | (type == PAWN ? BACK_RANK_SQUARES : 0);
    int square = below(random, 64);
    while (barred & square_bit(square)) square = below(random, 64);
    position_place(position, make_man(make_piece(colour, type), square));
}

static Position ending(int pieces, Philox *random) {
    static const uint8_t TYPES[8] = {PAWN, PAWN, PAWN, KNIGHT, BISHOP, ROOK, ROOK, QUEEN};
    Position position = {.move_number = 1};
    scatter(&position, WHITE, KING, random);
    scatter(&position, BLACK, KING, random);
    for (int i = 2; i < pieces; i++)
        scatter(&position, below(random, 2), TYPES[below(random, sizeof TYPES)], random);
    return position;
}

static Position new_start(Philox *random) {
    int kind = below(random, ALL_GAMES - KEPT_GAMES);
    if ((kind -= USUAL_GAMES) < 0) return armies(false, 0, random);
    if ((kind -= CHESS960_GAMES) < 0) return armies(true, 0, random);
    if ((kind -= ODDS_GAMES) < 0) return armies(false, 1 + below(random, MOST_ODDS), random);
    if (kind >= ENDING_GAMES) return ending(TABLEBASE_PIECES, random);
    return ending(MOST_ENDING_PIECES - below(random, MOST_ENDING_PIECES - TABLEBASE_PIECES),
                  random);
}

static bool can_be_played(Position *position) {
    if (position_attackers(position, WHITE, position_king(position, BLACK),
                           position_occupied(position)))
        return false;
    position_finish_setup(position);
    Game game;
    game_start(&game, position);
    return game_outcome(&game) == OUTCOME_OPEN;
}

/* Only after a capture or pawn move, so that no game goes round in circles. */
void starts_offer(Starts *starts, const Position *position, int score) {
    int spare = count_bits(position_occupied(position)) - FEWEST_KEPT_PIECES;
    int phase = spare / PIECES_PER_PHASE;
    if (spare < 0 || phase >= START_PHASES || position->fifty || abs_int(score) > LEVEL_SCORE)
        return;
    starts->kept[phase][starts->counts[phase]++ % KEPT_STARTS] = *position;
}

Position starts_draw(const Starts *starts, Philox *random) {
    int phase = below(random, START_PHASES);
    uint64_t count = starts->counts[phase];
    if (below(random, ALL_GAMES) < KEPT_GAMES && count)
        return starts->kept[phase][below(random, count < KEPT_STARTS ? (int)count : KEPT_STARTS)];
    Position position = new_start(random);
    while (!can_be_played(&position)) position = new_start(random);
    return position;
}
