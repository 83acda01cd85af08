#include "classfile/opcodes.h"

#include <stddef.h>

/* Three digits an opcode: operand bytes, slots popped, slots pushed (JVMS chapter 6). */
static const char shapes[] =
    "000 001 001 001 001 001 001 001 001 "             /* nop, aconst_null, iconst_<i> */
    "002 002 001 001 001 002 002 "                     /* lconst, fconst, dconst */
    "101 201 101 201 202 "                             /* bipush, sipush, ldc, ldc_w, ldc2_w */
    "101 102 101 102 101 "                             /* <t>load */
    "001 001 001 001 002 002 002 002 001 001 001 001 " /* iload_<n>, lload_<n>, fload_<n> */
    "002 002 002 002 001 001 001 001 "                 /* dload_<n>, aload_<n> */
    "021 022 021 022 021 021 021 021 "                 /* <t>aload */
    "110 120 110 120 110 "                             /* <t>store */
    "010 010 010 010 020 020 020 020 010 010 010 010 " /* istore_<n>, lstore_<n>, fstore_<n> */
    "020 020 020 020 010 010 010 010 "                 /* dstore_<n>, astore_<n> */
    "030 040 030 040 030 030 030 030 "                 /* <t>astore */
    "010 020 012 023 034 024 035 046 022 "             /* pop, pop2, dup to dup2_x2, swap */
    "021 042 021 042 021 042 021 042 021 042 021 042 " /* add, sub, mul */
    "021 042 021 042 021 042 021 042 011 022 011 022 " /* div, rem, neg */
    "021 032 021 032 021 032 "                         /* shl, shr, ushr */
    "021 042 021 042 021 042 200 "                     /* and, or, xor, iinc */
    "012 011 012 021 021 022 011 012 012 021 022 021 " /* i2l to d2f */
    "011 011 011 041 021 021 041 041 "                 /* i2b, i2c, i2s, lcmp, fcmp, dcmp */
    "210 210 210 210 210 210 "                         /* if<cond> */
    "220 220 220 220 220 220 220 220 "                 /* if_icmp<cond>, if_acmp<cond> */
    "200 200 100 010 010 "                             /* goto, jsr, ret, switches */
    "010 020 010 020 010 000 "                         /* returns */
    "200 200 210 210 "                                 /* getstatic to putfield */
    "210 210 200 410 400 "                             /* invokevirtual to invokedynamic */
    "201 111 211 011 010 "                             /* new to athrow */
    "211 211 010 010 "                                 /* checkcast, instanceof, monitors */
    "000 301 210 210 400 400";                         /* wide to jsr_w */

_Static_assert(sizeof shapes == (size_t)4 * (JR_OP_JSR_W + 1), "one shape for each opcode");

struct jr_opcode_shape jr_opcode_shape(uint8_t opcode)
{
    const char *digits = &shapes[(size_t)4 * opcode];
    return (struct jr_opcode_shape){
        .operand_size = (uint8_t)(digits[0] - '0'),
        .pops = (uint8_t)(digits[1] - '0'),
        .pushes = (uint8_t)(digits[2] - '0'),
    };
}
