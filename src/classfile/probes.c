#include "classfile/probes.h"

#include "classfile/hooks.h"

#define OBJECT "Ljava/lang/Object;"
#define THROWABLE_CLASS "java/lang/Throwable"
#define THROWABLE "L" THROWABLE_CLASS ";"

static const struct {
    const char *enter, *exit, *leaf;
} call_probes[] = {
    [JR_UNGATED] = {"enter", "exit", "leaf"},
    [JR_GATED] = {"enterGated", "exitGated", "leafGated"},
    [JR_COUNTED] = {"enterCounted", "exitGated", "leafCounted"},
};

static struct jr_type throwable(struct jr_editor *editor)
{
    return jr_type_of_class(editor->pool, jr_chunk_of(THROWABLE_CLASS));
}

static void push_int(struct jr_editor *editor, int32_t value)
{
    if (value >= INT16_MIN && value <= INT16_MAX)
        jr_editor_op_u2(editor, JR_OP_SIPUSH, (uint16_t)value);
    else
        jr_editor_op_u2(editor, JR_OP_LDC_W, jr_pool_add_integer(editor->pool, (uint32_t)value));
}

static void push_depth(struct jr_editor *editor)
{
    if (editor->keeps_depth)
        jr_editor_load(editor, JR_VALUE_INT, editor->depth_slot);
    else
        push_int(editor, -1 - (int32_t)editor->plan->id);
}

/* Keeps a copy of the value on top of the stack, which a failing probe would take with it. */
static void save(struct jr_editor *editor, enum jr_value_kind kind)
{
    jr_editor_op(editor, jr_value_slots(kind) == 2 ? JR_OP_DUP2 : JR_OP_DUP);
    jr_editor_store(editor, kind, editor->saved_slot);
}

/* Drops a failure of the probes from `start` on, and goes on with an empty stack either way. */
static void guard_in_line(struct jr_editor *editor, size_t start, struct jr_new_frame frame)
{
    const size_t handler = editor->out.size + 3;
    jr_editor_guard(editor, start, (struct jr_place){JR_PLACE_OFFSET, handler});
    jr_editor_goto(editor, (struct jr_place){JR_PLACE_OFFSET, handler + 1});
    jr_editor_frame(editor, (struct jr_new_frame){frame.own, frame.saved, throwable(editor)});
    jr_editor_op(editor, JR_OP_POP);
    jr_editor_frame(editor, frame);
}

static void call_value_probes(struct jr_editor *editor, bool of_result)
{
    static const struct {
        const char *name, *descriptor;
    } probes[JR_VALUE_VOID] = {
        [JR_VALUE_INT] = {"intValue", "(III)V"},
        [JR_VALUE_LONG] = {"longValue", "(JII)V"},
        [JR_VALUE_FLOAT] = {"floatValue", "(FII)V"},
        [JR_VALUE_DOUBLE] = {"doubleValue", "(DII)V"},
        [JR_VALUE_REFERENCE] = {"objectValue", "(" OBJECT "II)V"},
    };
    for (size_t i = 0; i < editor->plan->value_count; i++) {
        const struct jr_value_probe *value = &editor->plan->values[i];
        if ((value->argument == JR_HOOK_RESULT) != of_result)
            continue;
        const enum jr_value_kind kind = jr_hooks_push_value(editor, value->argument).kind;
        if (editor->refused || kind == JR_VALUE_VOID)
            return;
        push_int(editor, value->tag);
        push_depth(editor);
        jr_editor_call(editor, probes[kind].name, probes[kind].descriptor);
        const size_t slots = editor->code.max_stack + jr_value_slots(kind) + 2;
        if (editor->max_stack < slots)
            editor->max_stack = slots;
    }
}

static void call_enter(struct jr_editor *editor)
{
    const bool on_receiver = editor->plan->receiver && !editor->is_static && !editor->constructor;
    if (on_receiver)
        jr_editor_load(editor, JR_VALUE_REFERENCE, 0);
    push_int(editor, (int32_t)editor->plan->id);
    if (on_receiver)
        jr_editor_call(editor, "enterOn", "(" OBJECT "I)I");
    else
        jr_editor_call(editor, call_probes[editor->plan->gating].enter, "(I)I");
}

static void call_leaf(struct jr_editor *editor)
{
    push_int(editor, (int32_t)editor->plan->id);
    jr_editor_call(editor, call_probes[editor->plan->gating].leaf, "(I)V");
}

void jr_probe_enter(struct jr_editor *editor)
{
    if (editor->checks_stack)
        jr_editor_call(editor, "checkStack", "()V");
    if (editor->leaf == JR_LEAF)
        call_leaf(editor);
    if (editor->keeps_depth) {
        call_enter(editor);
        jr_editor_store(editor, JR_VALUE_INT, editor->depth_slot);
    }
    jr_hooks_keep_arguments(editor);
}

void jr_probe_entry_hooks(struct jr_editor *editor)
{
    const size_t start = editor->out.size;
    jr_hooks_write_entries(editor);
    call_value_probes(editor, false);
    if (editor->out.size > start)
        guard_in_line(editor, start, (struct jr_new_frame){.own = JR_LOCALS_CURRENT});
}

void jr_probe_constructed(struct jr_editor *editor)
{
    jr_editor_load(editor, JR_VALUE_REFERENCE, 0);
    push_depth(editor);
    jr_editor_call(editor, "constructed", "(" OBJECT "I)V");
}

