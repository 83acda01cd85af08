#include "agent/probes/hooks.h"

#include "agent/jvm/members.h"
#include "agent/probes/probe.h"
#include "agent/recording/sources.h"
#include "agent/recording/unavailable.h"
#include "base/hash.h"
#include "classfile/hooks.h"

#include <stdio.h>
#include <stdlib.h>

enum {
    MOST_HANDLERS = 512
};

/* By a hook's number. Old code may run after a later attach, so a number never changes. */
static struct numbered_handler {
    jr_hook_handler *handler;
    const struct jr_hook_table *table;
    atomic_bool is_enabled;
} handlers[MOST_HANDLERS];

JR_PROBE(void, hook, jobject first, jobject second, jobject third, jlong value, jint number)
{
    if ((uint32_t)number < MOST_HANDLERS &&
        atomic_load_explicit(&handlers[number].is_enabled, memory_order_acquire))
        handlers[number].handler(jni, &(struct jr_hook_values){{first, second, third}, value});
}

/* The handler's number, or else the first that is free; zero if there is none. */
static uint16_t number_of(const struct jr_hook_table *table, jr_hook_handler *handler)
{
    for (uint16_t i = 1; handler != NULL && i < MOST_HANDLERS; i++)
        if (handlers[i].handler == NULL ||
            (handlers[i].handler == handler && handlers[i].table == table))
            return i;
    return 0;
}

static void enable(const struct jr_hook_table *table, jr_hook_handler *handler)
{
    const uint16_t number = number_of(table, handler);
    if (number == 0)
        return;
    handlers[number].handler = handler;
    handlers[number].table = table;
    handlers[number].is_enabled = true;
}

static bool is_disabled(const struct jr_hook_table *table)
{
    for (size_t i = 1; i < MOST_HANDLERS; i++)
        if (handlers[i].table == table)
            return !handlers[i].is_enabled;
    return false;
}

/* False if the table was disabled already. */
static bool disable(const struct jr_hook_table *table)
{
    bool was_enabled = false;
    for (size_t i = 1; i < MOST_HANDLERS; i++)
        was_enabled |=
            handlers[i].table == table && atomic_exchange(&handlers[i].is_enabled, false);
    return was_enabled;
}

/* Goes through the tables of a recording's sources. A zeroed one is at the start. */
struct table_cursor {
    size_t place, index;
    const struct jr_source *source;
};

static const struct jr_hook_table *next_table(struct jr_recording *recording,
                                              struct table_cursor *cursor)
{
    for (; cursor->place < recording->chosen_count; cursor->place++, cursor->index = 0) {
        const struct jr_source *source = jr_sources_at(recording, cursor->place)->source;
        cursor->source = source;
        if (source != NULL && source->hook_tables != NULL &&
            source->hook_tables[cursor->index] != NULL)
            return source->hook_tables[cursor->index++];
    }
    return NULL;
}

void jr_hooks_start(struct jr_recording *recording)
{
    struct table_cursor cursor = {0};
    for (const struct jr_hook_table *table; (table = next_table(recording, &cursor)) != NULL;) {
        for (size_t i = 0; i < table->count; i++) {
            enable(table, table->sites[i].entry.handler);
            enable(table, table->sites[i].exit.handler);
            enable(table, table->sites[i].thrown);
        }
    }
}

/* A class that may get hooks. */
struct candidate {
    JNIEnv *jni;
    const char *name;
    jclass loaded;
    struct jr_chunk bytes;
};

static bool may_be_subtype(const struct candidate *class, const char *type)
{
    const char *simple_name = strrchr(type, '/') + 1;
    if (class->loaded == NULL)
        return class->bytes.bytes != NULL && memmem(class->bytes.bytes, class->bytes.size, type,
                                                    (size_t)(simple_name - type)) != NULL;
    /* JVMTI does not tell the interfaces of a class that is not yet prepared. */
    jint status = 0;
    (void)(*jr_vm.jvmti)->GetClassStatus(jr_vm.jvmti, class->loaded, &status);
    if (status == 0 && strstr(class->name, simple_name) != NULL)
        return true;
    jclass supertype = jr_find_supertype(class->jni, class->loaded, type);
    (*class->jni)->DeleteLocalRef(class->jni, supertype);
    return supertype != NULL;
}

static bool is_for_subtypes(const struct jr_hook_site *site)
{
    return *site->class_name == '+';
}

static bool is_for_class(const struct jr_hook_site *site, const struct candidate *class)
{
    if (site->need == JR_SITE_AFTER_ATTACH && class->loaded == NULL)
        return false;
    return is_for_subtypes(site) ? may_be_subtype(class, site->class_name + 1)
                                 : jr_class_name_fits(site->class_name, class->name);
}

/* The place after the last site that has the same class as the one at `first`. */
static size_t end_of_class(const struct jr_hook_table *table, size_t first)
{
    size_t end = first + 1;
    while (end < table->count &&
           (table->sites[end].class_name == table->sites[first].class_name ||
            strcmp(table->sites[end].class_name, table->sites[first].class_name) == 0))
        end++;
    return end;
}

