#include "tools/record/snapshots.h"

#include "base/strings.h"
#include "explain/explain.h"
#include "tools/common/command.h"
#include "tools/record/jvms.h"
#include "tools/record/merging.h"
#include "trace/raw/status.h"

#include <stdio.h>
#include <stdlib.h>
#include <unistd.h>

#define TRACE_SUFFIX ".rst"

/* An agent whose files jrastro-record opened cannot reach the directory, and only asks. */
static void take_wanted(struct snapshots *snapshots)
{
    const char *raw = snapshots->session->raw;
    jvm_folders jvms = {0};
    uint64_t wanted = 0;
    (void)jvms_find(&jvms, raw, &(struct jr_error){0});
    for (size_t i = 0; i < jvms.count; i++) {
        struct jr_raw_status status;
        if (jr_status_read(jvms.items[i], &status, &(struct jr_error){0}))
            wanted += status.wanted_snapshots;
    }
    jvms_free(&jvms);
    const int claim = wanted > snapshots->wanted ? jr_snapshot_claim(raw, JR_SECOND) : -1;
    if (claim < 0)
        return;
    snapshots->wanted = wanted;
    if (!jr_snapshot_take(&(struct jr_snapshot){raw, .most_kept = snapshots->most_kept}, claim))
        command_say("warning: %s: cannot save a snapshot: %m; the recording goes on", raw);
    jr_snapshot_hold(raw, 1);
    (void)close(claim);
}

static void say_cause(struct jr_query *query, const struct jr_chosen *chosen, const char *word)
{
    const struct jr_execution *slowest = chosen->ranking.slowest.items;
    struct jr_paths paths = {slowest, .count = 1, .earlier = jr_chosen_history(chosen)};
    struct jr_causes causes = {0};
    if (jr_paths_find(&paths, query->trace, query->selection, query->error) &&
        jr_causes_find(&causes, query->catalogue, &paths, 0, query->error) && causes.count > 0) {
        const struct jr_cause *largest = causes.largest;
        command_say("%s: %s took %s%s; for %s of that:", word, jr_explain_label(query, slowest),
                    slowest->starts_earlier || slowest->ends_later ? "at least " : "",
                    jr_format_time(slowest->duration).text, jr_format_time(largest->duration).text);
        for (size_t i = 0; i < largest->lines.count; i++)
            command_say("  %s", largest->lines.items[i]);
    }
    jr_causes_free(&causes);
    jr_paths_free(&paths);
}

static void explain(struct jr_query *query, const char *word)
{
    struct jr_chosen chosen = {0};
    const size_t deadlocked = query->catalogue->deadlocks.count;
    if (deadlocked > 0)
        command_say("%s: %s in a deadlock; try: jrastro-stat --report deadlocks %s", word,
                    jr_format_counted(deadlocked, "thread").text, word);
    else if (jr_explain_choose(
                 &chosen, &(struct jr_explain_options){JR_CHOOSE_NOTABLE, .glob = "*"}, 1, query))
        say_cause(query, &chosen, word);
    jr_chosen_free(&chosen);
}

static void describe(const char *path)
{
    const struct jr_trace_options source = {&path, .input_count = 1, .rewindable = true};
    struct jr_error error = {0};
    struct jr_selection all = {0};
    struct jr_query query = {0};
    char *word = jr_shell_word(path);
    struct jr_trace *trace = word != NULL ? jr_trace_open(&source, &error) : NULL;
    if (trace != NULL &&
        jr_select(&all, &(struct jr_filter){0}, jr_trace_catalogue(trace), &error) &&
        jr_query_init(&query, trace, &all, &error))
        explain(&query, word);
    if (jr_failed(&error))
        command_say("%s: a snapshot, with no cause to give: %s", path, error.message);
    jr_query_free(&query);
    jr_selection_free(&all);
    jr_trace_close(trace);
    free(word);
}

static void keep_merged(struct snapshots *snapshots, char *path)
{
    jr_file_names *merged = &snapshots->merged;
    if (merged->count == snapshots->most_kept) {
        (void)unlink(merged->items[0]);
        free(merged->items[0]);
        memmove((void *)merged->items, (void *)(merged->items + 1),
                --merged->count * sizeof *merged->items);
    }
    if (!JR_PUSH(*merged, path))
        free(path);
}

/* One that cannot be merged stays raw. */
static void merge(struct snapshots *snapshots, const char *raw)
{
    const char *output = snapshots->session->output;
    const size_t stem =
        strlen(output) - (jr_has_suffix(output, TRACE_SUFFIX) ? strlen(TRACE_SUFFIX) : 0);
    char *path = jr_sprintf("%.*s.%s" TRACE_SUFFIX, (int)stem, output, strrchr(raw, '/') + 1);
    if (path == NULL || !merge_durably(raw, path)) {
        command_say("the snapshot stays in %s", raw);
        free(path);
        return;
    }
    jr_snapshot_remove(raw);
    describe(path);
    keep_merged(snapshots, path);
}

void snapshots_poll(struct snapshots *snapshots)
{
    if (snapshots->most_kept == 0)
        return;
    take_wanted(snapshots);
    jr_file_names all = jr_snapshots_list(snapshots->session->raw);
    for (size_t i = 0; i < all.count; i++) {
        if (strcmp(all.items[i], snapshots->latest) <= 0)
            continue;
        (void)snprintf(snapshots->latest, sizeof snapshots->latest, "%s", all.items[i]);
        if (snapshots->session->merges)
            merge(snapshots, all.items[i]);
        else
            describe(all.items[i]);
    }
    jr_file_names_free(&all);
}

void snapshots_finish(struct snapshots *snapshots)
{
    snapshots_poll(snapshots);
    jr_file_names_free(&snapshots->merged);
    if (snapshots->session->merges)
        jr_snapshots_tidy(snapshots->session->raw);
}
