#include "agent/sources/samples/join.h"

#include "agent/sources/samples/code_map.h"
#include "base/hash.h"

#include <dlfcn.h>

enum {
    /* Code needs so many periods more of unused time than the code that the stack stopped in. */
    SURPLUS_PERIODS = 3,
    MOST_CANDIDATES = 64,
    /* A pointer is too old after so many rounds. */
    OLDEST_ROUND = 500,
};

_Static_assert(JR_INNER_FRAMES + 1 + JR_OUTER_FRAMES + 2 * JR_MOST_INLINED + 2 <
                   JR_MAX_STACK_FRAMES,
               "a joined stack fits");

/* How a pointer fits a stack. */
struct fit {
    struct jr_past_pointer *pointer;
    /* The stack's frames from this one inwards are replaced. */
    jint frame;
    /*
     * That frame may not be the pointer's own method, but lead to it. Then either a return address
     * shows how, or so many of the method's known callers do.
     */
    const struct jr_code_address *caller;
    jint known_callers;
    /* The pointer is in native code, under the native method that the stack stopped in. */
    bool is_under_native;
};

static jint find_frame(const struct jr_stack_trace *trace, jmethodID method)
{
    for (jint i = 0; method != NULL && i < JR_MIN(trace->count, JR_INNER_FRAMES); i++)
        if (trace->frames[i].method == method)
            return i;
    return -1;
}

static struct jr_known_callers *known_callers_of(struct jr_history *history, jmethodID method)
{
    return &history->known_callers[jr_digest(0, (uintptr_t)method) % JR_HISTORY_SIZE];
}

static void learn_callers(struct jr_history *history, const struct jr_stack_trace *trace,
                          jint frame)
{
    struct jr_known_callers *known = known_callers_of(history, trace->frames[frame].method);
    *known = (struct jr_known_callers){.method = trace->frames[frame].method};
    for (jint i = 0; i < JR_KNOWN_CALLERS && frame + 1 + i < trace->count; i++)
        known->frames[i] = trace->frames[frame + 1 + i];
}

static bool find_fit(struct jr_history *history, const struct jr_stack_trace *trace,
                     struct jr_join join, struct fit *fit)
{
    const struct jr_past_pointer *pointer = fit->pointer;
    fit->is_under_native = pointer->at.root == NULL && trace->frames[0].location == -1 &&
                           pointer->round > join.stayed_since;
    if (fit->is_under_native)
        return true;
    if ((fit->frame = find_frame(trace, pointer->at.root)) >= 0) {
        learn_callers(history, trace, fit->frame);
        return true;
    }
    const struct jr_known_callers *known = known_callers_of(history, pointer->at.root);
    while (known->method == pointer->at.root && fit->known_callers < JR_KNOWN_CALLERS)
        if ((fit->frame = find_frame(trace, known->frames[fit->known_callers++].method)) >= 0)
            return true;
    fit->known_callers = 0;
    /* An address in a native method is left from an earlier call, unless the pointer is native too.
     */
    for (size_t i = 0; i < JR_CALLERS_KEPT; i++) {
        fit->caller = &pointer->callers[i];
        if ((fit->frame = find_frame(trace, fit->caller->root)) >= 0 &&
            (pointer->at.root == NULL || trace->frames[fit->frame].location != -1))
            return true;
    }
    return false;
}

/* Whether the pointer is in the very code that the stack stopped in. */
static bool is_innermost(const struct jr_history *history, const struct jr_stack_trace *trace,
                         const struct fit *fit)
{
    return fit->caller == NULL && fit->known_callers == 0 &&
           (fit->frame == 0 || (fit->frame < JR_MOST_INLINED &&
                                jr_code_map_inlines(history->recording, fit->pointer->at.address,
                                                    trace->frames[0].method, fit->frame)));
}

static bool are_alike(const struct fit *one, const struct fit *other)
{
    return one->pointer->at.root == other->pointer->at.root && one->frame == other->frame;
}

