/*
 * Calls on the rows of their receivers. A row holds one stack, so an object has as many rows as
 * it ever has threads inside it at once. Calls with no receiver go to a stand-in for their class.
 */
#include "paje/writer.h"

#include "base/strings.h"

#include <stdlib.h>

/* A owner is this flag and a class's name, or an object, each with its JVM in the high half. */
#define STAND_IN (UINT64_C(1) << 62)

struct object {
    jr_heap idle_rows;
    uint32_t class_name;
    uint32_t visitors;
    bool called, freed;
};

/* The mark of a frame that is drawn is its owner, shifted over the ticket's low bit. */
struct jr_paje_objects {
    JR_ARRAY(struct object) all;
    JR_ARRAY(uint32_t) vacant;
    struct jr_map places;     /* a owner, to its index plus one */
    struct jr_map visits;     /* a place and a thread, to a row and how many calls are open on it */
    struct jr_map class_rows; /* by JVM and name */
};

static uint64_t subject_of(const struct jr_paje_writer *writer, const struct jr_live_thread *thread,
                           const struct jr_frame *frame)
{
    const uint32_t jvm = jr_paje_jvm_of(writer, thread->id);
    if (frame->receiver != 0)
        return jr_map_pair(jvm, frame->receiver);
    return STAND_IN | jr_map_pair(jvm, writer->catalogue->methods.items[frame->method].class_name);
}

/* Adds the object if it is new. Zero on failure. */
static uint64_t place_of(struct jr_paje_writer *writer, uint64_t owner, uint64_t class_name)
{
    struct jr_paje_objects *objects = writer->objects;
    uint64_t place = jr_map_get(&objects->places, owner);
    if (place != 0)
        return place;
    place = objects->vacant.count > 0 ? objects->vacant.items[--objects->vacant.count]
                                      : objects->all.count + 1;
    if (!JR_EXTEND(objects->all, place) || !jr_map_set(&objects->places, owner, place)) {
        jr_paje_fail_memory(writer);
        return 0;
    }
    objects->all.items[place - 1] = (struct object){.class_name = (uint32_t)class_name};
    return place;
}

static uint32_t class_row(struct jr_paje_writer *writer, uint32_t jvm, uint32_t name, uint64_t time)
{
    struct jr_map *rows = &writer->objects->class_rows;
    uint32_t row = (uint32_t)jr_map_get(rows, jr_map_pair(jvm, name));
    if (row != 0)
        return row;
    row =
        jr_paje_add_row(writer, jvm, time, JR_ROW_CLASS, strdup(jr_name(writer->catalogue, name)));
    if (row != 0 && !jr_map_set(rows, jr_map_pair(jvm, name), row))
        jr_paje_fail_memory(writer);
    return row;
}

static uint32_t take_row(struct jr_paje_writer *writer, struct object *object, uint32_t jvm,
                         const struct jr_frame *frame)
{
    object->visitors++;
    if (object->idle_rows.count > 0)
        return (uint32_t)jr_heap_pop(&object->idle_rows).key;
    const uint32_t parent = writer->view == JR_VIEW_CLASSES
                                ? class_row(writer, jvm, object->class_name, frame->start)
                                : jr_paje_jvm_rows(writer, jvm, frame->start)->jvm;
    const char *class_name = jr_name(writer->catalogue, object->class_name);
    char *name = frame->receiver != 0 ? jr_sprintf("%s#%u", class_name, frame->receiver)
                                      : jr_sprintf("%s class", class_name);
    return jr_canvas_create(&writer->canvas, frame->start, JR_ROW_OBJECT, parent, name);
}

static void enter(struct jr_sink *sink, struct jr_live_thread *thread, struct jr_frame *frame)
{
    struct jr_paje_writer *writer = jr_paje_writer_of(sink);
    uint64_t *mark = jr_call_mark(sink, frame);
    *mark = jr_budget_begin(writer->budget);
    if (writer->budget->pass == JR_PASS_MEASURE)
        return;
    const uint64_t owner = subject_of(writer, thread, frame);
    const uint64_t place =
        place_of(writer, owner, writer->catalogue->methods.items[frame->method].class_name);
    const bool drawn = jr_is_drawn(*mark);
    *mark = 0;
    if (place == 0)
        return;
    struct object *object = &writer->objects->all.items[place - 1];
    writer->counts->owners.of += !object->called;
    object->called = true;
    if (!drawn)
        return;

    jr_paje_catch_up(writer, frame->start);
    uint64_t visit = jr_map_get(&writer->objects->visits, jr_map_pair(place, thread->id));
    if (visit == 0)
        visit = jr_map_pair(take_row(writer, object, jr_paje_jvm_of(writer, thread->id), frame), 0);
    if (!jr_map_set(&writer->objects->visits, jr_map_pair(place, thread->id), visit + 1)) {
        jr_paje_fail_memory(writer);
        return;
    }
    *mark = owner << 1 | 1;
    const struct jr_snippet row = jr_canvas_call_place((uint32_t)(visit >> 32));
    jr_canvas_enter(&writer->canvas, frame->start, &row, frame->method);
}

