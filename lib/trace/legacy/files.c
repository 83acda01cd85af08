#include "trace/legacy/files.h"

#include "base/hash.h"
#include "trace/legacy/records.h"

#include <inttypes.h>
#include <limits.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>

static int directory_length(const char *path)
{
    return (int)(basename(path) - path);
}

static void locate(struct jr_legacy_file *file, const char *path)
{
    char directory[PATH_MAX];
    struct stat status = {0};
    (void)snprintf(directory, sizeof directory, "%.*s.", directory_length(path), path);
    (void)stat(directory, &status);
    file->device = status.st_dev;
    file->directory = status.st_ino;
}

bool jr_legacy_add(struct jr_legacy_files *all, const char *path, size_t position,
                   struct jr_error *error)
{
    struct jr_legacy_reader *reader = jr_legacy_open(path, error);
    if (reader == NULL)
        return false;
    struct jr_legacy_file file = {.path = strdup(path), .position = position};
    (void)jr_legacy_parse_name(path, &file.jvm_id, &file.id);
    if (jr_legacy_next(reader)) {
        file.jvm_id = reader->values[0];
        file.id = reader->values[1];
        file.start = reader->time;
    }
    /* A fault is reported when the whole file is read. */
    jr_legacy_close(reader);
    locate(&file, path);
    if (file.path != NULL && JR_PUSH(all->files, file))
        return true;
    free(file.path);
    return jr_fail_memory(error);
}

static int compare_jvms(const struct jr_legacy_file *a, const struct jr_legacy_file *b)
{
    int order = jr_compare(a->device, b->device);
    if (order == 0)
        order = jr_compare(a->directory, b->directory);
    return order != 0 ? order : jr_compare(a->jvm_id, b->jvm_id);
}

static int compare_contents(const struct jr_legacy_file *a, const struct jr_legacy_file *b)
{
    int order = compare_jvms(a, b);
    if (order == 0)
        order = jr_compare(a->id, b->id);
    return order != 0 ? order : jr_compare(a->start, b->start);
}

static int compare_files(const void *a, const void *b)
{
    const struct jr_legacy_file *first = a;
    const struct jr_legacy_file *second = b;
    const int order = compare_contents(first, second);
    return order != 0 ? order : jr_compare(first->position, second->position);
}

static void sort_without_repeats(struct jr_legacy_files *all)
{
    struct jr_legacy_file *files = all->files.items;
    qsort(files, all->files.count, sizeof *files, compare_files);
    size_t kept = 1;
    for (size_t i = 1; i < all->files.count; i++) {
        if (compare_contents(&files[i], &files[kept - 1]) == 0)
            free(files[i].path);
        else
            files[kept++] = files[i];
    }
    all->files.count = kept;
}

static bool add_names_files(struct jr_legacy_files *all, struct jr_error *error)
{
    const size_t given = all->files.count;
    for (size_t i = 0; i < given; i++) {
        const struct jr_legacy_file *file = &all->files.items[i];
        if (i > 0 && compare_jvms(file, file - 1) == 0)
            continue;
        char path[PATH_MAX];
        struct stat status;
        (void)snprintf(path, sizeof path, "%.*srastro-%" PRIu64 "-%d.rst",
                       directory_length(file->path), file->path, file->jvm_id,
                       JR_LEGACY_NAMES_FILE);
        if (stat(path, &status) == 0 && S_ISREG(status.st_mode) &&
            !jr_legacy_add(all, path, file->position, error))
            return false;
    }
    return true;
}

static void join(struct jr_legacy_jvm *jvm, const struct jr_legacy_file *file)
{
    jvm->file_count++;
    jvm->position = JR_MIN(jvm->position, file->position);
    jvm->uid = jr_digest(jr_digest(jvm->uid, file->id), file->start);
    if (jvm->start == 0 || (file->start != 0 && file->start < jvm->start))
        jvm->start = file->start;
}

static int compare_positions(const void *a, const void *b)
{
    return jr_compare(((const struct jr_legacy_jvm *)a)->position,
                      ((const struct jr_legacy_jvm *)b)->position);
}

bool jr_legacy_group(struct jr_legacy_files *all, struct jr_error *error)
{
    if (all->files.count == 0)
        return true;
    sort_without_repeats(all);
    if (!add_names_files(all, error))
        return false;
    sort_without_repeats(all);
    for (size_t i = 0; i < all->files.count; i++) {
        const struct jr_legacy_file *file = &all->files.items[i];
        if ((i == 0 || compare_jvms(file, file - 1) != 0) &&
            !JR_PUSH(all->jvms, (struct jr_legacy_jvm){file, 0, file->position, file->jvm_id, 0}))
            return jr_fail_memory(error);
        join(&all->jvms.items[all->jvms.count - 1], file);
    }
    qsort(all->jvms.items, all->jvms.count, sizeof *all->jvms.items, compare_positions);
    return true;
}

void jr_legacy_files_free(struct jr_legacy_files *all)
{
    for (size_t i = 0; i < all->files.count; i++)
        free(all->files.items[i].path);
    free(all->files.items);
    free(all->jvms.items);
}
