#include "classfile/leaf.h"

#include "base/hash.h"
#include "classfile/flow.h"

enum {
    /* So that a word has a bit for each instruction. */
    LONGEST_LEAF = 63
};

/* One pass over a method whose jumps all go forwards. */
struct scan {
    const struct jr_editor *editor;
    uint64_t jump_targets;
    /* A bit for each stack slot that surely holds `this`, from the top down. */
    uint64_t this_on_stack;
    bool slot_0_is_this;
};

uint64_t jr_leaf_field_key(struct jr_chunk name, struct jr_chunk descriptor)
{
    return jr_digest(jr_hash_bytes(name.bytes, name.size, 0),
                     jr_hash_bytes(descriptor.bytes, descriptor.size, 0));
}

static enum jr_leaf_kind kind_of_field_access(const struct scan *scan, size_t index)
{
    const struct jr_editor *editor = scan->editor;
    const struct jr_instruction *instruction = &editor->code.instructions[index];
    const struct jr_member field = jr_pool_member(editor->pool, instruction->operand);
    /* Another class's name may have to go through a class loader. */
    if (!jr_chunk_equals(field.owner, editor->method->info->class_name))
        return JR_NO_LEAF;
    const bool declared =
        jr_map_get(editor->method->fields, jr_leaf_field_key(field.name, field.descriptor)) != 0;
    /* An object can outlive its class's failed initialiser; an interface's field may run one. */
    if (instruction->opcode < JR_OP_GETFIELD)
        return !declared ? JR_NO_LEAF : editor->is_static ? JR_LEAF : JR_LEAF_THAT_CAN_THROW;
    const size_t receiver = jr_flow_effect(&editor->code, editor->pool, index).pops - 1;
    return declared && (scan->this_on_stack >> receiver & 1) != 0 ? JR_LEAF
                                                                  : JR_LEAF_THAT_CAN_THROW;
}

static enum jr_leaf_kind kind_of_constant(const struct jr_pool *pool, uint16_t index)
{
    if (jr_pool_is_number(pool, index))
        return JR_LEAF;
    /* Its first use makes the string, which a full heap refuses. */
    return jr_pool_is_string(pool, index) ? JR_LEAF_THAT_CAN_THROW : JR_NO_LEAF;
}

static enum jr_leaf_kind kind_of_instruction(const struct scan *scan, size_t index)
{
    const struct jr_instruction *instruction = &scan->editor->code.instructions[index];
    const uint8_t opcode = instruction->opcode;
    if (opcode >= JR_OP_LDC && opcode <= JR_OP_LDC2_W)
        return kind_of_constant(scan->editor->pool, instruction->operand);
    if (opcode >= JR_OP_GETSTATIC && opcode <= JR_OP_PUTFIELD)
        return kind_of_field_access(scan, index);
    if (jr_opcode_uses_array(opcode) || jr_opcode_divides_integers(opcode))
        return JR_LEAF_THAT_CAN_THROW;
    /* The remainder of two floats is a loop in the JVM's library. */
    if (opcode == JR_OP_FREM || opcode == JR_OP_DREM || opcode == JR_OP_JSR || opcode == JR_OP_RET)
        return JR_NO_LEAF;
    return opcode <= JR_OP_RETURN || opcode == JR_OP_IFNULL || opcode == JR_OP_IFNONNULL
               ? JR_LEAF
               : JR_NO_LEAF;
}

/* False if one goes backwards. */
static bool mark_jump_targets(struct scan *scan, size_t index)
{
    const struct jr_code *code = &scan->editor->code;
    struct jr_jumps jumps = jr_code_jumps(code, index);
    for (struct jr_jump jump; jr_code_next_jump(code, &jumps, &jump);) {
        if (jump.target <= index)
            return false;
        scan->jump_targets |= UINT64_C(1) << jump.target;
    }
    return true;
}

static void follow_this(struct scan *scan, size_t index)
{
    const struct jr_editor *editor = scan->editor;
    const struct jr_instruction *instruction = &editor->code.instructions[index];
    const struct jr_stack_effect effect = jr_flow_effect(&editor->code, editor->pool, index);
    const bool on_slot_0 = instruction->operand == 0;
    if (instruction->opcode == JR_OP_DUP)
        scan->this_on_stack = scan->this_on_stack << 1 | (scan->this_on_stack & 1);
    else
        scan->this_on_stack = scan->this_on_stack >> effect.pops << effect.pushes;
    scan->this_on_stack |= instruction->opcode == JR_OP_ALOAD && on_slot_0 && scan->slot_0_is_this;
    scan->slot_0_is_this &= !(jr_opcode_stores(instruction->opcode) && on_slot_0);
    if ((scan->jump_targets >> index & 2) != 0)
        scan->this_on_stack = 0;
}

enum jr_leaf_kind jr_leaf_kind_of(const struct jr_editor *editor)
{
    const struct jr_code *code = &editor->code;
    const struct jr_method_info *info = editor->method->info;
    if (code->bytes.size > LONGEST_LEAF || code->handler_count > 0 || info->name[0] == '<' ||
        (info->access & JR_ACC_SYNCHRONIZED) != 0)
        return JR_NO_LEAF;
    struct scan scan = {.editor = editor, .slot_0_is_this = !editor->is_static};
    bool can_throw = false;
    for (size_t i = 0; i < code->count; i++) {
        const enum jr_leaf_kind kind = kind_of_instruction(&scan, i);
        if (kind == JR_NO_LEAF || !mark_jump_targets(&scan, i))
            return JR_NO_LEAF;
        can_throw |= kind == JR_LEAF_THAT_CAN_THROW;
        follow_this(&scan, i);
    }
    return can_throw ? JR_LEAF_THAT_CAN_THROW : JR_LEAF;
}
