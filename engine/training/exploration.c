#include "engine/training/exploration.h"

#include "engine/board/game.h"
#include "engine/board/movegen.h"

#include <string.h>

/* A chance is one in so many, at each ply. */
enum {
    OPENING_MOVES = 10,
    OPENING_RANDOM_CHANCE = 4,
    LATER_RANDOM_CHANCE = 20,
    UNUSUAL_MOVE_CHANCE = 4,
    MOST_DRAWS = 8,
    UNSOUND_OPENING_SCORE = 350,
    UNSOUND_OPENING_CHANCE = 4,
    WINNING_SCORE = 500,
    WINNING_CHANCE = 20,
    CRUSHING_SCORE = 900,
    CRUSHING_CHANCE = 6,
    SHUFFLING_PLIES = 24,
    SHUFFLING_CHANCE = 10,
    ENDING_PIECES = 10,
    ENDING_CHANCE = 20,
    /* New starts cover the smallest endings better than long games do. */
    SMALL_ENDING_PIECES = 4,
    SMALL_ENDING_CHANCE = 3,
};

static bool by_chance(Philox *random, int chance) {
    return philox_below(random, (uint32_t)chance) == 0;
}

static bool is_opening(const Position *position) {
    return position->move_number <= OPENING_MOVES;
}

static bool gives_up(const Searched *searched, Philox *random) {
    const Position *position = &searched->game->position;
    int lead = abs_int(searched->result->score);
    int pieces = count_bits(position_occupied(position));
    if (pieces <= SMALL_ENDING_PIECES) return by_chance(random, SMALL_ENDING_CHANCE);
    if (is_opening(position) && lead > UNSOUND_OPENING_SCORE)
        return by_chance(random, UNSOUND_OPENING_CHANCE);
    if (lead > CRUSHING_SCORE) return by_chance(random, CRUSHING_CHANCE);
    if (position->fifty > SHUFFLING_PLIES) return by_chance(random, SHUFFLING_CHANCE);
    if (pieces <= ENDING_PIECES) return by_chance(random, ENDING_CHANCE);
    return lead > WINNING_SCORE && by_chance(random, WINNING_CHANCE);
}

/* Castling, a move of a pawn on files c to f, or a bishop's or knight's first. */
static bool is_usual(const Position *position, Move move) {
    int type = piece_type(move_piece(move)), file = file_of(move_from(move));
    if (type == PAWN) return file >= FILE_C && file <= FILE_F;
    bool develops = home_rank(position->side) & square_bit(move_from(move));
    return move & MOVE_CASTLING || ((type == KNIGHT || type == BISHOP) && develops);
}

/* Players try pawn breaks, but they neither hang pieces nor walk their king in the opening. */
static bool is_plausible(const Position *position, Move move, Philox *random) {
    int type = piece_type(move_piece(move));
    if (is_opening(position) && !is_usual(position, move) &&
        (type == KING || !by_chance(random, UNUSUAL_MOVE_CHANCE)))
        return false;
    return type == PAWN || move & MOVE_CASTLING ||
           !position_attackers(position, !position->side, move_to(move),
                               position_occupied(position));
}

/* A random move of the kind that a player might try, or MOVE_NONE. */
static Move plausible_move(const Position *position, Philox *random) {
    MoveList list;
    legal_moves(position, &list);
    for (int draw = 0; draw < MOST_DRAWS && list.count; draw++) {
        Move move = list.moves[philox_below(random, (uint32_t)list.count)];
        if (is_plausible(position, move, random)) return move;
    }
    return MOVE_NONE;
}

Move explore(const Searched *searched, Move best, Philox *random) {
    if (gives_up(searched, random)) return MOVE_NONE;
    const Position *position = &searched->game->position;
    int chance = is_opening(position) ? OPENING_RANDOM_CHANCE : LATER_RANDOM_CHANCE;
    if (!move_is_quiet(best) || !by_chance(random, chance)) return best;
    Move move = plausible_move(position, random);
    return move ? move : best;
}

/* Of a hundred games. The rest have four pieces: they last a few plies, and give few samples. */
enum {
    KEPT_GAMES = 34,
    USUAL_GAMES = 18,
    CHESS960_GAMES = 3,
    ODDS_GAMES = 1,
    ENDING_GAMES = 4,
    ALL_GAMES = 100
};
enum { MOST_ODDS = 5, TABLEBASE_PIECES = 4, MOST_ENDING_PIECES = 10 };
enum { FEWEST_KEPT_PIECES = 16, PIECES_PER_PHASE = 4, LEVEL_SCORE = 300 };

