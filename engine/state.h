/* The inside of an Engine, for the files that implement it. */
#pragma once

#include "engine/engine.h"
#include "engine/hybrid/hybrid.h"
#include "engine/root/helpers.h"
#include "engine/root/iteration.h"
#include "engine/root/prover.h"
#include "engine/root/ranking.h"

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
    SearchParams params;
    Network *network;
    Table table;
    bool host_is_clear;     /* the table and the histories are, which saves going over them again */
    Tablebases *tablebases; /* NULL for none */

    BackendOpen *open_backend;
    Hybrid *hybrid; /* NULL when the CPU searches alone */
    bool device_tried;
    bool device_refused;  /* it was demanded, and could not be opened */
    bool gpu_has_worked;  /* so a game may be under way, and no failure may cost it a move */
    uint64_t silent_gpus; /* by index: those given up while silent, which opening would wait for */
    Error device_failure; /* why there is no device, or empty */
    bool told_of_silence;
    bool device_searching;
    uint64_t earlier_device_nodes; /* of this search, before the device's present run */
};

/* Closes the tablebases, with a warning, if they have turned out to be damaged. */
void engine_check_tablebases(Engine *engine);

/* Tells the listener, and leaves the search to the CPU from now on. */
void engine_lose_device(Engine *engine, const Error *cause);

/* Tells the listener, the first time, that the CPU goes on without waiting for the device. */
void engine_note_silence(Engine *engine);
