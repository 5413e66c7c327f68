add_subdirectory(support)

add_library(rookery_board STATIC
    board/fen.c board/game.c board/movegen.c board/notation.c board/position.c
    board/record_io.c board/tables.c)
target_link_libraries(rookery_board PUBLIC rookery_support)

set(ROOKERY_NETWORK ${CMAKE_CURRENT_SOURCE_DIR}/eval/default.nnue CACHE FILEPATH
    "The network to embed in the program")
set_source_files_properties(eval/network.c PROPERTIES
    COMPILE_DEFINITIONS EMBEDDED_NETWORK="${ROOKERY_NETWORK}" OBJECT_DEPENDS ${ROOKERY_NETWORK})

set(histories ${CMAKE_CURRENT_SOURCE_DIR}/search/starting_histories.bin)
set_source_files_properties(search/starting_histories.c PROPERTIES
    COMPILE_DEFINITIONS STARTING_HISTORIES="${histories}" OBJECT_DEPENDS ${histories})

add_library(rookery_engine STATIC
    engine.c hash_file.c keep.c save_load.c think.c transfer.c
    batch/analysis.c batch/balancer.c batch/group.c batch/queue.c batch/reports.c
    batch/threads.c
    eval/accumulator.c eval/kernels.c eval/kernels_portable.c eval/network.c
    eval/teacher.c eval/win_rate.c
    games/arena.c games/duel.c games/elo.c games/openings.c games/pairs.c games/tuning.c
    hybrid/channel.c hybrid/contention.c hybrid/device_table.c hybrid/host_jobs.c
    hybrid/host_scheduler.c hybrid/hybrid.c hybrid/pv_iteration.c hybrid/pv_stack.c hybrid/sim.c
    hybrid/splitter.c
    root/helpers.c root/iteration.c root/prover.c root/ranking.c root/root.c
    root/root_search.c root/saved_roots.c root/strength_limit.c root/time_plan.c root/vote.c
    search/cpu/board.c search/cpu/host_table.c search/cpu/searcher.c search/cpu/table_merge.c
    search/params.c search/starting_histories.c
    training/exploration.c training/writer.c)
target_link_libraries(rookery_engine PUBLIC rookery_board Zlib m)

# Only a form's own file may use its instructions: eval/kernels.c asks the processor first.
function(add_kernels form)
    target_sources(rookery_engine PRIVATE eval/kernels_${form}.c)
    set_source_files_properties(eval/kernels_${form}.c PROPERTIES
        COMPILE_OPTIONS "-funroll-loops;${ARGN}")
endfunction()
if(CMAKE_SYSTEM_PROCESSOR STREQUAL "x86_64")
    add_kernels(avx2 -mavx2)
    add_kernels(avx512 -mavx512bw -mavx512vnni)
elseif(CMAKE_SYSTEM_PROCESSOR STREQUAL "aarch64")
    add_kernels(neon)
    add_kernels(dotprod -march=armv8.2-a+dotprod)
endif()

option(ROOKERY_SYZYGY "Read Syzygy tablebases" ON)
if(ROOKERY_SYZYGY)
    target_sources(rookery_engine PRIVATE
        endgame/table.c endgame/table_file.c endgame/table_index.c endgame/tablebases.c)
else()
    target_sources(rookery_engine PRIVATE endgame/tablebases_stub.c)
endif()

add_executable(learn_histories EXCLUDE_FROM_ALL training/learn_histories.c)
target_link_libraries(learn_histories PRIVATE rookery_engine)
