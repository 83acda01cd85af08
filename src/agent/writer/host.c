#include "agent/writer/host.h"

#include "base/text.h"

#include <errno.h>
#include <fcntl.h>
#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/file.h>
#include <unistd.h>

struct jr_host_text jr_host_read(const char *path)
{
    struct jr_host_text line = {""};
    FILE *file = fopen(path, "re");
    if (file == NULL)
        return line;
    if (fgets(line.text, sizeof line.text, file) != NULL)
        line.text[strcspn(line.text, "\n")] = '\0';
    (void)fclose(file);
    return line;
}

struct jr_host_text jr_host_name(void)
{
    struct jr_host_text name = {""};
    (void)gethostname(name.text, sizeof name.text - 1);
    return name;
}

bool jr_host_is_abandoned(const char *path)
{
    const int file = open(path, O_RDONLY | O_CLOEXEC);
    if (file < 0)
        return errno == ENOENT;
    const bool unlocked = flock(file, LOCK_SH | LOCK_NB) == 0;
    (void)close(file);
    return unlocked;
}

void jr_warn(const char *format, ...)
{
    char message[2048];
    va_list arguments;
    va_start(arguments, format);
    (void)vsnprintf(message, sizeof message, format, arguments);
    va_end(arguments);
    char *printable = jr_text_escape(message, JR_TEXT_PRINTABLE);
    if (printable != NULL)
        (void)dprintf(STDERR_FILENO, "jrastro: %s\n", printable);
    free(printable);
}
