#include "uci/support/diagram.h"

#include "engine/board/notation.h"

enum { FIRST_FILE_COLUMN = 4 };

Diagram draw_diagram(const Position *position) {
    Diagram diagram = {{
        "  +-----------------+", //
        "8 | . . . . . . . . |", //
        "7 | . . . . . . . . |", //
        "6 | . . . . . . . . |", //
        "5 | . . . . . . . . |", //
        "4 | . . . . . . . . |", //
        "3 | . . . . . . . . |", //
        "2 | . . . . . . . . |", //
        "1 | . . . . . . . . |", //
        "  +-----------------+", //
        "    a b c d e f g h",
    }};
    for (int square = 0; square < 64; square++)
        diagram.rows[8 - rank_of(square)][FIRST_FILE_COLUMN + 2 * file_of(square)] =
            piece_letter(position->board[square]);
    return diagram;
}
