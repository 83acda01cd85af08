/* Runs a command under a seccomp filter that kills it for some system calls, as systemd's does. */
#include <err.h>
#include <linux/filter.h>
#include <linux/seccomp.h>
#include <stddef.h>
#include <stdint.h>
#include <string.h>
#include <sys/prctl.h>
#include <sys/syscall.h>
#include <unistd.h>

#define CALL(name)        \
    {                     \
#name, SYS_##name \
    }

static const struct {
    const char *name;
    uint32_t number;
} calls[] = {CALL(perf_event_open), CALL(process_vm_readv), CALL(memfd_create), CALL(pipe2),
             CALL(timer_create),    CALL(timer_settime),    CALL(timer_delete), CALL(mlock),
             CALL(mincore),         CALL(ptrace),           CALL(eventfd2)};

enum {
    CALLS = sizeof calls / sizeof *calls
};

int main(int argc, char **argv)
{
    if (argc < 3)
        errx(2, "usage: forbid CALL[,CALL...]|all COMMAND...");
    struct sock_filter steps[2 * CALLS + 2] = {
        BPF_STMT(BPF_LD | BPF_W | BPF_ABS, offsetof(struct seccomp_data, nr))};
    uint16_t count = 1;
    for (size_t i = 0; i < CALLS; i++) {
        if (strcmp(argv[1], "all") != 0 && strstr(argv[1], calls[i].name) == NULL)
            continue;
        steps[count++] =
            (struct sock_filter)BPF_JUMP(BPF_JMP | BPF_JEQ | BPF_K, calls[i].number, 0, 1);
        steps[count++] = (struct sock_filter)BPF_STMT(BPF_RET | BPF_K, SECCOMP_RET_KILL_PROCESS);
    }
    if (count == 1)
        errx(2, "%s: unknown system call", argv[1]);
    steps[count++] = (struct sock_filter)BPF_STMT(BPF_RET | BPF_K, SECCOMP_RET_ALLOW);
    if (prctl(PR_SET_NO_NEW_PRIVS, 1, 0, 0, 0) == 0 &&
        prctl(PR_SET_SECCOMP, SECCOMP_MODE_FILTER, &(struct sock_fprog){count, steps}) == 0)
        execvp(argv[2], argv + 2);
    err(1, "%s", argv[2]);
}
