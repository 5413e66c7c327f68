/* One user's share of a GPU: kernels, memory and events, all freed when it is closed. The GPU does
 * its work in the order of the calls. One thread at a time may use it. */
#pragma once

#include "engine/support/embed.h"
#include "engine/support/error.h"

typedef struct Card Card;
typedef struct CUevent_st *Event;

/* A display resets a card after two seconds of one launch, and stands still until then. So kernels
 * of long work watch the clock, stop after this long, and go on in their next launch. */
enum { SLICE_NANOSECONDS = 40000000 };

/* NULL on failure. */
Card *card_open(int gpu_index, Error *error);

/* Waits for the GPU first. Takes NULL too. */
void card_close(Card *card);

int card_multiprocessors(const Card *card);

/* The major number of its compute capability. */
int card_generation(const Card *card);

/* How much more bulk work may allocate. That leaves room for a desktop, and keeps all that this
 * share holds within `cap_mb`, unless that is zero. */
bool card_spare_bytes(Card *card, int cap_mb, size_t *bytes, Error *error);
bool card_measure_memory(Card *card, size_t *free_bytes, size_t *total_bytes, Error *error);

/* Embeds the fatbin that the build makes of a .cu file, as `name_fatbin`. On Linux it lies in the
 * section where NVIDIA's tools look for kernels. */
#ifdef _WIN32
#define FATBIN_SECTION ".rdata,\"dr\""
#else
#define FATBIN_SECTION ".nv_fatbin,\"a\""
#endif
#define EMBED_FATBIN(name)                                                                         \
    EMBED_IN_SECTION(FATBIN_SECTION, name##_fatbin, FATBIN_FOLDER "/" #name ".fatbin")

typedef struct Kernel {
    struct CUfunc_st *function;
    int block_threads;
    const char *name;
} Kernel;

/* The fatbin is loaded when the first of its kernels is asked for. */
bool card_find_kernel(Card *card, const void *fatbin, const char *name, int block_threads,
                      Kernel *kernel, Error *error);

/* How many of the kernel's blocks the GPU holds at once. */
bool card_resident_blocks(Card *card, const Kernel *kernel, int *blocks, Error *error);

/* `arguments` points to each of the kernel's, in exactly its type. They are copied at once. */
bool card_launch(Card *card, const Kernel *kernel, size_t blocks, void **arguments, Error *error);

/* These three set the pointer at `place`. The GPU's memory is zero by the time that later work
 * runs. Pinned memory is the host's, also zeroed, and the GPU uses it at the same address. */
bool card_allocate(Card *card, void *place, size_t bytes, Error *error);
bool card_allocate_pinned(Card *card, void *place, size_t bytes, Error *error);
bool card_upload(Card *card, void *place, const void *source, size_t bytes, Error *error);

/* Frees the GPU's memory that the pointer at `place` leads to, if any, and sets that to NULL. */
void card_free(Card *card, void *place);

#define CARD_ARRAY(card, place, count, error)                                                      \
    card_allocate(card, place, (size_t)(count) * sizeof **(place), error)
#define PINNED_ARRAY(card, place, count, error)                                                    \
    card_allocate_pinned(card, place, (size_t)(count) * sizeof **(place), error)

/* In either direction, after all earlier work. The host's side is free for use on return. */
bool card_copy(Card *card, void *to, const void *from, size_t bytes, Error *error);

/* These two only queue their work. The host's side of a copy must be pinned. */
bool card_queue_copy(Card *card, void *to, const void *from, size_t bytes, Error *error);
bool card_queue_fill(Card *card, void *to, uint8_t byte, size_t bytes, Error *error);

/* Windows holds queued work back until it is asked about it. Call this before a wait that does not
 * go through the driver, such as one on pinned memory. */
bool card_flush(Card *card, Error *error);

/* Until all work on the GPU is done. */
bool card_finish(Card *card, Error *error);

typedef enum EventKind {
    EVENT_TIMED,
    EVENT_SLEEPING, /* whoever waits for it leaves the processor to others */
} EventKind;

bool card_create_event(Card *card, EventKind kind, Event *event, Error *error);
bool card_record(Card *card, Event event, Error *error);
bool card_has_reached(Card *card, Event event, bool *reached, Error *error);
bool card_await(Card *card, Event event, Error *error);

/* The GPU's time between two events. */
typedef struct Stopwatch {
    Event start, stop;
} Stopwatch;

bool card_create_stopwatch(Card *card, Stopwatch *stopwatch, Error *error);

/* Waits until it has stopped. */
bool card_read_stopwatch(Card *card, const Stopwatch *stopwatch, double *seconds, Error *error);
