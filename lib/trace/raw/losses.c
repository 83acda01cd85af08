#include "trace/raw/losses.h"

/* A killed JVM's agent was alive so shortly before its last record. */
#define LONGEST_TICK_NS (120 * JR_MILLISECOND)

static bool add_loss(jr_events *losses, const struct jr_jvm *jvm, uint32_t stream, uint64_t from,
                     uint64_t until)
{
    return from >= until || JR_PUSH(*losses, (struct jr_event){.time = from,
                                                               .kind = JR_EVENT_LOSS,
                                                               .thread = jvm->system_thread,
                                                               .loss = {stream, until - from}});
}

bool jr_list_losses(const struct jr_raw_directory *directory, uint32_t first_stream,
                    struct jr_jvm *jvm, jr_events *losses)
{
    /* Streams that were copied while their JVM ran are whole only up to its status. */
    const uint64_t alive =
        JR_MIN(jr_clock_time(&directory->clock, directory->last_ticks), jvm->end);
    if (jvm->ending == JR_ENDING_RUNNING ||
        (jvm->ending == JR_ENDING_KILLED && jvm->end - alive > LONGEST_TICK_NS))
        jvm->partial_tail_ns = jvm->end - alive;

    uint64_t all_begun = (jvm->flaws & JR_FLAW_DAMAGED) != 0 ? jvm->end : jvm->start;
    bool fits = true;
    for (uint32_t i = 0; i < directory->streams.count; i++) {
        const struct jr_raw_file *file = &directory->streams.items[i];
        const struct jr_block_place *first = file->blocks.items;
        if (file->blocks.count == 0) {
            all_begun =
                file->overwritten_events > 0 || file->damage != JR_OK ? jvm->end : all_begun;
            continue;
        }
        if (first->sequence != 0)
            all_begun = JR_MAX(all_begun, jr_clock_time(&directory->clock, first->ticks));
        const uint64_t last = jr_clock_time(&directory->clock, file->last_ticks);
        fits &= add_loss(losses, jvm, first_stream + i + 1,
                         file->damage != JR_OK ? last : JR_MAX(last, jr_jvm_whole_until(jvm)),
                         jvm->end);
    }
    return fits && add_loss(losses, jvm, 0, jvm->start, JR_MIN(all_begun, jvm->end));
}

void jr_report_damage(const struct jr_raw_directory *directory, struct jr_catalogue *catalogue,
                      struct jr_error *damage)
{
    bool is_damaged = jr_raw_file_report(&directory->names, damage);
    jr_unknown_add(&catalogue->unknown, directory->names.unknown);
    for (size_t i = 0; i < directory->streams.count; i++) {
        is_damaged |= jr_raw_file_report(&directory->streams.items[i], damage);
        jr_unknown_add(&catalogue->unknown, directory->streams.items[i].unknown);
    }
    if (is_damaged)
        catalogue->jvms.items[directory->jvm].flaws |= JR_FLAW_DAMAGED;
}
