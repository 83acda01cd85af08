/*
 * Raw directories. Those that are given one after another share an importer, and so a source, which
 * keeps the memory for hundreds of JVMs as small as that for one.
 */
#include "stages/muxer.h"
#include "trace/import/importer.h"
#include "trace/raw/slicer.h"
#include "trace/raw/status.h"
#include "trace/resolve/resolver.h"

struct raw_importer {
    struct jr_importer importer;
    jr_raw_directories directories;
};

static struct jr_slice_source *open_slicer(struct jr_importer *importer, struct jr_error *error)
{
    return jr_slicer_open(&((struct raw_importer *)importer)->directories,
                          importer->import->catalogue, error);
}

static bool open_messages(struct jr_importer *importer, jr_slice_sources *sources,
                          struct jr_error *error)
{
    return jr_slice_sources_add(sources, open_slicer(importer, error), error);
}

static bool open_slices(struct jr_importer *importer, jr_slice_sources *sources,
                        struct jr_error *error)
{
    const struct jr_trace_import *import = importer->import;
    const struct jr_resolver_input input = {open_slicer(importer, error), importer->first_jvm,
                                            importer->jvm_count};
    return input.slices != NULL &&
           jr_slice_sources_add(
               sources, jr_resolver_open(input, import->catalogue, import->progress, error), error);
}

static void close_importer(struct jr_importer *importer)
{
    jr_directories_free(&((struct raw_importer *)importer)->directories);
}

/* The importer of the latest JVM, if that is raw too, or else a new one. */
static struct raw_importer *choose_importer(struct jr_trace_import *import, struct jr_error *error)
{
    for (size_t i = import->importers.count; i-- > 0;) {
        struct jr_importer *importer = import->importers.items[i];
        if (importer->close == close_importer)
            return (struct raw_importer *)importer;
        if (importer->jvm_count > 0)
            break;
    }
    const struct jr_importer methods = {open_messages, open_slices, .close = close_importer};
    return jr_importer_add(import, methods, sizeof(struct raw_importer), error);
}

static struct jr_jvm_clock timing_of(struct jr_raw_directory *directory)
{
    struct jr_jvm_clock timing = {.path = directory->names.path,
                                  .clock = &directory->clock,
                                  .first_ticks = directory->first_ticks,
                                  .last_ticks = directory->last_ticks};
    for (size_t i = 0; i < directory->streams.count; i++)
        timing.last_ticks = JR_MAX(timing.last_ticks, directory->streams.items[i].last_ticks);
    return timing;
}

bool jr_import_raw(struct jr_trace_import *import, const char *directory, struct jr_error *error)
{
    struct jr_raw_status status;
    if (!jr_status_read(directory, &status, error))
        return false;
    if (jr_map_get(&import->jvm_ids, status.identity.uid) != 0)
        return true;
    struct raw_importer *self = choose_importer(import, error);
    if (self == NULL || !jr_directory_open(&self->directories, directory, &status,
                                           import->catalogue, import->damage, error))
        return false;
    import->catalogue->has_earlier_records |= status.first_ticks != 0;
    /* The earlier directories may have moved. */
    for (uint32_t i = 0; i < self->importer.jvm_count; i++)
        import->clocks.items[self->importer.first_jvm - 1 + i].clock =
            &self->directories.items[i].clock;
    return jr_importer_add_jvm(
        &self->importer, timing_of(&self->directories.items[self->importer.jvm_count]), error);
}
