#include "engine/support/memory.h"

#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>

enum { LINE_PAIR = 128, HUGE_PAGE = 2 << 20 };

void *allocate_zeroed(size_t size) {
    size_t alignment = size >= HUGE_PAGE ? HUGE_PAGE : LINE_PAIR;
    void *memory = NULL;
    if (posix_memalign(&memory, alignment, size) != 0) return NULL;
#ifdef MADV_HUGEPAGE
    /* Random probes of a large table would otherwise miss the TLB every time. It is only advice. */
    if (size >= HUGE_PAGE) madvise(memory, size, MADV_HUGEPAGE);
#endif
    return memset(memory, 0, size);
}
