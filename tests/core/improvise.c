#include "tests/core/improvise.h"

#include "tests/core/script.h"

#include <err.h>
#include <inttypes.h>
#include <stdarg.h>
#include <stdbool.h>
#include <stdlib.h>

enum {
    METHODS = 40,
    LOCKS = 3,
    DEEPEST = 12,
    PROBE_KEYS = 4
};
enum activity {
    UNBORN,
    BUSY,
    BLOCKED,
    WAITING,
    NOTIFIED,
    PARKED,
    ASLEEP,
    DEAD
};

struct player {
    char name[16];
    enum activity activity;
    uint32_t depth, lock;
};

struct play {
    FILE *script;
    uint16_t random[3];
    uint64_t time;
    uint32_t count;
    struct player *players;
    bool collecting;
    uint64_t span_keys[PROBE_KEYS], spans, objects;
};

static uint32_t pick(struct play *play, uint32_t choices)
{
    return (uint32_t)(nrand48(play->random) >> 4) % choices;
}

__attribute__((format(printf, 3, 4))) static void say(struct play *play, const char *thread,
                                                      const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    (void)fprintf(play->script, "%" PRIu64 " %s ", play->time, thread);
    (void)vfprintf(play->script, format, arguments);
    (void)fputc('\n', play->script);
    va_end(arguments);
}

static void call(struct play *play, struct player *player)
{
    if (pick(play, DEEPEST) >= player->depth) {
        const uint32_t method = pick(play, METHODS);
        say(play, player->name, "enter pkg.Class%u::method%u receiver=%" PRIu64, method % 5, method,
            method % 3 == 0 ? play->objects : 0);
        player->depth++;
    } else {
        say(play, player->name, pick(play, 20) == 0 ? "throw" : "return");
        player->depth--;
    }
}

static void wake_another(struct play *play, const struct player *player, struct player *other)
{
    if (other->activity == UNBORN) {
        say(play, player->name, "spawn child=%s", other->name);
        play->time++;
        say(play, other->name, "thread_start");
        other->activity = BUSY;
    } else if (other->activity == WAITING) {
        say(play, player->name, "notify lock=Lock@%u all=yes", other->lock);
        for (uint32_t i = 0; i < play->count; i++)
            if (play->players[i].activity == WAITING && play->players[i].lock == other->lock)
                play->players[i].activity = NOTIFIED;
    } else if (other->activity == PARKED) {
        say(play, player->name, "unpark target=%s", other->name);
    }
}

static void begin_wait(struct play *play, struct player *player, const struct player *other)
{
    static const enum activity waits[] = {BLOCKED, BLOCKED, WAITING, PARKED, ASLEEP};
    const char *holder = other->activity == BUSY && other != player ? other->name : "0";
    player->lock = 1 + pick(play, LOCKS);
    player->activity = waits[pick(play, sizeof waits / sizeof *waits)];
    if (player->activity == BLOCKED)
        say(play, player->name, "block lock=Lock@%u holder=%s", player->lock, holder);
    else if (player->activity == WAITING)
        say(play, player->name, "wait lock=Lock@%u timed=yes", player->lock);
    else if (player->activity == PARKED)
        say(play, player->name, "park lock=Sync@%u:juc holder=%s", LOCKS + player->lock, holder);
    else
        say(play, player->name, "sleep");
}

static void do_something_else(struct play *play, const struct player *player)
{
    uint64_t *key = &play->span_keys[pick(play, PROBE_KEYS)];
    switch (pick(play, 6)) {
    case 0:
        say(play, "-", play->collecting ? "end kind=gc" : "gc duration=open");
        play->collecting = !play->collecting;
        break;
    case 1:
        say(play, "-", "heap used_bytes=%u", pick(play, 1 << 26));
        break;
    case 2:
        say(play, player->name, "exception class_name=Failure%u", pick(play, 3));
        break;
    case 3:
        if (*key != 0)
            say(play, player->name, "end kind=probe_span key=%" PRIu64, *key);
        *key = ++play->spans;
        say(play, player->name, "probe_span key=%" PRIu64 " duration=open probe=app:work", *key);
        break;
    case 4:
        say(play, player->name, "%s probe=app:mail id=%u", pick(play, 2) ? "send" : "receive",
            pick(play, 3));
        break;
    default:
        say(play, player->name, "alloc object=%" PRIu64 " class_name=pkg.Class0 bytes=16",
            ++play->objects);
        if (play->objects > 4)
            say(play, "-", "free object=%" PRIu64, play->objects - 4);
    }
}

static void act(struct play *play, struct player *player)
{
    struct player *other = &play->players[pick(play, play->count)];
    const uint32_t choice = pick(play, 100);
    if (player->activity == BLOCKED) {
        say(play, player->name, "acquire lock=Lock@%u", player->lock);
        player->activity = BUSY;
    } else if (player->activity == UNBORN) {
        wake_another(play, play->players, player);
    } else if (player->activity != BUSY) {
        say(play, player->name, "wake cause=%s", player->activity == WAITING ? "timeout" : "other");
        player->activity = BUSY;
    } else if (choice < 30) {
        begin_wait(play, player, other);
    } else if (choice < 60) {
        wake_another(play, player, other);
    } else if (choice < 98 || player == play->players || pick(play, 20) != 0) {
        do_something_else(play, player);
    } else {
        for (; player->depth > 0; player->depth--)
            say(play, player->name, "return");
        say(play, player->name, "thread_end");
        player->activity = DEAD;
    }
}

void improvise(const char *directory, uint32_t seed, uint32_t threads, uint64_t steps, uint32_t pid)
{
    struct play play = {.script = tmpfile(),
                        .random = {1, (uint16_t)seed, (uint16_t)(seed >> 16)},
                        .count = threads,
                        .players = calloc(threads, sizeof *play.players)};
    if (play.script == NULL || play.players == NULL)
        err(EXIT_FAILURE, "cannot improvise");
    for (uint32_t i = 0; i < threads; i++)
        (void)snprintf(play.players[i].name, sizeof play.players[i].name, "%st%u",
                       i % 3 == 2 ? "~" : "", i);
    (void)fprintf(play.script, "jvm %u host Main\n", pid);
    play.players[0].activity = BUSY;
    say(&play, play.players[0].name, "thread_start");
    for (uint64_t step = 0; step < steps; step++) {
        /* Many ties, and now and then a gap too long for a short record. */
        play.time += pick(&play, 4) == 0 ? 0 : pick(&play, pick(&play, 5000) == 0 ? 5000000 : 200);
        struct player *player = &play.players[pick(&play, threads)];
        if (player->activity == BUSY && pick(&play, 25) != 0)
            call(&play, player);
        else if (player->activity != DEAD && (player->activity == BUSY || pick(&play, 3) == 0))
            act(&play, player);
    }
    free(play.players);
    if (fseek(play.script, 0, SEEK_SET) != 0)
        err(EXIT_FAILURE, "cannot improvise");
    script_record(play.script, directory);
    (void)fclose(play.script);
}
