/*
 * An importer brings one input into the trace, in two steps. First it adds the input's JVMs to the
 * catalogue. Then, once all clocks are aligned, it opens them as sources of resolved slices.
 */
#ifndef JR_TRACE_IMPORT_IMPORTER_H
#define JR_TRACE_IMPORT_IMPORTER_H

#include "model/source.h"
#include "trace/clocks/align.h"
#include "trace/inputs.h"
#include "trace/legacy/files.h"

/* What all importers add to. */
struct jr_trace_import {
    struct jr_catalogue *catalogue;
    jr_progress *progress; /* or NULL */
    struct jr_error *damage;

    jr_jvm_clocks clocks;
    JR_ARRAY(struct jr_importer *) importers;
    struct jr_map jvm_ids; /* by uid */
    /* The uids of the JVMs that are given unmerged, and so whole. */
    struct jr_map originals;
    struct jr_legacy_files legacy;
    size_t open_files;
};

/* Embed this first in a struct of your own. Sources use the trace's ids and time. */
struct jr_importer {
    /* Adds sources that yield at least the sends and receives, for estimating clocks. May be NULL.
     */
    bool (*open_messages)(struct jr_importer *importer, jr_slice_sources *sources,
                          struct jr_error *error);
    /* Adds the sources of resolved slices. See trace/messages/pairing.h for their first pass. */
    bool (*open_slices)(struct jr_importer *importer, jr_slice_sources *sources,
                        struct jr_error *error);
    /* Flags the JVMs whose input has proved damaged since the first pass. May be NULL. */
    void (*flag_damage)(struct jr_importer *importer);
    /* Comes after its sources are closed. */
    void (*close)(struct jr_importer *importer);
    struct jr_trace_import *import;
    uint32_t first_jvm, jvm_count;
};

/* Makes a struct of `size` bytes that starts with `methods` and is otherwise zero. */
void *jr_importer_add(struct jr_trace_import *import, struct jr_importer methods, size_t size,
                      struct jr_error *error);

/* For each JVM that the importer has put in the catalogue, in order. */
bool jr_importer_add_jvm(struct jr_importer *importer, struct jr_jvm_clock timing,
                         struct jr_error *error);

/* These add only the JVMs that the trace does not have yet. */
bool jr_import_raw(struct jr_trace_import *import, const char *directory, struct jr_error *error);
bool jr_import_merged(struct jr_trace_import *import, const struct jr_input *input,
                      struct jr_error *error);
bool jr_import_legacy(struct jr_trace_import *import, const struct jr_legacy_jvm *jvm,
                      struct jr_error *error);

#endif
