#include "base/lines.h"

#include "base/strings.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>

enum {
    LARGEST_FILE_MIB = 16,
    LARGEST_FILE = LARGEST_FILE_MIB << 20
};

static char *trim(char *line)
{
    static const char byte_order_mark[] = "\xef\xbb\xbf";
    return jr_trim(line + (jr_has_prefix(line, byte_order_mark) ? strlen(byte_order_mark) : 0));
}

bool jr_split_lines(char *text, const char *path, jr_line_handler *handle, void *context,
                    struct jr_error *error)
{
    for (size_t number = 1; *text != '\0'; number++) {
        char *line = text;
        char *end = line + strcspn(line, "\r\n");
        text = end + (*end != '\0') + (strncmp(end, "\r\n", 2) == 0);
        *end = '\0';
        line = trim(line);
        struct jr_error cause;
        cause.status = JR_OK;
        if (*line != '\0' && *line != '#' && !handle(context, line, &cause))
            return jr_fail(error, cause.status, "%s:%zu: %s", path, number, cause.message);
    }
    return true;
}

static bool read_text(const char *path, char *text, struct jr_error *error)
{
    FILE *file = fopen(path, "re");
    if (file == NULL)
        return jr_fail(error, JR_ERROR_MISSING, "%s: cannot open: %m; check the path", path);
    const size_t size = fread(text, 1, LARGEST_FILE + 1, file);
    if (ferror(file))
        jr_fail(error, JR_ERROR_SYSTEM, "%s: cannot read: %m; give a text file", path);
    else if (memchr(text, '\0', size) != NULL)
        jr_fail(error, JR_ERROR_FOREIGN, "%s: is binary or UTF-16; save it as UTF-8 text", path);
    else if (size > LARGEST_FILE)
        jr_fail(error, JR_ERROR_LIMIT, "%s: is over the limit of %d MiB; shorten it", path,
                LARGEST_FILE_MIB);
    (void)fclose(file);
    return !jr_failed(error);
}

bool jr_read_lines(const char *path, jr_line_handler *handle, void *context, struct jr_error *error)
{
    /* Pages that the file does not reach are never touched. */
    char *text = calloc(LARGEST_FILE + 2, 1);
    if (text == NULL)
        return jr_fail_memory(error);
    const bool done =
        read_text(path, text, error) && jr_split_lines(text, path, handle, context, error);
    free(text);
    return done;
}
