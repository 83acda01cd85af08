#include "tests/explain/plant.h"

#include "base/strings.h"
#include "tests/core/script.h"

#include <err.h>
#include <inttypes.h>
#include <stdlib.h>

enum {
    DEEPEST = 4,
    CALL_START = 1000
};

struct actor {
    uint32_t number, jvm;
    enum jr_via via;
    char name[16];
};

struct line {
    uint64_t time;
    uint32_t jvm;
    char *text;
};

static struct {
    unsigned int seed;
    uint64_t now;
    uint32_t actors;
    JR_ARRAY(struct line) lines;
    planted_segments segments;
} scene;

static void must(bool succeeded)
{
    if (!succeeded)
        err(EXIT_FAILURE, "plant");
}

static uint32_t under(uint32_t limit)
{
    return (uint32_t)rand_r(&scene.seed) % limit;
}

__attribute__((format(printf, 3, 4))) static void at(uint64_t time, const struct actor *actor,
                                                     const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    char *record = jr_vsprintf(format, arguments);
    va_end(arguments);
    char *text = jr_sprintf("%" PRIu64 " %s %s\n", time, actor->name, record);
    must(text != NULL && JR_PUSH(scene.lines, (struct line){time, actor->jvm, text}));
    free(record);
}

#define NOW(actor, ...) at(scene.now, actor, __VA_ARGS__)

/* Lets some time pass, which the path spends on this thread. */
static void pass(const struct actor *actor, enum jr_via via)
{
    scene.now += 10 + under(500);
    must(JR_PUSH(scene.segments, (struct planted_segment){scene.now, actor->number, via}));
}

static struct actor new_actor(uint32_t jvm, enum jr_via via, bool may_be_virtual)
{
    struct actor actor = {++scene.actors, jvm, via, ""};
    (void)snprintf(actor.name, sizeof actor.name, "%st%" PRIu32,
                   may_be_virtual && under(3) == 0 ? "~" : "", actor.number);
    return actor;
}

/* It has been at work for long, on what must not show in the path. */
static struct actor old_actor(uint32_t jvm, enum jr_via via)
{
    const struct actor actor = new_actor(jvm, via, true);
    at(1 + under(100), &actor, "enter Scene::decoy");
    at(200, &actor, "sleep");
    at(CALL_START - under(500), &actor, "wake cause=timeout");
    at(scene.now - 1, &actor, "return");
    return actor;
}

/* It makes a result for the waiter, who asks for that now and begins to wait a little later. */
static struct actor asked_actor(const struct actor *waiter, enum jr_via via, const char *wait)
{
    const struct actor actor = old_actor(waiter->jvm, via);
    at(scene.now - 1, &actor, "park");
    NOW(waiter, "unpark target=%s", actor.name);
    at(scene.now + 1 + under(9), waiter, "%s", wait);
    pass(&actor, via);
    NOW(&actor, "wake");
    return actor;
}

/* NOLINTBEGIN(misc-no-recursion): DEEPEST bounds it */
static void act(const struct actor *actor, uint32_t depth);

static void monitor(const struct actor *waiter, uint32_t depth)
{
    const struct actor first = old_actor(waiter->jvm, JR_VIA_LOCK);
    NOW(waiter, "block lock=L@%" PRIu32 " holder=%s", first.number, first.name);
    act(&first, depth);
    if (under(2) == 0) {
        const struct actor second = old_actor(waiter->jvm, JR_VIA_LOCK);
        NOW(&second, "owner lock=L@%" PRIu32 " holder=%s", first.number, second.name);
        act(&second, depth);
    }
    NOW(waiter, "acquire lock=L@%" PRIu32, first.number);
}

static void juc_lock(const struct actor *waiter, uint32_t depth)
{
    const struct actor holder = old_actor(waiter->jvm, JR_VIA_LOCK);
    NOW(waiter, "park lock=L@%" PRIu32 ":juc holder=%s", holder.number, holder.name);
    act(&holder, depth);
    NOW(&holder, "unpark target=%s", waiter->name);
    pass(waiter, waiter->via);
    NOW(waiter, "wake");
}

/* A second unpark changes nothing. */
static void future(const struct actor *waiter, uint32_t depth)
{
    const struct actor late = old_actor(waiter->jvm, JR_VIA_WAKE);
    const struct actor waker = asked_actor(waiter, JR_VIA_WAKE, "park blocker=Future");
    act(&waker, depth);
    NOW(&waker, "unpark target=%s", waiter->name);
    at(scene.now + 1, &late, "unpark target=%s", waiter->name);
    pass(waiter, waiter->via);
    NOW(waiter, "wake");
}

/* What the permit's holder did before the wait is no part of the path. */
static void semaphore(const struct actor *waiter, uint32_t depth)
{
    const struct actor holder = old_actor(waiter->jvm, JR_VIA_WAKE);
    NOW(waiter, "park blocker=java.util.concurrent.Semaphore$NonfairSync");
    act(&holder, depth);
    NOW(&holder, "unpark target=%s", waiter->name);
    pass(waiter, waiter->via);
    NOW(waiter, "wake");
}

static void condition(const struct actor *waiter, uint32_t depth)
{
    char wait[32];
    (void)snprintf(wait, sizeof wait, "wait lock=L@%" PRIu32, scene.actors + 1);
    const struct actor notifier = asked_actor(waiter, JR_VIA_WAKE, wait);
    act(&notifier, depth);
    NOW(&notifier, "notify lock=L@%" PRIu32, notifier.number);
    pass(&notifier, JR_VIA_LOCK);
    NOW(waiter, "wake");
}