static struct jr_past_pointer *pointer_of_age(struct jr_history *history, size_t age)
{
    struct jr_past_pointer *pointer =
        &history->pointers[(history->count - 1 - age) % JR_HISTORY_SIZE];
    return age < JR_MIN(history->count, (uint64_t)JR_HISTORY_SIZE) &&
                   history->round - pointer->round < OLDEST_ROUND
               ? pointer
               : NULL;
}

/* The oldest pointers go first, so that time which is left over does not grow too old to count. */
static void use_up(const struct fit *fits, size_t count, const struct fit *like, uint64_t cpu_ns)
{
    for (size_t i = count; i-- > 0;) {
        const uint64_t used =
            are_alike(&fits[i], like) ? JR_MIN(cpu_ns, fits[i].pointer->credit_ns) : 0;
        fits[i].pointer->credit_ns -= used;
        cpu_ns -= used;
    }
}

/* The newest of the thread's pointers in the code that has the most unused time. */
static bool choose_own(struct jr_history *history, const struct jr_stack_trace *trace,
                       struct jr_join join, struct fit *chosen)
{
    struct fit fits[MOST_CANDIDATES];
    size_t count = 0;
    struct jr_past_pointer *pointer;
    for (size_t age = 0, seen = 0;
         seen < MOST_CANDIDATES && (pointer = pointer_of_age(history, age)) != NULL; age++) {
        fits[count] = (struct fit){.pointer = pointer};
        seen += pointer->tid == join.tid;
        count += pointer->tid == join.tid && find_fit(history, trace, join, &fits[count]);
    }
    const uint64_t surplus = SURPLUS_PERIODS * JR_POINTER_PERIOD_NS;
    const struct fit *best = NULL;
    uint64_t best_score = surplus - 1;
    for (size_t i = 0; i < count; i++) {
        uint64_t score = 0;
        bool is_first = true;
        for (size_t j = 0; j < count; j++) {
            score += are_alike(&fits[i], &fits[j]) ? fits[j].pointer->credit_ns : 0;
            is_first &= j >= i || !are_alike(&fits[i], &fits[j]);
        }
        score += is_first && is_innermost(history, trace, &fits[i]) ? surplus : 0;
        if (score > best_score) {
            best = &fits[i];
            best_score = score;
        }
    }
    if (best == NULL)
        return false;
    *chosen = *best;
    use_up(fits, count, best, join.cpu_ns);
    return true;
}

/* A thread that is new, or one of too many, borrows from others that ran the same compiled method.
 */
static bool choose_others(struct jr_history *history, const struct jr_stack_trace *trace,
                          struct fit *chosen)
{
    struct jr_past_pointer *pointer;
    for (size_t age = 0; age < MOST_CANDIDATES && (pointer = pointer_of_age(history, age)) != NULL;
         age++) {
        *chosen = (struct fit){.pointer = pointer, .frame = find_frame(trace, pointer->at.root)};
        if (chosen->frame >= 0 && is_innermost(history, trace, chosen))
            return true;
    }
    return false;
}

struct symbol {
    const char *kind, *name;
};

/* A function that its library does not export goes by the library's name. */
static struct symbol symbol_at(uint64_t address, const struct jr_code_place *place)
{
    Dl_info own;
    Dl_info found;
    if (place->stub[0] != '\0')
        return (struct symbol){"<stub>",
                               strcmp(place->stub, "Interpreter") != 0 ? place->stub : NULL};
    if (dladdr((const void *)address, &found) == 0 ||
        (dladdr(&jr_vm, &own) != 0 && own.dli_fbase == found.dli_fbase))
        return (struct symbol){0};
    return (struct symbol){"<native>",
                           found.dli_sname != NULL ? found.dli_sname : basename(found.dli_fname)};
}

static void put_inside(struct jr_stack_trace *trace, const jvmtiFrameInfo *frames, jint count)
{
    memmove(trace->frames + count, trace->frames, (size_t)trace->count * sizeof *frames);
    memcpy(trace->frames, frames, (size_t)count * sizeof *frames);
    trace->count += count;
}

