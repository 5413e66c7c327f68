if(HAVE_CUDA)
    add_library(rookery_gpu STATIC
        backend.cu device.cu farm.cu perft.cu playout.cu random.cu studies.cu warp_tables.c)
else()
    add_library(rookery_gpu STATIC perft_stub.c playout_stub.c stub.c)
endif()
target_link_libraries(rookery_gpu PUBLIC rookery_engine)

if(HAVE_CUDA AND ROOKERY_TESTS)
    add_executable(playout_bench playout_bench.cu)
    target_link_libraries(playout_bench PRIVATE rookery_gpu)
endif()

if(ROOKERY_TESTS)
    add_subdirectory(testing)
endif()
