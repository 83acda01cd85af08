/* Preloaded, it stops each thread's CPU clock now and then, as a hypervisor does that steals time.
 */
#include <stdint.h>
#include <sys/syscall.h>
#include <time.h>
#include <unistd.h>

enum {
    SECOND = 1000000000,
    RUNNING_NS = 60000000,
    STOLEN_NS = 12000000,
};

/* NOLINTNEXTLINE(readability-inconsistent-declaration-parameter-name): libc's are reserved */
__attribute__((visibility("default"))) int clock_gettime(clockid_t clock, struct timespec *time)
{
    const int result = (int)syscall(SYS_clock_gettime, clock, time);
    if (result != 0 || (clock >= 0 && clock != CLOCK_THREAD_CPUTIME_ID))
        return result;
    const int64_t real = (int64_t)time->tv_sec * SECOND + time->tv_nsec;
    const int64_t rest = real % (RUNNING_NS + STOLEN_NS);
    const int64_t shown =
        real / (RUNNING_NS + STOLEN_NS) * RUNNING_NS + (rest < RUNNING_NS ? rest : RUNNING_NS);
    *time = (struct timespec){shown / SECOND, shown % SECOND};
    return 0;
}