static void join(const struct actor *waiter, uint32_t depth)
{
    const struct actor child = new_actor(waiter->jvm, JR_VIA_JOIN, true);
    NOW(waiter, "spawn child=%s", child.name);
    NOW(waiter, "park joined=%s", child.name);
    pass(&child, JR_VIA_JOIN);
    act(&child, depth);
    NOW(&child, "thread_end");
    pass(waiter, waiter->via);
    NOW(waiter, "wake");
}

/* The task may come from another thread than the one that waits for it. */
static void pool(const struct actor *waiter, uint32_t depth)
{
    const struct actor worker = old_actor(waiter->jvm, JR_VIA_WAKE);
    struct actor submitter = *waiter;
    if (under(2) == 0) {
        submitter = asked_actor(waiter, JR_VIA_TASK, "park blocker=Future");
        act(&submitter, depth);
    } else {
        at(scene.now + 1 + under(9), waiter, "park blocker=Future");
    }
    NOW(&submitter, "task_submit key=%" PRIu32 " executor=1", worker.number);
    pass(&worker, JR_VIA_QUEUE);
    NOW(&worker, "task_start key=%" PRIu32 " executor=1 executor_name=pool", worker.number);
    act(&worker, depth);
    NOW(&worker, "unpark target=%s", waiter->name);
    at(scene.now + 1, &worker, "task_end");
    pass(waiter, waiter->via);
    NOW(waiter, "wake");
}

/* Each direction of a connection has a route, and each end a socket. */
static void transfer(const struct actor *writer, const struct actor *reader, uint32_t route)
{
    NOW(writer, "socket_write route=%" PRIu32 " socket=%" PRIu32 " offset=0", route, route);
    pass(reader, reader->via);
    NOW(reader, "socket_read route=%" PRIu32 " socket=%" PRIu32 " offset=0 bytes=1", route,
        route ^ 1);
    NOW(reader, "io_end bytes=1");
}

static void socket_reply(const struct actor *client, uint32_t depth)
{
    const char *read = "io operation=read duration=open kind=socket target=peer:1";
    const struct actor server = old_actor(under(2), JR_VIA_SOCKET);
    at(scene.now - 1, &server, "%s", read);
    at(scene.now + 1 + under(9), client, "%s", read);
    transfer(client, &server, 2 * server.number);
    act(&server, depth);
    transfer(&server, client, 2 * server.number + 1);
}

static void timeout(const struct actor *waiter, uint32_t depth)
{
    (void)depth;
    NOW(waiter, "%s", under(2) == 0 ? "sleep" : "park timed=yes");
    pass(waiter, waiter->via);
    NOW(waiter, "wake cause=timeout");
}

static void act(const struct actor *actor, uint32_t depth)
{
    static void (*const waits[])(const struct actor *, uint32_t) = {
        monitor, juc_lock, semaphore, future, condition, join, pool, socket_reply, timeout};
    NOW(actor, "enter Scene::%s", depth == 0 ? "request" : "work");
    pass(actor, actor->via);
    for (uint32_t left = depth == 0 ? 3 : under(3); depth < DEEPEST && left > 0; left--) {
        waits[under(JR_COUNT(waits))](actor, depth + 1);
        pass(actor, actor->via);
    }
    NOW(actor, "return");
}
/* NOLINTEND(misc-no-recursion) */

static void deadlock(const struct actor *first)
{
    struct actor waiter = *first;
    NOW(first, "enter Scene::request");
    act(first, 1);
    for (uint32_t left = 1 + under(4); left > 0; left--) {
        const struct actor holder = old_actor(0, JR_VIA_LOCK);
        NOW(&waiter, "block lock=D@%" PRIu32 " holder=%s", holder.number, holder.name);
        act(&holder, 2);
        waiter = holder;
    }
    NOW(&waiter, "block lock=D@%" PRIu32 " holder=%s", first->number, first->name);
    /* Long enough that no holder's reading can be stale. */
    scene.now += JR_SECOND;
    pass(&waiter, JR_VIA_LOCK);
}

static void write_scene(const char *directory, enum plant_flaw flaw)
{
    const uint64_t end =
        flaw == PLANT_KILLED ? CALL_START + 1 + under((uint32_t)scene.now - CALL_START) : scene.now;
    FILE *script = tmpfile();
    must(script != NULL);
    for (uint32_t jvm = 0; jvm < (flaw == PLANT_ONE_JVM ? 1 : 2); jvm++) {
        (void)fprintf(script, "jvm %" PRIu32 " host Main\n0 main enter Scene::idle\n", jvm + 1);
        (void)fputs("0 - remark kind=sockets\n", script);
        for (size_t i = 0; i < scene.lines.count; i++)
            if (scene.lines.items[i].jvm == jvm && scene.lines.items[i].time <= end)
                (void)fputs(scene.lines.items[i].text, script);
        (void)fprintf(script, "%" PRIu64 " %s\n", end + (flaw != PLANT_DEADLOCKED),
                      flaw == PLANT_WHOLE ? "exit" : "kill");
    }
    must(fseek(script, 0, SEEK_SET) == 0);
    script_record(script, directory);
    (void)fclose(script);
}

planted_segments plant(const char *directory, uint32_t seed, enum plant_flaw flaw)
{
    scene.seed = seed;
    scene.now = CALL_START;
    scene.segments = (planted_segments){0};
    const struct actor caller = new_actor(0, JR_VIA_NOTHING, true);
    if (flaw == PLANT_DEADLOCKED)
        deadlock(&caller);
    else
        act(&caller, 0);
    write_scene(directory, flaw);
    while (scene.lines.count > 0)
        free(scene.lines.items[--scene.lines.count].text);
    return scene.segments;
}
