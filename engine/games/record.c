#include "engine/games/record.h"

#include <errno.h>
#include <string.h>
#include <unistd.h>

static_assert(sizeof(Record) == 32 && __BYTE_ORDER__ == __ORDER_LITTLE_ENDIAN__,
              "records are written as they lie");

enum { FILE_VERSION = 1 };
enum { FLAG_BLACK_TO_MOVE = 1, RESULT_SHIFT = 1, FLAG_IN_CHECK = 8, FLAG_NOISY_MOVE = 16 };

typedef struct FileHeader {
    char magic[8];
    uint32_t version, record_size;
    uint8_t reserved[16];
} FileHeader;

Record make_record(const Position *position, int score, Move move) {
    Record record = {
        .occupied = position_occupied(position),
        .score = (int16_t)score,
        .move = (uint16_t)move_short(move),
        .ply = (uint16_t)(2 * (position->move_number - 1) + position->side),
        .fifty = (uint8_t)min_int(position->fifty, FIFTY_MOVE_PLIES),
        .flags = (uint8_t)((position->side == BLACK ? FLAG_BLACK_TO_MOVE : 0) |
                           (position->checkers ? FLAG_IN_CHECK : 0) |
                           (move_is_quiet(move) ? 0 : FLAG_NOISY_MOVE)),
    };
    Bitboard men = record.occupied;
    for (int i = 0; men; i++)
        record.pieces[i / 2] |= (uint8_t)(position->board[pop_lowest_bit(&men)] << i % 2 * 4);
    return record;
}

void record_set_result(Record *record, GameResult white_result) {
    unsigned result = record->flags & FLAG_BLACK_TO_MOVE ? RESULT_WIN - white_result : white_result;
    record->flags |= (uint8_t)(result << RESULT_SHIFT);
}

/* All or nothing, so that a full disk leaves whole games. The file has no buffer. */
static bool write_through(FILE *file, const void *data, size_t size, Error *error) {
    off_t start = ftello(file);
    if (fwrite(data, 1, size, file) == size) return true;
    const char *cause = strerror(errno);
    bool whole = ftruncate(fileno(file), start) == 0;
    return fail(error, "cannot write the positions: %s%s", cause,
                whole ? "" : "; the last game is cut short");
}

FILE *records_create(const char *path, Error *error) {
    static const FileHeader header = {.magic = {'R', 'O', 'O', 'K', 'D', 'A', 'T', 'A'},
                                      .version = FILE_VERSION,
                                      .record_size = sizeof(Record)};
    FILE *file = fopen(path, "wbx");
    if (!file) {
        fail(error, "cannot create %s: %s", path, strerror(errno));
        return NULL;
    }
    setbuf(file, NULL);
    if (write_through(file, &header, sizeof header, error)) return file;
    fclose(file);
    remove(path);
    return NULL;
}

bool records_append(FILE *file, const Record *records, int count, Error *error) {
    return write_through(file, records, (size_t)count * sizeof *records, error);
}
