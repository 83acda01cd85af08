/* The opcodes that the rewriter must tell apart, and the shape of every one. */
#ifndef JR_CLASSFILE_OPCODES_H
#define JR_CLASSFILE_OPCODES_H

#include <stdbool.h>
#include <stdint.h>

enum jr_opcode {
    JR_OP_NOP = 0,
    JR_OP_ACONST_NULL = 1,
    JR_OP_ICONST_M1 = 2,
    JR_OP_ICONST_0 = 3,
    JR_OP_LCONST_0 = 9,
    JR_OP_SIPUSH = 17,
    JR_OP_LDC = 18,
    JR_OP_LDC_W = 19,
    JR_OP_LDC2_W = 20,
    JR_OP_ILOAD = 21,
    JR_OP_ALOAD = 25,
    JR_OP_ILOAD_0 = 26,
    JR_OP_ALOAD_3 = 45,
    JR_OP_IALOAD = 46,
    JR_OP_SALOAD = 53,
    JR_OP_ISTORE = 54,
    JR_OP_ASTORE = 58,
    JR_OP_ISTORE_0 = 59,
    JR_OP_ASTORE_3 = 78,
    JR_OP_IASTORE = 79,
    JR_OP_SASTORE = 86,
    JR_OP_POP = 87,
    JR_OP_DUP = 89,
    JR_OP_DUP2 = 92,
    JR_OP_DUP2_X2 = 94,
    JR_OP_SWAP = 95,
    JR_OP_IDIV = 108,
    JR_OP_LDIV = 109,
    JR_OP_IREM = 112,
    JR_OP_LREM = 113,
    JR_OP_FREM = 114,
    JR_OP_DREM = 115,
    JR_OP_IINC = 132,
    JR_OP_I2L = 133,
    JR_OP_IFEQ = 153,
    JR_OP_GOTO = 167,
    JR_OP_JSR = 168,
    JR_OP_RET = 169,
    JR_OP_TABLESWITCH = 170,
    JR_OP_LOOKUPSWITCH = 171,
    JR_OP_IRETURN = 172,
    JR_OP_RETURN = 177,
    JR_OP_GETSTATIC = 178,
    JR_OP_GETFIELD = 180,
    JR_OP_PUTFIELD = 181,
    JR_OP_INVOKEVIRTUAL = 182,
    JR_OP_INVOKESPECIAL = 183,
    JR_OP_INVOKESTATIC = 184,
    JR_OP_INVOKEDYNAMIC = 186,
    JR_OP_NEW = 187,
    JR_OP_NEWARRAY = 188,
    JR_OP_ANEWARRAY = 189,
    JR_OP_ARRAYLENGTH = 190,
    JR_OP_ATHROW = 191,
    JR_OP_CHECKCAST = 192,
    JR_OP_INSTANCEOF = 193,
    JR_OP_WIDE = 196,
    JR_OP_MULTIANEWARRAY = 197,
    JR_OP_IFNULL = 198,
    JR_OP_IFNONNULL = 199,
    JR_OP_GOTO_W = 200,
    JR_OP_JSR_W = 201,
};

/* Operand bytes and stack slots, leaving out those that depend on the operands. */
struct jr_opcode_shape {
    uint8_t operand_size;
    uint8_t pops;
    uint8_t pushes;
};

/* The opcode must not be above JR_OP_JSR_W, the last one. */
struct jr_opcode_shape jr_opcode_shape(uint8_t opcode);

static inline bool jr_opcode_returns(uint8_t opcode)
{
    return opcode >= JR_OP_IRETURN && opcode <= JR_OP_RETURN;
}

static inline bool jr_opcode_stores(uint8_t opcode)
{
    return opcode >= JR_OP_ISTORE && opcode <= JR_OP_ASTORE;
}

static inline bool jr_opcode_invokes(uint8_t opcode)
{
    return opcode >= JR_OP_INVOKEVIRTUAL && opcode <= JR_OP_INVOKEDYNAMIC;
}

static inline bool jr_opcode_switches(uint8_t opcode)
{
    return opcode == JR_OP_TABLESWITCH || opcode == JR_OP_LOOKUPSWITCH;
}

static inline bool jr_opcode_branches(uint8_t opcode)
{
    return (opcode >= JR_OP_IFEQ && opcode <= JR_OP_JSR) || opcode >= JR_OP_IFNULL;
}

static inline bool jr_opcode_makes_array(uint8_t opcode)
{
    return opcode == JR_OP_NEWARRAY || opcode == JR_OP_ANEWARRAY || opcode == JR_OP_MULTIANEWARRAY;
}

static inline bool jr_opcode_names_class(uint8_t opcode)
{
    return opcode == JR_OP_NEW || opcode == JR_OP_ANEWARRAY || opcode == JR_OP_CHECKCAST ||
           opcode == JR_OP_INSTANCEOF || opcode == JR_OP_MULTIANEWARRAY;
}

static inline bool jr_opcode_uses_array(uint8_t opcode)
{
    return (opcode >= JR_OP_IALOAD && opcode <= JR_OP_SALOAD) ||
           (opcode >= JR_OP_IASTORE && opcode <= JR_OP_SASTORE) || opcode == JR_OP_ARRAYLENGTH;
}

static inline bool jr_opcode_divides_integers(uint8_t opcode)
{
    return opcode == JR_OP_IDIV || opcode == JR_OP_LDIV || opcode == JR_OP_IREM ||
           opcode == JR_OP_LREM;
}

/* True of jsr too, whose subroutine comes back to the next instruction. */
static inline bool jr_opcode_falls_through(uint8_t opcode)
{
    return opcode != JR_OP_GOTO && opcode != JR_OP_GOTO_W && opcode != JR_OP_ATHROW &&
           (opcode < JR_OP_RET || opcode > JR_OP_RETURN);
}

#endif
