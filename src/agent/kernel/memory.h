/* Reads this process's memory at addresses that may be bad, through the kernel. */
#ifndef JR_AGENT_KERNEL_MEMORY_H
#define JR_AGENT_KERNEL_MEMORY_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

/*
 * Up to eight bytes, or zero for a bad address. It always gives zero where the kernel allows
 * neither process_vm_readv nor /proc/self/mem.
 */
uint64_t jr_memory_peek(uint64_t address, size_t size);
/* Whether the word at this address can be read at this moment. It works everywhere. */
bool jr_memory_is_readable(uint64_t address);

#endif
