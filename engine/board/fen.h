/* Reading and writing FEN, with X-FEN and Shredder-FEN castling rights. */
#pragma once

#include "engine/board/position.h"
#include "engine/support/error.h"

C_LINKAGE_BEGIN

#define START_FEN "rnbqkbnr/pppppppp/8/8/8/8/PPPPPPPP/RNBQKBNR w KQkq - 0 1"
enum { FEN_SIZE = 112 };

/* Reads a whole FEN; fields after the side to move may be missing. Castling rights that the pieces
 * rule out are dropped. Outside Chess960, `KQkq` need king and rook on their usual squares.
 * On failure `message` says why. On success it names what was dropped, or is empty. */
bool fen_parse(const char *text, bool chess960, Position *position, Error *message);

void fen_format(const Position *position, bool chess960, char text[FEN_SIZE]);

C_LINKAGE_END
