#include "agent/writer/host.h"

#include "base/text.h"

#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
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

struct jr_descriptor jr_descriptor_keep(int number)
{
    struct stat file;
    return fstat(number, &file) == 0 ? (struct jr_descriptor){number, file.st_dev, file.st_ino}
                                     : (struct jr_descriptor){.number = -1};
}

bool jr_descriptor_is_ours(const struct jr_descriptor *descriptor)
{
    const struct jr_descriptor now = jr_descriptor_keep(descriptor->number);
    return now.number >= 0 && now.device == descriptor->device && now.inode == descriptor->inode;
}

void jr_descriptor_close(struct jr_descriptor *descriptor)
{
    if (jr_descriptor_is_ours(descriptor))
        (void)close(descriptor->number);
    descriptor->number = -1;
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
