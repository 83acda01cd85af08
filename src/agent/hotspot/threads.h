/*
 * Reads a JavaThread. The JVM frees that soon after its thread's end event, so another thread may
 * do this only in a jr_thread_visitor.
 */
#ifndef JR_AGENT_HOTSPOT_THREADS_H
#define JR_AGENT_HOTSPOT_THREADS_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

#define JR_THREADS_UNKNOWN "this JVM does not export the layout of its threads"

/* Some of HotSpot's JavaThreadState. */
enum jr_hotspot_state {
    JR_HOTSPOT_IN_NATIVE = 4,
    JR_HOTSPOT_IN_VM = 6,
    JR_HOTSPOT_IN_JAVA = 8,
    JR_HOTSPOT_BLOCKED = 10,
};

/* The next two need this to be true. */
bool jr_hotspot_knows_threads(void);
int32_t jr_hotspot_state_of(const uint8_t *vm_thread);
/* The kernel's id of the thread; zero if it has none. */
uint32_t jr_hotspot_os_id(const uint8_t *vm_thread);
/*
 * For the thread itself: the bytes of its native stack that are left above the JVM's guard pages.
 * SIZE_MAX if that is unknown, or it runs on some other stack. It needs no earlier call.
 */
size_t jr_hotspot_stack_room(const uint8_t *vm_thread);
/* For the thread itself: the bytes of heap that it has allocated, or -1 if that is unknown. */
int64_t jr_hotspot_allocated_bytes(const uint8_t *vm_thread);

#endif
