/* The top node's moves on a warp: it implements engine/search/moves.h. There is no list.
 * Lane i holds, as 32 bits, the targets of the mover's piece i % 16 on board half i / 16, and a
 * warp-wide maximum picks among them. Moves may leave the king in check until they are verified. */
#pragma once

#include "engine/search/history.h"
#include "engine/search/moves.h"

WORKER int lane_piece(const Board *board, int colour) {
    return (int)lanes_read(board->psq, colour * HALF_WARP + team_lane() % HALF_WARP);
}

/* The piece whose targets this lane holds. */
WORKER int lane_mover(const Board *board) {
    return lane_piece(board, board_side(board));
}

WORKER uint32_t lane_squares(Bitboard squares) {
    return (uint32_t)(lane_half() ? squares >> 32 : squares);
}

WORKER uint32_t lane_square(int square) {
    return (uint32_t)(lane_half() == square / 32) << square % 32;
}

/* A borrow runs from the piece to the first blocker, upward and, mirrored, downward. */
WORKER Bitboard slide(Bitboard line, Bitboard occupied, int square) {
    Bitboard blockers = occupied & line;
    Bitboard down = reverse_bits(reverse_bits(blockers) - square_bit(square ^ 63));
    return ((blockers - square_bit(square)) ^ down) & line;
}

/* This lane's half of where the piece could go, if pieces of either colour could be taken. */
WORKER uint32_t reached_squares(const Board *board, int mover) {
    const LinePair *pair =
        &board->geometry->lines[0][0] + (uint32_t)(lane_half() * PSQ_CODES + mover);
    ulonglong2 lines = load_constant((const ulonglong2 *)pair);
    bool leaps = lane_half() & psq_is_one_of((uint32_t)mover, 1 << PAWN | 1 << KNIGHT | 1 << KING);
    Bitboard blockers = leaps ? 0 : board_occupied(board);
    Bitboard reached =
        slide(lines.x, blockers, psq_square(mover)) | slide(lines.y, blockers, psq_square(mover));
    uint32_t other_half = (uint32_t)(lane_half() ? reached : reached >> 32);
    return lane_squares(reached) | lanes_read(other_half, team_lane() ^ HALF_WARP);
}

WORKER uint32_t en_passant_square(const Board *board) {
    return lane_square((int)board->place.rights.en_passant) & ~1U;
}

/* Pawn moves that are noisy though their target may be empty. */
WORKER uint32_t special_squares(const Board *board, int mover) {
    return psq_type(mover) == PAWN ? lane_squares(BACK_RANK_SQUARES) | en_passant_square(board) : 0;
}

/* Where a piece other than the king might end the check. */
WORKER uint32_t evasion_squares(const Board *board) {
    int side = board_side(board), king = king_square(board->psq, side);
    uint32_t checkers =
        lanes_ballot(psq_attacks(board->geometry, board->psq, king, board_occupied(board))) &
        side_lanes(!side);
    int checker = psq_square((int)lanes_read(board->psq, highest_bit32(checkers)));
    Bitboard way = load_constant(&board->geometry->between[king][checker]) | square_bit(checker);
    return checkers & (checkers - 1) ? 0 : lane_squares(way) | en_passant_square(board);
}

/* The rooks with the right to castle that see their king. The rest of the way is verified later. */
WORKER uint32_t castling_targets(const Board *board, int mover, unsigned files) {
    int side = board_side(board), psq = (int)board->psq;
    bool sees_king = psq_attacks(board->geometry, board->psq, king_square(board->psq, side),
                                 board_occupied(board));
    bool home_rook =
        psq - file_of(psq) == make_psq(make_piece(side, ROOK), square_at(FILE_A, 7 * side));
    uint32_t rooks = lanes_or(sees_king && home_rook ? 1U << file_of(psq) : 0) & files;
    return psq_type(mover) == KING && lane_half() == side ? rooks << 24 * side : 0;
}

/* Joins the halves that the lanes hold. */
WORKER Bitboard lanes_squares(uint32_t squares) {
    return (Bitboard)lanes_or(lane_half() ? squares : 0) << 32 |
           lanes_or(lane_half() ? 0 : squares);
}

/* This lane's half of the squares that the piece attacks. */
WORKER uint32_t attacked_squares(const Board *board, int psq) {
    uint32_t pushes = psq_type(psq) == PAWN ? (uint32_t)FILE_A_SQUARES << file_of(psq) : 0;
    return reached_squares(board, psq) & ~pushes;
}

WORKER Bitboard moves_attacks(const Board *board, int colour) {
    return lanes_squares(attacked_squares(board, lane_piece(board, colour)));
}

