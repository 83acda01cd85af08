#include "explain/cpu_users.h"

enum {
    USERS = JR_CPU_PARTS + 1,
    /* A user of the CPUs, or a quota, is named from this share on. */
    LEAST_PERCENT = 10
};

/* Each period counts by how much of the steps it covers. */
struct cpu_shares {
    double users[USERS];
    double throttled, covered;
};

static void add_step(struct cpu_shares *shares, const struct jr_sentence *sentence,
                     const struct jr_step *step)
{
    const struct jr_catalogue *catalogue = sentence->catalogue;
    const uint32_t jvm =
        catalogue->threads.items[sentence->paths->links.items[step->link].thread].jvm;
    for (uint64_t end = step->start + step->duration; end > step->start;) {
        const struct jr_past_cpu_use *use = JR_LAST_BEFORE(
            sentence->paths->history.cpu_uses, catalogue->jvms.items[jvm].system_thread, end);
        if (use == NULL || use->at.end <= step->start)
            return;
        const double overlap =
            (double)(JR_MIN(end, use->at.end) - JR_MAX(step->start, use->at.start));
        for (size_t user = 0; user < USERS; user++)
            shares->users[user] += overlap * use->cpus[user];
        shares->throttled += overlap * JR_MIN(use->throttled, 1);
        shares->covered += overlap;
        end = use->at.start;
    }
}

static void write_users(const struct jr_sentence *sentence, double *users)
{
    static const char *const names[USERS] = {[JR_PART_PROGRAM] = "the program's threads",
                                             [JR_PART_COMPILER] = "the JIT's compilers",
                                             [JR_PART_COLLECTOR] = "the garbage collector",
                                             [JR_PART_VM] = "the JVM's other threads",
                                             [JR_PART_NATIVE] = "native threads",
                                             [JR_PART_JRASTRO] = "JRastro's threads",
                                             [JR_CPU_PARTS] = "other processes"};
    double total = 0;
    for (size_t user = 0; user < USERS; user++)
        total += users[user];
    for (bool is_first = true; total > 0; is_first = false) {
        size_t most = 0;
        for (size_t user = 1; user < USERS; user++)
            most = users[user] > users[most] ? user : most;
        const double percent = 100 * users[most] / total;
        if (percent < LEAST_PERCENT)
            return;
        if (is_first)
            jr_write_line(sentence, "while the CPUs ran ");
        (void)fprintf(sentence->text, "%s%s (%.0f%%)", is_first ? "" : ", ", names[most], percent);
        users[most] = 0;
    }
}

void jr_write_cpu_users(const struct jr_sentence *sentence, const jr_steps *steps)
{
    struct cpu_shares shares = {0};
    for (const struct jr_step *step = steps->items; step < JR_END(*steps); step++)
        if (step->action.activity == JR_ACTIVITY_READY)
            add_step(&shares, sentence, step);
    if (100 * shares.throttled > LEAST_PERCENT * shares.covered) {
        jr_write_line(sentence, "while ");
        (void)fprintf(sentence->text,
                      "its container's CPU quota held the JVM back for %.0f%% of the time",
                      100 * shares.throttled / shares.covered);
    }
    write_users(sentence, shares.users);
}
