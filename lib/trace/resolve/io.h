/* Gives each I/O operation its end, bytes and stack, and joins a wait to the transfer after it. */
#ifndef JR_TRACE_RESOLVE_IO_H
#define JR_TRACE_RESOLVE_IO_H

#include "trace/resolve/stage.h"

/* A thread's latest operation. The first pass knows only `is_open`. */
struct latest_io {
    bool is_open;
    enum jr_activity activity;
    uint32_t target, frame;
    uint64_t end;
};

static inline const struct latest_io *jr_io_of(const struct resolved_thread *thread)
{
    return (const struct latest_io *)thread->io;
}

#endif
