#include "model/old_remarks.h"

#include "base/strings.h"

/* These are the released sentences, so the table never changes. The first that fits counts. */
static const struct {
    const char *start;
    enum jr_group_id group;
    enum jr_extent extent;
} sentences[] = {
    {"method calls", JR_GROUP_METHODS, JR_EXTENT_WHOLE},
    {"probes in classes", JR_GROUP_METHODS, JR_EXTENT_WHOLE},
    {"exceptions", JR_GROUP_EXCEPTIONS, JR_EXTENT_WHOLE},
    {"GC pauses", JR_GROUP_GC, JR_EXTENT_WHOLE},
    {"application probes", JR_GROUP_PROBES, JR_EXTENT_WHOLE},
    {"the probes of an altered", JR_GROUP_PROBES, JR_EXTENT_PART},
    {"class loading", JR_GROUP_CLASSES, JR_EXTENT_WHOLE},
    {"compilations", JR_GROUP_JIT, JR_EXTENT_WHOLE},
    {"the times and tiers", JR_GROUP_JIT, JR_EXTENT_PART},
    {"allocation samples", JR_GROUP_ALLOC, JR_EXTENT_WHOLE},
    {"objects", JR_GROUP_OBJECTS, JR_EXTENT_WHOLE},
    {"watched fields", JR_GROUP_WATCH, JR_EXTENT_WHOLE},
    {"I/O (", JR_GROUP_IO, JR_EXTENT_WHOLE},
    {"I/O targets", JR_GROUP_IO, JR_EXTENT_DETAIL},
    {"I/O t", JR_GROUP_IO, JR_EXTENT_PART},
    {"tasks", JR_GROUP_TASKS, JR_EXTENT_WHOLE},
    {"the values", JR_GROUP_VALUES, JR_EXTENT_PART},
    {"monitor holders", JR_GROUP_LOCKS, JR_EXTENT_DETAIL},
    {"holders during", JR_GROUP_LOCKS, JR_EXTENT_DETAIL},
    {"monitor waits", JR_GROUP_LOCKS, JR_EXTENT_PART},
    {"locks of", JR_GROUP_LOCKS, JR_EXTENT_PART},
    {"parks and unparks", JR_GROUP_LOCKS, JR_EXTENT_PART},
    {"re-entry after", JR_GROUP_LOCKS, JR_EXTENT_PART},
    {"sleeps", JR_GROUP_LOCKS, JR_EXTENT_PART},
    {"the phases of class", JR_GROUP_LOCKS, JR_EXTENT_PART},
    {"waits", JR_GROUP_LOCKS, JR_EXTENT_PART},
    {"samples, and", JR_GROUP_STACKS, JR_EXTENT_PART},
    {"stacks of waits", JR_GROUP_STACKS, JR_EXTENT_PART},
    {"stacks", JR_GROUP_STACKS, JR_EXTENT_WHOLE},
    {"CPU time", JR_GROUP_CPU, JR_EXTENT_PART},
    {"some waits for a CPU", JR_GROUP_CPU, JR_EXTENT_PART},
    {"data dump requests", JR_GROUP_ALWAYS, JR_EXTENT_DETAIL},
    {"heap use", JR_GROUP_ALWAYS, JR_EXTENT_DETAIL},
    {"notifications", JR_GROUP_ALWAYS, JR_EXTENT_DETAIL},
    {"resource exhaustion", JR_GROUP_ALWAYS, JR_EXTENT_DETAIL},
    {"the removal of throttled", JR_GROUP_ALWAYS, JR_EXTENT_DETAIL},
    {"throttling", JR_GROUP_ALWAYS, JR_EXTENT_DETAIL},
    {"who starts each thread", JR_GROUP_ALWAYS, JR_EXTENT_DETAIL},
    {"thread renaming", JR_GROUP_ALWAYS, JR_EXTENT_DETAIL},
    {"dropping old names", JR_GROUP_ALWAYS, JR_EXTENT_DETAIL},
    {"", JR_GROUP_ALWAYS, JR_EXTENT_PART},
};

void jr_classify_old_remark(const char *sentence, enum jr_group_id *group, enum jr_extent *extent)
{
    size_t i = 0;
    while (!jr_has_prefix(sentence, sentences[i].start))
        i++;
    *group = sentences[i].group;
    *extent = sentences[i].extent;
}
