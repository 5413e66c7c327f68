#include "engine/board/movegen.h"

typedef struct Generator {
    const Position *position;
    MoveKinds kinds;
    int us, king;
    Bitboard occupied;
    Bitboard wanted;   /* target squares of the kinds asked for */
    Bitboard evasions; /* where a piece other than the king may land */
    Bitboard pinned;
    Move *next;
} Generator;

static Bitboard pinned_pieces(const Position *position, int king) {
    Bitboard enemies = position->by_colour[!position->side], pinned = 0;
    Bitboard snipers = (bishop_attacks(king, enemies) & position_diagonal_sliders(position)) |
                       (rook_attacks(king, enemies) & position_straight_sliders(position));
    for (snipers &= enemies; snipers;) {
        Bitboard shield =
            tables.between[king][pop_lowest_bit(&snipers)] & position_occupied(position);
        if (!(shield & (shield - 1))) pinned |= shield;
    }
    return pinned;
}

static Bitboard evasion_squares(Bitboard checkers, int king) {
    if (!checkers) return ~0ULL;
    if (checkers & (checkers - 1)) return 0;
    return checkers | tables.between[king][lowest_bit(checkers)];
}

static inline bool is_attacked(const Generator *g, int square, Bitboard occupied) {
    return position_attackers(g->position, !g->us, square, occupied) != 0;
}

static inline Move move_between(const Generator *g, int from, int to) {
    const uint8_t *board = g->position->board;
    return make_move(board[from], from, to, piece_type(board[to]));
}

static inline bool breaks_pin(const Generator *g, int from, int to) {
    return g->pinned & square_bit(from) && !(tables.through[g->king][from] & square_bit(to));
}

static inline void add_pawn_moves(Generator *g, Bitboard targets, int step) {
    for (targets &= g->evasions; targets;) {
        int to = pop_lowest_bit(&targets), from = to - step;
        if (breaks_pin(g, from, to)) continue;
        Move move = move_between(g, from, to);
        if (!(square_bit(to) & BACK_RANK_SQUARES)) {
            *g->next++ = move;
            continue;
        }
        int least = g->kinds & MOVES_UNDERPROMOTIONS ? KNIGHT : QUEEN;
        for (int type = QUEEN; type >= least; type--) *g->next++ = move_with_promotion(move, type);
    }
}

static inline Bitboard shifted(Bitboard squares, int step) {
    return step > 0 ? squares << step : squares >> -step;
}

static void generate_pawn_moves(Generator *g, Bitboard pawns) {
    const Position *position = g->position;
    int up = g->us == WHITE ? 8 : -8;
    Bitboard pushes = shifted(pawns, up) & ~g->occupied;
    if (g->kinds & MOVES_QUIET) {
        Bitboard third_rank = shifted(home_rank(g->us), 2 * up);
        add_pawn_moves(g, pushes & ~BACK_RANK_SQUARES & g->wanted, up);
        add_pawn_moves(g, shifted(pushes & third_rank, up) & ~g->occupied & g->wanted, 2 * up);
    }
    if (!(g->kinds & MOVES_NOISY)) return;
    Bitboard enemies = position->by_colour[!g->us];
    add_pawn_moves(g, pushes & BACK_RANK_SQUARES, up);
    add_pawn_moves(g, shifted(pawns & ~FILE_A_SQUARES, up - 1) & enemies, up - 1);
    add_pawn_moves(g, shifted(pawns & ~(FILE_A_SQUARES << FILE_H), up + 1) & enemies, up + 1);
    if (position->en_passant == NO_EN_PASSANT) return;
    for (Bitboard capturers = position_en_passant_capturers(position) & pawns; capturers;) {
        int from = pop_lowest_bit(&capturers);
        *g->next++ =
            make_move(position->board[from], from, position->en_passant, PAWN) | MOVE_EN_PASSANT;
    }
}

static inline void generate_piece_moves(Generator *g, int type, Bitboard movers) {
    for (movers &= g->position->by_type[type]; movers;) {
        int from = pop_lowest_bit(&movers);
        Bitboard targets = piece_attacks(type, from, g->occupied) & g->wanted & g->evasions;
        if (g->pinned & square_bit(from)) targets &= tables.through[g->king][from];
        while (targets) *g->next++ = move_between(g, from, pop_lowest_bit(&targets));
    }
}

