/*
 * The contract between a decoder of unmerged input and the resolver. A source of raw slices
 * promises the following.
 *
 * - Every pass yields the same calls and events in the same order. Events are in time order.
 * - Ids are the catalogue's and are in range. Enumerated values have a word.
 * - Events are of the classes EVENT and STREAM_ONLY. ENTER and EXIT have become calls.
 * - A JVM's threads follow its system thread in the catalogue. The system thread has no calls.
 * - A SWITCH comes before any other thread's first call or event. Its `stream` numbers the stream
 *   that it came from, from 1, or is zero for input that cannot lose a stream.
 * - The text of a STACK is an array of uint32_t, which are method ids.
 * - A LOSS says that records are missing for its duration: those of its `stream`, those of its
 *   thread unless that is the system thread, and any thread's that the source cannot name. It
 *   follows the other events of its instant.
 * - JVM_END comes on each JVM's system thread at the JVM's end, after all else of that instant.
 * - The seek that follows the first pass makes the source's `damage` complete.
 *
 * Nothing else is promised: calls may be unbalanced, and a wait, task or span may lack either end.
 */
#ifndef JR_MODEL_RAW_SLICES_H
#define JR_MODEL_RAW_SLICES_H

#include "model/source.h"

/* No stream holds a definition, so the number of one is free to use. */
enum {
    JR_EVENT_JVM_END = JR_EVENT_JVM_SPAN
};

#endif
