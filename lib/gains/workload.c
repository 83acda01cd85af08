#include "gains/workload.h"

size_t jr_count_until(const void *items, size_t count, size_t size, uint64_t time)
{
    size_t low = 0;
    while (low < count) {
        const size_t middle = low + (count - low) / 2;
        if (*(const uint64_t *)((const char *)items + middle * size) <= time)
            low = middle + 1;
        else
            count = middle;
    }
    return low;
}

static void release_load(void *slot)
{
    struct jr_thread_load *load = slot;
    free(load->demands.items);
    free(load->waits.items);
    free(load->tasks.items);
    free(load->arrows.items);
    free(load->reads.items);
    free(load->requests.items);
    free(load);
}

void jr_workload_free(struct jr_workload *workload)
{
    jr_slots_free(&workload->threads, release_load);
    free(workload->calls.items);
    free(workload->holds.items);
    free(workload->is_traced);
    free(workload->probe_ps);
}
