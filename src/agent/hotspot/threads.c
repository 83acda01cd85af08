#include "agent/hotspot/threads.h"

#include "agent/hotspot/structs.h"

#include <pthread.h>
#include <unistd.h>

static struct {
    ptrdiff_t state, os_thread, os_id, stack_base, stack_size;
    ptrdiff_t allocated, buffer, buffer_start, buffer_top;
} at;

static size_t guard_bytes;

/* JDK 8 counts these in the machine's pages. Later JDKs count in 4 KiB, which comes to no more. */
static size_t size_of_zone(const char *flag)
{
    const intptr_t *pages = jr_hotspot_flag(flag);
    return pages != NULL ? (size_t)*pages * (size_t)getpagesize() : 0;
}

static void find_offsets(void)
{
    at.stack_base = jr_hotspot_thread_offset("_stack_base");
    at.stack_size = jr_hotspot_thread_offset("_stack_size");
    at.allocated = jr_hotspot_thread_offset("_allocated_bytes");
    at.buffer = jr_hotspot_thread_offset("_tlab");
    at.buffer_start = jr_hotspot_offset("ThreadLocalAllocBuffer", "_start");
    at.buffer_top = jr_hotspot_offset("ThreadLocalAllocBuffer", "_top");
    guard_bytes = size_of_zone("StackRedPages") + size_of_zone("StackYellowPages") +
                  size_of_zone("StackReservedPages");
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

size_t jr_hotspot_stack_room(const uint8_t *vm_thread)
{
    if (!jr_hotspot_knows_threads() || at.stack_base < 0 || at.stack_size < 0)
        return SIZE_MAX;
    const uint64_t size = jr_hotspot_word(vm_thread, at.stack_size);
    const uint64_t left =
        (uintptr_t)__builtin_frame_address(0) - (jr_hotspot_word(vm_thread, at.stack_base) - size);
    if (left > size)
        return SIZE_MAX;
    return left > guard_bytes ? left - guard_bytes : 0;
}

/* A collection may retire the thread's buffer meanwhile, which adds it to the count. */
int64_t jr_hotspot_allocated_bytes(const uint8_t *vm_thread)
{
    if (!jr_hotspot_knows_threads() || vm_thread == NULL ||
        (at.allocated | at.buffer | at.buffer_start | at.buffer_top) < 0)
        return -1;
    const uint64_t retired = jr_hotspot_word(vm_thread, at.allocated);
    const uint64_t top = jr_hotspot_word(vm_thread, at.buffer + at.buffer_top);
    const uint64_t start = jr_hotspot_word(vm_thread, at.buffer + at.buffer_start);
    return (int64_t)(retired + (start != 0 && top > start ? top - start : 0));
}
