/*
 * A seccomp filter may answer a system call by killing the process, and does not say beforehand
 * which calls it forbids. So under one, the agent leaves out the calls that a JVM does not need.
 */
#ifndef JR_AGENT_KERNEL_SECCOMP_H
#define JR_AGENT_KERNEL_SECCOMP_H

#include <stdbool.h>
#include <sys/prctl.h>

/* Ask before each such call, since a program may add a filter at any time. */
static inline bool jr_seccomp_is_on(void)
{
    return prctl(PR_GET_SECCOMP) > 0;
}

#endif
