#include "engine/board/tables.h"

Tables tables;

typedef struct Step {
    int files, ranks;
} Step;

static const Step LINE_STEPS[LINE_KINDS] = {{1, 0}, {0, 1}, {1, 1}, {1, -1}};

/* Empty when the step leaves the board. */
static Bitboard leap(int square, int files, int ranks) {
    int file = file_of(square) + files, rank = rank_of(square) + ranks;
    return file >= 0 && file < 8 && rank >= 0 && rank < 8 ? square_bit(square_at(file, rank)) : 0;
}

static Bitboard slide(int square, LineKind kind, Bitboard occupied) {
    Step step = LINE_STEPS[kind];
    Bitboard reached = 0;
    for (int sign = -1; sign <= 1; sign += 2) {
        Bitboard next = 0;
        for (int distance = 1; distance < 8 && !(next & occupied); distance++) {
            next = leap(square, sign * distance * step.files, sign * distance * step.ranks);
            reached |= next;
        }
    }
    return reached;
}

static void init_leapers(int square) {
    tables.pawn[WHITE][square] = leap(square, -1, 1) | leap(square, 1, 1);
    tables.pawn[BLACK][square] = leap(square, -1, -1) | leap(square, 1, -1);
    for (int files = -2; files <= 2; files++) {
        for (int ranks = -2; ranks <= 2; ranks++) {
            int distance_squared = files * files + ranks * ranks;
            Bitboard target = leap(square, files, ranks);
            if (distance_squared == 5) tables.knight[square] |= target;
            if (distance_squared == 1 || distance_squared == 2) tables.king[square] |= target;
        }
    }
}

static void init_line(int square, LineKind kind) {
    Bitboard line = tables.lines[square][kind] = slide(square, kind, 0);
    for (Bitboard rest = line; rest;) {
        int other = pop_lowest_bit(&rest);
        tables.through[square][other] = line | square_bit(square);
        tables.between[square][other] =
            slide(square, kind, square_bit(other)) & slide(other, kind, square_bit(square));
    }
}

static void init_sliders(int place, unsigned inner) {
    Bitboard on_rank = inner << 1, on_file = 0;
    for (int rank = 1; rank < 7; rank++) on_file |= (on_rank >> rank & 1) << (8 * rank);
    tables.across[place][inner_files(on_rank)] = slide(place, LINE_RANK, on_rank) * FILE_A_SQUARES;
    tables.along[place][inner_ranks(on_file)] = slide(square_at(FILE_A, place), LINE_FILE, on_file);
}

static void init_zobrist(RandomFill *fill) {
    uint32_t words[PSQ_CODES][2];
    fill(ZOBRIST_SEED, words[0], sizeof words / sizeof(uint32_t));
    for (int psq = 1; psq < PSQ_CODES; psq++)
        tables.zobrist[psq] = (Key)words[psq][1] << 32 | words[psq][0];
    tables.zobrist[EN_PASSANT_KEYS + NO_EN_PASSANT] = 0;
}

/* Each move that is in the way goes on to its other slot. */
static void cuckoo_insert(int colour, uint32_t change, Bitboard path) {
    for (uint32_t slot = cuckoo_slot(change, false); change;) {
        uint32_t evicted = tables.cuckoo.tags[colour][slot];
        Bitboard evicted_path = tables.cuckoo.paths[colour][slot];
        tables.cuckoo.tags[colour][slot] = change;
        tables.cuckoo.paths[colour][slot] = path;
        change = evicted;
        path = evicted_path;
        slot = cuckoo_slot(change, slot == cuckoo_slot(change, false));
    }
}

static void init_cuckoo(int piece) {
    const Key *keys = &tables.zobrist[make_psq(piece, 0)];
    for (int from = 0; from < 64; from++) {
        for (Bitboard targets = piece_attacks(piece, from, 0) & (square_bit(from) - 1); targets;) {
            int to = pop_lowest_bit(&targets);
            Key change = keys[from] ^ keys[to] ^ tables.zobrist[BLACK_TO_MOVE_KEY];
            cuckoo_insert(piece_colour(piece), repetition_tag(change), tables.between[from][to]);
        }
    }
}

void tables_init(RandomFill *fill) {
    for (int square = 0; square < 64; square++) {
        init_leapers(square);
        for (LineKind kind = LINE_RANK; kind < LINE_KINDS; kind++) init_line(square, kind);
    }
    for (int place = 0; place < 8; place++)
        for (unsigned inner = 0; inner < 64; inner++) init_sliders(place, inner);
    init_zobrist(fill);
    tables.cuckoo = (CuckooTable){0};
    for (int colour = WHITE; colour <= BLACK; colour++)
        for (int type = KNIGHT; type <= KING; type++) init_cuckoo(make_piece(colour, type));
}
