#include "format/snapshot.h"

#include "base/disk.h"
#include "base/files.h"
#include "base/strings.h"
#include "base/units.h"
#include "format/blocks.h"
#include "format/values.h"

#include <ctype.h>
#include <dirent.h>
#include <errno.h>
#include <fcntl.h>
#include <limits.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/file.h>
#include <sys/stat.h>
#include <time.h>
#include <unistd.h>

#define SNAPSHOTS_FOLDER "snapshots"
/* Readers pass over these, since their names start with a dot. */
#define CLAIM_NAME ".latest"
#define CLAIM_FILE SNAPSHOTS_FOLDER "/" CLAIM_NAME
#define UNFINISHED_FOLDER SNAPSHOTS_FOLDER "/.unfinished"
#define REMOVED_FOLDER ".removed"

enum {
    FILE_FLAGS = O_CLOEXEC | O_NOFOLLOW | O_NONBLOCK,
    /* A ring holds the lock on its names only for a moment, unless it has been stopped. */
    ATTEMPTS_AT_NAMES = 100,
};

struct path {
    char text[PATH_MAX];
};

/* One that is too long is empty, and so names nothing. */
static struct path join(const char *folder, const char *name)
{
    struct path path;
    if (snprintf(path.text, sizeof path.text, "%s/%s", folder, name) >= (int)sizeof path.text)
        path.text[0] = '\0';
    return path;
}

static const char *last_name(const char *path)
{
    return strrchr(path, '/') + 1;
}

static void close_keeping_errno(int descriptor)
{
    const int failure = errno;
    if (descriptor >= 0)
        (void)close(descriptor);
    errno = failure;
}

static jr_file_names list_folder(const char *folder, int (*is_wanted)(const struct dirent *))
{
    jr_file_names paths = {0};
    struct dirent **entries = NULL;
    const int count = scandir(folder, &entries, is_wanted, versionsort);
    for (int i = 0; i < count; i++) {
        char *path = jr_sprintf("%s/%s", folder, entries[i]->d_name);
        if (path == NULL || !JR_PUSH(paths, path))
            free(path);
        free(entries[i]);
    }
    free((void *)entries);
    return paths;
}

void jr_file_names_free(jr_file_names *paths)
{
    for (size_t i = 0; i < paths->count; i++)
        free(paths->items[i]);
    free((void *)paths->items);
}

static int is_visible(const struct dirent *entry)
{
    return entry->d_name[0] != '.';
}

/* Nothing else that a user keeps in the folder is taken for a snapshot, and removed. */
static int is_stamp(const struct dirent *entry)
{
    const char *form = "00000000T000000Z";
    const char *name = entry->d_name;
    for (; *form != '\0' && (*form == '0' ? isdigit(*name) : *name == *form); form++)
        name++;
    return *form == '\0' && *name == '\0';
}

bool jr_is_snapshots_folder(const char *path)
{
    return jr_has_suffix(path, "/" SNAPSHOTS_FOLDER) &&
           access(join(path, CLAIM_NAME).text, F_OK) == 0;
}

jr_file_names jr_snapshots_list(const char *out)
{
    return list_folder(join(out, SNAPSHOTS_FOLDER).text, is_stamp);
}

static void delete_files(const char *snapshot)
{
    static const char *const names[] = {JR_STATUS_FILE, JR_STREAMS_FILE, JR_NAMES_FILE,
                                        JR_COUNTS_FILE};
    jr_file_names jvms = list_folder(snapshot, is_visible);
    for (size_t i = 0; i < jvms.count; i++) {
        const int folder = open(jvms.items[i], O_RDONLY | O_DIRECTORY | FILE_FLAGS);
        for (size_t name = 0; folder >= 0 && name < JR_COUNT(names); name++)
            (void)unlinkat(folder, names[name], 0);
        close_keeping_errno(folder);
        (void)rmdir(jvms.items[i]);
    }
    jr_file_names_free(&jvms);
    (void)rmdir(snapshot);
}

void jr_snapshot_remove(const char *path)
{
    struct path removed;
    (void)snprintf(removed.text, sizeof removed.text, "%.*s" REMOVED_FOLDER,
                   (int)(last_name(path) - path), path);
    delete_files(removed.text);
    delete_files(rename(path, removed.text) == 0 ? removed.text : path);
}

void jr_snapshots_tidy(const char *out)
{
    delete_files(join(out, UNFINISHED_FOLDER).text);
    (void)unlink(join(out, CLAIM_FILE).text);
    (void)rmdir(join(out, SNAPSHOTS_FOLDER).text);
}

