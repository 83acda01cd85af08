/* What a signal for samples could disturb: system calls, and another sampler. */
#include <errno.h>
#include <jni.h>
#include <poll.h>
#include <signal.h>
#include <stdatomic.h>
#include <sys/time.h>
#include <time.h>

#define NATIVE(type, name)                                                 \
    JNIEXPORT type JNICALL Java_Signals_##name(JNIEnv *jni, jclass class); \
    JNIEXPORT type JNICALL Java_Signals_##name(JNIEnv *jni, jclass class)

static atomic_int profiler_signals;

static void count_signal(int number)
{
    (void)number;
    profiler_signals++;
}

/* It samples after each 10 ms of the process's CPU time. */
NATIVE(void, startProfiler)
{
    (void)jni, (void)class;
    const struct timeval period = {.tv_usec = 10000};
    (void)sigaction(SIGPROF,
                    &(struct sigaction){.sa_handler = count_signal, .sa_flags = SA_RESTART}, NULL);
    (void)setitimer(ITIMER_PROF, &(struct itimerval){period, period}, NULL);
}

NATIVE(jint, profilerSignals)
{
    (void)jni, (void)class;
    return profiler_signals;
}

/* The kernel does not restart this call after a handler. It spends most of its CPU time inside. */
NATIVE(jboolean, isPollInterrupted)
{
    (void)jni, (void)class;
    struct pollfd ignored[500];
    for (size_t i = 0; i < sizeof ignored / sizeof *ignored; i++)
        ignored[i] = (struct pollfd){.fd = -1};
    return ppoll(ignored, sizeof ignored / sizeof *ignored, &(struct timespec){.tv_nsec = 1},
                 NULL) < 0 &&
           errno == EINTR;
}
