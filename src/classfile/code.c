#include "classfile/code.h"

#include <stdlib.h>

size_t jr_switch_padding(size_t offset)
{
    return 3 - (offset % 4);
}

static void skip_switch(struct jr_chunk *input, const struct jr_instruction *instruction)
{
    jr_chunk_take(input, jr_switch_padding(instruction->offset) + 4);
    const int64_t first = (int32_t)jr_chunk_u4(input);
    int64_t size = 8 * first;
    if (instruction->opcode == JR_OP_TABLESWITCH) {
        const int64_t last = (int32_t)jr_chunk_u4(input);
        size = last < first ? -1 : 4 * (last - first + 1);
    }
    jr_chunk_take(input, size < 0 || size > UINT16_MAX ? SIZE_MAX : (size_t)size);
}

static bool decode_wide(struct jr_chunk *input, struct jr_instruction *instruction)
{
    const uint8_t opcode = jr_chunk_u1(input);
    instruction->opcode = opcode;
    instruction->operand = jr_chunk_u2(input);
    if (opcode == JR_OP_IINC)
        jr_chunk_u2(input);
    return opcode == JR_OP_IINC || opcode == JR_OP_RET || jr_opcode_stores(opcode) ||
           (opcode >= JR_OP_ILOAD && opcode <= JR_OP_ALOAD);
}

static void decode_short_form(struct jr_instruction *instruction, int first_short, int first_plain)
{
    const int rank = instruction->opcode - first_short;
    instruction->opcode = (uint8_t)(first_plain + (rank / 4));
    instruction->operand = (uint16_t)(rank % 4);
}

static bool decode(struct jr_chunk *input, struct jr_instruction *instruction)
{
    const uint8_t opcode = jr_chunk_u1(input);
    instruction->opcode = opcode;
    if (opcode > JR_OP_JSR_W)
        return false;
    if (opcode == JR_OP_WIDE)
        return decode_wide(input, instruction);
    if (jr_opcode_switches(opcode)) {
        skip_switch(input, instruction);
    } else if (opcode >= JR_OP_ILOAD_0 && opcode <= JR_OP_ALOAD_3) {
        decode_short_form(instruction, JR_OP_ILOAD_0, JR_OP_ILOAD);
    } else if (opcode >= JR_OP_ISTORE_0 && opcode <= JR_OP_ASTORE_3) {
        decode_short_form(instruction, JR_OP_ISTORE_0, JR_OP_ISTORE);
    } else {
        struct jr_chunk operands = jr_chunk_take(input, jr_opcode_shape(opcode).operand_size);
        instruction->operand = operands.size == 1 ? jr_chunk_u1(&operands) : jr_chunk_u2(&operands);
    }
    return true;
}

static bool decode_all(struct jr_code *code)
{
    struct jr_chunk input = code->bytes;
    size_t indexed = 0;
    for (;; code->count++) {
        const size_t offset = code->bytes.size - input.size;
        struct jr_instruction *instruction = &code->instructions[code->count];
        *instruction = (struct jr_instruction){.offset = (uint16_t)offset};
        while (indexed <= offset)
            code->indices[indexed++] = (uint16_t)code->count;
        if (input.size == 0)
            return !input.failed;
        if (!decode(&input, instruction))
            return false;
        code->has_jumps |=
            jr_opcode_branches(instruction->opcode) || jr_opcode_switches(instruction->opcode);
    }
}

/* Whether an instruction starts at the offset, or the code ends there. */
static bool is_boundary(const struct jr_code *code, size_t offset)
{
    return jr_code_at(code, offset)->offset == offset;
}

static uint16_t read_position(const struct jr_code *code, struct jr_chunk *input)
{
    const uint16_t offset = jr_chunk_u2(input);
    if (is_boundary(code, offset))
        return code->indices[offset];
    input->failed = true;
    return 0;
}

