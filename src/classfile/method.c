#include "classfile/method.h"

#include "base/array.h"
#include "classfile/body.h"
#include "classfile/flow.h"
#include "classfile/hooks.h"
#include "classfile/leaf.h"
#include "classfile/probes.h"
#include "classfile/tables.h"

enum {
    FIRST_VERSION_WITH_FRAMES = 50,
    LAST_VERSION_WITH_KNOWN_PREVIEWS = 69,
    /* Probes push at most two slots on the method's own, or on the exception in a catch-all. */
    PROBE_STACK = 2,
};

static bool is_sound(const struct jr_method_plan *plan)
{
    bool sound = plan->id <= JR_MAX_METHOD_ID && plan->hook_count <= JR_MAX_HOOKS &&
                 plan->value_count <= (plan->calls ? JR_MAX_VALUE_PROBES : 0);
    for (size_t i = 0; sound && i < plan->hook_count; i++)
        sound = plan->hooks[i].entry.argument_count <= JR_MAX_HOOK_ARGUMENTS &&
                plan->hooks[i].exit.argument_count <= JR_MAX_HOOK_ARGUMENTS &&
                !jr_hook_takes(&plan->hooks[i].entry, JR_HOOK_RESULT);
    return sound;
}

static size_t count_opcodes(const struct jr_code *code, bool (*matches)(uint8_t opcode))
{
    size_t count = 0;
    for (size_t i = 0; i < code->count; i++)
        count += matches(code->instructions[i].opcode);
    return count;
}

static bool has_exit_hook(const struct jr_method_plan *plan)
{
    for (size_t i = 0; i < plan->hook_count; i++)
        if (plan->hooks[i].exit.name != NULL && plan->hooks[i].callee == NULL)
            return true;
    return false;
}

static bool is_one_probe_enough(const struct jr_editor *editor, enum jr_leaf_kind leaf)
{
    const struct jr_method_plan *plan = editor->plan;
    return plan->calls && plan->hook_count + plan->value_count == 0 &&
           (editor->is_static || !plan->receiver) &&
           plan->leaves >= (leaf == JR_LEAF ? JR_LEAVES_THAT_CANNOT_THROW : JR_LEAVES_ALL);
}

/* Works out which of the planned probes this method has a place for. False if none. */
static bool choose_probes(struct jr_editor *editor)
{
    const struct jr_method_plan *plan = editor->plan;
    const enum jr_leaf_kind leaf = jr_leaf_kind_of(editor);
    editor->leaf = is_one_probe_enough(editor, leaf) ? leaf : JR_NO_LEAF;
    editor->keeps_depth = plan->calls && editor->leaf == JR_NO_LEAF;
    editor->probes_returns = (plan->calls && editor->leaf != JR_LEAF) || has_exit_hook(plan);
    editor->probes_exceptions =
        editor->keeps_depth || ((plan->calls || plan->exceptions) && leaf != JR_LEAF);
    editor->checks_stack =
        (editor->constructor && plan->receiver) ||
        (plan->arrays && count_opcodes(&editor->code, jr_opcode_makes_array) > 0);
    return plan->calls || plan->hook_count > 0 || editor->probes_exceptions || editor->checks_stack;
}

/* The JVM finalizes no object whose finalize() is a lone return, as Object's own is. */
static bool is_empty_finalizer(const struct jr_editor *editor)
{
    const struct jr_method_info *info = editor->method->info;
    return editor->code.bytes.size == 1 && strcmp(info->name, "finalize") == 0 &&
           strcmp(info->descriptor, "()V") == 0;
}

/* C2 crashes on it once it has an exception handler. */
static bool is_object_constructor(const struct jr_editor *editor)
{
    return editor->constructor && strcmp(editor->method->info->class_name, "java/lang/Object") == 0;
}

/* Value classes (JEP 401) give constructors a kind of frame that is not known here. */
static bool is_preview_constructor(const struct jr_editor *editor)
{
    return editor->constructor && editor->method->is_preview &&
           editor->method->major_version > LAST_VERSION_WITH_KNOWN_PREVIEWS;
}

static void allot_slots(struct jr_editor *editor)
{
    const struct jr_code *code = &editor->code;
    editor->max_stack = (size_t)PROBE_STACK + (code->max_stack == 0 ? 1 : code->max_stack);
    editor->max_locals = code->max_locals;
    editor->depth_slot = code->max_locals;
    editor->saved_slot = jr_hooks_allot_slots(editor, editor->depth_slot + editor->keeps_depth);
}

static void add_first_frame(struct jr_editor *editor)
{
    struct jr_types *locals = &editor->old_frames.locals;
    if (editor->constructor)
        jr_types_add(locals, (struct jr_type){.tag = JR_TYPE_UNINITIALISED_THIS});
    else if (!editor->is_static)
        jr_types_add(locals, (struct jr_type){JR_TYPE_OBJECT, editor->method->class_index});
    for (struct jr_chunk rest = editor->signature.parameters; rest.size > 0;)
        jr_types_add(locals, jr_type_of_value(editor->pool, jr_descriptor_next(&rest)));
}

/*
 * A method that needs frames and has none gets none: either its version lets the JVM infer them,
 * or the JVM dropped them from a class that it does not verify.
 */
static void start_frames(struct jr_editor *editor)
{
    const struct jr_code *code = &editor->code;
    const bool modern = editor->method->major_version >= FIRST_VERSION_WITH_FRAMES;
    const struct jr_chunk table =
        modern ? jr_tables_find_frames(code, editor->pool) : jr_chunk_of("");
    jr_frame_reader_start(&editor->old_frames, table);
    const bool has_frames = editor->old_frames.offset != SIZE_MAX;
    editor->writes_frames = has_frames || (modern && !code->has_jumps && code->handler_count == 0);
    /* Its parameters cost constants, so it is left out where no frame builds on it. */
    if (has_frames || editor->plan->hook_count + editor->plan->value_count > 0)
        add_first_frame(editor);
}

