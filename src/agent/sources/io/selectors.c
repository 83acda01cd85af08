#include "agent/sources/io/selectors.h"

#include "agent/sources/io/arrivals.h"
#include "agent/stacks/stacks.h"
#include "agent/writer/clock.h"

#include <errno.h>

struct jr_operation jr_selector_begin(bool may_wait)
{
    return may_wait ? jr_operation_named(JR_IO_SOCKET, JR_IO_POLL, NULL) : (struct jr_operation){0};
}

/* Says in `end` why this descriptor is ready, unless it has the reason of an earlier one. */
static void see_event(const struct jr_io_context *context, const struct jr_open_file *selector,
                      struct epoll_event event, uint64_t now, struct jr_event *end)
{
    const int number = event.data.fd;
    struct jr_open_file *file = jr_descriptors_get(&context->io->descriptors, number);
    if (file == NULL)
        return;
    const bool is_readable = (event.events & EPOLLIN) != 0;
    const struct jr_description description =
        jr_descriptors_describe(&context->io->descriptors, file, number, is_readable);
    if (description.type == JR_FILE_TCP && is_readable)
        jr_arrivals_see_ready(selector, file, now);
    if (end->io_end.ended_by != JR_POLL_UNKNOWN)
        return;
    end->io_end.channel = jr_wakeup_channel(file, description, number);
    if (end->io_end.channel != 0) {
        end->io_end.ended_by = JR_POLL_WAKEUP;
    } else if (description.type == JR_FILE_TIMERFD) {
        end->io_end.ended_by = JR_POLL_TIMEOUT;
    } else if (jr_is_socket(description)) {
        end->io_end.ended_by = JR_POLL_SOCKET;
        end->io_end.channel = description.type == JR_FILE_TCP ? file->inode : 0;
    }
}

/* The kernel lists the events in the order in which they came, so the first ended the wait. */
int jr_selector_end(const struct jr_operation *operation, int set, const struct epoll_event *events,
                    int ready)
{
    const struct jr_io_context context = jr_io_context();
    struct jr_event end = {.kind = JR_EVENT_IO_END};
    if (ready < 0)
        end.io_end.result = context.error == EINTR ? JR_IO_UNFINISHED : JR_IO_FAILED;
    else if (ready == 0)
        end.io_end.ended_by = JR_POLL_TIMEOUT;
    struct jr_open_file *selector = jr_io_file(&context, set);
    if (selector != NULL) {
        const uint64_t now = jr_clock_ticks();
        jr_arrivals_see_selector(context.io, selector, now);
        for (int i = 0; i < ready; i++)
            see_event(&context, selector, events[i], now, &end);
    }
    if (context.thread != NULL)
        jr_arrivals_forget(context.thread);
    if (jr_operation_is_recorded(operation)) {
        jr_stack_write_wait(operation->thread);
        jr_emit(operation->thread, &end);
    }
    errno = context.error;
    return ready;
}
