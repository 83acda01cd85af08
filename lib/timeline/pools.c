#include "timeline/pools.h"

#include "model/activity.h"

#include <stdlib.h>
#include <string.h>

size_t jr_pool_name_length(const char *label)
{
    size_t length = strlen(label);
    while (length > 0 && label[length - 1] >= '0' && label[length - 1] <= '9')
        length--;
    return length;
}

static int compare_ages(const struct jr_thread *threads, uint32_t a, uint32_t b)
{
    if (threads[a].start != threads[b].start)
        return jr_compare(threads[a].start, threads[b].start);
    return threads[a].java_id != threads[b].java_id
               ? jr_compare(threads[a].java_id, threads[b].java_id)
               : jr_compare(a, b);
}

static int compare_pool_names(const struct jr_thread *a, const struct jr_thread *b)
{
    if (a->jvm != b->jvm)
        return jr_compare(a->jvm, b->jvm);
    struct jr_short_text spares[2];
    const char *left = jr_thread_label(a, &spares[0]);
    const char *right = jr_thread_label(b, &spares[1]);
    const size_t length = jr_pool_name_length(left);
    const int by_length = jr_compare(length, jr_pool_name_length(right));
    return by_length != 0 ? by_length : memcmp(left, right, length);
}

static int compare_for_grouping(const void *left, const void *right, void *context)
{
    const struct jr_thread *threads = context;
    const uint32_t a = ((const struct jr_pool_member *)left)->thread;
    const uint32_t b = ((const struct jr_pool_member *)right)->thread;
    const int by_name = compare_pool_names(&threads[a], &threads[b]);
    return by_name != 0 ? by_name : compare_ages(threads, a, b);
}

static int compare_for_drawing(const void *left, const void *right, void *context)
{
    const struct jr_thread *threads = context;
    const struct jr_pool_member *a = left;
    const struct jr_pool_member *b = right;
    if (threads[a->pool].jvm != threads[b->pool].jvm)
        return jr_compare(threads[a->pool].jvm, threads[b->pool].jvm);
    if (a->pool != b->pool) {
        const int by_service = jr_compare(jr_is_service_thread(&threads[a->pool]),
                                          jr_is_service_thread(&threads[b->pool]));
        return by_service != 0 ? by_service : compare_ages(threads, a->pool, b->pool);
    }
    struct jr_short_text spares[2];
    const int by_number = strverscmp(jr_thread_label(&threads[a->thread], &spares[0]),
                                     jr_thread_label(&threads[b->thread], &spares[1]));
    return by_number != 0 ? by_number : compare_ages(threads, a->thread, b->thread);
}

void jr_pools_sort(struct jr_pool_member *members, size_t count,
                   const struct jr_catalogue *catalogue)
{
    struct jr_thread *threads = catalogue->threads.items;
    if (count == 0)
        return;
    qsort_r(members, count, sizeof *members, compare_for_grouping, threads);
    for (size_t i = 0; i < count; i++) {
        const bool joins = i > 0 && compare_pool_names(&threads[members[i - 1].thread],
                                                       &threads[members[i].thread]) == 0;
        members[i].pool = joins ? members[i - 1].pool : members[i].thread;
    }
    qsort_r(members, count, sizeof *members, compare_for_drawing, threads);
}
