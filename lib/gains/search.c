/* Tries the changes that the path suggests, alone and in pairs. */
#include "gains/prediction.h"

enum {
    MOST_TRIED = 8,
    MOST_PAIRS = 3,
    /* A candidate has 2% of the time or more, and a pair must add 5% to what its parts gain. */
    LEAST_SHARE_DIVISOR = 50,
    LEAST_EXTRA_DIVISOR = 20,
};

struct trial {
    struct jr_candidate candidate;
    /* Once the candidate is changed, this has the most time on the path. Its time may be zero. */
    struct jr_candidate next;
    uint64_t gain_ns;
};

struct search {
    struct jr_predictor *predictor;
    jr_predictions *found;
    struct trial trials[MOST_TRIED + MOST_PAIRS];
    size_t count;
};

static bool are_same(const struct jr_candidate *a, const struct jr_candidate *b)
{
    return a->kind == b->kind && a->id == b->id;
}

static bool is_resource(const struct jr_candidate *candidate)
{
    return candidate->kind == JR_CHANGE_LOCK || candidate->kind == JR_CHANGE_POOL;
}

/* The result is the gain. The prediction is the last of those found. */
static uint64_t try_together(const struct search *search, const struct jr_candidate *candidates,
                             size_t count)
{
    struct jr_predictor *predictor = search->predictor;
    struct jr_change changes[2] = {0};
    for (size_t i = 0; i < count; i++)
        changes[i] = jr_change_for(&predictor->graph, &candidates[i]);
    const bool done = !jr_failed(predictor->graph.error) &&
                      jr_predict(predictor, changes, count, true, search->found);
    free(changes[0].glob);
    free(changes[1].glob);
    if (!done)
        return 0;
    struct jr_prediction *prediction = &search->found->items[search->found->count - 1];
    prediction->candidate = candidates[0];
    prediction->is_pair = count > 1;
    return jr_gain_of(predictor, prediction);
}

static void drop_last(const struct search *search)
{
    if (!jr_failed(search->predictor->graph.error))
        free(search->found->items[--search->found->count].change);
}

/* A queue's partner is another queue if there is one: the work in it is tried alone anyway. */
static struct jr_candidate partner_for(const struct jr_predictor *predictor,
                                       const struct jr_candidate *changed)
{
    struct jr_candidate partner = {0};
    for (size_t i = 0; i < predictor->candidates.list.count; i++) {
        const struct jr_candidate *next = &predictor->candidates.list.items[i];
        if (are_same(next, changed) || next->time < predictor->baseline_ns / LEAST_EXTRA_DIVISOR)
            continue;
        if (is_resource(next) == is_resource(changed))
            return *next;
        partner = partner.time == 0 && !is_resource(changed) ? *next : partner;
    }
    return partner;
}

static const struct trial *try_alone(struct search *search, struct jr_candidate candidate)
{
    for (size_t i = 0; i < search->count; i++)
        if (are_same(&search->trials[i].candidate, &candidate))
            return &search->trials[i];
    struct trial *trial = &search->trials[search->count++];
    trial->candidate = candidate;
    trial->gain_ns = try_together(search, &candidate, 1);
    trial->next = partner_for(search->predictor, &candidate);
    return trial;
}

static bool was_paired(const struct search *search, const struct trial *trial)
{
    for (const struct trial *other = search->trials; other < trial; other++)
        if (other->next.time > 0 && are_same(&other->candidate, &trial->next) &&
            are_same(&other->next, &trial->candidate))
            return true;
    return false;
}

static void try_pair(struct search *search, const struct trial *first)
{
    const size_t tried = search->count;
    const uint64_t apart_ns = first->gain_ns + try_alone(search, first->next)->gain_ns;
    if (search->count > tried &&
        apart_ns - first->gain_ns < search->predictor->measured_ns / LEAST_SHARE_DIVISOR)
        drop_last(search);
    const uint64_t together_ns =
        try_together(search, (struct jr_candidate[]){first->candidate, first->next}, 2);
    if (together_ns == 0 || 2 * together_ns < 3 * apart_ns ||
        together_ns < apart_ns + search->predictor->measured_ns / LEAST_EXTRA_DIVISOR)
        drop_last(search);
    else
        search->found->items[search->found->count - 1].apart_ns = apart_ns;
}

/* A framework's method may have little time of its own, and yet gain all that the handler does. */
static bool only_encloses_another(const struct search *search, const struct jr_candidate *method,
                                  uint64_t gain_ns)
{
    if (method->kind != JR_CHANGE_METHOD || gain_ns < 2 * method->time)
        return false;
    for (const struct trial *other = search->trials; other < search->trials + search->count;
         other++)
        if (!is_resource(&other->candidate) && other->candidate.time > 2 * method->time &&
            other->gain_ns <= gain_ns && other->gain_ns + 2 * method->time >= gain_ns / 10 * 9)
            return true;
    return false;
}

static void drop_enclosing_methods(const struct search *search)
{
    jr_predictions *found = search->found;
    size_t kept = 0;
    for (const struct jr_prediction *each = found->items; each < JR_END(*found); each++) {
        if (!each->is_pair &&
            only_encloses_another(search, &each->candidate, jr_gain_of(search->predictor, each)))
            free(each->change);
        else
            found->items[kept++] = *each;
    }
    found->count = kept;
}

static int compare_predictions(const void *left, const void *right)
{
    const struct jr_prediction *a = left;
    const struct jr_prediction *b = right;
    if (a->predicted_ns != b->predicted_ns)
        return jr_compare(a->predicted_ns, b->predicted_ns);
    return jr_compare(jr_map_pair(2U * a->candidate.kind + a->is_pair, a->candidate.id),
                      jr_map_pair(2U * b->candidate.kind + b->is_pair, b->candidate.id));
}

bool jr_find_gains(struct jr_predictor *predictor, jr_predictions *predictions)
{
    struct search search = {.predictor = predictor, .found = predictions};
    struct jr_candidate candidates[MOST_TRIED];
    size_t count = 0;
    jr_find_recorded_path(predictor);
    for (; count < JR_MIN(predictor->candidates.list.count, (size_t)MOST_TRIED) &&
           predictor->candidates.list.items[count].time >
               predictor->baseline_ns / LEAST_SHARE_DIVISOR;
         count++)
        candidates[count] = predictor->candidates.list.items[count];
    for (size_t i = 0; i < count; i++)
        try_alone(&search, candidates[i]);
    /* Something else took over where a change gains much less than its share. */
    for (size_t i = 0, pairs = 0; i < count && pairs < MOST_PAIRS; i++) {
        const struct trial *trial = &search.trials[i];
        if (trial->next.time > 0 && 3 * trial->gain_ns < 2 * trial->candidate.time &&
            !was_paired(&search, trial)) {
            try_pair(&search, trial);
            pairs++;
        }
    }
    drop_enclosing_methods(&search);
    if (predictions->count > 0)
        qsort(predictions->items, predictions->count, sizeof *predictions->items,
              compare_predictions);
    return !jr_failed(predictor->graph.error);
}