static uint64_t nanoseconds_of(struct timespec time)
{
    return (uint64_t)time.tv_sec * JR_SECOND + (uint64_t)time.tv_nsec;
}

/* The file's time of change is that of the latest snapshot, once it has a byte in it. */
int jr_snapshot_claim(const char *out, uint64_t spacing_ns)
{
    (void)mkdir(join(out, SNAPSHOTS_FOLDER).text, 0700);
    const int claim = open(join(out, CLAIM_FILE).text, O_RDWR | O_CREAT | FILE_FLAGS, 0600);
    if (claim < 0)
        return -1;
    struct stat latest = {0};
    struct timespec now;
    const bool is_taken = flock(claim, LOCK_EX | LOCK_NB) != 0 && errno == EWOULDBLOCK;
    (void)fstat(claim, &latest);
    (void)clock_gettime(CLOCK_REALTIME, &now);
    if (!is_taken &&
        (latest.st_size == 0 || nanoseconds_of(now) - nanoseconds_of(latest.st_mtim) >= spacing_ns))
        return claim;
    (void)close(claim);
    errno = EWOULDBLOCK;
    return -1;
}

/* Only a directory whose streams share a file can be copied, or has the fields to hold its past. */
static bool read_status(int descriptor, struct jr_raw_status *status)
{
    return pread(descriptor, status, sizeof *status, 0) == (ssize_t)sizeof *status &&
           memcmp(status->identity.magic, JR_STATUS_MAGIC, JR_MAGIC_SIZE) == 0 &&
           (status->features & JR_FEATURE_SHARED_STREAMS) != 0;
}

void jr_snapshot_hold(const char *out, uint32_t milliseconds)
{
    jr_file_names jvms = list_folder(out, is_visible);
    for (size_t i = 0; i < jvms.count; i++) {
        struct jr_raw_status status;
        const int file = open(join(jvms.items[i], JR_STATUS_FILE).text, O_RDWR | FILE_FLAGS);
        if (file >= 0 && read_status(file, &status) && status.ending == JR_ENDING_KILLED)
            (void)!pwrite(file, &milliseconds, sizeof milliseconds,
                          offsetof(struct jr_raw_status, hold_ms));
        close_keeping_errno(file);
    }
    jr_file_names_free(&jvms);
}

/* A JVM's directory, its copy, and its status at the moment of the snapshot. */
struct copied_jvm {
    const char *from;
    struct path to;
    struct jr_raw_status status;
};

static int create_file(const struct copied_jvm *jvm, const char *name)
{
    return open(join(jvm->to.text, name).text, O_WRONLY | O_CREAT | O_EXCL | FILE_FLAGS, 0600);
}

static bool copy_file(const struct copied_jvm *jvm, const char *name, struct jr_block_copy copy)
{
    copy.uid = jvm->status.identity.uid;
    copy.spares_disk = true;
    copy.from = open(join(jvm->from, name).text, O_RDONLY | FILE_FLAGS);
    if (copy.from < 0)
        return copy.holds_counters && errno == ENOENT;
    copy.to = create_file(jvm, name);
    const bool is_copied = copy.to >= 0 && jr_blocks_copy(&copy);
    close_keeping_errno(copy.from);
    close_keeping_errno(copy.to);
    return is_copied;
}

static bool read_first_names_block(const struct copied_jvm *jvm, uint32_t *first)
{
    struct jr_raw_status status;
    const int file = open(join(jvm->from, JR_STATUS_FILE).text, O_RDONLY | FILE_FLAGS);
    const bool is_read = file >= 0 && read_status(file, &status);
    close_keeping_errno(file);
    *first = is_read ? status.first_names_block : 0;
    return is_read;
}

