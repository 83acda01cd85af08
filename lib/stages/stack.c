#include "stages/stack.h"

#include "format/limits.h"
#include "model/bounds.h"

static bool make_room(jr_calls *stack, size_t more, struct jr_error *error)
{
    if (stack->count > JR_MAX_DEPTH)
        return jr_fail_too_deep(error);
    return JR_RESERVE(*stack, stack->count + more) || jr_fail_memory(error);
}

size_t jr_stack_apply(jr_calls *stack, const struct jr_call *calls, size_t count,
                      struct jr_error *error)
{
    /* With room made for a batch of entries, the loop needs no branch on the kind of call. */
    enum {
        BATCH = 64
    };
    size_t done = 0;
    while (done < count) {
        const size_t end = JR_MIN(count, done + BATCH);
        if (!make_room(stack, end - done, error))
            return count;
        struct jr_call *const frames = stack->items;
        size_t depth = stack->count;
        for (; done < end; done++) {
            const size_t next = depth + 2 * (size_t)jr_call_is_entry(&calls[done]) - 1;
            if (next == SIZE_MAX)
                break;
            frames[depth] = calls[done];
            depth = next;
        }
        stack->count = depth;
        if (done < end)
            break;
    }
    return done;
}
