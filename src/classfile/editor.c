#include "classfile/editor.h"

#include "base/array.h"

enum {
    /* Each frame may list every local, so frames times locals is bounded. */
    MAX_FRAME_SLOTS = 1 << 23
};

struct jump {
    size_t origin;
    size_t position; /* of the offset that is to be filled in */
    size_t width;
    struct jr_place target;
};

struct range {
    size_t start;
    size_t end;
    struct jr_place handler;
    uint16_t catch_type;
};

void jr_editor_refuse(struct jr_editor *editor, enum jr_skip_reason reason)
{
    if (!editor->refused)
        editor->reason = reason;
    editor->refused = true;
}

void jr_editor_op(struct jr_editor *editor, size_t opcode)
{
    jr_buffer_u1(&editor->out, opcode);
}

void jr_editor_op_u2(struct jr_editor *editor, size_t opcode, size_t operand)
{
    jr_editor_op(editor, opcode);
    jr_buffer_u2(&editor->out, operand);
}

static void access_local(struct jr_editor *editor, size_t opcode, size_t short_opcode, size_t slot)
{
    if (slot < 4) {
        jr_editor_op(editor, short_opcode + slot);
    } else if (slot <= UINT8_MAX) {
        jr_editor_op(editor, opcode);
        jr_buffer_u1(&editor->out, slot);
    } else {
        jr_editor_op(editor, JR_OP_WIDE);
        jr_editor_op_u2(editor, opcode, slot);
    }
}

void jr_editor_load(struct jr_editor *editor, enum jr_value_kind kind, size_t slot)
{
    access_local(editor, JR_OP_ILOAD + (size_t)kind, JR_OP_ILOAD_0 + (4 * (size_t)kind), slot);
}

void jr_editor_store(struct jr_editor *editor, enum jr_value_kind kind, size_t slot)
{
    access_local(editor, JR_OP_ISTORE + (size_t)kind, JR_OP_ISTORE_0 + (4 * (size_t)kind), slot);
    if (editor->max_locals < slot + jr_value_slots(kind))
        editor->max_locals = slot + jr_value_slots(kind);
}

void jr_editor_call(struct jr_editor *editor, const char *name, const char *descriptor)
{
    const struct jr_member probe = {jr_chunk_of(editor->method->probe_class), jr_chunk_of(name),
                                    jr_chunk_of(descriptor)};
    jr_editor_op_u2(editor, JR_OP_INVOKESTATIC, jr_pool_add_method(editor->pool, &probe));
}

static void add_jump(struct jr_editor *editor, size_t origin, size_t width, struct jr_place target)
{
    const struct jump jump = {origin, editor->out.size, width, target};
    jr_buffer_append(&editor->jumps, &jump, sizeof jump);
    (width == 2 ? jr_buffer_u2 : jr_buffer_u4)(&editor->out, 0);
}

void jr_editor_goto(struct jr_editor *editor, struct jr_place target)
{
    /* Only a method that is past the JIT's limit already can grow beyond a short jump. */
    const bool far = target.kind == JR_PLACE_LABEL && editor->code.bytes.size > JR_JIT_LIMIT;
    const size_t origin = editor->out.size;
    jr_editor_op(editor, far ? JR_OP_GOTO_W : JR_OP_GOTO);
    add_jump(editor, origin, far ? 4 : 2, target);
}

void jr_editor_copy(struct jr_editor *editor, size_t index)
{
    const struct jr_code *code = &editor->code;
    struct jr_jumps jumps = jr_code_jumps(code, index);
    if (jumps.width == 0) {
        jr_buffer_chunk(&editor->out, jr_code_bytes_of(code, index));
        return;
    }
    const size_t origin = editor->out.size;
    const uint8_t opcode = code->instructions[index].opcode;
    jr_editor_op(editor, opcode);
    for (size_t i = jr_opcode_switches(opcode) ? jr_switch_padding(origin) : 0; i > 0; i--)
        jr_buffer_u1(&editor->out, 0);
    for (struct jr_jump jump; jr_code_next_jump(code, &jumps, &jump);) {
        if (jump.target == code->count)
            jr_editor_refuse(editor, JR_SKIP_MALFORMED_CODE);
        jr_buffer_chunk(&editor->out, jump.preceding);
        add_jump(editor, origin, jumps.width, (struct jr_place){JR_PLACE_INSTRUCTION, jump.target});
    }
    jr_buffer_chunk(&editor->out, jumps.rest); /* the count of a look-up that has no cases */
}

static void add_range(struct jr_buffer *ranges, struct range range)
{
    if (range.start < range.end)
        jr_buffer_append(ranges, &range, sizeof range);
}

/*
 * Any other throwable inside a probe was sent to the thread, as by Thread.stop, the closing of an
 * Arena or a memory fault, and is the program's to see.
 */
void jr_editor_guard(struct jr_editor *editor, size_t start, struct jr_place handler)
{
    static const char *const failures[] = {"java/lang/StackOverflowError",
                                           "java/lang/OutOfMemoryError"};
    for (size_t i = 0; i < JR_COUNT(failures); i++)
        add_range(&editor->guards,
                  (struct range){start, editor->out.size, handler,
                                 jr_pool_add_class(editor->pool, jr_chunk_of(failures[i]))});
}

void jr_editor_catch_all(struct jr_editor *editor, size_t start, struct jr_place handler)
{
    add_range(&editor->catch_alls, (struct range){start, editor->out.size, handler, 0});
}

