#include "model/bounds.h"

#include "format/limits.h"

#include <string.h>

bool jr_field_is_valid(const struct jr_catalogue *catalogue, enum jr_field_type type,
                       uint64_t value)
{
    switch (type) {
    case JR_FIELD_NUMBER:
    case JR_FIELD_SIGNED:
    case JR_FIELD_DOUBLE:
        return true;
    case JR_FIELD_DURATION:
        return value <= JR_MAX_TIME || value == JR_UNTIL_END;
    case JR_FIELD_OBJECT:
        return value <= UINT32_MAX;
    default:
        if (jr_field_table(type) != JR_TABLE_NONE)
            return value < jr_catalogue_rows(catalogue, jr_field_table(type));
        return jr_value_name(type, value) != NULL;
    }
}

bool jr_fields_are_valid(const struct jr_catalogue *catalogue, const struct jr_event *event)
{
    const struct jr_event_info *info = &jr_event_infos[event->kind];
    for (size_t i = 0; i < info->field_count; i++)
        if (event->field[i] != 0 &&
            !jr_field_is_valid(catalogue, info->fields[i].type, event->field[i]))
            return false;
    return true;
}

static bool check(size_t count, size_t limit, const char *what, const char *path,
                  struct jr_error *error)
{
    return count <= limit ||
           jr_fail(error, JR_ERROR_LIMIT, "%s: over the limit of %s %s; record less of the program",
                   path, jr_format_count(limit).text, what);
}

bool jr_check_table_sizes(const struct jr_catalogue *catalogue, const char *path,
                          struct jr_error *error)
{
#define CHECK_TABLE(KIND, name, limit) \
    check(catalogue->name##s.count - 1, limit, #name "s", path, error) &&
    return JR_TABLES(CHECK_TABLE)
        check(catalogue->jvms.count - 1, JR_MAX_JVMS, "JVMs", path, error);
}

struct label_sum {
    const struct jr_catalogue *catalogue;
    size_t bytes, limit;
};

static void add_label(struct label_sum *sum, uint32_t first, uint32_t second)
{
    if (sum->bytes <= sum->limit)
        sum->bytes +=
            strlen(jr_name(sum->catalogue, first)) + strlen(jr_name(sum->catalogue, second));
}

/* Many definitions can share one long name, which every label then repeats. */
bool jr_check_label_sizes(const struct jr_catalogue *catalogue, const char *path,
                          struct jr_error *error)
{
    const size_t labels = catalogue->methods.count + catalogue->jvms.count +
                          catalogue->probes.count + catalogue->locks.count;
    struct label_sum sum = {catalogue, 0, JR_LABEL_ALLOWANCE + JR_MEAN_LABEL_BYTES * labels};
    for (size_t id = 1; id < catalogue->methods.count; id++)
        add_label(&sum, catalogue->methods.items[id].class_name, catalogue->methods.items[id].name);
    for (size_t id = 1; id < catalogue->jvms.count; id++)
        add_label(&sum, catalogue->jvms.items[id].main_class, catalogue->jvms.items[id].host);
    const size_t kept = sum.bytes;
    for (size_t id = 1; id < catalogue->probes.count; id++)
        add_label(&sum, catalogue->probes.items[id].provider, catalogue->probes.items[id].name);
    for (size_t id = 1; id < catalogue->locks.count; id++)
        add_label(&sum, catalogue->locks.items[id].class_name, 0);
    return check(sum.bytes, sum.limit, "bytes of full names", path, error) &&
           check(kept, JR_MAX_LABEL_BYTES, "bytes of full names", path, error);
}

bool jr_fail_too_deep(struct jr_error *error)
{
    return jr_fail(error, JR_ERROR_LIMIT,
                   "a stack is over the limit of %s calls; record without the recursive methods",
                   jr_format_count(JR_MAX_DEPTH).text);
}

bool jr_fail_too_new(struct jr_error *error, const char *path, uint32_t version)
{
    return jr_fail(
        error, JR_ERROR_TOO_NEW,
        "%s: too new: it has format version %u, and this release reads up to %d; upgrade JRastro",
        path, version, JR_FORMAT_VERSION);
}

bool jr_check_features(uint32_t features, const char *path, struct jr_error *error)
{
    const uint32_t unknown = features & ~(uint32_t)JR_KNOWN_FEATURES;
    return unknown == 0 ||
           jr_fail(error, JR_ERROR_TOO_NEW,
                   "%s: too new: it needs feature %d, which this release lacks; upgrade JRastro",
                   path, __builtin_ctz(unknown));
}
