#include "agent/sources/io/transfer.h"

#include "agent/sources/io/arrivals.h"
#include "agent/sources/io/selectors.h"
#include "agent/sources/io/sums.h"
#include "agent/stacks/stacks.h"
#include "agent/writer/clock.h"

#include <errno.h>

/* Data that lay in a socket for less than this held nothing up. */
#define SHORTEST_WAIT_NS (100 * JR_MICROSECOND)

enum {
    /* One that cannot wait is rarely slow but for want of a CPU, which needs no stack. */
    LONGEST_QUICK_MS = 20
};

/* What the end of a transfer has learnt. */
struct outcome {
    enum jr_io_result result;
    uint64_t bytes;
    uint64_t end; /* in ticks */
    /* Whether its offset in the connection was right. */
    bool is_sure;
    uint64_t waited_ns;
};

static bool is_write(const struct jr_transfer *transfer)
{
    return transfer->operation.what == JR_IO_WRITE;
}

static struct jr_event start_of(const struct jr_transfer *transfer)
{
    return jr_operation_event(transfer->operation.what, jr_io_kind_of(transfer->description),
                              transfer->description.target);
}

/* With no route, a write is only counted among those that have no arrow. */
static struct jr_event mark_of_write(const struct jr_transfer *transfer, bool is_sure,
                                     bool is_withdrawn)
{
    const uint64_t route = is_sure ? transfer->direction->route : 0;
    return (struct jr_event){.kind = JR_EVENT_SOCKET_WRITE,
                             .socket_write = {route, transfer->file->inode,
                                              route != 0 ? transfer->tcp.offset : 0, is_withdrawn}};
}

static void count_tcp_bytes(struct jr_transfer *transfer, int flags)
{
    struct jr_open_file *file = transfer->file;
    struct jr_tcp_direction *direction = is_write(transfer) ? &file->writing : &file->reading;
    /* The peer may or may not count an urgent byte. */
    if ((flags & MSG_OOB) != 0)
        direction->route = 0;
    if ((flags & MSG_PEEK) != 0)
        return;
    transfer->direction = direction;
    transfer->tcp = jr_tcp_begin(direction, transfer->number, is_write(transfer));
}

/* A transfer that answers the other end is no part of a burst. */
static bool turns_round(const struct jr_transfer *transfer)
{
    if (!jr_is_socket(transfer->description) || transfer->file->last_wrote == is_write(transfer))
        return false;
    atomic_store_explicit(&transfer->file->last_wrote, is_write(transfer), memory_order_relaxed);
    return true;
}

static bool may_wait(const struct jr_transfer *transfer)
{
    return transfer->description.type == JR_FILE_PLAIN || !transfer->file->is_nonblocking;
}

static void record_start(const struct jr_io_context *context, struct jr_transfer *transfer)
{
    struct jr_java_thread *thread = context->thread;
    const bool may_be_summed = thread->recording->options.light && !turns_round(transfer);
    transfer->operation.thread = thread;
    if (may_be_summed || !may_wait(transfer))
        transfer->start = jr_clock_ticks();
    if (may_be_summed)
        transfer->sum = jr_sum_join(thread, transfer->number, transfer->description,
                                    transfer->operation.what, transfer->start);
    if (!may_wait(transfer))
        return;
    if (transfer->sum != NULL) {
        const struct jr_event start = start_of(transfer);
        jr_stack_follow_wait(thread, &start);
        return;
    }
    transfer->start = 0;
    (void)jr_operation_begin(context, jr_io_kind_of(transfer->description),
                             transfer->operation.what, transfer->description.target);
    if (transfer->direction != NULL && is_write(transfer)) {
        const struct jr_event mark =
            mark_of_write(transfer, transfer->tcp.offset != JR_NO_OFFSET, false);
        jr_emit(thread, &mark);
    }
}

static void begin(const struct jr_io_context *context, struct jr_transfer *transfer,
                  struct jr_message message)
{
    struct jr_descriptors *descriptors = &context->io->descriptors;
    struct jr_description *description = &transfer->description;
    *description = jr_descriptors_describe(descriptors, transfer->file, transfer->number, true);
    if (description->type == JR_FILE_SOCKET && message.to != NULL && message.to_size > 0)
        description->target = jr_target_of_address(descriptors, message.to, message.to_size);
    if (description->type == JR_FILE_TCP)
        count_tcp_bytes(transfer, message.flags);
    if (context->thread == NULL)
        return;
    const uint64_t channel = jr_wakeup_channel(transfer->file, *description, transfer->number);
    if (channel != 0 && is_write(transfer))
        jr_emit(context->thread, &(struct jr_event){.kind = JR_EVENT_WAKEUP, .wakeup = {channel}});
    if (jr_carries_data(*description))
        record_start(context, transfer);
}

void jr_transfer_begin(struct jr_transfer *transfer, int number, enum jr_io_operation what,
                       struct jr_message message)
{
    const struct jr_io_context context = jr_io_context();
    *transfer = (struct jr_transfer){
        .operation = {.what = what, .awaited = -1}, number, jr_io_file(&context, number)};
    if (transfer->file != NULL)
        begin(&context, transfer, message);
    errno = context.error;
}

