#include "trace/import/import.h"

#include "stages/muxer.h"
#include "trace/clocks/hosts.h"
#include "trace/messages/pairing.h"
#include "trace/raw/status.h"

#include <stdlib.h>

static bool add_original(struct jr_trace_import *import, uint64_t uid, struct jr_error *error)
{
    return jr_map_set(&import->originals, uid, true) || jr_fail_memory(error);
}

/* A merged file may hold only a part of a JVM, so an original wins wherever it is given. */
static bool list_originals(struct jr_trace_import *import, const jr_inputs *inputs,
                           struct jr_error *error)
{
    for (size_t i = 0; i < inputs->count && !jr_failed(error); i++) {
        const struct jr_input *input = &inputs->items[i];
        struct jr_raw_status status;
        if (input->kind == JR_INPUT_2006)
            jr_legacy_add(&import->legacy, input->path, i, error);
        else if (input->kind == JR_INPUT_RAW && jr_status_read(input->path, &status, error))
            add_original(import, status.identity.uid, error);
    }
    if (jr_failed(error) || !jr_legacy_group(&import->legacy, error))
        return false;
    for (size_t i = 0; i < import->legacy.jvms.count; i++)
        add_original(import, import->legacy.jvms.items[i].uid, error);
    return !jr_failed(error);
}

static bool add_inputs(struct jr_trace_import *import, const jr_inputs *inputs,
                       struct jr_error *error)
{
    const struct jr_legacy_files *legacy = &import->legacy;
    size_t next_legacy = 0;
    for (size_t i = 0; i < inputs->count && !jr_failed(error); i++) {
        const struct jr_input *input = &inputs->items[i];
        if (input->kind == JR_INPUT_MERGED)
            jr_import_merged(import, input, error);
        else if (input->kind == JR_INPUT_RAW)
            jr_import_raw(import, input->path, error);
        else if (next_legacy < legacy->jvms.count && legacy->jvms.items[next_legacy].position == i)
            jr_import_legacy(import, &legacy->jvms.items[next_legacy++], error);
    }
    if (import->clocks.count == 0 && jr_pass_on(error, import->damage))
        jr_fail(error, JR_ERROR_EMPTY, "%s: empty: it holds no JVM; give another trace",
                jr_input_name(inputs->items));
    return !jr_failed(error);
}

/* NULL if opening any of the sources has failed. */
static struct jr_slice_source *join(jr_slice_sources *sources, struct jr_error *error)
{
    struct jr_slice_source *joined = jr_muxer_open(sources, error);
    if (joined == NULL || !jr_failed(error))
        return joined;
    joined->close(joined);
    return NULL;
}

static struct jr_slice_source *open_messages(void *context, struct jr_error *error)
{
    const struct jr_trace_import *import = context;
    jr_slice_sources sources = {0};
    for (size_t i = 0; i < import->importers.count && !jr_failed(error); i++) {
        struct jr_importer *importer = import->importers.items[i];
        if (importer->open_messages != NULL)
            importer->open_messages(importer, &sources, error);
    }
    return join(&sources, error);
}

static struct jr_slice_source *open_slices(const struct jr_trace_import *import,
                                           struct jr_error *error)
{
    jr_slice_sources sources = {0};
    for (size_t i = 0; i < import->importers.count && !jr_failed(error); i++)
        import->importers.items[i]->open_slices(import->importers.items[i], &sources, error);
    return join(&sources, error);
}

static bool set_clocks(struct jr_trace_import *import, const char *sync_path, uint32_t *unsynced,
                       struct jr_error *error)
{
    struct jr_sync sync = {0};
    for (size_t i = 0; i < import->clocks.count; i++)
        sync.has_unset_clock |=
            import->clocks.items[i].clock->items->wall < JR_YEAR_2001 * JR_SECOND;
    const struct jr_clock_evidence evidence = {sync_path != NULL ? &sync : NULL, open_messages,
                                               import};
    const bool are_set =
        (sync_path == NULL || jr_sync_read(&sync, sync_path, error)) &&
        jr_set_clocks(&import->clocks, import->catalogue, &evidence, unsynced, error);
    jr_sync_free(&sync);
    return are_set;
}

struct jr_slice_source *jr_import_open(struct jr_trace_import *import, const jr_inputs *inputs,
                                       const char *sync_path, uint32_t *unsynced,
                                       struct jr_error *error)
{
    if (!list_originals(import, inputs, error) || !add_inputs(import, inputs, error) ||
        !set_clocks(import, sync_path, unsynced, error))
        return NULL;
    struct jr_slice_source *joined = open_slices(import, error);
    return joined != NULL ? jr_pairing_open(joined, import->catalogue, error) : NULL;
}

void jr_import_flag_damage(const struct jr_trace_import *import)
{
    for (size_t i = 0; i < import->importers.count; i++)
        if (import->importers.items[i]->flag_damage != NULL)
            import->importers.items[i]->flag_damage(import->importers.items[i]);
}

void jr_import_free(struct jr_trace_import *import)
{
    for (size_t i = 0; i < import->importers.count; i++) {
        import->importers.items[i]->close(import->importers.items[i]);
        free(import->importers.items[i]);
    }
    free(import->importers.items);
    free(import->clocks.items);
    jr_map_free(&import->jvm_ids);
    jr_map_free(&import->originals);
    jr_legacy_files_free(&import->legacy);
}
