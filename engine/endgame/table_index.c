/* An index is a number in a mixed radix, with a digit for each group of pieces. The leading group
 * is brought to one corner or wing by the board's symmetries, and each other group is a set of like
 * pieces on the squares that are left. */
#include "engine/endgame/table_index.h"

enum {
    FLIP_FILES = 7,
    FLIP_RANKS = 56,
    PAWN_SQUARES = 48,
    PAWN_RANKS = 6,
    TRIANGLE = 6,        /* b1, c1, d1, c2, d2 and d3 */
    HALF_DIAGONAL = 4,   /* a1 to d4 */
    BELOW_DIAGONAL = 28, /* b1 to h1 to h7 */
    KING_PAIRS = 462,
    /* The placings of three pieces, by the first that is off the long diagonal. */
    FIRST_OFF = TRIANGLE * 63 * 62,
    SECOND_OFF = HALF_DIAGONAL * BELOW_DIAGONAL * 62,
    THIRD_OFF = HALF_DIAGONAL * 7 * BELOW_DIAGONAL,
    NONE_OFF = HALF_DIAGONAL * 7 * 6,
};

#define TRIANGLE_SQUARES 0x00080c0eULL
#define BELOW_DIAGONAL_SQUARES 0x0080c0e0f0f8fcfeULL

typedef struct Groups {
    int count;
    int sizes[MAX_TABLE_PIECES];
    uint64_t weights[MAX_TABLE_PIECES], placings;
    bool has_pawns, second_is_pawns;
} Groups;

static uint64_t choose(int n, int k) {
    uint64_t ways = n >= k;
    for (int i = 0; ways && i < k; i++) ways = ways * (uint64_t)(n - i) / (uint64_t)(i + 1);
    return ways;
}

static int count_below(Bitboard squares, int square) {
    return count_bits(squares & (square_bit(square) - 1));
}

static int height_over_diagonal(int square) {
    return rank_of(square) - file_of(square);
}

static int files_from_edge(int square) {
    return min_int(file_of(square), FILE_H - file_of(square));
}

/* From 47 down: a2, h2, a3, h3 and so on to d7 and e7. The pawn with the highest number leads. */
static int pawn_number(int square) {
    int pair = PAWN_RANKS * files_from_edge(square) + rank_of(square) - 1;
    return PAWN_SQUARES - 1 - 2 * pair - (file_of(square) > FILE_D);
}

/* The placings of `count` pawns whose leader is on this file and below this rank. */
static uint64_t pawn_placings(int count, int file, int rank) {
    uint64_t placings = 0;
    while (--rank > 0) placings += choose(pawn_number(square_at(file, rank)), count - 1);
    return placings;
}

static bool has_three_single_pieces(const TableHeader *header) {
    const int *pieces = header->parts[0].pieces;
    int singles = 0;
    for (int i = 0; i < header->piece_count; i++)
        singles += (i == 0 || pieces[i - 1] != pieces[i]) &&
                   (i == header->piece_count - 1 || pieces[i + 1] != pieces[i]);
    return singles >= 3;
}

static void divide_pieces(const TableHeader *header, const int *pieces, Groups *groups) {
    int leaders = groups->has_pawns ? 1 : has_three_single_pieces(header) ? 3 : 2;
    groups->sizes[groups->count++] = leaders;
    for (int i = leaders; i < header->piece_count; i++) {
        groups->count += pieces[i] != pieces[i - 1];
        groups->sizes[groups->count - 1]++;
    }
    groups->second_is_pawns = groups->has_pawns && piece_type(pieces[groups->sizes[0]]) == PAWN;
}

static uint64_t leading_placings(const Groups *groups, int file) {
    if (groups->has_pawns) return pawn_placings(groups->sizes[0], file, PAWN_RANKS + 1);
    return groups->sizes[0] == 2 ? KING_PAIRS : FIRST_OFF + SECOND_OFF + THIRD_OFF + NONE_OFF;
}

