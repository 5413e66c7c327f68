#include "engine/hybrid/backend.h"

#include "engine/search/team.h"

bool backend_settle(Backend *backend, int64_t patience, Error *error) {
    if (!backend->active) return true;
    mail_store(&backend->mailbox->posted, MAIL_STOP);
    do {
        if (!backend->poll(backend, error)) return false;
    } while (backend->active && backend->silence < patience);
    return true;
}
