#include "trace/legacy/records.h"

#include "base/array.h"
#include "base/strings.h"
#include "base/units.h"

#include <endian.h>
#include <fcntl.h>
#include <inttypes.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/stat.h>
#include <unistd.h>

#define INIT_HEADER UINT32_C(0xffff4410)

enum {
    EVENT_SHIFT = 18,
    HEADER_ENDS_TYPES = 1 << 17,
    HEADER_HAS_BASE = 1 << 16,
    WORD_ENDS_TYPES = 1 << 29,
    STRING_TYPE = 1,
    ALIGNMENT = 4,
    MOST_IN_MEMORY = 1 << 18,
};

static bool fault(struct jr_legacy_reader *reader, enum jr_status status)
{
    if (reader->fault == JR_OK)
        reader->fault = status;
    return false;
}

/* Gives back the memory of bytes that have been read. They can still be read again. */
static void forget(const struct jr_legacy_reader *reader)
{
    if (reader->bytes != NULL)
        (void)madvise((void *)reader->bytes, reader->size, MADV_DONTNEED);
}

static int get_byte(struct jr_legacy_reader *reader)
{
    if (reader->offset == reader->size)
        return fault(reader, JR_ERROR_CUT);
    if (++reader->offset % MOST_IN_MEMORY == 0)
        forget(reader);
    return reader->bytes[reader->offset - 1];
}

static uint64_t get_number(struct jr_legacy_reader *reader, size_t size)
{
    uint64_t number = 0;
    for (size_t i = 0; i < size; i++)
        number |= (uint64_t)get_byte(reader) << 8 * (reader->is_big_endian ? size - 1 - i : i);
    return number;
}

static void skip_padding(struct jr_legacy_reader *reader)
{
    (void)get_number(reader, (0 - reader->offset) % ALIGNMENT);
}

static void get_string(struct jr_legacy_reader *reader)
{
    size_t length = 0;
    while (length < sizeof reader->text && (reader->text[length] = (char)get_byte(reader)) != '\0')
        length++;
    if (length == sizeof reader->text)
        fault(reader, JR_ERROR_DAMAGED);
    skip_padding(reader);
}

/* Appends a word's type codes, up to its first zero, to the digits of `types`. */
static uint64_t add_types(struct jr_legacy_reader *reader, uint64_t types, uint64_t word, int count)
{
    for (int i = count - 1; i >= 0 && (word >> 4 * i & 0xf) != 0; i--) {
        if (types >> 4 * (JR_LEGACY_MOST_VALUES - 1) != 0 || (word >> 4 * i & 0xf) > 7)
            return fault(reader, JR_ERROR_DAMAGED);
        types = types << 4 | (word >> 4 * i & 0xf);
    }
    return types;
}

static uint64_t get_types(struct jr_legacy_reader *reader, uint64_t header)
{
    uint64_t types = add_types(reader, 0, header, 4);
    for (bool is_last = header & HEADER_ENDS_TYPES; !is_last && reader->fault == JR_OK;) {
        const uint64_t word = get_number(reader, sizeof(uint32_t));
        const uint64_t before = types;
        is_last = word & WORD_ENDS_TYPES;
        types = add_types(reader, types, word, 7);
        if (types == before && !is_last)
            fault(reader, JR_ERROR_DAMAGED);
    }
    return types;
}

/* An event that JRastro never wrote may have any types. */
static bool has_its_types(uint32_t event, uint64_t types)
{
#define TYPES_ROW(number, NAME, types) {number, types},
    static const struct {
        uint32_t event, types;
    } known[] = {JR_LEGACY_EVENTS(TYPES_ROW)};
#undef TYPES_ROW
    for (size_t i = 0; i < JR_COUNT(known); i++)
        if (known[i].event == event)
            return known[i].types == types;
    return true;
}

static void get_values(struct jr_legacy_reader *reader, uint64_t types)
{
    static const uint8_t sizes[] = {[2] = 8, [3] = 4, [4] = 8, [5] = 2, [6] = 1, [7] = 4};
    const int digits = types == 0 ? 0 : JR_LEGACY_MOST_VALUES - __builtin_clzll(types) / 4;
    for (int i = 0; i < digits && reader->fault == JR_OK; i++) {
        const uint64_t type = types >> 4 * (digits - 1 - i) & 0x7;
        if (type == STRING_TYPE)
            get_string(reader);
        else
            reader->values[i] = get_number(reader, sizes[type]);
    }
    skip_padding(reader);
}

bool jr_legacy_next(struct jr_legacy_reader *reader)
{
    reader->record_offset = reader->offset;
    const uint64_t header = get_number(reader, sizeof(uint32_t));
    if (reader->offset == reader->record_offset) {
        reader->fault = JR_OK;
        return false;
    }
    if (header & HEADER_HAS_BASE)
        reader->base = get_number(reader, sizeof(uint32_t));
    reader->time = reader->base * JR_SECOND + get_number(reader, sizeof(uint32_t)) * JR_MICROSECOND;
    reader->event = (uint32_t)(header >> EVENT_SHIFT);
    const uint64_t types = get_types(reader, header);
    if (!has_its_types(reader->event, types) ||
        (reader->record_offset == 0) != (reader->event == JR_LEGACY_INIT))
        fault(reader, JR_ERROR_DAMAGED);
    get_values(reader, types);
    if (reader->event == JR_LEGACY_INIT)
        reader->file_id = reader->values[1];
    reader->has_stopped = reader->fault == JR_OK && reader->event == JR_LEGACY_STOP;
    return reader->fault == JR_OK && !reader->has_stopped;
}

