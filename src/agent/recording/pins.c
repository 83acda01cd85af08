#include "agent/recording/pins.h"

#include "agent/recording/state.h"

#include <utlist.h>

static _Thread_local struct {
    struct jr_recording *latest;
    struct jr_recording *earlier;
} pinned __attribute__((tls_model("initial-exec")));

static pthread_key_t at_thread_exit;

/* Guards what follows and each recording's count of pins. Never held across a call to the JVM. */
static pthread_mutex_t mutex = PTHREAD_MUTEX_INITIALIZER;
static struct jr_recording *_Atomic current;
static struct jr_recording *retired;

static void unpin(struct jr_recording *recording)
{
    if (recording == NULL)
        return;
    /* The probes of a call follow this thread's stream without asking for the recording. */
    if (jr_self.stream != NULL && jr_self.stream->store == &recording->store)
        jr_self = (struct jr_self){0};
    recording->pins--;
}

static void unpin_all(void *unused)
{
    (void)unused;
    pthread_mutex_lock(&mutex);
    unpin(pinned.earlier);
    unpin(pinned.latest);
    pinned.earlier = pinned.latest = NULL;
    pthread_mutex_unlock(&mutex);
}

bool jr_pins_open(void)
{
    return pthread_key_create(&at_thread_exit, unpin_all) == 0;
}

static struct jr_recording *pin_current(void)
{
    pthread_mutex_lock(&mutex);
    struct jr_recording *recording = current;
    if (recording != NULL) {
        recording->pins++;
        unpin(pinned.earlier);
        pinned.earlier = pinned.latest;
        pinned.latest = recording;
    }
    pthread_mutex_unlock(&mutex);
    (void)pthread_setspecific(at_thread_exit, &pinned);
    return recording;
}

struct jr_recording *jr_recording_current(void)
{
    struct jr_recording *recording = atomic_load_explicit(&current, memory_order_acquire);
    return recording == NULL || recording == pinned.latest ? recording : pin_current();
}

void jr_pins_publish(struct jr_recording *recording)
{
    pthread_mutex_lock(&mutex);
    current = recording;
    pthread_mutex_unlock(&mutex);
}

void jr_pins_retire(struct jr_recording *recording)
{
    pthread_mutex_lock(&mutex);
    LL_PREPEND2(retired, recording, next_retired);
    pthread_mutex_unlock(&mutex);
}

struct jr_recording *jr_pins_take_unpinned(void)
{
    pthread_mutex_lock(&mutex);
    struct jr_recording **link = &retired;
    while (*link != NULL && (*link)->pins > 0)
        link = &(*link)->next_retired;
    struct jr_recording *recording = *link;
    if (recording != NULL)
        *link = recording->next_retired;
    pthread_mutex_unlock(&mutex);
    return recording;
}
