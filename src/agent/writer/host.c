#include "agent/writer/host.h"

#include "base/text.h"

#include <fcntl.h>
#include <stdarg.h>
#include <stdint.h>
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

bool jr_host_is_short_of_mappings(void)
{
    enum {
        SPARE_DIVISOR = 8
    };
    const uint64_t limit = strtoull(jr_host_read("/proc/sys/vm/max_map_count").text, NULL, 10);
    const int descriptor = open("/proc/self/maps", O_RDONLY | O_CLOEXEC);
    if (descriptor < 0)
        return false;
    uint64_t mappings = 0;
    char text[4096];
    for (ssize_t size; (size = read(descriptor, text, sizeof text)) > 0;)
        for (ssize_t i = 0; i < size; i++)
            mappings += text[i] == '\n';
    (void)close(descriptor);
    return limit != 0 && mappings > limit - limit / SPARE_DIVISOR;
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
