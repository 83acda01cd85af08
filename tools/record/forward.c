#include "tools/record/forward.h"

#include "attach/deadline.h"
#include "attach/proc.h"

#include <fcntl.h>
#include <stdlib.h>
#include <sys/wait.h>
#include <unistd.h>

/* Some senders, such as timeout, signal a process first and its group next. */
static const uint64_t time_to_reach_group = 50 * JR_MILLISECOND;

/* It runs cat, so that pkill and pidof do not take it for this program. Its signals stay blocked.
 */
static _Noreturn void become_witness(int input, int report)
{
    const pid_t self = getpid();
    if (dup2(input, STDIN_FILENO) >= 0 && write(report, &self, sizeof self) == sizeof self &&
        dup2(open("/dev/null", O_WRONLY | O_CLOEXEC), STDOUT_FILENO) >= 0 &&
        dup2(STDOUT_FILENO, STDERR_FILENO) >= 0)
        execl("/bin/cat", "cat", (char *)NULL);
    _exit(EXIT_FAILURE);
}

/* The witness is a grandchild, so that the command stays the only child. */
struct forwarder forward_begin(void)
{
    int input[2] = {-1, -1};
    int report[2] = {-1, -1};
    const pid_t child = pipe2(input, O_CLOEXEC) == 0 && pipe2(report, O_CLOEXEC) == 0 ? fork() : -1;
    if (child == 0 && fork() == 0)
        become_witness(input[0], report[1]);
    if (child == 0)
        _exit(EXIT_SUCCESS);
    (void)close(input[0]);
    (void)close(report[1]);
    struct forwarder forwarder = {.pipe = input[1]};
    if (child > 0 && waitpid(child, NULL, 0) == child)
        (void)!read(report[0], &forwarder.witness, sizeof forwarder.witness);
    (void)close(report[0]);
    return forwarder;
}

void forward_end(const struct forwarder *forwarder)
{
    (void)close(forwarder->pipe);
}

static bool reached_witness(const struct forwarder *forwarder, int number)
{
    const uint64_t deadline = monotonic_now() + time_to_reach_group;
    bool is_pending = false;
    do {
        const jr_bytes status = proc_read_status(forwarder->witness);
        is_pending = proc_has_signal(&status, "ShdPnd", number);
        free(status.items);
    } while (!is_pending && pause_before(deadline));
    return is_pending;
}

/* One of these may have come twice: once for this process, and once for its group. */
static void discard_pending(int number)
{
    sigset_t only;
    sigemptyset(&only);
    sigaddset(&only, number);
    (void)sigtimedwait(&only, NULL, &(struct timespec){0});
}

void forward_signal(struct forwarder *forwarder, const siginfo_t *signal, pid_t command)
{
    const int number = signal->si_signo;
    const bool reached_group = reached_witness(forwarder, number);
    if (reached_group) {
        /* The old witness has this signal pending for good. */
        const struct forwarder next = forward_begin();
        forward_end(forwarder);
        *forwarder = next;
        discard_pending(number);
    }
    /* The terminal sends Ctrl-C and Ctrl-\ to whichever group it should. */
    const bool typed = (number == SIGINT || number == SIGQUIT) && signal->si_code == SI_KERNEL;
    if (!typed && !(reached_group && getpgid(command) == getpgrp()))
        (void)kill(command, number);
}
