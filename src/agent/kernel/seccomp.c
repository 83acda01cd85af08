#include "agent/kernel/seccomp.h"

#include <errno.h>
#include <pthread.h>
#include <sched.h>
#include <signal.h>
#include <stdlib.h>
#include <sys/resource.h>
#include <sys/utsname.h>
#include <sys/wait.h>

enum {
    CHILD_STACK_SIZE = 16 << 10
};

struct trial {
    bool (*attempt)(void);
    volatile bool has_worked;
};

bool jr_kernel_is_at_least(uint32_t major, uint32_t minor)
{
    struct utsname system;
    if (uname(&system) != 0)
        return false;
    char *rest = NULL;
    const uint64_t own_major = strtoul(system.release, &rest, 10);
    return own_major > major ||
           (own_major == major && *rest == '.' && strtoul(rest + 1, NULL, 10) >= minor);
}

/* With a limit of one byte, the kernel writes no core file and starts no handler for one. */
static int run_trial(void *argument)
{
    struct trial *trial = argument;
    (void)prlimit(0, RLIMIT_CORE, &(struct rlimit){1, 1}, NULL);
    trial->has_worked = trial->attempt();
    return 0;
}

/* The child sends no SIGCHLD, so the program's own waits do not see it. */
bool jr_seccomp_allows(bool (*attempt)(void))
{
    uint8_t *stack = jr_kernel_is_at_least(5, 16) ? malloc(CHILD_STACK_SIZE) : NULL;
    if (stack == NULL)
        return false;
    struct trial trial = {attempt, false};
    sigset_t all;
    sigset_t before;
    sigfillset(&all);
    pthread_sigmask(SIG_SETMASK, &all, &before);
    const pid_t child = clone(run_trial, stack + CHILD_STACK_SIZE,
                              CLONE_VM | CLONE_VFORK | CLONE_FILES | CLONE_FS, &trial);
    while (child > 0 && waitpid(child, NULL, (int)__WCLONE) < 0 && errno == EINTR)
        continue;
    pthread_sigmask(SIG_SETMASK, &before, NULL);
    free(stack);
    return trial.has_worked;
}