WORKER Threats find_threats(const Board *board, int mover) {
    int enemy = lane_piece(board, !board_side(board));
    uint32_t attacks = attacked_squares(board, enemy);
    Bitboard by_pawn = lanes_squares(psq_type(enemy) <= PAWN ? attacks : 0);
    Bitboard by_minor = lanes_squares(psq_type(enemy) <= BISHOP ? attacks : 0);
    Bitboard by_rook = lanes_squares(psq_type(enemy) <= ROOK ? attacks : 0);
    int type = psq_type(mover);
    Bitboard by_cheaper = type == QUEEN ? by_rook : type == ROOK ? by_minor : by_pawn;
    return Threats{lanes_squares(attacks), type == PAWN || type == KING ? 0 : by_cheaper};
}

WORKER bool moves_face_threat(Board *board) {
    int mover = lane_mover(board);
    Bitboard by_cheaper = find_threats(board, mover).by_cheaper;
    return lanes_ballot(mover && by_cheaper >> psq_square(mover) & 1) != 0;
}

WORKER void moves_generate(Board *board, bool all_moves) {
    int side = board_side(board), mover = lane_mover(board);
    uint32_t occupied = lane_squares(board_occupied(board));
    uint32_t enemies = lane_squares(squares_of(lane_half() != side ? board->psq : 0));
    uint32_t file = (uint32_t)FILE_A_SQUARES << file_of(mover);
    uint32_t open = psq_type(mover) == PAWN
                        ? (file & ~occupied) | (~file & (enemies | en_passant_square(board)))
                        : ~occupied | enemies;
    board->targets = reached_squares(board, mover) & open;
    if (!all_moves) {
        board->targets &= enemies | special_squares(board, mover);
        return;
    }
    board->own->deferred[board->height] = 0;
    board->own->threats[board->height] = find_threats(board, mover);
    if (board->frame.in_check) {
        uint32_t evasions = evasion_squares(board);
        if (psq_type(mover) != KING) board->targets &= evasions;
    } else if (unsigned files = board->place.rights.castling >> 8 * side & 0xffU) {
        board->targets |= castling_targets(board, mover, files);
    }
}

WORKER int occupant_of(const Board *board, int square) {
    return (int)lanes_max(psq_square((int)board->psq) == square ? board->psq : 0);
}

WORKER Move castling_move(int king, int rook_square) {
    return make_move(psq_piece(king), psq_square(king), rook_square, NO_TYPE) | MOVE_CASTLING;
}

/* Any move but castling. */
WORKER Move describe_move(const Board *board, int mover, int to, int occupant) {
    Move move = make_move(psq_piece(mover), psq_square(mover), to, psq_type(occupant));
    if (psq_type(mover) != PAWN) return move;
    if ((to + 8) % 64 < 16) return move_with_promotion(move, QUEEN); /* rank 1 or 8 */
    bool en_passant = to == (int)board->place.rights.en_passant;
    return en_passant ? move | make_move(NO_PIECE, 0, 0, PAWN) | MOVE_EN_PASSANT : move;
}

WORKER Move moves_take(Board *board, int squares) {
    int own = lane_mover(board), to = move_to((Move)squares);
    uint32_t bit =
        psq_square(own) == move_from((Move)squares) ? board->targets & lane_square(to) : 0;
    int mover = (int)lanes_max(bit ? (uint32_t)own : 0);
    board->targets ^= bit;
    if (!mover) return MOVE_NONE;
    int occupant = occupant_of(board, to);
    bool castles = occupant && psq_colour(occupant) == psq_colour(mover);
    return castles ? castling_move(mover, to) : describe_move(board, mover, to, occupant);
}

/* Attacked pieces bid their worth and square; a promotion bids as a queen. Zero if none does. */
WORKER uint32_t best_victim(const Board *board, int mover) {
    int psq = (int)board->psq;
    bool attacked = lanes_squares(board->targets) >> psq_square(psq) & 1;
    int bid = attacked && lane_half() != board_side(board) && psq
                  ? psq & ~make_psq(make_piece(BLACK, NO_TYPE), 0)
                  : 0;
    uint32_t special = board->targets & special_squares(board, mover);
    uint32_t promotions = special & lane_squares(BACK_RANK_SQUARES);
    int square = lane_half() * 32 + highest_bit32(special | 1);
    int special_bid = special ? make_psq(promotions ? QUEEN : PAWN, square) : 0;
    return lanes_max((uint32_t)max_int(bid, special_bid));
}

WORKER Move moves_take_noisy(Board *board) {
    if (!lanes_ballot(board->targets != 0)) return MOVE_NONE;
    int own = lane_mover(board), victim = (int)best_victim(board, own);
    if (!victim) return MOVE_NONE;
    uint32_t bit = board->targets & lane_square(psq_square(victim));
    int mover = (int)lanes_min(bit ? (uint32_t)own : (uint32_t)PSQ_CODES);
    if (own == mover) board->targets ^= bit;
    return describe_move(board, mover, psq_square(victim), occupant_of(board, psq_square(victim)));
}

