/* Sync files. Whatever one is accepted must keep each host's time running forward. */
#include "tests/fuzz/consume.h"
#include "trace/clocks/sync.h"

#include <stdlib.h>

int LLVMFuzzerTestOneInput(const uint8_t *bytes, size_t size)
{
    static const char *const hosts[] = {"a", "b", "B", ""};
    struct jr_sync sync = {0};
    fuzz_write("sync.txt", bytes, size);
    const bool accepted = jr_sync_read(&sync, "sync.txt", &(struct jr_error){0});
    for (size_t i = 0; accepted && i < JR_COUNT(hosts); i++) {
        const struct jr_correction *correction = jr_sync_find(&sync, hosts[i]);
        if (correction != NULL && jr_correct(correction, 0) >= jr_correct(correction, JR_SECOND))
            abort();
    }
    jr_sync_free(&sync);
    return 0;
}
