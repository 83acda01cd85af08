#include "classfile/hooks.h"

#include "base/array.h"

#define OBJECT "Ljava/lang/Object;"
#define NUMBERED_DESCRIPTOR "(" OBJECT OBJECT OBJECT "JI)V"

enum {
    /* A numbered hook's three objects, its long and its number. */
    NUMBERED_SLOTS = JR_MAX_HOOK_OBJECTS + 3,
    MOST_OPERANDS = 16,
};

struct local {
    struct jr_value_type type;
    size_t slot;
};

/* Where a hook finds its arguments, at one place in the code. */
struct place {
    bool is_entry;
    bool is_thrown;
    struct local result;
    /* Of a call. The first is its receiver, and is void if it has none. */
    struct local operands[MOST_OPERANDS];
    size_t operand_count;
};

static const struct jr_value_type no_value = {.kind = JR_VALUE_VOID};
static const struct jr_value_type reference = {.kind = JR_VALUE_REFERENCE};

/* Position zero is `this`. The type is void if there is no such parameter. */
static struct local parameter_of(struct jr_chunk parameters, bool has_this, size_t position)
{
    struct local found = {has_this ? reference : no_value, 0};
    for (; position > 0; position--) {
        if (parameters.size == 0)
            return (struct local){no_value, 0};
        found.slot += jr_value_slots(found.type.kind);
        found.type = jr_descriptor_next(&parameters);
    }
    return found;
}

static struct local own_parameter(const struct jr_editor *editor, size_t position)
{
    if (position == JR_HOOK_THIS && editor->constructor)
        return (struct local){no_value, 0};
    return parameter_of(editor->signature.parameters, !editor->is_static, position);
}

static bool is_field(uint16_t argument)
{
    return argument >= JR_HOOK_FIELD && argument < JR_HOOK_FIELD + JR_MAX_HOOK_FIELDS;
}

static void keep(struct jr_editor *editor, uint16_t argument, size_t *slot)
{
    const uint16_t position = is_field(argument) ? JR_HOOK_THIS : argument;
    if (position >= JR_HOOK_RESULT)
        return;
    for (size_t i = 0; i < editor->kept_count; i++)
        if (editor->kept[i].position == position)
            return;
    const struct jr_value_type type = own_parameter(editor, position).type;
    if (type.kind == JR_VALUE_VOID || editor->kept_count == JR_COUNT(editor->kept)) {
        jr_editor_refuse(editor, JR_SKIP_BAD_PLAN);
        return;
    }
    editor->kept[editor->kept_count++] = (struct jr_kept_argument){
        position, *slot,
        position == JR_HOOK_THIS ? (struct jr_type){JR_TYPE_OBJECT, editor->method->class_index}
                                 : jr_type_of_value(editor->pool, type)};
    *slot += jr_value_slots(type.kind);
}

size_t jr_hooks_allot_slots(struct jr_editor *editor, size_t slot)
{
    for (size_t i = 0; i < editor->plan->hook_count; i++) {
        const struct jr_hook *hook = &editor->plan->hooks[i];
        for (size_t k = 0; hook->callee != NULL && k < hook->entry.argument_count; k++)
            keep(editor, hook->entry.arguments[k], &slot);
        for (size_t k = 0; k < hook->exit.argument_count; k++)
            keep(editor, hook->exit.arguments[k], &slot);
    }
    return slot;
}

void jr_hooks_keep_arguments(struct jr_editor *editor)
{
    for (size_t i = 0; i < editor->kept_count; i++) {
        const struct local own = own_parameter(editor, editor->kept[i].position);
        jr_editor_load(editor, own.type.kind, own.slot);
        jr_editor_store(editor, own.type.kind, editor->kept[i].slot);
    }
}

