#include "classfile/body.h"

#include "classfile/hooks.h"
#include "classfile/probes.h"

/* What one pass over the instructions has seen so far. */
struct walk {
    struct jr_editor *editor;
    enum jr_this_phase phase; /* of the code from `phase_start` on */
    size_t phase_start;
    bool needs[JR_LABEL_COUNT];
};

/* Neither a call nor a way out, other than to the next instruction. */
static bool is_plain(uint8_t opcode)
{
    return jr_opcode_falls_through(opcode) && !jr_opcode_branches(opcode) &&
           !jr_opcode_invokes(opcode);
}

/* Every handler gets a probe, but for a `finally` or `synchronized` that just rethrows. */
static void choose_handlers(struct jr_code *code)
{
    for (size_t i = 0; i < code->handler_count; i++) {
        struct jr_instruction *handler = &code->instructions[code->handlers[i].target];
        handler->reports_catch = true;
        if (code->handlers[i].catch_type != 0)
            handler->catch_type = code->handlers[i].catch_type;
    }
    bool rethrows = false;
    for (size_t i = code->count; i-- > 0;) {
        struct jr_instruction *instruction = &code->instructions[i];
        rethrows =
            instruction->opcode == JR_OP_ATHROW || (rethrows && is_plain(instruction->opcode));
        if (rethrows && instruction->catch_type == 0)
            instruction->reports_catch = false;
    }
}

/* No frame fits both phases of a constructor, and none fits the call between them. */
static void enter_phase(struct walk *walk, enum jr_this_phase phase)
{
    struct jr_editor *editor = walk->editor;
    if (phase == walk->phase)
        return;
    const bool wanted = editor->probes_exceptions || editor->probes_returns;
    const bool early = walk->phase == JR_THIS_UNINITIALISED;
    if (wanted && (early || walk->phase == JR_THIS_INITIALISED) &&
        walk->phase_start < editor->out.size) {
        const enum jr_label label = early ? JR_LABEL_EARLY_CATCH_ALL : JR_LABEL_CATCH_ALL;
        jr_editor_catch_all(editor, walk->phase_start, (struct jr_place){JR_PLACE_LABEL, label});
        walk->needs[label] = true;
    }
    walk->phase = phase;
    walk->phase_start = editor->out.size;
}

/* Reads the instruction's frame, and returns whether it has one. */
static bool read_frame(struct walk *walk, const struct jr_instruction *instruction)
{
    struct jr_editor *editor = walk->editor;
    if (editor->old_frames.offset != instruction->offset)
        return false;
    jr_frame_reader_next(&editor->old_frames);
    if (instruction->phase == JR_THIS_UNINITIALISED &&
        jr_types_get(&editor->old_frames.locals, 0).tag != JR_TYPE_UNINITIALISED_THIS)
        jr_editor_refuse(editor, JR_SKIP_UNUSUAL_CODE);
    return true;
}

/* Only exceptions reach the probe: code that jumps or falls into the handler goes past it. */
static void write_catch(struct jr_editor *editor, size_t index, bool has_frame)
{
    struct jr_instruction *handler = &editor->code.instructions[index];
    if (editor->writes_frames && !has_frame)
        jr_editor_refuse(editor, JR_SKIP_MALFORMED_CODE);
    if (index == 0 || jr_opcode_falls_through(handler[-1].opcode))
        jr_editor_goto(editor, (struct jr_place){JR_PLACE_INSTRUCTION, index});
    jr_editor_original_frame(editor);
    handler->new_handler = (uint32_t)editor->out.size;
    jr_probe_caught(editor, handler);
}

static void write_return(struct walk *walk, size_t index)
{
    struct jr_editor *editor = walk->editor;
    const struct jr_instruction *instruction = &editor->code.instructions[index];
    if (instruction->opcode != JR_OP_IRETURN + editor->signature.result.kind)
        jr_editor_refuse(editor, JR_SKIP_MALFORMED_CODE);
    walk->needs[JR_LABEL_EXIT_FAILED] = jr_probe_can_merge_results(editor);
    if (!editor->shares_exit || !instruction->empties_stack) {
        jr_probe_return(editor);
        return;
    }
    walk->needs[JR_LABEL_EXIT] = true;
    /* The last one falls into the exit, but keeps a byte for the ranges and frames on it. */
    if (index + 1 == editor->code.count)
        jr_editor_op(editor, JR_OP_NOP);
    else
        jr_editor_goto(editor, (struct jr_place){JR_PLACE_LABEL, JR_LABEL_EXIT});
}

static void write_after(struct walk *walk, const struct jr_instruction *instruction)
{
    struct jr_editor *editor = walk->editor;
    const struct jr_method_plan *plan = editor->plan;
    if (plan->arrays && jr_opcode_makes_array(instruction->opcode))
        jr_probe_array(editor);
    if (instruction->phase == JR_THIS_INITIALISING) {
        enter_phase(walk, JR_THIS_INITIALISED);
        if (plan->receiver)
            jr_probe_constructed(editor);
    }
}

static void write_instruction(struct walk *walk, size_t index)
{
    struct jr_editor *editor = walk->editor;
    struct jr_instruction *instruction = &editor->code.instructions[index];
    if (editor->constructor)
        enter_phase(walk, instruction->phase);
    instruction->new_start = (uint32_t)editor->out.size;

    const bool has_frame = read_frame(walk, instruction);
    if (instruction->reports_catch)
        write_catch(editor, index, has_frame);
    if (has_frame)
        jr_editor_original_frame(editor);
    instruction->new_target = (uint32_t)editor->out.size;
    if (!instruction->reports_catch)
        instruction->new_handler = instruction->new_target;

    if (jr_opcode_returns(instruction->opcode) && editor->probes_returns)
        write_return(walk, index);
    else
        jr_hooks_copy_instruction(editor, index);
    write_after(walk, instruction);
}

static void write_labels(const struct walk *walk)
{
    if (walk->needs[JR_LABEL_EXIT])
        jr_probe_shared_exit(walk->editor);
    if (walk->needs[JR_LABEL_EXIT_FAILED])
        jr_probe_exit_failed(walk->editor);
    if (walk->needs[JR_LABEL_CATCH_ALL])
        jr_probe_catch_all(walk->editor, JR_LABEL_CATCH_ALL);
    if (walk->needs[JR_LABEL_EARLY_CATCH_ALL])
        jr_probe_catch_all(walk->editor, JR_LABEL_EARLY_CATCH_ALL);
}

void jr_body_write(struct jr_editor *editor)
{
    struct jr_code *code = &editor->code;
    struct walk walk = {.editor = editor, .phase = JR_THIS_UNREACHED};
    if (editor->probes_exceptions && code->handler_count > 0)
        choose_handlers(code);

    jr_probe_enter(editor);
    enter_phase(&walk, editor->constructor ? JR_THIS_UNINITIALISED : JR_THIS_INITIALISED);
    jr_probe_entry_hooks(editor);
    for (size_t i = 0; i < code->count && !editor->refused; i++)
        write_instruction(&walk, i);
    enter_phase(&walk, JR_THIS_UNREACHED);
    code->instructions[code->count].new_start = (uint32_t)editor->out.size;
    write_labels(&walk);

    if (editor->old_frames.offset != SIZE_MAX || editor->old_frames.input.failed)
        jr_editor_refuse(editor, JR_SKIP_MALFORMED_CODE);
}