static bool may_castle(const Generator *g, int rook) {
    if (castling_path(g->king, rook) & g->occupied) return false;
    /* In Chess960 the rook may have been shielding the king's way. */
    Bitboard occupied = g->occupied ^ square_bit(rook);
    for (Bitboard way = rank_span(g->king, castling_king_target(g->king, rook)); way;)
        if (is_attacked(g, pop_lowest_bit(&way), occupied)) return false;
    return true;
}

static void generate_king_moves(Generator *g) {
    for (Bitboard targets = tables.king[g->king] & g->wanted; targets;) {
        int to = pop_lowest_bit(&targets);
        if (!is_attacked(g, to, g->occupied ^ square_bit(g->king)))
            *g->next++ = move_between(g, g->king, to);
    }
    if (!(g->kinds & MOVES_QUIET)) return;
    for (Bitboard rooks = g->position->castling & home_rank(g->us); rooks;) {
        int rook = pop_lowest_bit(&rooks);
        if (may_castle(g, rook))
            *g->next++ = make_move(make_piece(g->us, KING), g->king, rook, NO_TYPE) | MOVE_CASTLING;
    }
}

static inline Generator generator_for(const Position *position, MoveKinds kinds, Move *moves) {
    int us = position->side, king = position_king(position, us);
    Bitboard occupied = position_occupied(position);
    Generator g = {
        .position = position,
        .kinds = kinds,
        .us = us,
        .king = king,
        .occupied = occupied,
        .wanted = (kinds & MOVES_NOISY ? position->by_colour[!us] : 0) |
                  (kinds & MOVES_QUIET ? ~occupied : 0),
        .evasions = evasion_squares(position->checkers, king),
        .pinned = pinned_pieces(position, king),
    };
    g.next = moves;
    return g;
}

int generate_moves(const Position *position, MoveKinds kinds, Bitboard movers, Move *moves) {
    Generator g = generator_for(position, kinds, moves);
    movers &= position->by_colour[g.us];
    if (movers & position->by_type[PAWN]) generate_pawn_moves(&g, movers & position->by_type[PAWN]);
    generate_piece_moves(&g, KNIGHT, movers);
    generate_piece_moves(&g, BISHOP, movers);
    generate_piece_moves(&g, ROOK, movers);
    generate_piece_moves(&g, QUEEN, movers);
    if (movers & square_bit(g.king)) generate_king_moves(&g);
    return (int)(g.next - moves);
}

void checking_squares(const Position *position, Bitboard squares[TYPE_COUNT]) {
    int them = !position->side, king = position_king(position, them);
    squares[NO_TYPE] = squares[KING] = 0;
    squares[PAWN] = tables.pawn[them][king];
    squares[KNIGHT] = tables.knight[king];
    squares[BISHOP] = bishop_attacks(king, position_occupied(position));
    squares[ROOK] = rook_attacks(king, position_occupied(position));
    squares[QUEEN] = squares[BISHOP] | squares[ROOK];
}

int generate_quiet_moves_to(const Position *position, const Bitboard targets[TYPE_COUNT],
                            Move *moves) {
    Generator g = generator_for(position, MOVES_QUIET, moves);
    Bitboard own = position->by_colour[g.us];
    g.wanted = targets[PAWN];
    generate_pawn_moves(&g, own & position->by_type[PAWN]);
    for (int type = KNIGHT; type <= QUEEN; type++) {
        g.wanted = targets[type] & ~g.occupied;
        generate_piece_moves(&g, type, own);
    }
    return (int)(g.next - moves);
}

void legal_moves(const Position *position, MoveList *list) {
    list->count = generate_moves(position, MOVES_ALL, ~0ULL, list->moves);
}

Move find_legal_move(const Position *position, Move short_move) {
    enum { MAX_MOVES_OF_ONE_PIECE = 27 };
    Move moves[MAX_MOVES_OF_ONE_PIECE];
    int count = generate_moves(position, MOVES_ALL, square_bit(move_from(short_move)), moves);
    for (int i = 0; i < count; i++)
        if (move_short(moves[i]) == short_move) return moves[i];
    return MOVE_NONE;
}
