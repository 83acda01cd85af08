/*
 * Pointers from a timer on the thread's CPU clock. From Linux 5.16 on, the kernel raises such a
 * timer's signal only as the thread returns to user space, so it interrupts no system call.
 */
#include "agent/kernel/seccomp.h"
#include "agent/sources/cpu/kernel.h"
#include "agent/sources/samples/pointer.h"
#include "base/array.h"
#include "base/units.h"

#include <signal.h>
#include <stdatomic.h>
#include <string.h>
#include <sys/syscall.h>
#include <time.h>
#include <ucontext.h>
#include <unistd.h>

enum {
    /* Profilers use SIGPROF and SIGVTALRM. This one does no harm if the program resets its handler.
     */
    SIGNAL = SIGURG,
    /* More than are read, so that a sample that arrives meanwhile tears none of them. */
    RING_SIZE = JR_POINTERS_KEPT + 2,
};

/* They are never freed, since a signal may arrive after its timer has gone. */
static struct channel {
    int timer;
    _Atomic uint64_t written;
    uint64_t read;
    struct jr_pointer ring[RING_SIZE];
} channels[JR_POINTER_CHANNELS];

/* The handler copies a few words, and follows no pointer. */
static void on_signal(int number, siginfo_t *info, void *context)
{
    (void)number;
    const size_t index =
        ((uintptr_t)info->si_value.sival_ptr - (uintptr_t)channels) / sizeof *channels;
    if (info->si_code != SI_TIMER || index >= JR_POINTER_CHANNELS)
        return;
    const mcontext_t *registers = &((const ucontext_t *)context)->uc_mcontext;
#if defined(__x86_64__)
    const uint64_t address = (uint64_t)registers->gregs[REG_RIP];
    const uint64_t top = (uint64_t)registers->gregs[REG_RSP];
#else
    const uint64_t address = registers->pc;
    const uint64_t top = registers->sp;
#endif
    /* Native code may run on a stack of its own, so the copy stays within one page. */
    const uint64_t smallest_page = 4096;
    const uint64_t words = (smallest_page - top % smallest_page) % smallest_page / sizeof top;
    struct channel *channel = &channels[index];
    struct jr_pointer *sample = &channel->ring[channel->written % RING_SIZE];
    sample->address = address;
    sample->missed_periods = (uint32_t)info->si_overrun;
    for (size_t i = 0; i < JR_COUNT(sample->stack); i++)
        sample->stack[i] = i < words ? ((const volatile uint64_t *)top)[i] : 0;
    channel->written++;
}

/* Before glibc 2.34, the functions for timers are in a library of their own. */
static bool start_timer(int *timer, clockid_t clock, struct sigevent *event, uint64_t period_ns)
{
    const struct timespec period = {(time_t)(period_ns / JR_SECOND), (long)(period_ns % JR_SECOND)};
    if (syscall(SYS_timer_create, clock, event, timer) != 0)
        return false;
    if (syscall(SYS_timer_settime, *timer, 0, &(struct itimerspec){period, period}, NULL) == 0)
        return true;
    (void)syscall(SYS_timer_delete, *timer);
    return false;
}

static bool try_timers(void)
{
    int timer = 0;
    return start_timer(&timer, CLOCK_THREAD_CPUTIME_ID,
                       &(struct sigevent){.sigev_notify = SIGEV_NONE}, JR_SECOND) &&
           syscall(SYS_timer_delete, timer) == 0;
}

static bool owns_signal(void)
{
    struct sigaction action;
    return sigaction(SIGNAL, NULL, &action) == 0 && action.sa_sigaction == on_signal;
}

static const char *check(void)
{
    if (!jr_kernel_is_at_least(5, 16))
        return "there are no perf events, and before Linux 5.16 a timer could interrupt the "
               "program";
    if (jr_seccomp_is_on() && !jr_seccomp_allows(try_timers))
        return "a seccomp filter forbids timers";
    struct sigaction before;
    const struct sigaction action = {.sa_sigaction = on_signal,
                                     .sa_flags = SA_SIGINFO | SA_RESTART | SA_ONSTACK};
    if (sigaction(SIGNAL, NULL, &before) == 0 && before.sa_handler == SIG_DFL)
        (void)sigaction(SIGNAL, &action, NULL);
    return owns_signal() ? NULL : "there are no perf events, and the program handles SIGURG";
}

static bool open_channel(size_t index, pid_t tid, uint64_t period_ns)
{
    struct channel *channel = &channels[index];
    channel->read = channel->written;
    struct sigevent event = {
        .sigev_notify = SIGEV_THREAD_ID, .sigev_signo = SIGNAL, .sigev_value.sival_ptr = channel};
    event._sigev_un._tid = tid;
    return owns_signal() &&
           start_timer(&channel->timer, jr_kernel_cpu_clock(tid), &event, period_ns);
}

/* A program that has since taken the signal gets no more of them. */
static size_t read_channel(size_t index, struct jr_pointer samples[JR_POINTERS_KEPT])
{
    struct channel *channel = &channels[index];
    if (!owns_signal())
        (void)syscall(SYS_timer_settime, channel->timer, 0, &(struct itimerspec){{0, 0}, {0, 0}},
                      NULL);
    const uint64_t written = channel->written;
    const size_t count = JR_MIN(written - channel->read, (size_t)JR_POINTERS_KEPT);
    for (size_t i = 0; i < count; i++)
        samples[i] = channel->ring[(written - count + i) % RING_SIZE];
    channel->read = written;
    return count;
}

static void close_channel(size_t index)
{
    (void)syscall(SYS_timer_delete, channels[index].timer);
}

const struct jr_pointer_method jr_pointers_by_timer = {check, open_channel, read_channel,
                                                       close_channel};
