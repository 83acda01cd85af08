#include "tools/check/paje.h"

#include "base/files.h"
#include "base/units.h"
#include "output/print.h"
#include "tools/check/libpaje.h"

#include <errno.h>
#include <sys/wait.h>
#include <unistd.h>
#include <zlib.h>

/* What libpaje does not notice. */
struct text {
    uint64_t lines, events;
    bool in_line, line_has_word;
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

static void count_lines(struct text *text, const char *bytes, size_t size)
{
    for (size_t i = 0; i < size; i++) {
        text->in_line = bytes[i] != '\n';
        if (!text->in_line) {
            text->lines++;
            text->line_has_word = false;
        } else if (!text->line_has_word && strchr(" \t\r", bytes[i]) == NULL) {
            text->events += bytes[i] != '%' && bytes[i] != '#';
            text->line_has_word = true;
        }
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
    while ((size = gzread(file, bytes, sizeof bytes)) > 0 &&
           jr_write_all(child_input, bytes, (size_t)size))
        count_lines(text, bytes, (size_t)size);
    int status = Z_OK;
    (void)gzerror(file, &status);
    if (status != Z_OK)
        jr_fail(error, JR_ERROR_DAMAGED, "%s: %s", name,
                status == Z_ERRNO ? strerror(errno) : "its gzip data is cut short or damaged");
    gzclose(file);
}

/* libpaje prints some faults and then succeeds, so any word from it is a rejection. */
static void hear(pid_t child, int said, const char *name, struct jr_error *error)
{
    int status = 0;
    TEMP_FAILURE_RETRY(waitpid(child, &status, 0));
    char reason[800] = "";
    const ssize_t length = pread(said, reason, sizeof reason - 1, 0);
    for (char *at = reason; (at = strchr(at, '\n')) != NULL;)
        *at = at[1] == '\0' ? '\0' : ' ';
    if (length > 0)
        jr_fail(error, JR_ERROR_DAMAGED, "%s: libpaje rejects it: %s", name, reason);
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
        hear(child, said, name, error);
}

void check_paje(int descriptor, const char *name, struct jr_output *output, struct jr_error *error)
{
    struct text text = {0};
    const int said = jr_scratch_open(error);
    if (said >= 0) {
        simulate(descriptor, said, name, &text, error);
        close(said);
    }
    if (text.in_line)
        jr_fail(error, JR_ERROR_CUT, "%s: cut short: line %s has no end, so ViTE would lose it",
                name, jr_format_count(text.lines + 1).text);
    if (text.events == 0)
        jr_fail(error, JR_ERROR_EMPTY, "%s: nothing follows its header", name);
    if (jr_failed(error))
        jr_print_text(output, "bad Pajé file");
    else
        jr_print(output, "ok: Pajé file, %s lines", jr_format_count(text.lines).text);
}
