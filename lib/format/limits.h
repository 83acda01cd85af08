/* What a trace may hold. Writers stay within these, and readers refuse more. */
#ifndef JR_FORMAT_LIMITS_H
#define JR_FORMAT_LIMITS_H

#include <stdint.h>

enum {
    /* What is written. Every earlier version is read too. */
    JR_FORMAT_VERSION = 2,
    /* The feature bits that this release can read. A trace that sets any other is refused. */
    JR_KNOWN_FEATURES = 0,
    /* Bytes of one record's text, and so of a name: the class file format's own limit. */
    JR_MAX_TEXT = 65535,
    JR_MAX_DEPTH = 1 << 22,
    JR_MAX_METHODS = (1 << 24) - 1,
    JR_MAX_NAMES = 1 << 26,
    JR_MAX_THREADS = 1 << 26,
    JR_MAX_LOCKS = 1 << 26,
    JR_MAX_PROBES = 1 << 20,
    JR_MAX_FRAMES = 1 << 26,
    JR_MAX_CONNECTIONS = 1 << 26,
    /* Of one stack. Readers look no further out. */
    JR_MAX_STACK_FRAMES = 512,
    /* Of one call. Readers show no more. */
    JR_MAX_CALL_VALUES = 512,
    JR_MAX_JVMS = 1 << 16,
    /* Bytes of one raw block, and of one decoded section of a merged file. */
    JR_MAX_BLOCK = 16 << 20,
    JR_MAX_SECTION = 16 << 20,
    /* Entries and exits, and events, of one slice of a merged file. */
    JR_MAX_SLICE_CALLS = 1 << 20,
    JR_MAX_SLICE_EVENTS = 1 << 17,
    /* Bytes of all methods' full names together. */
    JR_MAX_LABEL_BYTES = 1 << 29,
    /* Of those of methods, JVMs, probes and locks together: the first, and the second for each. */
    JR_LABEL_ALLOWANCE = 1 << 26,
    JR_MEAN_LABEL_BYTES = 256,
};

/* Nanoseconds from a trace's start: 73 years. */
#define JR_MAX_TIME (UINT64_C(1) << 61)

#endif
