/* Which thread is on a CPU or a carrier, which waits for one, and so each thread's activity. */
#ifndef JR_TRACE_RESOLVE_SCHEDULING_H
#define JR_TRACE_RESOLVE_SCHEDULING_H

#include "trace/resolve/stage.h"

/* The first pass gives this the calls, whose gaps show where a thread may have lacked a CPU. */
void jr_scheduling_see_calls(const struct resolved_thread *thread, const struct jr_call *calls,
                             size_t count);
/*
 * From now on a safepoint stops the JVM's threads, which then have this activity; or none does, if
 * that is JR_ACTIVITY_RUNNING. Until it is reached, some threads still run.
 */
void jr_scheduling_stop(struct jr_resolver *resolver, const struct resolved_jvm *jvm,
                        enum jr_activity activity, bool is_reached);
/* The thread, or the virtual thread that it carries, waits for memory until then. */
void jr_scheduling_stall(struct jr_resolver *resolver, struct resolved_thread *thread,
                         uint64_t until);
/* The time for which the thread has had the activity cpu. The first pass does not know it. */
uint64_t jr_cpu_time_of(const struct jr_resolver *resolver, const struct resolved_thread *thread);
/* When a virtual thread began to wait for the carrier that it mounted last. */
uint64_t jr_awaited_carrier_since(const struct resolved_thread *thread);

#endif