bool jr_hooks_may_want(struct jr_recording *recording, JNIEnv *jni, const char *name, jclass class)
{
    const struct candidate candidate = {jni, name, class, {0}};
    struct table_cursor cursor = {0};
    for (const struct jr_hook_table *table; (table = next_table(recording, &cursor)) != NULL;)
        for (size_t i = 0; i < table->count; i = end_of_class(table, i))
            if ((recording->attached || table->sites[i].need != JR_SITE_AFTER_ATTACH) &&
                is_for_class(&table->sites[i], &candidate))
                return true;
    return false;
}

static struct jr_hook_call call_of(const struct jr_hook_table *table,
                                   const struct jr_hook_site *site,
                                   const struct jr_hook_action *action)
{
    struct jr_hook_call call = action->call;
    memcpy((void *)call.fields, (const void *)site->fields, sizeof call.fields);
    call.number = number_of(table, action->handler);
    if (call.name == NULL && (call.number != 0 || (action == &site->exit && site->thrown != NULL)))
        call.name = site->callee != NULL ? "hookAtCall" : "hook";
    return call;
}

static uint64_t hash_method(struct jr_chunk name, struct jr_chunk descriptor)
{
    return jr_digest(jr_hash_bytes(name.bytes, name.size, 0),
                     jr_hash_bytes(descriptor.bytes, descriptor.size, 0));
}

/* Adds the site's hook for each method that it fits, and says whether there was one. */
static bool choose_site(const struct jr_hook_table *table, const struct jr_hook_site *site,
                        const struct jr_outline *file, jr_class_hooks *hooks)
{
    const struct jr_hook hook = {.entry = call_of(table, site, &site->entry),
                                 .exit = call_of(table, site, &site->exit),
                                 .thrown_number = number_of(table, site->thrown),
                                 .callee = site->callee};
    const size_t count_before = hooks->count;
    struct jr_chunk input = file->methods;
    for (size_t count = jr_chunk_u2(&input); count > 0; count--) {
        const struct jr_declaration method = jr_declaration_read(&file->pool, &input);
        const struct jr_chosen_hook chosen = {hook, hash_method(method.name, method.descriptor)};
        if ((method.access & JR_ACC_BRIDGE) == 0 &&
            jr_method_matches(site->method, method.name, method.descriptor) &&
            jr_hook_fits(&hook, file, &method))
            (void)JR_PUSH(*hooks, chosen);
    }
    return hooks->count > count_before;
}

/* Returns a site that the class must have and lacks, or NULL. */
static const struct jr_hook_site *choose_sites(const struct jr_hook_table *table, size_t first,
                                               const struct jr_outline *file, jr_class_hooks *hooks)
{
    const struct jr_hook_site *missing_alternative = NULL;
    bool has_alternative = false;
    const size_t count_before = hooks->count;
    for (size_t i = first, end = end_of_class(table, first); i < end; i++) {
        const struct jr_hook_site *site = &table->sites[i];
        if (jr_vm.version < site->first_jdk ||
            (site->last_jdk != 0 && jr_vm.version > site->last_jdk) ||
            (site->need == JR_SITE_COMPANION && hooks->count == count_before))
            continue;
        const bool is_found = choose_site(table, site, file, hooks);
        if (!is_found && site->need == JR_SITE_REQUIRED && !is_for_subtypes(site))
            return site;
        if (site->need == JR_SITE_ALTERNATIVE) {
            has_alternative |= is_found;
            missing_alternative = site;
        }
    }
    return has_alternative ? NULL : missing_alternative;
}

static void give_up(struct jr_recording *recording, const struct table_cursor *cursor,
                    const struct jr_hook_table *table, const char *class_name, const char *method)
{
    if (!disable(table))
        return;
    char text[512];
    (void)snprintf(text, sizeof text, "%s (the agent does not know this version: %s.%.*s differs)",
                   table->name, class_name, (int)strcspn(method, "("), method);
    jr_say_unavailable(recording, cursor->source->group, JR_EXTENT_PART, text);
}

jr_class_hooks jr_hooks_choose(struct jr_recording *recording, JNIEnv *jni, const char *name,
                               jclass loaded, struct jr_chunk bytes)
{
    const struct candidate class = {jni, name, loaded, bytes};
    jr_class_hooks hooks = {0};
    struct table_cursor cursor = {0};
    for (const struct jr_hook_table *table; (table = next_table(recording, &cursor)) != NULL;) {
        for (size_t i = 0; i < table->count; i = end_of_class(table, i)) {
            if (!is_for_class(&table->sites[i], &class) || is_disabled(table))
                continue;
            const size_t count_before = hooks.count;
            struct jr_outline file;
            const struct jr_hook_site *missing = jr_outline_read(&file, bytes) == NULL
                                                     ? choose_sites(table, i, &file, &hooks)
                                                     : NULL;
            jr_pool_close(&file.pool);
            if (missing != NULL) {
                hooks.count = count_before;
                give_up(recording, &cursor, table, name, missing->method);
            }
        }
    }
    return hooks;
}

void jr_hooks_plan(const jr_class_hooks *hooks, const struct jr_method_info *method,
                   struct jr_method_plan *plan)
{
    const uint64_t hash =
        hooks->count > 0 ? hash_method(jr_chunk_of(method->name), jr_chunk_of(method->descriptor))
                         : 0;
    for (size_t i = 0; i < hooks->count; i++)
        if (hooks->items[i].method == hash)
            jr_plan_add_hook(plan, hooks->items[i].hook);
}
