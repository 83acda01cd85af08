/*
 * A seccomp filter may answer a system call by killing the process, and does not say beforehand
 * which calls it forbids. So under one, the agent leaves out the calls that a JVM does not need.
 */
#ifndef JR_AGENT_KERNEL_SECCOMP_H
#define JR_AGENT_KERNEL_SECCOMP_H

#include <stdbool.h>
#include <stdint.h>
#include <sys/prctl.h>

/* Ask before each such call, since a program may add a filter at any time. */
static inline bool jr_seccomp_is_on(void)
{
    return prctl(PR_GET_SECCOMP) > 0;
}

/*
 * Says whether `attempt` returns true, and is not killed, in a child process that shares this one's
 * memory. False too before Linux 5.16, where killing such a child would kill its parent.
 */
bool jr_seccomp_allows(bool (*attempt)(void));

/* Whether the kernel is of this version or a later one. */
bool jr_kernel_is_at_least(uint32_t major, uint32_t minor);

#endif
