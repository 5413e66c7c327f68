find_library(JANSSON_LIBRARY libjansson.a REQUIRED)
find_path(JANSSON_INCLUDE_DIR jansson.h REQUIRED)

add_library(rookery_perft STATIC
    checkpoint.c count_text.c cpu.c crew.c devices.c magics.c perft.c plan.c setup.c)
target_include_directories(rookery_perft SYSTEM PRIVATE ${JANSSON_INCLUDE_DIR})
target_link_libraries(rookery_perft
    PUBLIC rookery_board PRIVATE rookery_gpu ${JANSSON_LIBRARY} Threads::Threads m)

add_library(rookery_playout STATIC playout.c playout_cpu.c)
target_link_libraries(rookery_playout PUBLIC rookery_perft PRIVATE rookery_gpu Threads::Threads)
