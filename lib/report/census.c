#include "report/census.h"

static void count_thread(struct jr_sink *sink, struct jr_live_thread *thread, uint64_t time)
{
    (void)time;
    ((struct jr_census *)sink)->threads += !thread->begins_again;
}

static void count_call(struct jr_sink *sink, struct jr_live_thread *thread, struct jr_frame *frame)
{
    (void)thread, (void)frame;
    ((struct jr_census *)sink)->calls++;
}

static void count_event(struct jr_sink *sink, struct jr_live_thread *thread,
                        const struct jr_event *event)
{
    (void)thread, (void)event;
    ((struct jr_census *)sink)->events++;
}

bool jr_census_take(struct jr_census *census, struct jr_query *query)
{
    *census = (struct jr_census){
        .collector = {{.thread_begin = count_thread, .enter = count_call, .event = count_event},
                      .query = query}};
    return jr_collect(&census->collector, NULL);
}
