#include "agent/sources/vm/log.h"

#include "agent/jvm/command.h"
#include "agent/kernel/seccomp.h"
#include "agent/writer/clock.h"

#include <fcntl.h>
#include <stdlib.h>
#include <sys/mman.h>
#include <sys/resource.h>
#include <sys/stat.h>
#include <unistd.h>

enum {
    /* Holds a class, a method and a descriptor of the greatest length. */
    BUFFER_SIZE = 256 << 10,
};

static bool configure(JNIEnv *jni, int descriptor, const char *selections, const char *more)
{
    return jr_command_worked(jr_command_run(jni, "VM.log output=/proc/self/fd/%d what=%s %s",
                                            descriptor, selections, more));
}

/* The file's length counts against this limit, and a JVM that meets it complains on stderr. */
static bool files_are_limited(void)
{
    struct rlimit limit;
    return getrlimit(RLIMIT_FSIZE, &limit) != 0 || limit.rlim_cur != RLIM_INFINITY;
}

/* Returns the descriptor of a file with no name, or -1. */
static int make_file(void)
{
    static const char *const folders[] = {"/dev/shm", "/tmp"};
    int descriptor = jr_seccomp_is_on() ? -1 : memfd_create("jrastro-log", MFD_CLOEXEC);
    for (size_t i = 0; descriptor < 0 && i < JR_COUNT(folders); i++)
        descriptor = open(folders[i], O_TMPFILE | O_RDWR | O_CLOEXEC, S_IRUSR | S_IWUSR);
    return descriptor;
}

const char *jr_log_open(struct jr_log *log, struct jr_recording *recording, JNIEnv *jni,
                        const char *selections, jr_log_parser *parse, jr_log_handler *handle)
{
    if (files_are_limited())
        return "the JVM's log cannot be used under ulimit -f";
    const int descriptor = make_file();
    if (descriptor < 0)
        return "no file could be made in memory for the JVM's log";
    if (!configure(jni, descriptor, selections,
                   "decorators=timenanos,tid output_options=filecount=0")) {
        (void)close(descriptor);
        return "turning on the JVM's log needs the module jdk.management, and /proc";
    }
    *log = (struct jr_log){parse, handle, recording, .file = jr_descriptor_keep(descriptor)};
    return NULL;
}

/* If the program has closed the descriptor, its number may now stand for one of its own files. */
off_t jr_log_length(const struct jr_log *log)
{
    struct stat status;
    return log->handle != NULL && fstat(log->file.number, &status) == 0 &&
                   status.st_dev == log->file.device && status.st_ino == log->file.inode
               ? status.st_size
               : 0;
}

/* Returns how many bytes it has dealt with: all but an unfinished line. */
static size_t handle_lines(struct jr_log *log, char *buffer, size_t size)
{
    char *at = buffer;
    for (char *end; (end = memchr(at, '\n', size - (size_t)(at - buffer))) != NULL; at = end + 1) {
        *end = '\0';
        struct jr_log_line line = log->parse(at);
        line.monotonic -= jr_clock.namespace_offset;
        if (line.kind == JR_LOG_UNKNOWN)
            log->ignored++;
        else if (line.kind != JR_LOG_CHATTER)
            log->handle(log->recording, &line);
    }
    return at == buffer && size == BUFFER_SIZE ? size : (size_t)(at - buffer);
}

void jr_log_read(struct jr_log *log, off_t end)
{
    char *buffer = end > log->consumed
                       ? malloc((size_t)JR_MIN(end - log->consumed, (off_t)BUFFER_SIZE))
                       : NULL;
    if (buffer == NULL)
        return;
    for (size_t done = 1; done > 0 && log->consumed < end; log->consumed += (off_t)done) {
        const size_t wanted = (size_t)JR_MIN(end - log->consumed, (off_t)BUFFER_SIZE);
        const ssize_t size = pread(log->file.number, buffer, wanted, log->consumed);
        done = size > 0 ? handle_lines(log, buffer, (size_t)size) : 0;
    }
    free(buffer);
    (void)fallocate(log->file.number, FALLOC_FL_PUNCH_HOLE | FALLOC_FL_KEEP_SIZE, 0, log->consumed);
}

void jr_log_write_count(const struct jr_log *log)
{
    if (log->ignored > 0)
        jr_names_remark(&log->recording->names, JR_REMARK_IGNORED, log->ignored,
                        "lines of the JVM's log");
}

void jr_log_close(struct jr_log *log, JNIEnv *jni)
{
    if (log->handle == NULL)
        return;
    (void)configure(jni, log->file.number, "all=off", "");
    jr_descriptor_close(&log->file);
}
