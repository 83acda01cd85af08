#include "classfile/rewrite.h"

#include "base/array.h"
#include "classfile/annotations.h"
#include "classfile/code.h"
#include "classfile/leaf.h"
#include "classfile/method.h"
#include "classfile/outline.h"

enum {
    PREVIEW_MINOR_VERSION = 0xffff,
    ATTRIBUTE_HEADER_SIZE = 6,
};

struct class_file {
    const struct jr_rewriter *rewriter;
    struct jr_outline outline;
    struct jr_map fields;
    struct jr_chunk uncopied; /* what follows the pool, and is not yet in `body` */
    struct jr_buffer body;
    struct jr_buffer new_code;
    struct jr_buffer names; /* for the callbacks */
    bool out_of_memory;
};

static struct jr_attribute attribute_of(const struct class_file *file,
                                        const struct jr_declaration *member, const char *name)
{
    return jr_attribute_find(&file->outline.pool, member->attributes, name);
}

static void read_fields(struct class_file *file)
{
    struct jr_chunk input = file->outline.fields;
    for (size_t count = jr_chunk_u2(&input); count > 0; count--) {
        const struct jr_declaration field = jr_declaration_read(&file->outline.pool, &input);
        file->out_of_memory |=
            !jr_map_set(&file->fields, jr_leaf_field_key(field.name, field.descriptor), 1);
    }
}

static bool calls_probe_class(struct class_file *file, struct jr_chunk code_attribute)
{
    struct jr_code code;
    const size_t count = jr_code_read(&code, code_attribute) ? code.count : 0;
    bool found = false;
    for (size_t i = 0; i < count && !found; i++) {
        found =
            code.instructions[i].opcode == JR_OP_INVOKESTATIC &&
            jr_chunk_equals(jr_pool_member(&file->outline.pool, code.instructions[i].operand).owner,
                            file->rewriter->probe_class);
    }
    file->out_of_memory |= code.out_of_memory;
    jr_code_free(&code);
    return found;
}

/* The pool alone does not tell: the JVM keeps old constants after probes are taken out. */
static bool holds_probes(struct class_file *file)
{
    const char *probe_class = file->rewriter->probe_class;
    if (!jr_pool_names_class(&file->outline.pool, probe_class))
        return false;
    struct jr_chunk input = file->outline.methods;
    for (size_t count = jr_chunk_u2(&input); count > 0; count--) {
        const struct jr_declaration method = jr_declaration_read(&file->outline.pool, &input);
        if (calls_probe_class(file, attribute_of(file, &method, "Code").body))
            return true;
    }
    return jr_chunk_equals(jr_pool_class_name(&file->outline.pool, file->outline.class_index),
                           probe_class);
}

/* Returns false if memory ran out. */
static bool describe(struct class_file *file, const struct jr_declaration *member,
                     struct jr_method_info *info)
{
    const struct jr_chunk names[] = {
        jr_pool_class_name(&file->outline.pool, file->outline.class_index), member->name,
        member->descriptor};
    file->names.size = 0;
    for (size_t i = 0; i < JR_COUNT(names); i++) {
        jr_buffer_chunk(&file->names, names[i]);
        jr_buffer_u1(&file->names, '\0');
    }
    if (file->names.failed)
        return false;
    *info = (struct jr_method_info){.class_name = (const char *)file->names.bytes};
    info->name = info->class_name + names[0].size + 1;
    info->descriptor = info->name + names[1].size + 1;
    info->access = member->access;
    jr_annotations_mark(&file->outline.pool,
                        attribute_of(file, member, "RuntimeVisibleAnnotations").body, info);
    return true;
}

static void replace_code(struct class_file *file, struct jr_chunk old_body)
{
    const size_t before = (size_t)(old_body.bytes - file->uncopied.bytes) - ATTRIBUTE_HEADER_SIZE;
    jr_buffer_chunk(&file->body, jr_chunk_take(&file->uncopied, before));
    jr_chunk_take(&file->uncopied, ATTRIBUTE_HEADER_SIZE + old_body.size);
    jr_buffer_chunk(&file->body, jr_buffer_contents(&file->new_code));
}

static void apply_plan(struct class_file *file, const struct jr_method_job *method)
{
    enum jr_skip_reason reason = JR_SKIP_NATIVE;
    enum jr_method_outcome outcome = JR_METHOD_SKIPPED;
    file->new_code.size = 0;
    if ((method->info->access & JR_ACC_NATIVE) == 0)
        outcome = jr_method_rewrite(method, &file->new_code, &reason);
    if (outcome == JR_METHOD_PROBED)
        replace_code(file, method->code.body);
    else if (outcome == JR_METHOD_SKIPPED)
        file->rewriter->skipped(file->rewriter->context, method->info, method->plan, reason);
    file->out_of_memory |= outcome == JR_METHOD_OUT_OF_MEMORY;
}

