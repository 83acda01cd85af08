/* The cpu report: each process's CPU time, by whose it was. */
#include "report/report.h"

/* A window cuts a period's duration, and then gets that share of its time. */
static void count_use(struct jr_sink *sink, struct jr_live_thread *thread,
                      const struct jr_event *event)
{
    (void)thread;
    if (event->kind != JR_EVENT_CPU_USE)
        return;
    const uint64_t period = event->cpu_use.period_ns;
    const uint32_t jvm = jr_collector_of(sink)->query->catalogue->threads.items[event->thread].jvm;
    for (uint32_t part = 0; part < JR_CPU_PARTS; part++) {
        const __uint128_t whole = event->field[jr_cpu_part_field(part)];
        jr_sums(sink, JR_KEY(jvm, part))[0] +=
            (uint64_t)(event->cpu_use.duration < period ? whole * event->cpu_use.duration / period
                                                        : whole);
    }
}

static void add_part(struct jr_collector *collector, const struct jr_aggregate *row)
{
    JR_ADD_ROW(collector->table, jr_word_cell(JR_FIELD_CPU_PART, row->key.id[1]),
               jr_time_cell(row->sum[0]), jr_jvm_cell(collector->query, row->key.id[0]));
}

static void finish(struct jr_collector *collector)
{
    collector->result->partial_columns = collector->sums.list.count == 0 ? UINT32_MAX : 0;
}

const struct jr_report jr_cpu_report = {
    .name = "cpu",
    .headings = {{"part", JR_ROLE_KEY, .type = JR_CELL_TEXT, .words = JR_FIELD_CPU_PART},
                 {"cpu_ns", JR_ROLE_HEADLINE, .type = JR_CELL_TIME},
                 {"jvm", JR_ROLE_JVM, .type = JR_CELL_TEXT}},
    .order = {{"cpu_ns", JR_DESCENDING}},
    .nothing = "The trace does not have the CPU time of the JVM's own threads.",
    .needs = JR_IN(CPU),
    .filters = JR_BY_WINDOW,
    .sink.event = count_use,
    .add_row = add_part,
    .finish = finish,
};