enum { MOST_EXCHANGES = 2, FEWEST_RANDOM_PLIES = 2, MOST_RANDOM_PLIES = 6 };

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
    for (int i = 0; i < MAX_PIECES_PER_SIDE; i++) {
        int square = colour == WHITE ? i : i ^ 56, type = i < 8 ? types[i] : PAWN;
        if (type == KING || !(missing & square_bit(square)))
            position_place(position, make_psq(make_piece(colour, type), square));
    }
    position->castling |= position_pieces(position, colour, ROOK);
}

static Position armies(bool shuffled, int odds, Philox *random) {
    Bitboard missing = 0;
    while (odds--)
        missing |= square_bit(below(random, MAX_PIECES_PER_SIDE) ^ 56 * below(random, 2));
    Position position = {.move_number = 1};
    for (int colour = WHITE; colour <= BLACK; colour++)
        place_army(&position, colour, shuffled, missing, random);
    return position;
}

static void scatter(Position *position, int colour, int type, Philox *random) {
    Bitboard barred = position_occupied(position) | (type == PAWN ? BACK_RANK_SQUARES : 0);
    int square = below(random, 64);
    while (barred & square_bit(square)) square = below(random, 64);
    position_place(position, make_psq(make_piece(colour, type), square));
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

static Bitboard any_one(Bitboard squares, Philox *random) {
    for (int skipped = below(random, count_bits(squares)); skipped; skipped--)
        squares &= squares - 1;
    return squares & -squares;
}

/* A piece of each side, alike in worth; or nothing. */
static Bitboard exchanged_pair(const Position *position, Bitboard left, Philox *random) {
    Bitboard white = left & position->by_colour[WHITE] & ~position->by_type[KING];
    if (!white) return 0;
    white = any_one(white, random);
    Bitboard minors = position->by_type[KNIGHT] | position->by_type[BISHOP];
    Bitboard alike =
        white & minors ? minors : position->by_type[piece_type(position->board[lowest_bit(white)])];
    Bitboard black = left & alike & position->by_colour[BLACK];
    return black ? white | any_one(black, random) : 0;
}

/* A network learns its data by heart unless the games differ, so a kept position loses some pieces.
 */
static Position after_exchanges(const Position *kept, Philox *random) {
    Bitboard left = position_occupied(kept);
    for (int pairs = below(random, MOST_EXCHANGES + 1); pairs; pairs--)
        left ^= exchanged_pair(kept, left, random);
    Position position = {
        .side = kept->side, .castling = kept->castling & left, .move_number = kept->move_number};
    while (left) {
        int square = pop_lowest_bit(&left);
        position_place(&position, make_psq(kept->board[square], square));
    }
    return position;
}

/* Its set-up is not finished, and it may be illegal. */
static Position any_start(const Starts *starts, Philox *random) {
    int kind = below(random, ALL_GAMES), phase = below(random, START_PHASES);
    int kept = starts->counts[phase] < KEPT_STARTS ? (int)starts->counts[phase] : KEPT_STARTS;
    if ((kind -= KEPT_GAMES) < 0 && kept)
        return after_exchanges(&starts->kept[phase][below(random, kept)], random);
    if ((kind -= USUAL_GAMES) < 0) return armies(false, 0, random);
    if ((kind -= CHESS960_GAMES) < 0) return armies(true, 0, random);
    if ((kind -= ODDS_GAMES) < 0) return armies(false, 1 + below(random, MOST_ODDS), random);
    if (kind >= ENDING_GAMES) return ending(TABLEBASE_PIECES, random);
    return ending(MOST_ENDING_PIECES - below(random, MOST_ENDING_PIECES - TABLEBASE_PIECES),
                  random);
}

/* Nearly all games would otherwise share their first moves. */
static void open_at_random(Position *position, Philox *random) {
    int plies = FEWEST_RANDOM_PLIES + below(random, MOST_RANDOM_PLIES - FEWEST_RANDOM_PLIES + 1);
    for (Move move; plies-- && (move = plausible_move(position, random));)
        position_play(position, move, position);
}

static bool prepare(Position *position, Philox *random) {
    if (position_king_is_exposed(position)) return false;
    position_finish_setup(position);
    if (position->move_number == 1 && position->castling) open_at_random(position, random);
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
    Position position = any_start(starts, random);
    while (!prepare(&position, random)) position = any_start(starts, random);
    return position;
}
