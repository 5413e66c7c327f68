# Linked statically, so that the program runs with no file beside it.
find_library(JANSSON_LIBRARY libjansson.a REQUIRED)
find_path(JANSSON_INCLUDE_DIR jansson.h REQUIRED)

# All of the program but `main`, which the fuzzers bring themselves.
add_library(rookery_commands OBJECT
    analysis/columns.c
    analysis/format_csv.c
    analysis/format_epd.c
    analysis/format_jsonl.c
    analysis/format_text.c
    analysis/goal.c
    analysis/input.c
    analysis/lines.c
    analysis/operations.c
    analysis/output.c
    analysis/progress.c
    analysis/reader.c
    analysis/row.c
    analysis/stream.c
    analysis/workforce.c
    bench.c
    bench_device.c
    bench_positions.c
    command_analyse.c
    command_bench.c
    command_devices.c
    command_duel.c
    command_perft.c
    command_perft_output.c
    command_perft_suite.c
    command_playout.c
    command_playout_output.c
    command_selfplay.c
    command_tune.c
    command_uci.c
    console.c
    diagram.c
    engine_setup.c
    flags.c
    games_setup.c
    go.c
    go_arguments.c
    inbox.c
    info.c
    interruption.c
    options.c
    position.c
    text.c)
target_compile_definitions(rookery_commands PRIVATE ROOKERY_VERSION="${PROJECT_VERSION}")
target_include_directories(rookery_commands SYSTEM PRIVATE ${JANSSON_INCLUDE_DIR})
target_link_libraries(rookery_commands PUBLIC
    rookery_playout rookery_perft rookery_gpu rookery_engine ${JANSSON_LIBRARY} Threads::Threads m)

add_executable(rookery main.c)
target_link_libraries(rookery PRIVATE rookery_commands)
set_target_properties(rookery PROPERTIES RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR})