void jr_probe_array(struct jr_editor *editor)
{
    jr_editor_op(editor, JR_OP_DUP);
    jr_editor_call(editor, "array", "(" OBJECT ")V");
}

/* A frame may declare the exception as an Object, or as an interface that several share. */
static bool needs_cast(const struct jr_editor *editor, const struct jr_instruction *handler,
                       struct jr_type declared)
{
    return editor->writes_frames && declared.operand != handler->catch_type &&
           !jr_chunk_equals(jr_pool_class_name(editor->pool, declared.operand), THROWABLE_CLASS);
}

void jr_probe_caught(struct jr_editor *editor, const struct jr_instruction *handler)
{
    const struct jr_type exception = jr_types_get(&editor->old_frames.stack, 0);
    save(editor, JR_VALUE_REFERENCE);
    const size_t start = editor->out.size;
    if (needs_cast(editor, handler, exception))
        jr_editor_op_u2(editor, JR_OP_CHECKCAST, throwable(editor).operand);
    push_depth(editor);
    jr_editor_call(editor, "caught", "(" THROWABLE "I)V");
    guard_in_line(editor, start,
                  (struct jr_new_frame){.own = JR_LOCALS_CURRENT, .saved = exception});
    jr_editor_load(editor, JR_VALUE_REFERENCE, editor->saved_slot);
}

/* With no frames to declare their type, the verifier would load the results' classes to merge. */
bool jr_probe_can_merge_results(const struct jr_editor *editor)
{
    return editor->writes_frames || editor->signature.result.kind != JR_VALUE_REFERENCE;
}

static void return_saved(struct jr_editor *editor)
{
    const enum jr_value_kind kind = editor->signature.result.kind;
    if (kind != JR_VALUE_VOID)
        jr_editor_load(editor, kind, editor->saved_slot);
    jr_editor_op(editor, JR_OP_IRETURN + (size_t)kind);
}

void jr_probe_return(struct jr_editor *editor)
{
    const enum jr_value_kind kind = editor->signature.result.kind;
    if (kind != JR_VALUE_VOID)
        save(editor, kind);
    const size_t start = editor->out.size;
    call_value_probes(editor, true);
    jr_hooks_write_exits(editor, false);
    if (editor->leaf != JR_NO_LEAF) {
        call_leaf(editor);
    } else if (editor->keeps_depth) {
        push_depth(editor);
        jr_editor_call(editor, call_probes[editor->plan->gating].exit, "(I)V");
    }
    const struct jr_place shared = {JR_PLACE_LABEL, JR_LABEL_EXIT_FAILED};
    const struct jr_place own = {JR_PLACE_OFFSET, editor->out.size + 1};
    const bool merges = jr_probe_can_merge_results(editor);
    jr_editor_guard(editor, start, merges ? shared : own);
    jr_editor_op(editor, JR_OP_IRETURN + (size_t)kind);
    if (!merges)
        return_saved(editor);
}

static void place_label(struct jr_editor *editor, enum jr_label label, struct jr_new_frame frame)
{
    editor->labels[label] = editor->out.size;
    jr_editor_frame(editor, frame);
}

void jr_probe_shared_exit(struct jr_editor *editor)
{
    const struct jr_type result = jr_type_of_value(editor->pool, editor->signature.result);
    place_label(editor, JR_LABEL_EXIT,
                (struct jr_new_frame){.own = JR_LOCALS_NONE, .on_stack = result});
    jr_probe_return(editor);
}

void jr_probe_exit_failed(struct jr_editor *editor)
{
    const struct jr_type saved = jr_type_of_value(editor->pool, editor->signature.result);
    place_label(editor, JR_LABEL_EXIT_FAILED,
                (struct jr_new_frame){JR_LOCALS_NONE, saved, throwable(editor)});
    return_saved(editor);
}

void jr_probe_catch_all(struct jr_editor *editor, enum jr_label label)
{
    const enum jr_own_locals own = label == JR_LABEL_CATCH_ALL ? JR_LOCALS_NONE : JR_LOCALS_EARLY;
    const struct jr_type exception = throwable(editor);
    place_label(editor, label, (struct jr_new_frame){.own = own, .on_stack = exception});
    save(editor, JR_VALUE_REFERENCE);
    const size_t start = editor->out.size;
    jr_hooks_write_exits(editor, true);
    if (editor->leaf != JR_NO_LEAF) {
        jr_editor_op(editor, JR_OP_DUP);
        push_int(editor, (int32_t)editor->plan->id);
        jr_editor_call(editor, "leafThrown", "(" THROWABLE "I)V");
    } else if (editor->probes_exceptions) {
        jr_editor_op(editor, JR_OP_DUP);
        push_depth(editor);
        jr_editor_call(editor, "thrown", "(" THROWABLE "I)V");
    }
    jr_editor_guard(editor, start, (struct jr_place){JR_PLACE_OFFSET, editor->out.size + 1});
    jr_editor_op(editor, JR_OP_ATHROW);

    jr_editor_frame(editor, (struct jr_new_frame){own, exception, exception});
    jr_editor_load(editor, JR_VALUE_REFERENCE, editor->saved_slot);
    jr_editor_op(editor, JR_OP_ATHROW);
}