static void analyse(struct jr_editor *editor)
{
    /* A shared exit also lies outside the ranges of the method's own handlers. */
    editor->shares_exit =
        editor->probes_returns && jr_probe_can_merge_results(editor) &&
        (count_opcodes(&editor->code, jr_opcode_returns) > 1 || editor->code.handler_count > 0);
    if ((editor->constructor || editor->shares_exit) &&
        !jr_flow_analyse(&editor->code, editor->pool, editor->constructor))
        jr_editor_refuse(editor, JR_SKIP_UNUSUAL_CODE);
}

static void check_limits(struct jr_editor *editor)
{
    if (editor->out.size > UINT16_MAX)
        jr_editor_refuse(editor, JR_SKIP_CODE_SIZE);
    if (editor->out.size > JR_JIT_LIMIT && editor->code.bytes.size <= JR_JIT_LIMIT)
        jr_editor_refuse(editor, JR_SKIP_JIT_SIZE);
    if (editor->max_locals > UINT16_MAX || editor->max_stack > UINT16_MAX)
        jr_editor_refuse(editor, JR_SKIP_FRAME_SIZE);
}

static void write_tables(struct jr_editor *editor, size_t new_handlers, struct jr_buffer *out)
{
    const size_t count_position = out->size;
    size_t count = 0;
    jr_buffer_u2(out, 0);
    if (!jr_tables_write(&editor->code, editor->pool, new_handlers, out, &count))
        jr_editor_refuse(editor, JR_SKIP_MALFORMED_CODE);
    if (editor->new_frames.count > 0) {
        const size_t mark = jr_buffer_begin_attribute(
            out, jr_pool_add_utf8(editor->pool, jr_chunk_of("StackMapTable")));
        jr_frame_writer_finish(&editor->new_frames, &editor->code, out);
        jr_buffer_end_attribute(out, mark);
        count++;
    }
    if (count > UINT16_MAX)
        jr_editor_refuse(editor, JR_SKIP_UNUSUAL_CODE);
    jr_buffer_patch(out, count_position, 2, count);
}

static void write_attribute(struct jr_editor *editor, struct jr_buffer *out)
{
    const size_t mark = jr_buffer_begin_attribute(out, editor->method->code.name_index);
    jr_buffer_u2(out, editor->max_stack);
    jr_buffer_u2(out, editor->max_locals);
    jr_buffer_u4(out, editor->out.size);
    jr_buffer_chunk(out, jr_buffer_contents(&editor->out));
    write_tables(editor, jr_editor_write_handlers(editor, out), out);
    jr_buffer_end_attribute(out, mark);
}

static void add_probes(struct jr_editor *editor, struct jr_buffer *out)
{
    editor->pool->overflowed = false;
    allot_slots(editor);
    start_frames(editor);
    analyse(editor);
    jr_body_write(editor);
    check_limits(editor);
    if (editor->refused)
        return;
    jr_editor_resolve_jumps(editor);
    write_attribute(editor, out);
    if (editor->pool->overflowed)
        jr_editor_refuse(editor, JR_SKIP_POOL_FULL);
}

/* Returns false if memory ran out. */
static bool close_editor(struct jr_editor *editor)
{
    struct jr_buffer *buffers[] = {&editor->out,          &editor->jumps,
                                   &editor->guards,       &editor->catch_alls,
                                   &editor->locals.items, &editor->stack.items};
    bool whole = !editor->code.out_of_memory;
    for (size_t i = 0; i < JR_COUNT(buffers); i++)
        whole &= jr_buffer_close(buffers[i]);
    whole &= jr_frame_reader_close(&editor->old_frames);
    whole &= jr_frame_writer_close(&editor->new_frames);
    jr_code_free(&editor->code);
    return whole;
}

enum jr_method_outcome jr_method_rewrite(const struct jr_method_job *method, struct jr_buffer *out,
                                         enum jr_skip_reason *reason)
{
    const struct jr_method_info *info = method->info;
    struct jr_editor editor = {
        .method = method,
        .plan = method->plan,
        .pool = method->pool,
        .signature = jr_descriptor_signature(jr_chunk_of(info->descriptor)),
        /* Old class files need not mark a class initialiser as static. */
        .is_static = (info->access & JR_ACC_STATIC) != 0 || strcmp(info->name, "<clinit>") == 0,
        .constructor = strcmp(info->name, "<init>") == 0,
    };
    enum jr_method_outcome outcome = JR_METHOD_PROBED;
    if (!is_sound(method->plan))
        jr_editor_refuse(&editor, JR_SKIP_BAD_PLAN);
    else if (!jr_code_read(&editor.code, method->code.body) || editor.signature.malformed)
        jr_editor_refuse(&editor, JR_SKIP_MALFORMED_CODE);
    else if (!choose_probes(&editor))
        outcome = JR_METHOD_UNCHANGED;
    else if (is_empty_finalizer(&editor))
        jr_editor_refuse(&editor, JR_SKIP_EMPTY_FINALIZER);
    else if (is_object_constructor(&editor))
        jr_editor_refuse(&editor, JR_SKIP_OBJECT_CONSTRUCTOR);
    else if (is_preview_constructor(&editor))
        jr_editor_refuse(&editor, JR_SKIP_PREVIEW_CONSTRUCTOR);
    else
        add_probes(&editor, out);

    *reason = editor.reason;
    if (!close_editor(&editor))
        return JR_METHOD_OUT_OF_MEMORY;
    return editor.refused ? JR_METHOD_SKIPPED : outcome;
}