static bool read_handlers(struct jr_code *code, struct jr_chunk table)
{
    for (size_t i = 0; i < code->handler_count; i++) {
        struct jr_handler *handler = &code->handlers[i];
        handler->start = read_position(code, &table);
        handler->end = read_position(code, &table);
        handler->target = read_position(code, &table);
        handler->catch_type = jr_chunk_u2(&table);
        if (handler->start >= handler->end || handler->target == code->count)
            return false;
    }
    return !table.failed;
}

bool jr_code_decode(struct jr_code *code, struct jr_chunk instructions)
{
    *code = (struct jr_code){.bytes = instructions};
    if (instructions.size == 0 || instructions.size > UINT16_MAX)
        return false;
    code->instructions = malloc((instructions.size + 1) * sizeof *code->instructions);
    code->indices = malloc((instructions.size + 1) * sizeof *code->indices);
    code->out_of_memory = code->instructions == NULL || code->indices == NULL;
    return !code->out_of_memory && decode_all(code);
}

bool jr_code_read(struct jr_code *code, struct jr_chunk attribute)
{
    const uint16_t max_stack = jr_chunk_u2(&attribute);
    const uint16_t max_locals = jr_chunk_u2(&attribute);
    if (!jr_code_decode(code, jr_chunk_take(&attribute, jr_chunk_u4(&attribute))))
        return false;
    code->max_stack = max_stack;
    code->max_locals = max_locals;
    code->handler_count = jr_chunk_u2(&attribute);
    const struct jr_chunk table = jr_chunk_take(&attribute, 8 * code->handler_count);
    code->attributes = attribute;
    if (attribute.failed)
        return false;
    code->handlers = malloc((code->handler_count + 1) * sizeof *code->handlers);
    code->out_of_memory = code->handlers == NULL;
    return !code->out_of_memory && read_handlers(code, table);
}

void jr_code_free(struct jr_code *code)
{
    free(code->instructions);
    free(code->indices);
    free(code->handlers);
}

struct jr_chunk jr_code_bytes_of(const struct jr_code *code, size_t index)
{
    const size_t offset = code->instructions[index].offset;
    return (struct jr_chunk){.bytes = code->bytes.bytes + offset,
                             .size = code->instructions[index + 1].offset - offset};
}

const struct jr_instruction *jr_code_at(const struct jr_code *code, size_t offset)
{
    return &code->instructions[offset < code->bytes.size ? code->indices[offset] : code->count];
}

struct jr_jumps jr_code_jumps(const struct jr_code *code, size_t index)
{
    const struct jr_instruction *instruction = &code->instructions[index];
    struct jr_jumps jumps = {.origin = instruction->offset};
    if (jr_opcode_branches(instruction->opcode)) {
        jumps.rest = jr_code_bytes_of(code, index);
        jr_chunk_u1(&jumps.rest);
        jumps.width = jumps.rest.size;
    } else if (jr_opcode_switches(instruction->opcode)) {
        jumps.rest = jr_code_bytes_of(code, index);
        jr_chunk_take(&jumps.rest, 1 + jr_switch_padding(instruction->offset));
        jumps.width = 4;
        jumps.later_gaps = instruction->opcode == JR_OP_LOOKUPSWITCH ? 4 : 0;
    }
    return jumps;
}

bool jr_code_next_jump(const struct jr_code *code, struct jr_jumps *jumps, struct jr_jump *jump)
{
    if (jumps->rest.size <= jumps->next_gap)
        return false;
    jump->preceding = jr_chunk_take(&jumps->rest, jumps->next_gap);
    const int64_t distance =
        jumps->width == 2 ? (int16_t)jr_chunk_u2(&jumps->rest) : (int32_t)jr_chunk_u4(&jumps->rest);
    const int64_t offset = jumps->origin + distance;
    const bool valid = offset >= 0 && is_boundary(code, (size_t)offset);
    jump->target = valid ? code->indices[offset] : code->count;
    /* After the default come a table's two bounds, or a look-up's count and first key. */
    jumps->next_gap = jumps->started ? jumps->later_gaps : 8;
    jumps->started = true;
    return true;
}