/* The file says which digits the leading pieces and the other side's pawns have. */
static Groups groups_of(const TableHeader *header, int part) {
    const int *digits = header->parts[part].digits;
    Groups groups = {.placings = 1, .has_pawns = header->has_pawns};
    divide_pieces(header, header->parts[part].pieces, &groups);
    int next = groups.second_is_pawns ? 2 : 1;
    int vacant = 64 - groups.sizes[0] - (groups.second_is_pawns ? groups.sizes[1] : 0);
    for (int digit = 0; digit < groups.count; digit++) {
        if (digit == digits[0]) {
            groups.weights[0] = groups.placings;
            groups.placings *= leading_placings(&groups, part / header->sides);
        } else if (groups.second_is_pawns && digit == digits[1]) {
            groups.weights[1] = groups.placings;
            groups.placings *= choose(PAWN_SQUARES - groups.sizes[0], groups.sizes[1]);
        } else if (next < groups.count) {
            groups.weights[next] = groups.placings;
            groups.placings *= choose(vacant, groups.sizes[next]);
            vacant -= groups.sizes[next++];
        }
    }
    return groups;
}

uint64_t table_part_size(const TableHeader *header, int part) {
    return groups_of(header, part).placings;
}

/* The number of a set among all those of its size. */
static uint64_t set_number(Bitboard members) {
    uint64_t number = 0;
    for (int i = 1; members; i++) number += choose(pop_lowest_bit(&members), i);
    return number;
}

static void flip_all(int *squares, int piece_count, int flip) {
    for (int i = 0; i < piece_count; i++) squares[i] ^= flip;
}

static int leading_pawn(Bitboard pawns, int flip) {
    int leader = pop_lowest_bit(&pawns) ^ flip;
    while (pawns) {
        int square = pop_lowest_bit(&pawns) ^ flip;
        if (pawn_number(square) > pawn_number(leader)) leader = square;
    }
    return leader;
}

static uint64_t number_pawns(const int *squares, int count) {
    Bitboard numbers = 0;
    int leader = squares[0];
    for (int i = 0; i < count; i++) {
        numbers |= square_bit(pawn_number(squares[i]));
        if (pawn_number(squares[i]) > pawn_number(leader)) leader = squares[i];
    }
    return pawn_placings(count, file_of(leader), rank_of(leader)) +
           set_number(numbers ^ square_bit(pawn_number(leader)));
}

/* Brings the first piece into the a1-d1-d4 triangle, and the first off the diagonal below it. */
static void turn_to_corner(int *squares, int piece_count, int leaders) {
    if (file_of(squares[0]) > FILE_D) flip_all(squares, piece_count, FLIP_FILES);
    if (rank_of(squares[0]) >= HALF_DIAGONAL) flip_all(squares, piece_count, FLIP_RANKS);
    int height = 0;
    for (int i = 0; i < leaders && !height; i++) height = height_over_diagonal(squares[i]);
    for (int i = 0; height > 0 && i < piece_count; i++)
        squares[i] = square_at(rank_of(squares[i]), file_of(squares[i]));
}

static int number_three_pieces(const int *squares) {
    int a = squares[0], b = squares[1], c = squares[2];
    int before_b = a < b, before_c = (a < c) + (b < c);
    if (height_over_diagonal(a))
        return (count_below(TRIANGLE_SQUARES, a) * 63 + b - before_b) * 62 + c - before_c;
    if (height_over_diagonal(b))
        return FIRST_OFF +
               (rank_of(a) * BELOW_DIAGONAL + count_below(BELOW_DIAGONAL_SQUARES, b)) * 62 + c -
               before_c;
    int pair = rank_of(a) * 7 + rank_of(b) - before_b;
    if (height_over_diagonal(c))
        return FIRST_OFF + SECOND_OFF + pair * BELOW_DIAGONAL +
               count_below(BELOW_DIAGONAL_SQUARES, c);
    return FIRST_OFF + SECOND_OFF + THIRD_OFF + pair * 6 + rank_of(c) - before_c;
}

