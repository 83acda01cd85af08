/*
 * Which class's initialisation a blocked thread is waiting for. JVMTI shows such a thread as
 * runnable, and HotSpot does not export where it notes the class. So the class is found among the
 * words that the thread holds: it is the one that another thread is initialising.
 */
#ifndef JR_AGENT_HOTSPOT_CLASS_WAITS_H
#define JR_AGENT_HOTSPOT_CLASS_WAITS_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

enum {
    JR_MOST_HELD_WORDS = 1024
};

struct jr_held_words {
    uint64_t words[JR_MOST_HELD_WORDS];
    size_t count;
};

/* The rest needs this to be true. */
bool jr_class_waits_are_readable(void);

/* For a jr_thread_visitor: copies the words that may be the class, the likeliest first. */
void jr_class_wait_copy_words(const uint8_t *vm_thread, int32_t jdk_version,
                              struct jr_held_words *held);
/* The JavaThread that is initialising the class at this address. Zero for any other address. */
uint64_t jr_class_initialiser(uint64_t class);
/* Such as java/util/Map$Entry, for the caller to free. NULL on failure. */
char *jr_class_internal_name(uint64_t class);

#endif