/* Keeps the thread's last read up to date, and returns how long its data had waited. */
static uint64_t follow_arrival(const struct jr_transfer *transfer, const struct outcome *outcome)
{
    const struct jr_io *io = jr_io_of(transfer->operation.thread);
    struct jr_arrival *last = &jr_thread_io_of(transfer->operation.thread)->last_read;
    if (is_write(transfer) && last->file != transfer->file)
        last->file = NULL;
    if (is_write(transfer) || outcome->bytes == 0)
        return 0;
    *last = jr_arrivals_see_read(io, transfer->file, transfer->number, outcome->end);
    const uint64_t waited_ns = jr_io_nanoseconds(io, last->read_at - last->arrived_at);
    return waited_ns >= SHORTEST_WAIT_NS ? waited_ns : 0;
}

static bool is_quick(const struct jr_transfer *transfer, const struct outcome *outcome)
{
    return outcome->end - transfer->start < jr_io_of(transfer->operation.thread)->ticks_per_ms *
                                                (may_wait(transfer) ? 1 : LONGEST_QUICK_MS);
}

/* False if the transfer does not fit one record, which cannot reach back into an earlier block. */
static bool write_in_one_record(const struct jr_transfer *transfer, const struct outcome *outcome)
{
    if (!outcome->is_sure || outcome->bytes == 0 || transfer->direction->route == 0 ||
        !is_quick(transfer, outcome) || !jr_stream_has_room(jr_self.stream))
        return false;
    const uint32_t connection = jr_descriptors_connection(
        &jr_io_of(transfer->operation.thread)->descriptors, transfer->file, transfer->description);
    if (connection != 0)
        jr_stream_put_at(
            jr_self.stream,
            &(struct jr_event){.kind = is_write(transfer) ? JR_EVENT_SENT : JR_EVENT_RECEIVED,
                               .received = {connection, outcome->end - transfer->start,
                                            transfer->tcp.offset, outcome->bytes,
                                            outcome->waited_ns / JR_MICROSECOND}},
            outcome->end);
    return connection != 0;
}

/* The thread has written nothing since the start, so its stream can still take that time. */
static void write_start_late(const struct jr_transfer *transfer, const struct outcome *outcome)
{
    jr_stream_put_at(jr_self.stream,
                     &(struct jr_event){.kind = JR_EVENT_IO_BEGIN,
                                        .io_begin = {transfer->operation.what,
                                                     jr_io_kind_of(transfer->description),
                                                     transfer->description.target}},
                     transfer->start);
    if (transfer->direction != NULL && is_write(transfer) && outcome->bytes > 0) {
        const struct jr_event mark = mark_of_write(transfer, outcome->is_sure, false);
        jr_stream_put_at(jr_self.stream, &mark, transfer->start);
    }
    const uint32_t frame = may_wait(transfer) || is_quick(transfer, outcome)
                               ? 0
                               : jr_stack_take(jr_vm_jni(), transfer->operation.thread);
    if (frame != 0)
        jr_emit(transfer->operation.thread,
                &(struct jr_event){.kind = JR_EVENT_WAIT_STACK, .wait_stack = {frame}});
}

/* Takes back the mark of a write that sent nothing, or whose offset proved to be in doubt. */
static void correct_mark(const struct jr_transfer *transfer, const struct outcome *outcome)
{
    if (outcome->bytes > 0 && outcome->is_sure)
        return;
    struct jr_event mark = mark_of_write(transfer, transfer->tcp.offset != JR_NO_OFFSET, true);
    jr_emit(transfer->operation.thread, &mark);
    mark = mark_of_write(transfer, false, false);
    if (outcome->bytes > 0)
        jr_emit(transfer->operation.thread, &mark);
}

static void write_end(const struct jr_transfer *transfer, const struct outcome *outcome)
{
    if (transfer->direction != NULL && !is_write(transfer) && outcome->bytes > 0) {
        const uint64_t route = outcome->is_sure ? transfer->direction->route : 0;
        jr_emit(transfer->operation.thread,
                &(struct jr_event){.kind = JR_EVENT_SOCKET_READ,
                                   .socket_read = {route, transfer->file->inode,
                                                   route != 0 ? transfer->tcp.offset : 0,
                                                   outcome->bytes, outcome->waited_ns}});
    }
    jr_operation_end(&transfer->operation, outcome->result, outcome->bytes);
}

static void record_end(const struct jr_transfer *transfer, struct outcome *outcome)
{
    struct jr_java_thread *thread = transfer->operation.thread;
    if (transfer->start != 0 || transfer->direction != NULL)
        outcome->end = jr_clock_ticks();
    if (transfer->direction != NULL)
        outcome->waited_ns = follow_arrival(transfer, outcome);
    const enum jr_sum_outcome summing =
        transfer->sum != NULL ? jr_sum_leave(jr_io_of(thread), transfer->sum, outcome->result,
                                             outcome->bytes, outcome->end)
                              : JR_SUM_REFUSED;
    if (transfer->start == 0) {
        if (transfer->direction != NULL && is_write(transfer))
            correct_mark(transfer, outcome);
    } else if (summing != JR_SUM_ANNOUNCED) {
        if (summing == JR_SUMMED || outcome->result == JR_IO_WOULD_BLOCK ||
            write_in_one_record(transfer, outcome)) {
            if (transfer->sum != NULL && may_wait(transfer))
                jr_stack_forget_wait(thread);
            return;
        }
        write_start_late(transfer, outcome);
    }
    write_end(transfer, outcome);
}

void jr_transfer_end(struct jr_transfer *transfer, enum jr_io_result result, uint64_t bytes)
{
    const int error = errno;
    struct outcome outcome = {result, bytes,
                              .is_sure = transfer->direction != NULL &&
                                         jr_tcp_end(transfer->direction, transfer->tcp, bytes)};
    if (jr_operation_is_recorded(&transfer->operation))
        record_end(transfer, &outcome);
    errno = error;
}