/* Score, target and mover, so that the greatest key is the best move. */
WORKER uint32_t quiet_key(const Board *board, Histories *histories, const SearchParams *params,
                          int mover, int to, Threats threats) {
    Move move = make_move(psq_piece(mover), psq_square(mover), to, NO_TYPE);
    return quiet_rank(histories, params, &board->frame, move, threats) << 16 |
           (uint32_t)(to * PSQ_CODES + mover);
}

/* This lane's half of the squares from which the piece would check across an empty board. */
WORKER uint32_t checking_targets(const Board *board, int mover, int king) {
    return load_constant((const uint32_t *)board->geometry->checks +
                         (uint32_t)(2 * make_psq(psq_piece(mover), king) + lane_half()));
}

WORKER bool line_is_blocked(const Board *board, int from, int to) {
    return load_constant(&board->geometry->between[0][0] + (uint32_t)(from * 64 + to)) &
           board_occupied(board);
}

/* Each lane finds the best of its own targets. With `only_checks` it first drops those that could
 * not check on an empty board, and then, as it meets them, the few whose check is blocked. */
WORKER void moves_rank_quiets(Board *board, Histories *histories, const SearchParams *params,
                              bool only_checks) {
    int mover = lane_mover(board), king = king_square(board->psq, !board_side(board));
    if (only_checks) board->targets &= checking_targets(board, mover, king);
    Threats threats = board->own->threats[board->height];
    uint32_t best = 0;
    KEEP_LOOP
    for (uint32_t rest = board->targets; lanes_ballot(rest != 0);) {
        int bit = highest_bit32(rest | 1), to = lane_half() * 32 + bit;
        uint32_t key = quiet_key(board, histories, params, mover, to, threats);
        if (only_checks) {
            bool blocked = line_is_blocked(board, king, to);
            board->targets &= ~((uint32_t)blocked << bit);
            key = blocked ? 0 : key;
        }
        best = rest && key > best ? key : best;
        rest &= ~(1U << bit);
    }
    board->own->best_quiet[board->height] = best;
}

/* The lane that gives up its best move has all lanes score its others, one square each. */
WORKER Move moves_take_quiet(Board *board, Histories *histories, const SearchParams *params) {
    uint32_t *own_best = &board->own->best_quiet[board->height], own = *own_best;
    uint32_t best = lanes_max(own);
    if (!best) return MOVE_NONE;
    int mover = (int)(best % PSQ_CODES), to = (int)(best / PSQ_CODES % 64);
    if (own == best) board->targets &= ~(1U << to % 32);
    uint32_t rest = lanes_or(own == best ? board->targets : 0);
    bool remains = rest >> team_lane() & 1;
    Threats threats = board->own->threats[board->height];
    threats.by_cheaper = lanes_or_squares(own == best ? threats.by_cheaper : 0);
    uint32_t key =
        quiet_key(board, histories, params, mover, remains ? (to & 32) | team_lane() : to, threats);
    uint32_t next = lanes_max(remains ? key : 0);
    *own_best = own == best ? next : own;
    Move move = make_move(psq_piece(mover), psq_square(mover), to, NO_TYPE);
    return board_occupied(board) >> to & 1 ? move | MOVE_CASTLING : move;
}

WORKER void moves_defer(Board *board, Move move) {
    bool own = lane_mover(board) == make_psq(move_piece(move), move_from(move));
    board->own->deferred[board->height] |= own ? lane_square(move_to(move)) : 0;
}

WORKER void moves_recall_deferred(Board *board) {
    board->targets = board->own->deferred[board->height];
}

WORKER bool may_castle(const Board *board, Move move) {
    int king = move_from(move), rook = move_to(move);
    if (castling_path(king, rook) & board_occupied(board)) return false;
    Bitboard occupied = board_occupied(board) ^ square_bit(rook);
    uint32_t attackers = 0;
    KEEP_LOOP
    for (Bitboard way = rank_span(king, castling_king_target(king, rook)); way;)
        attackers |=
            lanes_ballot(psq_attacks(board->geometry, board->psq, pop_lowest_bit(&way), occupied));
    return !(attackers & side_lanes(!board_side(board)));
}

WORKER Move moves_verify(const Board *board, Move move) {
    if (move & MOVE_CASTLING && !may_castle(board, move)) return MOVE_NONE;
    uint32_t attackers = king_attackers_after(board->geometry, board->psq, move);
    if (attackers & side_lanes(!board_side(board))) return MOVE_NONE;
    /* The lanes agree on the flags anyway, but nvcc would not know that. */
    if (move_is_quiet(move))
        move |= lanes_or(attack_flags(move, board->own->threats[board->height].attacked));
    return attackers ? move | MOVE_GIVES_CHECK : move;
}