/* False, with the trace unchanged, if the code has been replaced since the pointer was taken. */
static bool replace_frames(struct jr_history *history, struct jr_stack_trace *trace,
                           const struct fit *fit, const struct jr_code_place *place)
{
    struct jr_code_place caller = {0};
    if (fit->caller != NULL)
        jr_code_map_find(history->recording, fit->caller->address, &caller);
    const struct jr_known_callers *known = known_callers_of(history, place->root);
    if (place->root != fit->pointer->at.root ||
        (fit->known_callers > 0 && known->method != place->root) ||
        (fit->caller != NULL && caller.root != fit->caller->root))
        return false;
    trace->count -= fit->frame + 1;
    memmove(trace->frames, trace->frames + fit->frame + 1,
            (size_t)trace->count * sizeof *trace->frames);
    put_inside(trace, known->frames, fit->known_callers);
    put_inside(trace, caller.frames, caller.count);
    const bool is_direct = fit->caller == fit->pointer->callers && fit->pointer->knows_caller;
    if (fit->caller != NULL && !is_direct)
        put_inside(trace, &(jvmtiFrameInfo){0}, 1);
    put_inside(trace, place->frames, place->count);
    return true;
}

uint32_t jr_join_pointer(struct jr_history *history, JNIEnv *jni, struct jr_stack_trace *trace,
                         struct jr_join join)
{
    struct jr_recording *recording = history->recording;
    struct fit fit;
    if (!choose_own(history, trace, join, &fit) && !choose_others(history, trace, &fit))
        return jr_frames_intern(recording, jni, trace);
    struct jr_code_place place;
    jr_code_map_find(recording, fit.pointer->at.address, &place);
    const struct symbol symbol =
        place.root == NULL ? symbol_at(fit.pointer->at.address, &place) : (struct symbol){0};
    const bool is_joined = (place.root != NULL || symbol.name != NULL) &&
                           (fit.is_under_native || replace_frames(history, trace, &fit, &place));
    const uint32_t frame = jr_frames_intern(recording, jni, trace);
    return frame != 0 && is_joined && symbol.name != NULL
               ? jr_frames_add_named(recording, frame, symbol.kind, symbol.name)
               : frame;
}

/* Returns a pointer in the compiled method that has most of the thread's latest ones, or NULL. */
static struct jr_past_pointer *find_majority(struct jr_history *history, pid_t tid)
{
    struct jr_past_pointer *latest[JR_POINTERS_KEPT];
    size_t count = 0;
    for (size_t age = 0; count < JR_POINTERS_KEPT; age++) {
        latest[count] = pointer_of_age(history, age);
        if (latest[count] == NULL || latest[count]->round != history->round)
            break;
        count += latest[count]->tid == tid;
    }
    for (size_t i = 0; i < count; i++) {
        size_t alike = 0;
        for (size_t j = 0; j < count; j++)
            alike += latest[j]->at.root == latest[i]->at.root;
        if (latest[i]->at.root != NULL && 2 * alike > count)
            return latest[i];
    }
    return NULL;
}

uint32_t jr_join_loop(struct jr_history *history, JNIEnv *jni, struct jr_stack_trace *trace,
                      pid_t tid)
{
    struct fit fit = {.pointer = find_majority(history, tid)};
    struct jr_code_place place = {0};
    if (fit.pointer != NULL)
        jr_code_map_find(history->recording, fit.pointer->at.address, &place);
    if (place.root == NULL || place.root != fit.pointer->at.root)
        return 0;
    /* This sample stands for the time of them all. */
    for (size_t i = 0; i < JR_HISTORY_SIZE; i++)
        if (history->pointers[i].tid == tid && history->pointers[i].round == history->round)
            history->pointers[i].credit_ns = 0;
    if (!find_fit(history, trace, (struct jr_join){.tid = tid}, &fit) ||
        !replace_frames(history, trace, &fit, &place)) {
        trace->count = 0;
        put_inside(trace, &(jvmtiFrameInfo){0}, 1);
        put_inside(trace, place.frames, place.count);
    }
    return jr_frames_intern(history->recording, jni, trace);
}
