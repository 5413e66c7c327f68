/* Small endings that are told by rule, since a search finds the network's every error in them. */
#pragma once

#include "engine/board/chess.h"
#include "engine/eval/score.h"
#include "engine/search/board.h"

enum {
    MOST_RULED_PIECES = 7,
    DRAWISH_DIVISOR = 16, /* what is left keeps the side ahead trying */
    MOP_UP_PIECES = 4,
    MOP_UP_FROM = 800, /* the network's score that shows an ending to be won */
    MOP_UP_SCORE = 1300,
    MOP_UP_PAWN_SCORE = 80,
    MOP_UP_EASY = 500, /* a rook or queen against a bare king */
    /* For each square of distance. */
    MOP_UP_KINGS = 15,
    MOP_UP_EDGE = 40,
    MOP_UP_CORNER = 80,
    MOP_UP_CORNER_EDGE = 10,
    MOP_UP_KNIGHT = 5,
};

WORKER Bitboard pieces_of(const Board *board, int colour, int type) {
    return board_pieces(board, make_piece(colour, type));
}

WORKER int king_of(const Board *board, int colour) {
    return lowest_bit(pieces_of(board, colour, KING));
}

WORKER int pieces_beside_king(const Board *board, int colour) {
    return count_bits(board_colour(board, colour)) - 1;
}

WORKER bool is_small_ending(const Board *board) {
    return count_bits(board_occupied(board)) <= MOST_RULED_PIECES;
}

/* A bare king beside the corner where rook's pawns queen, with no bishop of that corner's shade to
 * fear. It can always step there and can never be checked there, so the draw is certain. */
WORKER bool king_holds_corner(const Board *board) {
    int strong = pieces_beside_king(board, WHITE) ? WHITE : BLACK;
    Bitboard pawns = pieces_of(board, strong, PAWN), bishops = pieces_of(board, strong, BISHOP);
    if (!pawns || count_bits(board_occupied(board) ^ pawns ^ bishops) != 2) return false;
    int file = file_of(lowest_bit(pawns)), corner = square_at(file, strong == WHITE ? 7 : 0);
    Bitboard shade = DARK_SQUARES & square_bit(corner) ? DARK_SQUARES : ~DARK_SQUARES;
    return (file == FILE_A || file == FILE_H) && !(pawns & ~(FILE_A_SQUARES << file)) &&
           !(bishops & shade) && king_distance(king_of(board, !strong), corner) <= 1;
}

/* A queen cannot break in where a pawn that has not moved guards its rook, its king stands by, and
 * the rook keeps the other king off. A rook's pawn leaves the rook only one safe square. */
WORKER bool rook_holds_fortress(const Board *board, int strong) {
    int weak = !strong, flip = weak == WHITE ? 0 : 56;
    Bitboard rooks = pieces_of(board, weak, ROOK), pawns = pieces_of(board, weak, PAWN);
    if (!rooks || !pawns || !pieces_of(board, strong, QUEEN)) return false;
    int rook = lowest_bit(rooks) ^ flip, pawn = lowest_bit(pawns) ^ flip,
        king = king_of(board, weak) ^ flip;
    return rank_of(pawn) == 1 && file_of(pawn) != FILE_A && file_of(pawn) != FILE_H &&
           (rook == pawn + 7 || rook == pawn + 9) && rank_of(king) <= 1 &&
           king_distance(king, pawn) == 1 && rank_of(king_of(board, strong) ^ flip) > rank_of(rook);
}

/* The side ahead wins only by some accident, which is for the search to find. */
WORKER bool is_drawish(const Board *board, int strong) {
    int own = pieces_beside_king(board, strong), others = pieces_beside_king(board, !strong);
    int knights = count_bits(pieces_of(board, strong, KNIGHT));
    if (own == 2) return knights == 2 && others == 0;
    if (own != 1) return own == 0;
    return knights || pieces_of(board, strong, BISHOP) ||
           (others == 2 && rook_holds_fortress(board, strong));
}

WORKER bool is_mop_up(const Board *board, int lead) {
    return lead >= MOP_UP_FROM && count_bits(board_occupied(board)) <= MOP_UP_PIECES &&
           !(pieces_of(board, WHITE, PAWN) | pieces_of(board, BLACK, PAWN));
}

/* A bishop and a knight can mate only in a corner of the bishop's shade. */
WORKER int cornering_score(int king, Bitboard bishops, Bitboard knights) {
    int file = bishops & DARK_SQUARES ? file_of(king) : FILE_H - file_of(king);
    return MOP_UP_CORNER * abs_int(file + rank_of(king) - 7) +
           MOP_UP_CORNER_EDGE * centre_distance(king) -
           MOP_UP_KNIGHT * manhattan_distance(lowest_bit(knights), king);
}

/* With no pawns, all that is left of a win is to drive the king to the edge. The network's scores
 * wander there by more than a step of that is worth. */
WORKER int mop_up_score(const Board *board, int strong) {
    int king = king_of(board, !strong);
    int score = MOP_UP_SCORE - MOP_UP_KINGS * manhattan_distance(king_of(board, strong), king);
    KEEP_LOOP
    for (int type = KNIGHT; type <= QUEEN; type++)
        score += MOP_UP_PAWN_SCORE * pawns_worth(type) *
                 (count_bits(pieces_of(board, strong, type)) -
                  count_bits(pieces_of(board, !strong, type)));
    Bitboard majors = pieces_of(board, strong, ROOK) | pieces_of(board, strong, QUEEN);
    if (majors && !pieces_beside_king(board, !strong)) score += MOP_UP_EASY;
    Bitboard bishops = pieces_of(board, strong, BISHOP), knights = pieces_of(board, strong, KNIGHT);
    return score + (bishops && knights ? cornering_score(king, bishops, knights)
                                       : MOP_UP_EDGE * centre_distance(king));
}

/* What the rules make of the network's score in a small ending, or SCORE_NONE. */
WORKER int ending_score(const Board *board, int score) {
    int strong = board_side(board) ^ (score < 0);
    if (is_drawish(board, strong)) return score / DRAWISH_DIVISOR;
    if (!is_mop_up(board, abs_int(score))) return SCORE_NONE;
    return (score < 0 ? -1 : 1) * mop_up_score(board, strong);
}
