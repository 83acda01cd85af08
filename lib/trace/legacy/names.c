#include "trace/legacy/names.h"

#include "base/strings.h"
#include "trace/legacy/files.h"

#include <inttypes.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

static uint32_t remember(struct jr_legacy_names *names, struct jr_map *map, uint64_t key,
                         uint32_t id)
{
    return id != 0 && jr_map_set(map, key, id) ? id : jr_fail_memory(names->error);
}

uint32_t jr_legacy_name(struct jr_legacy_names *names, const char *text)
{
    const uint32_t id = jr_catalogue_add_name(names->catalogue, text, strnlen(text, JR_MAX_TEXT));
    return id != 0 ? id : jr_fail_memory(names->error);
}

/* It is a signature without its first and last character, so a primitive's letter is gone. */
static uint32_t array_class(struct jr_legacy_names *names, const char *text)
{
    const size_t inner = strspn(text, "[");
    const char *element = text[inner] == 'L' ? text + inner + 1 : "primitive";
    jr_bytes name = {0};
    bool built = jr_bytes_append(&name, element, strlen(element));
    for (size_t i = 0; built && i <= inner; i++)
        built = jr_bytes_append(&name, "[]", 2);
    const uint32_t id = built && JR_PUSH(name, '\0')
                            ? jr_legacy_name(names, (const char *)name.items)
                            : jr_fail_memory(names->error);
    free(name.items);
    return id;
}

uint32_t jr_legacy_class_of_record(struct jr_legacy_names *names, struct jr_legacy_reader *reader)
{
    const char *text = jr_replace(reader->text, '/', '.');
    return reader->event == JR_LEGACY_ALLOC && reader->file_id == JR_LEGACY_ARRAYS_FILE
               ? array_class(names, text)
               : jr_legacy_name(names, text);
}

static uint32_t stand_in(struct jr_legacy_names *names, const char *what, uint64_t id)
{
    struct jr_short_text name;
    (void)snprintf(name.text, sizeof name.text, "%s-%" PRIu64, what, id);
    return jr_legacy_name(names, name.text);
}

static uint32_t class_of(struct jr_legacy_names *names, uint64_t id)
{
    const uint32_t known = (uint32_t)jr_map_get(&names->classes, id);
    jr_legacy_jvm_of(names)->repairs += known == 0;
    return known != 0 ? known : remember(names, &names->classes, id, stand_in(names, "class", id));
}

static uint32_t define_method(struct jr_legacy_names *names, uint64_t id, struct jr_method method)
{
    return remember(names, &names->methods, id, jr_catalogue_add_method(names->catalogue, method));
}

void jr_legacy_learn(struct jr_legacy_names *names, struct jr_legacy_reader *reader)
{
    const uint64_t *values = reader->values;
    if (reader->event == JR_LEGACY_CLASS) {
        remember(names, &names->classes, values[0],
                 jr_legacy_name(names, jr_replace(reader->text, '/', '.')));
    } else if (reader->event == JR_LEGACY_METHOD) {
        struct jr_method method = {.class_name = class_of(names, values[1])};
        method.name = jr_legacy_name(names, reader->text);
        define_method(names, values[0], method);
    } else if ((reader->event == JR_LEGACY_ALLOC || reader->event == JR_LEGACY_ENTER_NEW) &&
               values[1] != 0) {
        remember(names, &names->object_classes, values[1],
                 jr_legacy_class_of_record(names, reader));
    }
}

uint32_t jr_legacy_method(struct jr_legacy_names *names, uint64_t id)
{
    const uint32_t known = (uint32_t)jr_map_get(&names->methods, id);
    if (known != 0)
        return known;
    /* Ids are a JVM's own, so the same one in another JVM is another method. */
    struct jr_method method = {.class_name = stand_in(names, "jvm", jr_legacy_jvm_of(names)->pid)};
    jr_legacy_jvm_of(names)->repairs++;
    method.name = stand_in(names, "method", id);
    return define_method(names, id, method);
}

uint32_t jr_legacy_class_of_tag(struct jr_legacy_names *names, uint64_t tag, const char *otherwise)
{
    const uint32_t known = (uint32_t)jr_map_get(&names->object_classes, tag);
    return known != 0 ? known : jr_legacy_name(names, otherwise);
}

uint32_t jr_legacy_lock(struct jr_legacy_names *names, uint64_t tag)
{
    const uint32_t known = (uint32_t)jr_map_get(&names->locks, tag);
    if (known != 0)
        return known;
    const struct jr_lock lock = {.class_name =
                                     jr_legacy_class_of_tag(names, tag, "java.lang.Object"),
                                 .jvm = names->jvm,
                                 .number = (uint32_t)tag};
    return remember(names, &names->locks, tag, jr_catalogue_add_lock(names->catalogue, lock));
}

void jr_legacy_names_free(struct jr_legacy_names *names)
{
    jr_map_free(&names->classes);
    jr_map_free(&names->methods);
    jr_map_free(&names->object_classes);
    jr_map_free(&names->locks);
}
