#include "gpu/warp_tables.h"

#include "engine/core/knowledge.h"

#include <string.h>

static Bitboard pawn_pushes(int colour, int square) {
    Bitboard pawn = square_bit(square), start = colour == WHITE ? 0xff00ULL : 0xffULL << 48;
    return colour == WHITE ? pawn << 8 | (pawn & start) << 16 : pawn >> 8 | (pawn & start) >> 16;
}

static void build_lines(WarpGeometry *geometry, int piece, int square) {
    const Bitboard *lines = tables.lines[square];
    LinePair *straight = &geometry->lines[0][make_man(piece, square)];
    LinePair *other = &geometry->lines[1][make_man(piece, square)];
    int type = piece_type(piece);
    if (type == ROOK || type == QUEEN) *straight = (LinePair){lines[LINE_RANK], lines[LINE_FILE]};
    if (type == PAWN) straight->first = pawn_pushes(piece_colour(piece), square);
    if (type == BISHOP || type == QUEEN)
        *other = (LinePair){lines[LINE_DIAGONAL], lines[LINE_ANTIDIAGONAL]};
    else if (type != ROOK)
        other->first = piece_attacks(piece, square, 0);
}

void warp_geometry_build(WarpGeometry *geometry) {
    memset(geometry, 0, sizeof *geometry);
    memcpy(geometry->between, tables.between, sizeof geometry->between);
    memcpy(geometry->zobrist, tables.zobrist, sizeof geometry->zobrist);
    for (int man = 0; man < MAN_CODES; man++) {
        int piece = man_piece(man), from = man_square(man);
        build_lines(geometry, piece, from);
        geometry->structure[man] = structure_share(man, tables.zobrist[man]);
        if (piece_type(piece) != KING)
            geometry->checks[man] = piece_attacks(piece ^ make_piece(BLACK, NO_TYPE), from, 0);
        for (Bitboard targets = piece_attacks(piece, from, 0); targets;)
            geometry->reach[pop_lowest_bit(&targets)][from] |= (uint16_t)(1 << piece);
    }
}

static void pack_row(const int16_t *row, int offset, uint32_t *words) {
    for (size_t i = 0; i < ROW_WORDS; i++)
        words[i] = (uint32_t)(row[2 * i + 1] * 65536 + row[2 * i] + offset);
}

static void pack_output(const int16_t *weights, int8_t packed[][HALF_WARP][16]) {
    for (int neuron = 0; neuron < NETWORK_WIDTH; neuron++) {
        int chunk = neuron / (8 * HALF_WARP), lane = neuron / 8 % HALF_WARP;
        packed[chunk / 2][lane][chunk % 2 * 8 + neuron % 8] = (int8_t)weights[neuron];
    }
}

void warp_network_build(const Network *network, WarpNetwork *packed) {
    for (int man = 0; man < MAN_CODES; man++) pack_row(network->rows[man], 0, packed->rows[man]);
    pack_row(network->biases, LOW_SUM_OFFSET, packed->biases);
    for (int bucket = 0; bucket < OUTPUT_BUCKETS; bucket++)
        for (int half = 0; half < 2; half++)
            pack_output(network->output[bucket][half], packed->output[bucket][half]);
    memcpy(packed->output_biases, network->output_biases, sizeof packed->output_biases);
    packed->undo_offset = 0x10000 - LOW_SUM_OFFSET;
    for (int colour = WHITE; colour <= BLACK; colour++)
        for (int king = 0; king < 64; king++)
            packed->views[colour][king] = (uint16_t)network_view(colour, king, network->mirrored);
}
