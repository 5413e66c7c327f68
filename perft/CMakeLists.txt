add_library(rookery_perft STATIC perft.c)
target_link_libraries(rookery_perft PUBLIC rookery_board rookery_gpu Threads::Threads)
