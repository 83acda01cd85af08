#include "classfile/flow.h"

#include "classfile/descriptor.h"

#include <stdlib.h>

enum {
    TRACKED_SLOTS = 64
};

struct state {
    size_t depth;
    /* A bit for each slot that holds the uninitialised `this`. */
    uint64_t this_on_stack;
    uint64_t this_in_locals;
};

struct node {
    struct state before;
    size_t next_pending;
    size_t first_handler; /* of those whose range starts here; 1-based, like `next_handlers` */
};

/* Code that verifies has one state at each instruction, so each is visited once. */
struct flow {
    struct jr_code *code;
    const struct jr_pool *pool;
    struct node *nodes;
    size_t *next_handlers;
    size_t pending; /* a stack of instructions, which the code's `count` ends */
    bool failed;
};

static uint64_t bit(size_t slot)
{
    return slot < TRACKED_SLOTS ? UINT64_C(1) << slot : 0;
}

static void reach(struct flow *flow, size_t index, struct state state)
{
    struct jr_instruction *instruction = &flow->code->instructions[index];
    const bool initialised = state.this_in_locals == 0;
    if (index == flow->code->count) {
        flow->failed = true;
    } else if (instruction->phase == JR_THIS_UNREACHED) {
        instruction->phase = initialised ? JR_THIS_INITIALISED : JR_THIS_UNINITIALISED;
        flow->nodes[index].before = state;
        flow->nodes[index].next_pending = flow->pending;
        flow->pending = index;
    } else {
        flow->failed |= initialised != (instruction->phase == JR_THIS_INITIALISED) ||
                        state.depth != flow->nodes[index].before.depth;
    }
}

struct jr_stack_effect jr_flow_effect(const struct jr_code *code, const struct jr_pool *pool,
                                      size_t index)
{
    const struct jr_instruction *instruction = &code->instructions[index];
    const uint8_t opcode = instruction->opcode;
    const struct jr_opcode_shape shape = jr_opcode_shape(opcode);
    struct jr_stack_effect effect = {shape.pops, shape.pushes};
    if (opcode == JR_OP_MULTIANEWARRAY) {
        effect.pops = jr_code_bytes_of(code, index).bytes[3];
    } else if (jr_opcode_invokes(opcode)) {
        const struct jr_signature signature =
            jr_descriptor_signature(jr_pool_member(pool, instruction->operand).descriptor);
        effect.pops += signature.parameter_slots;
        effect.pushes = jr_value_slots(signature.result.kind);
    } else if (opcode >= JR_OP_GETSTATIC && opcode <= JR_OP_PUTFIELD) {
        struct jr_chunk descriptor = jr_pool_member(pool, instruction->operand).descriptor;
        const bool gets = opcode == JR_OP_GETSTATIC || opcode == JR_OP_GETFIELD;
        *(gets ? &effect.pushes : &effect.pops) +=
            jr_value_slots(jr_descriptor_next(&descriptor).kind);
    }
    return effect;
}

/* Given which popped slots held `this`, deepest first, returns which pushed ones do. */
static uint64_t pushed_this(const struct jr_instruction *instruction, const struct state *state,
                            struct jr_stack_effect effect, uint64_t popped)
{
    if (instruction->opcode == JR_OP_ALOAD)
        return (state->this_in_locals & bit(instruction->operand)) != 0;
    if (instruction->opcode == JR_OP_SWAP)
        return popped >> 1 | (popped & 1) << 1;
    if (instruction->opcode < JR_OP_DUP || instruction->opcode > JR_OP_DUP2_X2)
        return 0;
    const size_t copied = effect.pushes - effect.pops;
    return popped << copied | popped >> (effect.pops - copied);
}

static void track_store(struct flow *flow, size_t slot, size_t slots, uint64_t popped,
                        struct state *state)
{
    state->this_in_locals &= ~(bit(slot) | bit(slot + slots - 1));
    if (popped != 0)
        state->this_in_locals |= bit(slot);
    flow->failed |= (state->this_in_locals & 1) == 0 || (popped != 0 && bit(slot) == 0);
}

