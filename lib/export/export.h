/* A trace as a file for other programs. */
#ifndef JR_EXPORT_EXPORT_H
#define JR_EXPORT_EXPORT_H

#include "output/output.h"
#include "replay/replay.h"

/* The options that only some exports take, as bits. */
enum jr_export_option {
    JR_EXPORT_SAMPLES = 1 << 0,
    JR_EXPORT_ACTIVITY = 1 << 1,
    JR_EXPORT_WALL_CLOCK = 1 << 3,
    JR_EXPORT_ALLOC = 1 << 4,
};

struct jr_export_job {
    struct jr_trace *trace;
    const struct jr_trace_options *source;
    struct jr_selection *selection;
    uint32_t options;
    struct jr_output *output;
};

struct jr_export {
    const char *name;
    const char *summary; /* a few words for --help */
    uint32_t options;    /* those that it takes */
    bool rewinds;        /* it reads the trace more than once */
    bool is_binary;
    /* Failures go to the output's error. */
    void (*write)(const struct jr_export_job *job);
};

extern const struct jr_export jr_dump_export, jr_perfetto_export, jr_folded_export, jr_csv_export,
    jr_jfr_export, jr_otlp_export;

#endif