static const char *parse_id(const char *text, const char *before, uint64_t *id)
{
    const char *digits = text != NULL ? jr_after_prefix(text, before) : NULL;
    if (digits == NULL)
        return NULL;
    char *end = NULL;
    *id = strtoull(digits, &end, 10);
    return end != digits ? end : NULL;
}

bool jr_legacy_parse_name(const char *path, uint64_t *jvm_id, uint64_t *file_id)
{
    const char *rest = parse_id(parse_id(basename(path), "rastro-", jvm_id), "-", file_id);
    return rest != NULL && strcmp(rest, ".rst") == 0;
}

bool jr_legacy_recognise(const char *path)
{
    FILE *file = fopen(path, "re");
    if (file == NULL)
        return false;
    uint32_t header = 0;
    const size_t size = fread(&header, 1, sizeof header, file);
    (void)fclose(file);
    uint64_t id = 0;
    return size < sizeof header ? jr_legacy_parse_name(path, &id, &id)
                                : le32toh(header) == INIT_HEADER || be32toh(header) == INIT_HEADER;
}

/* Both begin alike, but the later one has wider times, and so its ids further on. */
static bool is_later_librastro(struct jr_legacy_reader *reader)
{
    (void)get_number(reader, sizeof(uint64_t));
    const uint64_t microseconds = get_number(reader, sizeof(uint32_t));
    uint64_t words[4];
    for (size_t i = 0; i < 4; i++)
        words[i] = get_number(reader, sizeof(uint64_t));
    uint64_t named[2];
    if (jr_legacy_parse_name(reader->path, &named[0], &named[1])) {
        if (words[0] == named[0] && words[1] == named[1])
            return false;
        if (reader->fault == JR_OK && words[2] == named[0] && words[3] == named[1])
            return true;
    }
    return microseconds == 0 && (words[0] == 1000000 || words[0] == 1000000000);
}

void jr_legacy_rewind(struct jr_legacy_reader *reader)
{
    forget(reader);
    reader->offset = reader->base = 0;
    reader->has_stopped = false;
    reader->fault = JR_OK;
}

static bool map_file(struct jr_legacy_reader *reader, const char *path, struct jr_error *error)
{
    const int descriptor = open(path, O_RDONLY | O_CLOEXEC);
    if (descriptor < 0)
        return jr_fail(error, JR_ERROR_MISSING, "%s: cannot open: %m; check its permissions", path);
    struct stat status;
    reader->size = fstat(descriptor, &status) == 0 ? (size_t)status.st_size : 0;
    void *bytes =
        reader->size > 0 ? mmap(NULL, reader->size, PROT_READ, MAP_SHARED, descriptor, 0) : NULL;
    if (bytes == MAP_FAILED)
        jr_fail(error, JR_ERROR_SYSTEM,
                "%s: cannot map: %m; raise ulimit -v, or merge fewer files at once", path);
    else
        reader->bytes = bytes;
    (void)close(descriptor);
    return bytes != MAP_FAILED;
}

struct jr_legacy_reader *jr_legacy_open(const char *path, struct jr_error *error)
{
    struct jr_legacy_reader *reader = calloc(1, sizeof *reader);
    if (reader == NULL)
        jr_fail_memory(error);
    if (reader == NULL || !map_file(reader, path, error)) {
        free(reader);
        return NULL;
    }
    reader->path = path;
    reader->is_big_endian = get_byte(reader) == INIT_HEADER >> 24;
    jr_legacy_rewind(reader);
    const bool is_later = is_later_librastro(reader);
    jr_legacy_rewind(reader);
    if (!is_later)
        return reader;
    jr_fail(error, JR_ERROR_FOREIGN,
            "%s: written by the later libRastro, for MPI programs, and not by JRastro; convert it "
            "with Akypuera",
            path);
    jr_legacy_close(reader);
    return NULL;
}

bool jr_legacy_report(const struct jr_legacy_reader *reader, struct jr_error *damage)
{
    const enum jr_status status = reader->fault;
    if (status != JR_OK)
        jr_fail(damage, status,
                "%s: %s at offset %" PRIu64 "; what comes before was read, so copy it again if "
                "you can",
                reader->path, status == JR_ERROR_CUT ? "cut short" : "damaged",
                status == JR_ERROR_CUT ? reader->offset : reader->record_offset);
    return status != JR_OK;
}

void jr_legacy_close(struct jr_legacy_reader *reader)
{
    if (reader != NULL && reader->bytes != NULL)
        (void)munmap((void *)reader->bytes, reader->size);
    free(reader);
}