/* Follows the uninitialised `this` through an instruction. */
static void track_this(struct flow *flow, struct jr_instruction *instruction,
                       struct jr_stack_effect effect, struct state *state)
{
    const size_t base = state->depth - effect.pops;
    const uint64_t popped = base < TRACKED_SLOTS ? state->this_on_stack >> base : 0;
    const uint64_t pushed = pushed_this(instruction, state, effect, popped);
    state->this_on_stack = (state->this_on_stack & (bit(base) - 1)) | pushed * bit(base);
    flow->failed |= pushed != 0 && base + effect.pushes > TRACKED_SLOTS;
    if (jr_opcode_stores(instruction->opcode)) {
        track_store(flow, instruction->operand, effect.pops, popped, state);
    } else if (instruction->opcode == JR_OP_INVOKESPECIAL && (popped & 1) != 0) {
        instruction->phase = JR_THIS_INITIALISING;
        state->this_on_stack = 0;
        state->this_in_locals = 0;
    }
    flow->failed |= jr_opcode_returns(instruction->opcode);
}

static void reach_successors(struct flow *flow, size_t index, struct state state)
{
    const uint8_t opcode = flow->code->instructions[index].opcode;
    if (jr_opcode_falls_through(opcode))
        reach(flow, index + 1, state);
    if (opcode == JR_OP_JSR || opcode == JR_OP_JSR_W)
        state.depth++;
    struct jr_jumps jumps = jr_code_jumps(flow->code, index);
    for (struct jr_jump jump; jr_code_next_jump(flow->code, &jumps, &jump);)
        reach(flow, jump.target, state);
}

static void visit(struct flow *flow, size_t index)
{
    struct jr_instruction *instruction = &flow->code->instructions[index];
    struct state state = flow->nodes[index].before;
    const struct state catching = {.depth = 1, .this_in_locals = state.this_in_locals};
    for (size_t i = flow->nodes[index].first_handler; i != 0; i = flow->next_handlers[i])
        reach(flow, flow->code->handlers[i - 1].target, catching);

    const struct jr_stack_effect effect = jr_flow_effect(flow->code, flow->pool, index);
    if (effect.pops > state.depth) {
        flow->failed = true;
        return;
    }
    if (state.this_in_locals != 0)
        track_this(flow, instruction, effect, &state);
    state.depth = state.depth - effect.pops + effect.pushes;
    instruction->empties_stack = state.depth == 0;
    reach_successors(flow, index, state);
}

static void run(struct flow *flow, bool constructor)
{
    const struct jr_code *code = flow->code;
    for (size_t i = 1; i <= code->handler_count; i++) {
        struct node *start = &flow->nodes[code->handlers[i - 1].start];
        flow->next_handlers[i] = start->first_handler;
        start->first_handler = i;
    }
    reach(flow, 0, (struct state){.this_in_locals = constructor});
    while (flow->pending != code->count && !flow->failed) {
        const size_t index = flow->pending;
        flow->pending = flow->nodes[index].next_pending;
        visit(flow, index);
    }
    /* A range that starts in dead code may go on into live code, with `this` in either phase. */
    for (size_t i = 0; constructor && i < code->handler_count; i++)
        flow->failed |= code->instructions[code->handlers[i].target].phase == JR_THIS_UNREACHED;
}

bool jr_flow_analyse(struct jr_code *code, const struct jr_pool *pool, bool constructor)
{
    struct flow flow = {
        .code = code,
        .pool = pool,
        .nodes = calloc(code->count, sizeof *flow.nodes),
        .next_handlers = calloc(code->handler_count + 1, sizeof *flow.next_handlers),
        .pending = code->count,
    };
    code->out_of_memory = flow.nodes == NULL || flow.next_handlers == NULL;
    if (!code->out_of_memory)
        run(&flow, constructor);
    free(flow.nodes);
    free(flow.next_handlers);
    return !code->out_of_memory && !flow.failed;
}
