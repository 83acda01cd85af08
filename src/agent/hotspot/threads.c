#include "agent/hotspot/threads.h"

#include "agent/hotspot/structs.h"

#include <pthread.h>

static struct {
    ptrdiff_t state, os_thread, os_id;
} at;

static void find_offsets(void)
{
    at.state = jr_hotspot_offset("JavaThread", "_thread_state");
    at.os_thread = jr_hotspot_thread_offset("_osthread");
    at.os_id = jr_hotspot_offset("OSThread", "_thread_id");
}

bool jr_hotspot_knows_threads(void)
{
    static pthread_once_t once = PTHREAD_ONCE_INIT;
    (void)pthread_once(&once, find_offsets);
    return at.state >= 0 && at.os_thread >= 0 && at.os_id >= 0;
}

int32_t jr_hotspot_state_of(const uint8_t *vm_thread)
{
    return __atomic_load_n((const int32_t *)(vm_thread + at.state), __ATOMIC_RELAXED);
}

uint32_t jr_hotspot_os_id(const uint8_t *vm_thread)
{
    const uint8_t *os_thread = jr_hotspot_pointer(vm_thread, at.os_thread);
    return os_thread != NULL ? *(const uint32_t *)(os_thread + at.os_id) : 0;
}
