/* A method's Code attribute, decoded. */
#ifndef JR_CLASSFILE_CODE_H
#define JR_CLASSFILE_CODE_H

#include "classfile/opcodes.h"
#include "classfile/pool.h"

/* In a constructor, how `this` stands at an instruction. */
enum jr_this_phase {
    JR_THIS_UNREACHED,
    JR_THIS_UNINITIALISED,
    JR_THIS_INITIALISING, /* the call of super() or this() */
    JR_THIS_INITIALISED,
};

struct jr_instruction {
    uint16_t offset;
    uint8_t opcode;   /* short and wide forms read as the plain one */
    uint16_t operand; /* a local's slot or a constant's index */

    /* Set by jr_flow_analyse. */
    enum jr_this_phase phase;
    bool empties_stack;

    /* Set while probes are placed. */
    bool reports_catch;
    uint16_t catch_type;
    uint32_t new_start;   /* for ranges: before all that was put ahead of the instruction */
    uint32_t new_handler; /* for the exception table */
    uint32_t new_target;  /* for jumps: after the catch probe */
};

/* The positions are indices of instructions. */
struct jr_handler {
    uint16_t start;
    uint16_t end;
    uint16_t target;
    uint16_t catch_type;
};

struct jr_code {
    uint16_t max_stack;
    uint16_t max_locals;
    struct jr_chunk bytes;
    struct jr_instruction *instructions; /* one more than `count`, for the end of the code */
    size_t count;
    uint16_t *indices; /* for each offset, the first instruction that is not before it */
    struct jr_handler *handlers;
    size_t handler_count;
    struct jr_chunk attributes; /* with their count */
    bool has_jumps;
    bool out_of_memory;
};

/* The jumps of one instruction: none, a branch's one, or a switch's default and then its cases. */
struct jr_jumps {
    struct jr_chunk rest;
    uint16_t origin;
    size_t width;      /* of each offset */
    size_t next_gap;   /* the bytes that precede the next offset */
    size_t later_gaps; /* and each one after the second */
    bool started;
};

struct jr_jump {
    struct jr_chunk preceding; /* switch bounds or a key, to be copied as they are */
    size_t target;             /* an instruction's index, or the code's `count` if there is none */
};

/* Returns false if the attribute is malformed. The code must be freed either way. */
bool jr_code_read(struct jr_code *code, struct jr_chunk attribute);
/* The same for instructions alone. */
bool jr_code_decode(struct jr_code *code, struct jr_chunk instructions);
void jr_code_free(struct jr_code *code);

struct jr_chunk jr_code_bytes_of(const struct jr_code *code, size_t index);

/* The first instruction that is not before the offset; at most the end of the code. */
const struct jr_instruction *jr_code_at(const struct jr_code *code, size_t offset);

/* The bytes between the opcode of a switch at `offset` and its aligned operands. */
size_t jr_switch_padding(size_t offset);

struct jr_jumps jr_code_jumps(const struct jr_code *code, size_t index);
bool jr_code_next_jump(const struct jr_code *code, struct jr_jumps *jumps, struct jr_jump *jump);

#endif