static bool asks_for_probes(const struct jr_method_plan *plan)
{
    return plan->calls || plan->receiver || plan->arrays || plan->exceptions ||
           plan->hook_count > 0;
}

static void rewrite_method(struct class_file *file, const struct jr_declaration *member)
{
    struct jr_method_info info;
    struct jr_method_plan plan = {0};
    if ((member->access & JR_ACC_ABSTRACT) != 0 || !describe(file, member, &info))
        return;
    file->rewriter->plan(file->rewriter->context, &info, &plan);
    const struct jr_method_job method = {
        .outline = &file->outline,
        .pool = &file->outline.pool,
        .probe_class = file->rewriter->probe_class,
        .major_version = file->outline.major_version,
        .is_preview = file->outline.minor_version == PREVIEW_MINOR_VERSION,
        .class_index = file->outline.class_index,
        .fields = &file->fields,
        .info = &info,
        .plan = &plan,
        .code = attribute_of(file, member, "Code"),
    };
    if (asks_for_probes(&plan))
        apply_plan(file, &method);
}

static enum jr_rewrite_status rewrite_methods(struct class_file *file, struct jr_buffer *out)
{
    if (holds_probes(file))
        return JR_REWRITE_ALREADY_PROBED;
    read_fields(file);
    file->uncopied = file->outline.body;
    struct jr_chunk input = file->outline.methods;
    for (size_t count = jr_chunk_u2(&input); count > 0; count--) {
        const struct jr_declaration member = jr_declaration_read(&file->outline.pool, &input);
        rewrite_method(file, &member);
    }
    if (file->body.size == 0)
        return JR_REWRITE_UNCHANGED;
    jr_buffer_chunk(out, file->outline.header);
    jr_pool_write(&file->outline.pool, out);
    jr_buffer_chunk(out, jr_buffer_contents(&file->body));
    jr_buffer_chunk(out, file->uncopied);
    return JR_REWRITE_DONE;
}

/* Returns false if memory ran out. */
static bool close_class(struct class_file *file)
{
    jr_map_free(&file->fields);
    bool whole = jr_pool_close(&file->outline.pool);
    whole &= jr_buffer_close(&file->body);
    whole &= jr_buffer_close(&file->new_code);
    whole &= jr_buffer_close(&file->names);
    return whole && !file->out_of_memory;
}

struct jr_rewrite_result jr_rewrite_class(const struct jr_rewriter *rewriter, const uint8_t *bytes,
                                          size_t size)
{
    struct class_file file = {.rewriter = rewriter};
    struct jr_buffer out = {0};
    const char *cause =
        jr_outline_read(&file.outline, (struct jr_chunk){.bytes = bytes, .size = size});
    const enum jr_rewrite_status status =
        cause == NULL ? rewrite_methods(&file, &out) : JR_REWRITE_FAILED;
    if (!close_class(&file) || out.failed) {
        jr_buffer_close(&out);
        return (struct jr_rewrite_result){.status = JR_REWRITE_FAILED, .cause = "out of memory"};
    }
    return (struct jr_rewrite_result){status, out.bytes, out.size, cause};
}

const char *jr_skip_reason_text(enum jr_skip_reason reason)
{
    static const char *const texts[] = {
        [JR_SKIP_NATIVE] = "native method",
        [JR_SKIP_EMPTY_FINALIZER] = "empty finalizer, which probes would make the JVM run",
        [JR_SKIP_OBJECT_CONSTRUCTOR] = "the JIT treats Object's constructor specially",
        [JR_SKIP_PREVIEW_CONSTRUCTOR] = "constructor that may use a newer JDK's preview features",
        [JR_SKIP_CODE_SIZE] = "probes would take it past 65535 bytes",
        [JR_SKIP_JIT_SIZE] = "probes would take it past the JIT's limit of 8000 bytes",
        [JR_SKIP_BRANCH_RANGE] = "probes would stretch a branch past 32767 bytes",
        [JR_SKIP_POOL_FULL] = "no room in the constant pool",
        [JR_SKIP_FRAME_SIZE] = "too many locals or stack slots",
        [JR_SKIP_HANDLER_COUNT] = "too many exception handlers",
        [JR_SKIP_UNUSUAL_CODE] = "bytecode too unusual to probe safely",
        [JR_SKIP_MALFORMED_CODE] = "malformed bytecode",
        [JR_SKIP_BAD_PLAN] = "the probes do not fit its signature",
    };
    return texts[reason];
}
