#include "base/mapping.h"

#include <errno.h>
#include <signal.h>
#include <stdlib.h>
#include <sys/mman.h>

/* The signal handler walks this list without a lock, so entries are reused and never freed. */
static struct jr_mapping *_Atomic mappings;
static struct sigaction earlier_action;

bool jr_mapping_blank(const struct jr_mapping *mapping)
{
    return mmap(mapping->start, mapping->size, PROT_READ | PROT_WRITE,
                MAP_PRIVATE | MAP_ANONYMOUS | MAP_FIXED | MAP_NORESERVE, -1, 0) != MAP_FAILED;
}

static bool absorb_fault(const void *address)
{
    for (const struct jr_mapping *mapping = mappings; mapping != NULL; mapping = mapping->next) {
        const uint8_t *start = mapping->start;
        if (start != NULL && (uintptr_t)address - (uintptr_t)start < mapping->size &&
            jr_mapping_blank(mapping)) {
            mapping->on_fault(mapping->owner);
            return true;
        }
    }
    return false;
}

static void on_bus_error(int number, siginfo_t *info, void *context)
{
    const int interrupted_errno = errno;
    const bool is_absorbed = info->si_code > 0 && absorb_fault(info->si_addr);
    errno = interrupted_errno;
    if (is_absorbed)
        return;
    if (earlier_action.sa_handler == SIG_DFL || earlier_action.sa_handler == SIG_IGN) {
        (void)sigaction(number, &earlier_action, NULL);
        /* A fault comes again by itself, but a signal that was sent does not. */
        if (info->si_code <= 0)
            (void)raise(number);
    } else if ((earlier_action.sa_flags & SA_SIGINFO) != 0) {
        earlier_action.sa_sigaction(number, info, context);
    } else {
        earlier_action.sa_handler(number);
    }
}

void jr_mappings_guard(void)
{
    static atomic_bool is_guarded;
    if (atomic_exchange(&is_guarded, true) || sigaction(SIGBUS, NULL, &earlier_action) != 0)
        return;
    struct sigaction action = earlier_action;
    action.sa_sigaction = on_bus_error;
    /* An owner that is told of one fault may run into another. */
    action.sa_flags |= SA_SIGINFO | SA_NODEFER;
    sigdelset(&action.sa_mask, SIGBUS);
    (void)sigaction(SIGBUS, &action, NULL);
}

static struct jr_mapping *take_entry(void)
{
    for (struct jr_mapping *mapping = mappings; mapping != NULL; mapping = mapping->next)
        if (!mapping->is_in_use && !atomic_exchange(&mapping->is_in_use, true))
            return mapping;
    struct jr_mapping *mapping = calloc(1, sizeof *mapping);
    if (mapping == NULL)
        return NULL;
    mapping->is_in_use = true;
    mapping->next = mappings;
    while (!atomic_compare_exchange_weak(&mappings, &mapping->next, mapping))
        continue;
    return mapping;
}

struct jr_mapping *jr_mapping_open(int descriptor, uint64_t offset, size_t size, int protection,
                                   jr_fault_handler *on_fault, void *owner)
{
    struct jr_mapping *mapping = take_entry();
    if (mapping == NULL)
        return NULL;
    uint8_t *start = mmap(NULL, size, protection, MAP_SHARED, descriptor, (off_t)offset);
    if (start == MAP_FAILED) {
        mapping->is_in_use = false;
        return NULL;
    }
    mapping->size = size;
    mapping->on_fault = on_fault;
    mapping->owner = owner;
    mapping->start = start;
    return mapping;
}

void jr_mapping_close(struct jr_mapping *mapping)
{
    (void)munmap(atomic_exchange(&mapping->start, NULL), mapping->size);
    mapping->is_in_use = false;
}
