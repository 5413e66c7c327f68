# The rules of chess, which need nothing else.
add_library(rookery_board STATIC
    board/fen.c board/game.c board/movegen.c board/notation.c board/position.c board/tables.c
    support/error.c support/philox.c)
