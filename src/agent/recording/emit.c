/* The ways to write an event; thread.h declares them. */
#include "agent/recording/recording.h"
#include "format/record.h"

static void put_as(struct jr_stream *stream, struct jr_track *track, const struct jr_event *event)
{
    struct jr_track *running = stream->track;
    jr_stream_switch(stream, track);
    jr_stream_put(stream, event);
    jr_stream_switch(stream, running);
}

static void put_in_system_stream(struct jr_threads *threads, struct jr_track *track,
                                 const struct jr_event *event)
{
    pthread_mutex_lock(&threads->system_mutex);
    put_as(&threads->system_stream, track, event);
    pthread_mutex_unlock(&threads->system_mutex);
}

void jr_emit(struct jr_java_thread *thread, const struct jr_event *event)
{
    put_as(jr_self.stream, &thread->track, event);
}

void jr_emit_system(struct jr_recording *recording, const struct jr_event *event)
{
    put_in_system_stream(&recording->threads, &recording->threads.system_track, event);
}

void jr_emit_aside(struct jr_java_thread *thread, const struct jr_event *event)
{
    put_in_system_stream(&thread->recording->threads, &thread->track, event);
}

void jr_emit_late(struct jr_recording *recording, uint32_t thread, uint64_t monotonic,
                  const struct jr_event *event)
{
    uint8_t record[JR_RECORD_BOUND];
    const uint8_t *end = jr_record_put(record, event, 0);
    jr_names_put(&recording->names, &(struct jr_event){.kind = JR_EVENT_LATE,
                                                       .late = {thread, monotonic},
                                                       .text = (const char *)record,
                                                       .text_length = (uint32_t)(end - record)});
}