/* Counts the pairs before this one: those with the first king off the diagonal, then those with
 * only the second off it, then the rest. */
static int number_kings(int first, int second) {
    const Bitboard diagonal = 0x8040201008040201ULL, half_diagonal = diagonal & UINT32_MAX;
    const Bitboard kinds[][2] = {{TRIANGLE_SQUARES, ~0ULL},
                                 {half_diagonal, BELOW_DIAGONAL_SQUARES},
                                 {half_diagonal, diagonal}};
    int number = 0;
    for (size_t kind = 0; kind < sizeof kinds / sizeof *kinds; kind++)
        for (Bitboard firsts = kinds[kind][0]; firsts;) {
            int square = pop_lowest_bit(&firsts);
            Bitboard seconds = kinds[kind][1] & ~tables.king[square] & ~square_bit(square);
            if (square == first && seconds & square_bit(second))
                return number + count_below(seconds, second);
            number += count_bits(seconds);
        }
    return 0; /* in a damaged table, whose first two pieces are not the kings */
}

static uint64_t number_leaders(const Groups *groups, int *squares, int piece_count) {
    int leaders = groups->sizes[0];
    if (groups->has_pawns) return number_pawns(squares, leaders);
    turn_to_corner(squares, piece_count, leaders);
    return (uint64_t)(leaders == 2 ? number_kings(squares[0], squares[1])
                                   : number_three_pieces(squares));
}

static uint64_t index_of(const Groups *groups, int *squares, int piece_count) {
    uint64_t index = number_leaders(groups, squares, piece_count) * groups->weights[0];
    Bitboard taken = 0;
    for (int group = 0; group < groups->count; group++) {
        Bitboard barred = taken | (group == 1 && groups->second_is_pawns ? RANK_1_SQUARES : 0);
        Bitboard numbers = 0;
        for (int i = 0; i < groups->sizes[group]; i++, squares++) {
            numbers |= square_bit(*squares - count_below(barred, *squares));
            taken |= square_bit(*squares);
        }
        if (group) index += set_number(numbers) * groups->weights[group];
    }
    return index;
}

static Bitboard pieces_of(const Position *position, int piece, int white) {
    return position_pieces(position, piece_colour(piece) ^ white, piece_type(piece));
}

/* The colour that plays the table's White. With symmetric material, that is the side to move. */
static int tables_white(const TableHeader *header, const Position *position) {
    const int *pieces = header->parts[0].pieces;
    for (int i = 0; i < header->piece_count; i++) {
        int listed = 0;
        for (int j = 0; j < header->piece_count; j++) listed += pieces[j] == pieces[i];
        if (count_bits(pieces_of(position, pieces[i], position->side)) != listed)
            return !position->side;
    }
    return position->side;
}

TablePlace table_place(const TableHeader *header, const Position *position) {
    int white = tables_white(header, position), flip = white == WHITE ? 0 : FLIP_RANKS;
    TablePlace place = {.side = position->side ^ white};
    if (header->has_pawns) {
        int leader = leading_pawn(pieces_of(position, header->parts[0].pieces[0], white), flip);
        place.part = files_from_edge(leader) * header->sides;
        if (file_of(leader) > FILE_D) flip ^= FLIP_FILES;
    }
    if (header->sides == 2) place.part += place.side;
    const int *pieces = header->parts[place.part].pieces;
    int squares[MAX_TABLE_PIECES] = {0};
    Bitboard piece_count = 0;
    for (int i = 0; i < header->piece_count; i++) {
        if (!piece_count) piece_count = pieces_of(position, pieces[i], white);
        squares[i] = pop_lowest_bit(&piece_count) ^ flip;
    }
    Groups groups = groups_of(header, place.part);
    place.index = index_of(&groups, squares, header->piece_count);
    return place;
}
