#include "gpu/warp_tables.h"

#include "engine/search/history_tables.h"

#include <string.h>

static Bitboard pawn_pushes(int colour, int square) {
    Bitboard pawn = square_bit(square), start = colour == WHITE ? 0xff00ULL : 0xffULL << 48;
    return colour == WHITE ? pawn << 8 | (pawn & start) << 16 : pawn >> 8 | (pawn & start) >> 16;
}

static void build_lines(WarpGeometry *geometry, int piece, int square) {
    const Bitboard *lines = tables.lines[square];
    LinePair *straight = &geometry->lines[0][make_psq(piece, square)];
    LinePair *other = &geometry->lines[1][make_psq(piece, square)];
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
    geometry->cuckoo = tables.cuckoo;
    for (int psq = 0; psq < PSQ_CODES; psq++) {
        int piece = psq_piece(psq), from = psq_square(psq);
        build_lines(geometry, piece, from);
        geometry->structure[psq] = structure_share(psq, tables.zobrist[psq]);
        if (piece_type(piece) != KING)
            geometry->checks[psq] = piece_attacks(piece ^ make_piece(BLACK, NO_TYPE), from, 0);
        for (Bitboard targets = piece_attacks(piece, from, 0); targets;)
            geometry->reach[pop_lowest_bit(&targets)][from] |= (uint16_t)(1 << piece);
    }
}

static uint32_t pack_pair(const int16_t *row, int pair) {
    return (uint32_t)(row[NETWORK_PAIRS + pair] * 65536 + row[pair]);
}

static void pack_row(const Network *network, int row, uint32_t *restrict words) {
    for (int i = 0; i < NETWORK_PAIRS; i++) words[i] = pack_pair(network->rows[row], i);
    if (psq_piece(row % PSQ_CODES) != make_piece(WHITE, KING)) return;
    for (int i = 0; i < NETWORK_PAIRS; i++)
        words[i] += pack_pair(network->biases, i) + LOW_SUM_OFFSET;
}

/* The weights of the inputs that come from one chunk of a lane. */
static void pack_group(const OutputLayers *layers, int group, WarpLayers *packed) {
    int lane = group % WHOLE_WARP, chunk = group / WHOLE_WARP, view = chunk / LANE_CHUNKS;
    for (int i = 0; i < INPUT_GROUP; i++) {
        int weight = layers->output[view][(group * INPUT_GROUP + i) % NETWORK_PAIRS];
        packed->output[chunk / PART_CHUNKS][lane][chunk % PART_CHUNKS][i] = (int8_t)weight;
        packed->scalars[lane].rounding_share += PRODUCT_ROUNDING * weight;
    }
    for (int step = 0; step < DENSE1_OUTPUTS; step++)
        memcpy(packed->dense1[step][view][lane][chunk % LANE_CHUNKS],
               layers->dense1[group][(lane ^ step) % DENSE1_OUTPUTS], INPUT_GROUP);
}

static void pack_layers(const OutputLayers *layers, WarpLayers *packed) {
    for (int lane = 0; lane < WHOLE_WARP; lane++) {
        packed->scalars[lane] =
            (LaneScalars){layers->dense1_biases[lane % DENSE1_OUTPUTS], layers->dense2_biases[lane],
                          layers->dense_output[lane], 0};
        for (int i = 0; i < DENSE2_INPUTS; i++)
            packed->dense2[i / DENSE1_OUTPUTS][lane][i % DENSE1_OUTPUTS] =
                layers->dense2[i / INPUT_GROUP][lane][i % INPUT_GROUP];
    }
    for (int group = 0; group < DENSE1_INPUTS / INPUT_GROUP; group++)
        pack_group(layers, group, packed);
    packed->output_bias = layers->output_bias;
}

void warp_network_build(const Network *network, WarpNetwork *packed) {
    for (int row = 0; row < NETWORK_ROWS; row++) pack_row(network, row, packed->rows[row]);
    for (int bucket = 0; bucket < OUTPUT_BUCKETS; bucket++)
        pack_layers(&network->layers[bucket], &packed->layers[bucket]);
    packed->undo_offset = 0x10000 - LOW_SUM_OFFSET;
    for (int psq = 0; psq < PSQ_CODES; psq++) {
        int view = network_view(psq_colour(psq), psq_square(psq), network->mirrored);
        packed->views[psq] = (uint16_t)(psq_type(psq) == KING ? view : 0);
    }
}
