/*
 * Shared mappings of files that cannot end the process. Touching a page that the kernel cannot
 * provide raises SIGBUS: the file was shortened, its disk failed, or a copy-on-write file system is
 * full. Once guarded, such a mapping turns into zeros that lead nowhere, and its owner is told.
 */
#ifndef JR_BASE_MAPPING_H
#define JR_BASE_MAPPING_H

#include <stdatomic.h>
#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

/* Runs in a signal handler, on the thread that touched the mapping. */
typedef void jr_fault_handler(void *owner);

struct jr_mapping {
    uint8_t *_Atomic start;
    size_t size;
    jr_fault_handler *on_fault;
    void *owner;
    atomic_bool is_in_use;
    struct jr_mapping *next;
};

/* Installs a handler of SIGBUS, once. Faults elsewhere go on to the handler that was there. */
void jr_mappings_guard(void);

/* `offset` starts a page. NULL, with errno set, on failure. */
struct jr_mapping *jr_mapping_open(int descriptor, uint64_t offset, size_t size, int protection,
                                   jr_fault_handler *on_fault, void *owner);
/* Puts zeros that lead nowhere in the file's place. */
bool jr_mapping_blank(const struct jr_mapping *mapping);
void jr_mapping_close(struct jr_mapping *mapping);

#endif
