#include "agent/writer/throttle.h"

#include "agent/writer/clock.h"
#include "agent/writer/names.h"
#include "base/hash.h"
#include "base/units.h"

#include <stdlib.h>

enum {
    HOT_CALLS = 2000,
    HOT_WITHIN_MS = 1000,
};

struct jr_throttle *jr_throttle_create(struct jr_names *names, uint64_t tiny_ticks)
{
    struct jr_throttle *throttle = calloc(1, sizeof *throttle);
    if (throttle != NULL) {
        throttle->names = names;
        throttle->tiny_ticks = tiny_ticks;
    }
    return throttle;
}

uint32_t jr_throttle_class_key(const char *class_name)
{
    return (uint32_t)jr_hash_text(class_name, 0);
}

bool jr_throttle_admit(struct jr_throttle *throttle, uint32_t method, const char *class_name)
{
    throttle->heat[method].class_key = jr_throttle_class_key(class_name);
    uint32_t last = throttle->last_method;
    while (last < method && !atomic_compare_exchange_weak(&throttle->last_method, &last, method))
        continue;
    return !jr_throttle_has(throttle, method);
}

static uint32_t now_ms(void)
{
    return (uint32_t)(jr_clock_ns(CLOCK_MONOTONIC) / JR_MILLISECOND);
}

static bool throttle_method(struct jr_throttle *throttle, uint32_t method)
{
    if (atomic_exchange(&throttle->throttled[method], true))
        return false;
    const struct jr_event remark = jr_with_text(
        (struct jr_event){.kind = JR_EVENT_REMARK, .remark = {JR_REMARK_THROTTLED, method}},
        "tiny and hot");
    jr_names_put(throttle->names, &remark);
    return true;
}

bool jr_throttle_count_tiny(struct jr_throttle *throttle, uint32_t method)
{
    struct jr_heat *heat = &throttle->heat[method];
    const uint32_t calls = atomic_load_explicit(&heat->tiny_calls, memory_order_relaxed) + 1;
    atomic_store_explicit(&heat->tiny_calls, calls % HOT_CALLS, memory_order_relaxed);
    if (calls == 1)
        heat->since_ms = now_ms();
    return calls == HOT_CALLS && now_ms() - heat->since_ms <= HOT_WITHIN_MS &&
           throttle_method(throttle, method);
}
