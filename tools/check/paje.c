#include "tools/check/paje.h"

#include "base/files.h"
#include "base/map.h"
#include "base/strings.h"
#include "base/units.h"
#include "output/print.h"
#include "tools/check/libpaje.h"

#include <errno.h>
#include <math.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/wait.h>
#include <unistd.h>
#include <zlib.h>

/* What libpaje does not notice, or cannot explain. */
struct text {
    uint64_t lines, events;
    char line[256]; /* the start of the present one */
    size_t length;
    /* The number of a kind of line, to the place of its time among its fields, from 1. */
    struct jr_map time_places;
    uint64_t defined_kind, defined_fields;
    double latest_time;
    uint64_t unordered_line; /* the first that goes back in time, or zero */
};

/* From where the descriptor stands, and leaves it open. */
static gzFile open_text(int descriptor)
{
    const int copy = dup(descriptor);
    gzFile file = gzdopen(copy, "rb");
    if (file == NULL && copy >= 0)
        close(copy);
    return file;
}

bool check_looks_like_paje(int descriptor)
{
    char start[4096] = "";
    const off_t position = lseek(descriptor, 0, SEEK_CUR);
    gzFile file = open_text(descriptor);
    if (file == NULL)
        return false;
    gzread(file, start, sizeof start - 1);
    gzclose(file);
    lseek(descriptor, position, SEEK_SET);
    const char first = start[strspn(start, " \t\r\n\xef\xbb\xbf")];
    return first == '%' || first == '#';
}

static void read_definition(struct text *text, const char *line)
{
    char word[32] = "";
    int end = 0;
    if (sscanf(line, " EventDef %*s%n", &end) == 0 && end > 0) {
        text->defined_kind = strtoull(line + end, NULL, 10);
        text->defined_fields = 0;
    } else if (sscanf(line, "%31s", word) == 1) {
        text->defined_fields++;
        if (strcmp(word, "Time") == 0)
            (void)jr_map_set(&text->time_places, text->defined_kind, text->defined_fields);
    }
}

static void read_event(struct text *text, const char *line)
{
    text->events++;
    const uint64_t place = jr_map_get(&text->time_places, strtoull(line, NULL, 10));
    if (place == 0 || text->unordered_line != 0)
        return;
    for (uint64_t i = 0; i < place; i++)
        line = jr_skip_blanks(line + strcspn(line, JR_BLANKS));
    char *end = NULL;
    const double time = strtod(line, &end);
    if (end == line)
        return;
    if (time < text->latest_time)
        text->unordered_line = text->lines;
    text->latest_time = time;
}

static void read_lines(struct text *text, const char *bytes, size_t size)
{
    for (size_t i = 0; i < size; i++) {
        if (bytes[i] != '\n') {
            if (text->length + 1 < sizeof text->line)
                text->line[text->length++] = bytes[i];
            continue;
        }
        text->line[text->length] = '\0';
        text->length = 0;
        text->lines++;
        const char *line = text->line + strspn(text->line, " \t\r");
        if (*line == '%')
            read_definition(text, line + 1);
        else if (*line != '#' && *line != '\0')
            read_event(text, line);
    }
}

/* Stops early if the child does, whose own verdict then counts. */
static void feed(int descriptor, int child_input, const char *name, struct text *text,
                 struct jr_error *error)
{
    gzFile file = open_text(descriptor);
    if (file == NULL) {
        jr_fail_memory(error);
        return;
    }
    char bytes[1 << 16];
    int size = 0;
    while ((size = gzread(file, bytes, sizeof bytes)) > 0) {
        read_lines(text, bytes, (size_t)size);
        if (!jr_write_all(child_input, bytes, (size_t)size))
            break;
    }
    int status = Z_OK;
    (void)gzerror(file, &status);
    if (status != Z_OK)
        jr_fail(error, JR_ERROR_DAMAGED, "%s: %s", name,
                status == Z_ERRNO ? strerror(errno) : "its gzip data is cut short or damaged");
    gzclose(file);
}

/* libpaje prints some faults and then succeeds, so any word from it is a rejection. */
static void hear(pid_t child, int said, const char *name, const struct text *text,
                 struct jr_error *error)
{
    int status = 0;
    TEMP_FAILURE_RETRY(waitpid(child, &status, 0));
    char reason[800] = "";
    const ssize_t length = pread(said, reason, sizeof reason - 1, 0);
    for (char *at = reason; (at = strchr(at, '\n')) != NULL;)
        *at = at[1] == '\0' ? '\0' : ' ';
    /* What comes before the name of libpaje's exception is a dump of its state. */
    const char *exception = strstr(reason, "Exception: ");
    if (length > 0 && text->unordered_line != 0)
        jr_fail(error, JR_ERROR_DAMAGED,
                "%s: not in time order, which libpaje needs: line %s is earlier than the event "
                "before it; sort the events by their times, and leave the definitions first",
                name, jr_format_count(text->unordered_line).text);
    else if (length > 0)
        jr_fail(error, JR_ERROR_DAMAGED, "%s: libpaje rejects it: %s; write the file again", name,
                exception != NULL ? exception + strlen("Exception: ") : reason);
    else if (status != 0)
        jr_fail(error, JR_ERROR_DAMAGED, "%s: libpaje did not survive reading it (%s)", name,
                WIFSIGNALED(status) ? strsignal(WTERMSIG(status)) : "it exited");
}

static void simulate(int descriptor, int said, const char *name, struct text *text,
                     struct jr_error *error)
{
    int ends[2] = {-1, -1};
    const pid_t child = pipe(ends) == 0 ? fork() : -1;
    if (child == 0) {
        close(ends[1]);
        dup2(ends[0], STDIN_FILENO);
        dup2(said, STDOUT_FILENO);
        dup2(said, STDERR_FILENO);
        libpaje_judge_standard_input();
    }
    if (child < 0)
        jr_fail(error, JR_ERROR_SYSTEM, "%s: cannot run libpaje: %s", name, strerror(errno));
    close(ends[0]);
    if (child > 0)
        feed(descriptor, ends[1], name, text, error);
    close(ends[1]);
    if (child > 0)
        hear(child, said, name, text, error);
}

void check_paje(int descriptor, const char *name, struct jr_output *output, struct jr_error *error)
{
    struct text text = {.latest_time = -HUGE_VAL};
    const int said = jr_scratch_open(error);
    if (said >= 0) {
        simulate(descriptor, said, name, &text, error);
        close(said);
    }
    jr_map_free(&text.time_places);
    if (text.length > 0)
        jr_fail(error, JR_ERROR_CUT, "%s: cut short: line %s has no end, so ViTE would lose it",
                name, jr_format_count(text.lines + 1).text);
    if (text.events == 0)
        jr_fail(error, JR_ERROR_EMPTY, "%s: nothing follows its header", name);
    if (jr_failed(error))
        jr_print_text(output, "bad Pajé file");
    else
        jr_print(output, "ok: Pajé file, %s lines", jr_format_count(text.lines).text);
}
