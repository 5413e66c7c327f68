/* The inside of an Engine, for the files that implement it. */
#pragma once

#include "engine/engine.h"
#include "engine/hybrid/hybrid.h"
#include "engine/search/helpers.h"
#include "engine/search/iteration.h"

struct Engine {
    Searcher searcher;
    Helpers helpers;
    Limits limits;
    Root root;
    Iteration iteration;

    EngineConfig config;
    Listener listener;
    SearchParams params;
    Network *network;
    Table table;

    BackendOpen *open_gpu;
    Hybrid *hybrid; /* NULL when the CPU searches alone */
    bool device_tried;
    bool device_lost;     /* it worked at first, so a game may be under way */
    Error device_failure; /* why there is no device, or empty */
    bool device_searched; /* in this search */
    uint64_t lost_device_nodes;
};

/* Tells the listener, and leaves the search to the CPU from now on. */
void engine_lose_device(Engine *engine, const Error *cause);
