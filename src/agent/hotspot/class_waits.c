#include "agent/hotspot/class_waits.h"

#include "agent/hotspot/structs.h"
#include "agent/kernel/memory.h"
#include "base/array.h"

#include <stdlib.h>
#include <string.h>

enum {
    /* From this JDK on, the thread's own structure has the class. Before, only its stack does. */
    FIRST_JDK_THAT_NOTES_THE_CLASS = 17,
    /* The frames of the JVM's own code lie within so many words of the last Java frame. */
    STACK_WORDS = 512,
    LOWEST_ADDRESS = 1 << 16,
    ADDRESS_BITS = 48,
};

static struct {
    ptrdiff_t thread_size, anchor, last_java_frame, waiting_monitor;
    ptrdiff_t state, initialiser, name, length, text;
    int32_t being_initialised;
} at;

bool jr_class_waits_are_readable(void)
{
    at.thread_size = jr_hotspot_size("JavaThread");
    at.anchor = jr_hotspot_offset("JavaThread", "_anchor");
    at.last_java_frame = jr_hotspot_offset("JavaFrameAnchor", "_last_Java_sp");
    at.waiting_monitor = jr_hotspot_thread_offset("_current_waiting_monitor");
    at.state = jr_hotspot_offset("InstanceKlass", "_init_state");
    at.initialiser = jr_hotspot_offset("InstanceKlass", "_init_thread");
    at.name = jr_hotspot_offset("Klass", "_name");
    at.length = jr_hotspot_offset("Symbol", "_length");
    at.text = jr_hotspot_offset("Symbol", "_body");
    at.being_initialised = jr_hotspot_constant("InstanceKlass::being_initialized");
    return (at.thread_size | at.anchor | at.last_java_frame | at.waiting_monitor | at.state |
            at.initialiser | at.name | at.length | at.text | at.being_initialised) >= 0 &&
           jr_memory_peek((uintptr_t)&at.thread_size, sizeof at.thread_size) != 0;
}

static void add_word(struct jr_held_words *held, uint64_t word)
{
    if (word % sizeof word == 0 && word >= LOWEST_ADDRESS && word >> ADDRESS_BITS == 0 &&
        held->count < JR_MOST_HELD_WORDS)
        held->words[held->count++] = word;
}

void jr_class_wait_copy_words(const uint8_t *vm_thread, int32_t jdk_version,
                              struct jr_held_words *held)
{
    const ptrdiff_t word = sizeof(uint64_t);
    held->count = 0;
    if (jdk_version >= FIRST_JDK_THAT_NOTES_THE_CLASS) {
        for (ptrdiff_t offset = 0; offset + word <= at.thread_size; offset += word)
            add_word(held, jr_hotspot_word(vm_thread, offset));
        return;
    }
    /* A stack also has words from long ago, so the thread must be waiting on a monitor. */
    const uint8_t *frame = jr_hotspot_pointer(vm_thread, at.anchor + at.last_java_frame);
    if (frame != NULL && jr_hotspot_word(vm_thread, at.waiting_monitor) != 0)
        for (ptrdiff_t i = 1; i <= STACK_WORDS; i++)
            add_word(held, jr_hotspot_word(frame, -i * word));
}

uint64_t jr_class_initialiser(uint64_t class)
{
    return jr_memory_peek(class + (uint64_t)at.state, 1) == (uint64_t)at.being_initialised
               ? jr_memory_peek(class + (uint64_t)at.initialiser, sizeof(uint64_t))
               : 0;
}

char *jr_class_internal_name(uint64_t class)
{
    const uint64_t symbol = jr_memory_peek(class + (uint64_t)at.name, sizeof symbol);
    const size_t length = jr_memory_peek(symbol + (uint64_t)at.length, sizeof(uint16_t));
    char *name = length > 0 ? calloc(length + 1, 1) : NULL;
    for (size_t done = 0; name != NULL && done < length; done += sizeof(uint64_t)) {
        const size_t size = JR_MIN(length - done, sizeof(uint64_t));
        const uint64_t bytes = jr_memory_peek(symbol + (uint64_t)at.text + done, size);
        memcpy(name + done, &bytes, size);
    }
    return name;
}