/* The collector may free an object while its methods still run. */
static void remove_if_over(struct jr_paje_writer *writer, uint64_t owner, struct object *object,
                           uint64_t time)
{
    if (!object->freed || object->visitors > 0)
        return;
    for (size_t i = 0; i < object->idle_rows.count; i++)
        jr_canvas_destroy(&writer->canvas, time, (uint32_t)object->idle_rows.items[i].key);
    free(object->idle_rows.items);
    *object = (struct object){0};
    const uint64_t place = jr_map_take(&writer->objects->places, owner);
    if (!JR_PUSH(writer->objects->vacant, (uint32_t)place))
        jr_paje_fail_memory(writer);
}

static void leave(struct jr_sink *sink, struct jr_live_thread *thread, struct jr_frame *frame,
                  uint64_t time, enum jr_exit how)
{
    (void)how;
    struct jr_paje_writer *writer = jr_paje_writer_of(sink);
    struct jr_paje_objects *objects = writer->objects;
    const uint64_t *mark = jr_call_mark(sink, frame);
    if (!jr_is_drawn(*mark)) {
        jr_budget_end(writer->budget, *mark, time - frame->start, subject_of(writer, thread, frame),
                      true);
        return;
    }
    jr_paje_catch_up(writer, time);
    const uint64_t place = jr_map_get(&objects->places, *mark >> 1);
    struct jr_map_slot *visit = jr_map_slot(&objects->visits, jr_map_pair(place, thread->id));
    const uint32_t row = (uint32_t)(visit->value >> 32);
    const struct jr_snippet snippet = jr_canvas_call_place(row);
    jr_canvas_leave(&writer->canvas, time, &snippet);
    if ((uint32_t)visit->value > 1) {
        visit->value--;
        return;
    }
    jr_map_take(&objects->visits, visit->key);
    struct object *object = &objects->all.items[place - 1];
    object->visitors--;
    if (!jr_heap_push(&object->idle_rows, row, 0))
        jr_paje_fail_memory(writer);
    remove_if_over(writer, *mark >> 1, object, time);
}

uint32_t jr_paje_object_row(const struct jr_paje_writer *writer,
                            const struct jr_live_thread *thread)
{
    const uint64_t mark =
        thread->depth > 0 ? *jr_call_mark(&writer->sink, &thread->frames[thread->depth - 1]) : 0;
    if (!jr_is_drawn(mark))
        return 0;
    const uint64_t place = jr_map_get(&writer->objects->places, mark >> 1);
    return (uint32_t)(jr_map_get(&writer->objects->visits, jr_map_pair(place, thread->id)) >> 32);
}

void jr_paje_track_object(struct jr_paje_writer *writer, const struct jr_event *event)
{
    if (event->kind != JR_EVENT_ALLOC && event->kind != JR_EVENT_OBJECT &&
        event->kind != JR_EVENT_FREE)
        return;
    /* All three begin with the same two fields. */
    if (event->object.object == 0 || writer->budget->pass == JR_PASS_MEASURE)
        return;
    const uint64_t owner =
        jr_map_pair(jr_paje_jvm_of(writer, event->thread), (uint32_t)event->object.object);
    const uint64_t place = place_of(writer, owner, event->object.class_name);
    if (place == 0 || event->kind != JR_EVENT_FREE)
        return;
    struct object *object = &writer->objects->all.items[place - 1];
    object->freed = true;
    remove_if_over(writer, owner, object, event->time);
}

bool jr_paje_follow_objects(struct jr_paje_writer *writer)
{
    writer->sink.enter = enter;
    writer->sink.leave = leave;
    writer->objects = calloc(1, sizeof *writer->objects);
    return writer->objects != NULL;
}

void jr_paje_objects_free(struct jr_paje_objects *objects)
{
    if (objects == NULL)
        return;
    for (size_t i = 0; i < objects->all.count; i++)
        free(objects->all.items[i].idle_rows.items);
    free(objects->all.items);
    free(objects->vacant.items);
    jr_map_free(&objects->places);
    jr_map_free(&objects->visits);
    jr_map_free(&objects->class_rows);
    free(objects);
}
