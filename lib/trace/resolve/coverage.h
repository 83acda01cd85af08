/*
 * What time the records cover. A ring, a live copy, a shortage or damage leaves stretches in which
 * some are missing, and no stage may conclude anything from silence there.
 */
#ifndef JR_TRACE_RESOLVE_COVERAGE_H
#define JR_TRACE_RESOLVE_COVERAGE_H

#include "trace/resolve/stage.h"

/* Whether no record of the JVM is missing from `time` until now. */
bool jr_is_whole_since(const struct resolved_jvm *jvm, uint64_t time);
/* For something that any thread could end: the time until which it is known to have gone on. */
uint64_t jr_known_until(const struct jr_resolver *resolver, const struct resolved_jvm *jvm,
                        uint64_t since);
/* Sets the `end` of a thread that is about to end: at a jump in its records, or with its JVM. */
void jr_find_end(struct jr_resolver *resolver, struct resolved_thread *thread, bool has_jump);

#endif
