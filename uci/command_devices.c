/* `rookery devices`: what was found, what will be used, and why not. */
#include "gpu/gpu.h"
#include "uci/commands.h"
#include "uci/flags.h"

#include <stdio.h>

int command_devices(int argc, char **argv) {
    CommandLine line = {.name = "devices", .about = "Shows the hardware that was found."};
    parse_command_line(&line, argc, argv);
    Error error;
    int count = gpu_count(&error);
    if (!count) printf("GPU: none (%s)\n", error.text);
    for (int index = 0; index < count; index++) {
        GpuInfo info;
        printf("GPU %d: %s\n", index, gpu_describe(index, &info, &error) ? info.name : error.text);
    }
    return STATUS_DONE;
}