static void add_own_locals(struct jr_editor *editor, enum jr_own_locals own)
{
    if (own == JR_LOCALS_EARLY)
        jr_types_add(&editor->locals, (struct jr_type){.tag = JR_TYPE_UNINITIALISED_THIS});
    if (own == JR_LOCALS_EARLY || own == JR_LOCALS_NONE)
        return;
    const struct jr_types *current = &editor->old_frames.locals;
    jr_buffer_chunk(&editor->locals.items, jr_buffer_contents(&current->items));
}

static void write_frame(struct jr_editor *editor, struct jr_new_frame frame,
                        const struct jr_types *stack)
{
    if (editor->new_frames.count * editor->code.max_locals > MAX_FRAME_SLOTS)
        jr_editor_refuse(editor, JR_SKIP_FRAME_SIZE);
    if (!editor->writes_frames || editor->refused)
        return;
    struct jr_types *locals = &editor->locals;
    jr_types_truncate(locals, 0);
    add_own_locals(editor, frame.own);
    if (!jr_types_pad(locals, editor->code.max_locals))
        jr_editor_refuse(editor, JR_SKIP_MALFORMED_CODE);
    if (editor->keeps_depth)
        jr_types_add(locals, (struct jr_type){.tag = JR_TYPE_INTEGER});
    for (size_t i = 0; i < editor->kept_count; i++)
        jr_types_add(locals, editor->kept[i].type);
    if (frame.saved.tag != JR_TYPE_TOP)
        jr_types_add(locals, frame.saved);
    jr_frame_writer_add(&editor->new_frames, editor->out.size, locals, stack);
}

void jr_editor_frame(struct jr_editor *editor, struct jr_new_frame frame)
{
    jr_types_truncate(&editor->stack, 0);
    if (frame.on_stack.tag != JR_TYPE_TOP)
        jr_types_add(&editor->stack, frame.on_stack);
    write_frame(editor, frame, &editor->stack);
}

void jr_editor_original_frame(struct jr_editor *editor)
{
    /* An offset takes one frame only, and a guard just before may have declared one here. */
    if (editor->new_frames.count > 0 && editor->new_frames.offset == editor->out.size)
        jr_editor_op(editor, JR_OP_NOP);
    write_frame(editor, (struct jr_new_frame){.own = JR_LOCALS_CURRENT}, &editor->old_frames.stack);
}

static size_t offset_of(const struct jr_editor *editor, struct jr_place place)
{
    if (place.kind == JR_PLACE_INSTRUCTION)
        return editor->code.instructions[place.value].new_target;
    return place.kind == JR_PLACE_LABEL ? editor->labels[place.value] : place.value;
}

void jr_editor_resolve_jumps(struct jr_editor *editor)
{
    for (size_t at = 0; at < editor->jumps.size; at += sizeof(struct jump)) {
        struct jump jump;
        memcpy(&jump, editor->jumps.bytes + at, sizeof jump);
        const int64_t distance = (int64_t)offset_of(editor, jump.target) - (int64_t)jump.origin;
        if (jump.width == 2 && (distance < INT16_MIN || distance > INT16_MAX))
            jr_editor_refuse(editor, JR_SKIP_BRANCH_RANGE);
        jr_buffer_patch(&editor->out, jump.position, jump.width, (size_t)distance);
    }
}

static void write_range(const struct jr_editor *editor, struct range range, struct jr_buffer *out)
{
    jr_buffer_u2(out, range.start);
    jr_buffer_u2(out, range.end);
    jr_buffer_u2(out, offset_of(editor, range.handler));
    jr_buffer_u2(out, range.catch_type);
}

static void write_ranges(const struct jr_editor *editor, const struct jr_buffer *ranges,
                         struct jr_buffer *out)
{
    for (size_t at = 0; at < ranges->size; at += sizeof(struct range)) {
        struct range range;
        memcpy(&range, ranges->bytes + at, sizeof range);
        write_range(editor, range, out);
    }
}

/*
 * javac lets the range of a `finally` run on over the handler's own first instruction. C1 does not
 * compile a handler that can throw to itself, so the range leaves the probe out.
 */
static void write_own_handler(const struct jr_editor *editor, const struct jr_handler *handler,
                              struct jr_buffer *out)
{
    const struct jr_instruction *instructions = editor->code.instructions;
    const struct jr_instruction *target = &instructions[handler->target];
    struct range range = {instructions[handler->start].new_start,
                          instructions[handler->end].new_start,
                          {JR_PLACE_OFFSET, target->new_handler},
                          handler->catch_type};
    const bool ends_with_store =
        handler->end == handler->target + 1 && jr_opcode_stores(target->opcode);
    if (target->reports_catch && handler->start == handler->target)
        range.start = target->new_target;
    else if (target->reports_catch && ends_with_store)
        range.end = target->new_start;
    write_range(editor, range, out);
}

size_t jr_editor_write_handlers(struct jr_editor *editor, struct jr_buffer *out)
{
    const struct jr_code *code = &editor->code;
    const size_t guards = editor->guards.size / sizeof(struct range);
    const size_t count =
        guards + code->handler_count + (editor->catch_alls.size / sizeof(struct range));
    if (count > UINT16_MAX)
        jr_editor_refuse(editor, JR_SKIP_HANDLER_COUNT);
    jr_buffer_u2(out, count);
    write_ranges(editor, &editor->guards, out);
    for (size_t i = 0; i < code->handler_count; i++)
        write_own_handler(editor, &code->handlers[i], out);
    write_ranges(editor, &editor->catch_alls, out);
    return guards;
}