/* The type is void if the place has no such argument. A field's slot is that of `this`. */
static struct local locate(const struct jr_editor *editor, const struct place *place,
                           const struct jr_hook_call *call, uint16_t argument)
{
    if (argument == JR_HOOK_RESULT)
        return place->result;
    if (argument >= JR_HOOK_OPERAND) {
        const size_t index = (size_t)argument - JR_HOOK_OPERAND;
        return index < place->operand_count ? place->operands[index] : (struct local){no_value, 0};
    }
    const uint16_t position = is_field(argument) ? JR_HOOK_THIS : argument;
    struct local found = own_parameter(editor, position);
    for (size_t i = 0; !place->is_entry && i < editor->kept_count; i++)
        if (editor->kept[i].position == position)
            found.slot = editor->kept[i].slot;
    if (is_field(argument) && found.type.kind != JR_VALUE_VOID) {
        struct jr_chunk descriptor =
            jr_outline_field_type(editor->method->outline, call->fields[argument - JR_HOOK_FIELD]);
        found.type = descriptor.failed ? no_value : jr_descriptor_next(&descriptor);
    }
    return found;
}

static struct jr_value_type push(struct jr_editor *editor, const struct place *place,
                                 const struct jr_hook_call *call, uint16_t argument)
{
    const struct local found = locate(editor, place, call, argument);
    if (found.type.kind == JR_VALUE_VOID) {
        jr_editor_refuse(editor, JR_SKIP_BAD_PLAN);
    } else if (is_field(argument)) {
        const char *name = call->fields[argument - JR_HOOK_FIELD];
        const struct jr_member field = {jr_chunk_of(editor->method->info->class_name),
                                        jr_chunk_of(name),
                                        jr_outline_field_type(editor->method->outline, name)};
        jr_editor_load(editor, JR_VALUE_REFERENCE, found.slot);
        jr_editor_op_u2(editor, JR_OP_GETFIELD, jr_pool_add_field(editor->pool, &field));
    } else if (argument == JR_HOOK_RESULT && place->is_thrown) {
        jr_editor_op(editor,
                     found.type.kind == JR_VALUE_REFERENCE ? JR_OP_ACONST_NULL : JR_OP_ICONST_0);
        return found.type.kind == JR_VALUE_REFERENCE ? reference
                                                     : (struct jr_value_type){JR_VALUE_INT, {0}};
    } else {
        jr_editor_load(editor, found.type.kind, found.slot);
    }
    return found.type;
}

static struct place entry_place(void)
{
    return (struct place){.is_entry = true, .result.type = no_value};
}

static struct place exit_place(const struct jr_editor *editor, bool is_thrown)
{
    return (struct place){.is_thrown = is_thrown,
                          .result = {editor->signature.result, editor->saved_slot}};
}

struct jr_value_type jr_hooks_push_value(struct jr_editor *editor, uint16_t argument)
{
    const struct place place =
        argument == JR_HOOK_RESULT ? exit_place(editor, false) : entry_place();
    return push(editor, &place, &(struct jr_hook_call){0}, argument);
}

static void need_stack(struct jr_editor *editor, size_t slots)
{
    /* An exit has the result or the exception under the arguments. */
    editor->max_stack = JR_MAX(editor->max_stack, JR_MAX(editor->code.max_stack, 1U) + slots);
}

static void call_named(struct jr_editor *editor, const struct place *place,
                       const struct jr_hook_call *call)
{
    char descriptor[(JR_MAX_HOOK_ARGUMENTS * sizeof OBJECT) + sizeof "()V"] = "(";
    char *end = descriptor + 1;
    size_t slots = 0;
    for (size_t i = 0; i < call->argument_count; i++) {
        const struct jr_value_type type = push(editor, place, call, call->arguments[i]);
        if (editor->refused)
            return;
        const struct jr_chunk name =
            type.kind == JR_VALUE_REFERENCE ? jr_chunk_of(OBJECT) : type.name;
        end = mempcpy(end, name.bytes, name.size);
        slots += jr_value_slots(type.kind);
    }
    memcpy(end, ")V", sizeof ")V");
    need_stack(editor, slots);
    jr_editor_call(editor, call->name, descriptor);
}