/* The names go last, and must not be dropped meanwhile: see "Sparse ids" in docs/format.md. */
static bool copy_records(struct copied_jvm *jvm)
{
    const int names = open(join(jvm->from, JR_NAMES_FILE).text, O_RDONLY | FILE_FLAGS);
    for (size_t i = 0;
         i < ATTEMPTS_AT_NAMES && flock(names, LOCK_SH | LOCK_NB) != 0 && errno == EWOULDBLOCK; i++)
        (void)nanosleep(&(struct timespec){.tv_nsec = (long)JR_MILLISECOND}, NULL);
    const uint64_t end =
        jvm->status.ending == JR_ENDING_SNAPSHOT ? jvm->status.last_ticks : UINT64_MAX;
    uint32_t first_afterwards = 0;
    bool is_copied =
        read_first_names_block(jvm, &jvm->status.first_names_block) &&
        copy_file(jvm, JR_STREAMS_FILE, (struct jr_block_copy){.last_ticks = end}) &&
        copy_file(jvm, JR_COUNTS_FILE,
                  (struct jr_block_copy){.last_ticks = UINT64_MAX, .holds_counters = true}) &&
        copy_file(jvm, JR_NAMES_FILE, (struct jr_block_copy){.last_ticks = UINT64_MAX}) &&
        read_first_names_block(jvm, &first_afterwards);
    if (is_copied && first_afterwards != jvm->status.first_names_block) {
        errno = EAGAIN;
        is_copied = false;
    }
    (void)flock(names, LOCK_UN);
    close_keeping_errno(names);
    return is_copied;
}

static bool copy_jvm(struct copied_jvm *jvm)
{
    if (mkdir(jvm->to.text, 0700) != 0 || !copy_records(jvm))
        return false;
    /* The copy is compact, and lacks any stream that began after its moment. */
    jvm->status.streams = jvm->status.streams_size = 0;
    const int file = create_file(jvm, JR_STATUS_FILE);
    const bool is_written = file >= 0 &&
                            (errno = jr_reserve_on_disk(file, 0, sizeof jvm->status)) == 0 &&
                            jr_write_all(file, &jvm->status, sizeof jvm->status);
    close_keeping_errno(file);
    return is_written;
}

/* A JVM that holds the lock on its status is recording. */
static bool is_wanted(const struct jr_snapshot *snapshot, struct copied_jvm *jvm)
{
    const int file = open(join(jvm->from, JR_STATUS_FILE).text, O_RDWR | FILE_FLAGS);
    const bool is_alive = file >= 0 && flock(file, LOCK_EX | LOCK_NB) != 0;
    const bool is_read = file >= 0 && read_status(file, &jvm->status);
    (void)flock(file, LOCK_UN);
    close_keeping_errno(file);
    if (is_read && is_alive && jvm->status.ending == JR_ENDING_KILLED)
        jvm->status.ending = JR_ENDING_SNAPSHOT;
    /* One that is only starting has no reading of its clocks yet. */
    return is_read && jvm->status.last_wall != 0 &&
           (jvm->status.ending == JR_ENDING_SNAPSHOT ||
            jvm->status.last_wall >= snapshot->earliest_wall);
}

/* Every status is read before any copying, so that all the JVMs end at nearly the same moment. */
static bool copy_jvms(const struct jr_snapshot *snapshot, const char *folder)
{
    jr_file_names paths = list_folder(snapshot->out, is_visible);
    struct copied_jvm *jvms = calloc(paths.count + 1, sizeof *jvms);
    size_t count = 0;
    for (size_t i = 0; jvms != NULL && i < paths.count; i++) {
        jvms[count].from = paths.items[i];
        jvms[count].to = join(folder, last_name(paths.items[i]));
        count += is_wanted(snapshot, &jvms[count]);
    }
    bool is_copied = count > 0;
    for (size_t i = 0; is_copied && i < count; i++)
        is_copied = copy_jvm(&jvms[i]);
    const int failure = errno;
    free(jvms);
    jr_file_names_free(&paths);
    errno = failure;
    return is_copied;
}

bool jr_snapshot_take(const struct jr_snapshot *snapshot, int claim)
{
    const time_t now = time(NULL);
    char stamp[64];
    (void)strftime(stamp, sizeof stamp, SNAPSHOTS_FOLDER "/%Y%m%dT%H%M%SZ",
                   gmtime_r(&now, &(struct tm){0}));
    /* Lengthening needs no block of a full disk, and sets the time of change. */
    (void)!ftruncate(claim, 0);
    (void)!ftruncate(claim, 1);

    const struct path unfinished = join(snapshot->out, UNFINISHED_FOLDER);
    delete_files(unfinished.text);
    if (mkdir(unfinished.text, 0700) != 0 || !copy_jvms(snapshot, unfinished.text) ||
        rename(unfinished.text, join(snapshot->out, stamp).text) != 0) {
        const int failure = errno;
        delete_files(unfinished.text);
        errno = failure;
        return false;
    }
    jr_file_names all = jr_snapshots_list(snapshot->out);
    for (size_t i = 0; i + snapshot->most_kept < all.count; i++)
        jr_snapshot_remove(all.items[i]);
    jr_file_names_free(&all);
    return true;
}
