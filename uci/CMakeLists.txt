# Linked statically, so that the program runs with no file beside it.
find_library(JANSSON_LIBRARY libjansson.a REQUIRED)
find_path(JANSSON_INCLUDE_DIR jansson.h REQUIRED)

add_executable(rookery
    command_devices.c
    flags.c
    main.c
    text.c)
target_compile_definitions(rookery PRIVATE ROOKERY_VERSION="${PROJECT_VERSION}")
target_include_directories(rookery SYSTEM PRIVATE ${JANSSON_INCLUDE_DIR})
target_link_libraries(rookery PRIVATE rookery_gpu ${JANSSON_LIBRARY} Threads::Threads m)
set_target_properties(rookery PROPERTIES RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR})