static void call_numbered(struct jr_editor *editor, const struct place *place,
                          const struct jr_hook_call *call)
{
    size_t objects = 0;
    const uint16_t *primitive = NULL;
    for (size_t i = 0; i < call->argument_count; i++) {
        if (locate(editor, place, call, call->arguments[i]).type.kind == JR_VALUE_REFERENCE) {
            push(editor, place, call, call->arguments[i]);
            objects++;
        } else if (primitive == NULL) {
            primitive = &call->arguments[i];
        } else {
            jr_editor_refuse(editor, JR_SKIP_BAD_PLAN);
        }
    }
    for (; objects < JR_MAX_HOOK_OBJECTS; objects++)
        jr_editor_op(editor, JR_OP_ACONST_NULL);
    const enum jr_value_kind kind =
        primitive != NULL ? push(editor, place, call, *primitive).kind : JR_VALUE_VOID;
    if (objects > JR_MAX_HOOK_OBJECTS || kind == JR_VALUE_FLOAT || kind == JR_VALUE_DOUBLE)
        jr_editor_refuse(editor, JR_SKIP_BAD_PLAN);
    if (kind != JR_VALUE_LONG)
        jr_editor_op(editor, kind == JR_VALUE_INT ? JR_OP_I2L : JR_OP_LCONST_0);
    jr_editor_op_u2(editor, JR_OP_SIPUSH, call->number);
    need_stack(editor, NUMBERED_SLOTS);
    jr_editor_call(editor, call->name, NUMBERED_DESCRIPTOR);
}

static void call_hook(struct jr_editor *editor, const struct place *place,
                      const struct jr_hook_call *call)
{
    if (call->name != NULL)
        (call->number != 0 ? call_numbered : call_named)(editor, place, call);
}

void jr_hooks_write_entries(struct jr_editor *editor)
{
    const struct place place = entry_place();
    for (size_t i = 0; i < editor->plan->hook_count; i++)
        if (editor->plan->hooks[i].callee == NULL)
            call_hook(editor, &place, &editor->plan->hooks[i].entry);
}

void jr_hooks_write_exits(struct jr_editor *editor, bool is_thrown)
{
    const struct place place = exit_place(editor, is_thrown);
    for (size_t i = editor->plan->hook_count; i-- > 0;) {
        const struct jr_hook *hook = &editor->plan->hooks[i];
        struct jr_hook_call call = hook->exit;
        if (is_thrown && hook->thrown_number != 0)
            call.number = hook->thrown_number;
        else if (is_thrown ? jr_hook_takes(&call, JR_HOOK_RESULT)
                           : hook->thrown_number != 0 && call.number == 0)
            continue;
        else if (is_thrown && hook->thrown != NULL)
            call.name = hook->thrown;
        if (hook->callee == NULL)
            call_hook(editor, &place, &call);
    }
}

bool jr_method_matches(const char *pattern, struct jr_chunk name, struct jr_chunk descriptor)
{
    const size_t length = strcspn(pattern, "(");
    return name.size == length && memcmp(name.bytes, pattern, length) == 0 &&
           jr_chunk_starts_with(descriptor, pattern + length);
}

static bool calls_callee(const struct jr_hook *hook, const struct jr_pool *pool,
                         const struct jr_instruction *instruction)
{
    if (hook->callee == NULL || !jr_opcode_invokes(instruction->opcode) ||
        instruction->opcode == JR_OP_INVOKEDYNAMIC)
        return false;
    const struct jr_member member = jr_pool_member(pool, instruction->operand);
    return !jr_chunk_equals(member.name, "<init>") &&
           jr_method_matches(hook->callee, member.name, member.descriptor);
}

