/* What a raw directory lacks: the times that its streams do not cover, and what is damaged. */
#ifndef JR_TRACE_RAW_LOSSES_H
#define JR_TRACE_RAW_LOSSES_H

#include "trace/raw/directory.h"

/*
 * Appends a LOSS for each stream that begins after its JVM or ends before it, and sets the JVM's
 * `partial_tail_ns`. The streams' numbers follow `first_stream`. False when out of memory.
 */
bool jr_list_losses(const struct jr_raw_directory *directory, uint32_t first_stream,
                    struct jr_jvm *jvm, jr_events *losses);

/* Once its files have been read to their ends, adds what they skipped or lacked to the catalogue.
 */
void jr_report_damage(const struct jr_raw_directory *directory, struct jr_catalogue *catalogue,
                      struct jr_error *damage);

#endif
