# In this folder's C++, the searcher behind engine/search/team.h, board.h and moves.h is a warp.
add_compile_definitions(
    "$<$<COMPILE_LANGUAGE:CXX,CUDA>:TEAM_HEADER=\"gpu/warp_team.cuh\">"
    "$<$<COMPILE_LANGUAGE:CXX,CUDA>:BOARD_HEADER=\"gpu/warp_board.cuh\">"
    "$<$<COMPILE_LANGUAGE:CXX,CUDA>:MOVES_HEADER=\"gpu/warp_moves.cuh\">")

if(HAVE_CUDA)
    add_library(rookery_gpu STATIC
        backend.cu batch.cu device.cu random.cu teacher.cu warp_tables.c
        perft/perft.cu playout/playout.cu)
else()
    add_library(rookery_gpu STATIC perft/stub.c playout/stub.c stub.c)
endif()
target_link_libraries(rookery_gpu PUBLIC rookery_engine)

if(HAVE_CUDA AND ROOKERY_TESTS)
    add_executable(playout_bench playout/bench.cu)
    target_link_libraries(playout_bench PRIVATE rookery_gpu)
endif()

if(ROOKERY_TESTS)
    add_subdirectory(testing)
endif()