/* No frame lies between the hooks and their call, so none need declare these locals. */
static struct place call_place(const struct jr_pool *pool, const struct jr_instruction *call,
                               size_t first_slot)
{
    const struct jr_signature signature =
        jr_descriptor_signature(jr_pool_member(pool, call->operand).descriptor);
    const bool has_receiver = call->opcode != JR_OP_INVOKESTATIC;
    struct place place = {
        .result = {signature.result, first_slot + has_receiver + signature.parameter_slots}};
    for (size_t i = 0; !signature.malformed && i < MOST_OPERANDS; i++) {
        struct local operand = parameter_of(signature.parameters, has_receiver, i);
        if (i > 0 && operand.type.kind == JR_VALUE_VOID) {
            place.operand_count = i;
            break;
        }
        operand.slot += first_slot;
        place.operands[i] = operand;
    }
    return place;
}

void jr_hooks_copy_instruction(struct jr_editor *editor, size_t index)
{
    const struct jr_instruction *instruction = &editor->code.instructions[index];
    const struct jr_hook *hooks[JR_MAX_HOOKS];
    size_t count = 0;
    for (size_t i = 0; i < editor->plan->hook_count; i++)
        if (calls_callee(&editor->plan->hooks[i], editor->pool, instruction))
            hooks[count++] = &editor->plan->hooks[i];
    if (count == 0) {
        jr_editor_copy(editor, index);
        return;
    }
    const struct place place = call_place(editor->pool, instruction, editor->saved_slot);
    if (place.operand_count == 0)
        jr_editor_refuse(editor, JR_SKIP_BAD_PLAN);
    const size_t first = instruction->opcode == JR_OP_INVOKESTATIC;
    for (size_t i = place.operand_count; i > first; i--)
        jr_editor_store(editor, place.operands[i - 1].type.kind, place.operands[i - 1].slot);
    for (size_t i = 0; i < count; i++)
        call_hook(editor, &place, &hooks[i]->entry);
    for (size_t i = first; i < place.operand_count; i++)
        jr_editor_load(editor, place.operands[i].type.kind, place.operands[i].slot);
    jr_editor_copy(editor, index);

    const enum jr_value_kind result = place.result.type.kind;
    if (result != JR_VALUE_VOID)
        jr_editor_store(editor, result, place.result.slot);
    while (count-- > 0)
        call_hook(editor, &place, &hooks[count]->exit);
    if (result != JR_VALUE_VOID)
        jr_editor_load(editor, result, place.result.slot);
}

static bool has_arguments(const struct jr_editor *editor, const struct place *place,
                          const struct jr_hook_call *call)
{
    for (size_t i = 0; i < call->argument_count; i++)
        if (locate(editor, place, call, call->arguments[i]).type.kind == JR_VALUE_VOID)
            return false;
    return true;
}

bool jr_hook_fits(const struct jr_hook *hook, const struct jr_outline *outline,
                  const struct jr_declaration *method)
{
    const struct jr_method_job job = {.outline = outline};
    const struct jr_editor editor = {.method = &job,
                                     .signature = jr_descriptor_signature(method->descriptor),
                                     .is_static = (method->access & JR_ACC_STATIC) != 0,
                                     .constructor = jr_chunk_equals(method->name, "<init>")};
    const struct jr_chunk body = jr_attribute_find(&outline->pool, method->attributes, "Code").body;
    struct place place = exit_place(&editor, false);
    bool has_place = !body.failed && !editor.signature.malformed;
    if (has_place && hook->callee != NULL) {
        struct jr_code code;
        size_t left = jr_code_read(&code, body) ? code.count : 0;
        while (left > 0 && !calls_callee(hook, &outline->pool, &code.instructions[left - 1]))
            left--;
        has_place = left > 0;
        if (has_place)
            place = call_place(&outline->pool, &code.instructions[left - 1], 0);
        jr_code_free(&code);
    }
    return has_place && has_arguments(&editor, &place, &hook->entry) &&
           has_arguments(&editor, &place, &hook->exit);
}
