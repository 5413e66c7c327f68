/* The inside of an Engine, for the files that implement it. */
#pragma once

#include "engine/engine.h"
#include "engine/hash_file.h"
#include "engine/hybrid/hybrid.h"
#include "engine/root/helpers.h"
#include "engine/root/iteration.h"
#include "engine/root/prover.h"
#include "engine/root/ranking.h"
#include "engine/root/saved_roots.h"

/* What keep.c and save_load.c know of the tables. */
typedef struct Keeping {
    bool never_clear, loaded;
    char *unsearched_path; /* of the file that was loaded, until a search adds to it; or NULL */
    bool set_up_anew;      /* since that load */
    bool lost_device;      /* and its table with it, since that load */
} Keeping;

struct Engine {
    Searcher searcher;
    Prover prover;
    Helpers helpers;
    Limits limits;
    Root root;
    Iteration iteration;
    Ranking ranking;
    Effort finished; /* this search's work by the ranking, and by helpers that have stopped */

    EngineConfig config;
    Listener listener;
    SearchParams params, hybrid_params;
    Network *network;
    char network_name[NETWORK_NAME_SIZE]; /* of its file; empty for the embedded one */
    Table table;
    bool host_is_clear;     /* the table and the histories are, which saves going over them again */
    Tablebases *tablebases; /* NULL for none */
    SavedRoots saved_roots;
    Keeping keeping;

    BackendOpen *open_backend;
    Hybrid *hybrid; /* NULL when the CPU searches alone */
    bool device_tried;
    bool device_refused;  /* it was demanded, and could not be opened */
    bool gpu_has_worked;  /* so a game may be under way, and no failure may cost it a move */
    uint64_t silent_gpus; /* by index: those given up while silent, which opening would wait for */
    Error device_failure; /* why there is no device, or empty */
    bool told_of_silence, told_of_contention;
    int64_t device_rests_until; /* by the clock, as other programs keep it busy */
    bool device_searching;
    uint64_t earlier_device_nodes; /* of this search, before the device's present run */
};

void engine_notify(const Engine *engine, const char *text);

/* The device's back end, once that is idle. NULL if there is none, or it fails or stays silent. */
Backend *engine_idle_backend(Engine *engine, int64_t timeout);

/* Closes the tablebases, with a warning, if they have turned out to be damaged. */
void engine_check_tablebases(Engine *engine);

/* Tells the listener, and leaves the search to the CPU from now on. */
void engine_lose_device(Engine *engine, const Error *cause);

/* Tells the listener, the first time, that the CPU goes on without waiting for the device. */
void engine_note_silence(Engine *engine);

/* Leaves a busy device alone for a while, and tells the listener the first time. */
void engine_rest_device(Engine *engine);

/* keep.c: what becomes of the tables' entries as the engine changes. Those that move entries do
 * nothing unless the tables are kept. */

bool tables_are_kept(const Engine *engine);

/* The tables are no longer just what was loaded. */
void keep_forget_file(Engine *engine);

/* For a CPU table that has just replaced `old`. */
void keep_old_table(Engine *engine, const Table *old);

/* For an idle device that is about to be closed, and for one that has just been opened. */
void keep_from_device(Engine *engine);
void keep_on_device(Engine *engine);

/* Loads the file again, if the tables were set up anew between the load and the first search. */
void keep_catch_up(Engine *engine);
