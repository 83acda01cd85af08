#include "trace/merged/sections.h"

#include "format/limits.h"
#include "model/bounds.h"

#include <fcntl.h>
#include <inttypes.h>
#include <libdeflate.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

/* Deflate never expands by this much, nor shrinks by more than the second. */
enum {
    MOST_STORED = JR_MAX_SECTION + JR_MAX_SECTION / 16,
    BEST_RATIO = 1040
};

static size_t read_bytes(struct jr_sections *sections, void *bytes, size_t size)
{
    const size_t got = gzfread(bytes, 1, size, sections->file);
    sections->offset += got;
    return got;
}

static bool fail_damaged(const struct jr_sections *sections, uint64_t offset,
                         struct jr_error *error)
{
    return jr_fail(error, JR_ERROR_DAMAGED,
                   "%s: damaged at offset %" PRIu64 "; copy or merge it again if you can",
                   sections->path, offset);
}

static bool fail_short(const struct jr_sections *sections, struct jr_error *error)
{
    int cause = Z_OK;
    (void)gzerror(sections->file, &cause);
    if (cause == Z_ERRNO)
        return jr_fail(error, JR_ERROR_SYSTEM, "%s: cannot read: %m; check the file",
                       sections->path);
    if (cause == Z_DATA_ERROR)
        return fail_damaged(sections, sections->offset, error);
    if (sections->offset == 0)
        return jr_fail(error, JR_ERROR_EMPTY, "%s: empty; give a trace that jrastro-record wrote",
                       sections->path);
    return jr_fail(error, JR_ERROR_CUT,
                   "%s: cut short at offset %" PRIu64 "; copy or merge it again if you can",
                   sections->path, sections->offset);
}

static bool check_features(struct jr_sections *sections, struct jr_error *error)
{
    struct jr_merged_features word;
    if (read_bytes(sections, &word, sizeof word) < sizeof word)
        return fail_short(sections, error);
    if (word.crc != libdeflate_crc32(0, &word, offsetof(struct jr_merged_features, crc)))
        return fail_damaged(sections, sizeof(struct jr_merged_header), error);
    return jr_check_features(word.features, sections->path, error);
}

/* Names the kinds of file that are most often given by mistake. */
static bool fail_foreign(const struct jr_sections *sections, const struct jr_merged_header *header,
                         struct jr_error *error)
{
#define OUTPUT "; give the trace that it was made from"
    static const struct {
        const char *start, *explanation;
    } kinds[] = {
        {"FLR", "a Flight Recorder file; read it with the JDK's jfr, or record the program with "
                "jrastro-record"},
        {"%", "a Pajé timeline, which ViTE opens and jrastro-check reads" OUTPUT},
        {"<!doctype html", "a page, which a browser opens" OUTPUT},
        {"{\"", "JSON, such as an export" OUTPUT},
        {"kind,jvm,", "a CSV export" OUTPUT},
        {"JAVA PROFILE", "a heap dump; record the program with jrastro-record"},
        {"PK\3\4", "a jar or zip file; unpack it, or record the program with jrastro-record"},
        {"\xfd"
         "7zXZ",
         "compressed with xz; unpack it first"},
        {"\x28\xb5\x2f\xfd", "compressed with zstd; unpack it first"},
    };
#undef OUTPUT
    for (size_t i = 0; i < JR_COUNT(kinds); i++)
        if (strncasecmp((const char *)header, kinds[i].start, strlen(kinds[i].start)) == 0)
            return jr_fail(error, JR_ERROR_FOREIGN, "%s: not a JRastro trace, but %s",
                           sections->path, kinds[i].explanation);
    return jr_fail(error, JR_ERROR_FOREIGN,
                   "%s: not a JRastro trace; give a .rst file or a raw directory", sections->path);
}

static bool check_header(struct jr_sections *sections, struct jr_error *error)
{
    struct jr_merged_header header = {0};
    const size_t got = read_bytes(sections, &header, sizeof header);
    const struct jr_merged_header as_read = header;
    const bool has_magic =
        memcmp(header.magic, JR_MERGED_MAGIC, JR_MIN(got, sizeof header.magic)) == 0;
    /* The checksum tells a damaged magic number from another kind of file. */
    memcpy(header.magic, JR_MERGED_MAGIC, sizeof header.magic);
    const bool has_crc =
        header.crc == libdeflate_crc32(0, &header, offsetof(struct jr_merged_header, crc));
    if (!has_magic && !has_crc)
        return fail_foreign(sections, &as_read, error);
    if (got < sizeof header)
        return fail_short(sections, error);
    if (header.version > JR_FORMAT_VERSION && has_crc)
        return jr_fail_too_new(error, sections->path, header.version);
    if (header.version > JR_FORMAT_VERSION)
        return jr_fail(error, JR_ERROR_DAMAGED,
                       "%s: too new (format version %" PRIu32
                       "), or damaged at offset 8; upgrade JRastro, or copy it again",
                       sections->path, header.version);
    if (!has_magic || !has_crc)
        return fail_damaged(sections, 0, error);
    sections->version = header.version;
    return header.version <= 1 || check_features(sections, error);
}

bool jr_sections_open(struct jr_sections *sections, int descriptor, const char *path,
                      struct jr_error *error)
{
    *sections = (struct jr_sections){.path = path,
                                     .descriptor = descriptor,
                                     .is_seekable = lseek(descriptor, 0, SEEK_CUR) == 0,
                                     .header.ordinal = UINT64_MAX,
                                     .ordinal_is_known = true};
    sections->file = gzdopen(descriptor, "rb");
    sections->decompressor = libdeflate_alloc_decompressor();
    if (sections->file == NULL || sections->decompressor == NULL)
        return jr_fail_memory(error);
    return check_header(sections, error);
}

void jr_sections_close(struct jr_sections *sections)
{
    (void)gzclose(sections->file);
    libdeflate_free_decompressor(sections->decompressor);
    free(sections->stored.items);
    free(sections->payload.items);
}

static bool is_header(const struct jr_section *header)
{
    return header->mark == JR_SECTION_MARK &&
           header->crc == libdeflate_crc32(0, header, offsetof(struct jr_section, crc));
}

/* Slides over the file a byte at a time, which works on a pipe too. */
static bool find_header(struct jr_sections *sections, struct jr_section *header, bool *is_intact,
                        struct jr_error *damage)
{
    uint8_t *bytes = (uint8_t *)header;
    if (read_bytes(sections, header, sizeof *header) < sizeof *header)
        return false;
    while (!is_header(header)) {
        *is_intact = fail_damaged(sections, sections->offset - sizeof *header, damage);
        memmove(bytes, bytes + 1, sizeof *header - 1);
        if (read_bytes(sections, bytes + sizeof *header - 1, 1) == 0)
            return false;
    }
    return true;
}

static bool check_sizes(const struct jr_sections *sections, struct jr_error *error)
{
    return (sections->header.size <= JR_MAX_SECTION &&
            sections->header.stored_size <= MOST_STORED) ||
           jr_fail(error, JR_ERROR_LIMIT,
                   "%s: the section at offset %" PRIu64 " is over the limit of %s; merge it again",
                   sections->path, sections->header_offset, jr_format_size(JR_MAX_SECTION).text);
}

enum jr_section_result jr_sections_next(struct jr_sections *sections, struct jr_error *damage,
                                        struct jr_error *error)
{
    bool is_intact = true;
    for (struct jr_section header; find_header(sections, &header, &is_intact, damage);) {
        const bool is_in_order =
            !sections->ordinal_is_known || header.ordinal == sections->header.ordinal + 1;
        sections->header = header;
        sections->header_offset = sections->offset - sizeof header;
        sections->ordinal_is_known = true;
        if (!check_sizes(sections, error) ||
            !(JR_RESERVE(sections->stored, header.stored_size + 1U) || jr_fail_memory(error)))
            return JR_SECTION_NONE;
        if (read_bytes(sections, sections->stored.items, header.stored_size) < header.stored_size)
            break;
        const bool is_whole =
            header.payload_crc == libdeflate_crc32(0, sections->stored.items, header.stored_size);
        if (!is_whole || !is_in_order)
            is_intact = fail_damaged(sections, sections->header_offset, damage);
        if (is_whole)
            return is_intact ? JR_SECTION_READ : JR_SECTION_READ_AFTER_DAMAGE;
    }
    fail_short(sections, damage);
    return JR_SECTION_NONE;
}

bool jr_sections_inflate(struct jr_sections *sections, struct jr_error *error)
{
    const struct jr_section *header = &sections->header;
    if (header->size > (uint64_t)header->stored_size * BEST_RATIO)
        return false;
    if (!JR_RESERVE(sections->payload, header->size + sizeof(uint64_t)))
        return jr_fail_memory(error);
    /* Decoders may read a word at the last byte. */
    memset(sections->payload.items + header->size, 0, sizeof(uint64_t));
    sections->payload.count = header->size;
    return header->size == 0 ||
           libdeflate_zlib_decompress(sections->decompressor, sections->stored.items,
                                      header->stored_size, sections->payload.items, header->size,
                                      NULL) == LIBDEFLATE_SUCCESS;
}

void jr_sections_report_damage(const struct jr_sections *sections, struct jr_error *damage)
{
    fail_damaged(sections, sections->header_offset, damage);
}

void jr_sections_expect_end(struct jr_sections *sections, struct jr_error *damage)
{
    int cause = Z_OK;
    if (gzgetc(sections->file) >= 0)
        jr_fail(damage, JR_ERROR_DAMAGED,
                "%s: damaged at offset %" PRIu64
                ": bytes follow its end; join traces with jrastro-merge, not cat",
                sections->path, sections->offset);
    else if (gzerror(sections->file, &cause) != NULL && cause != Z_OK)
        fail_short(sections, damage);
}

void jr_sections_suspend(struct jr_sections *sections)
{
    if (sections->file == NULL || !gzdirect(sections->file))
        return;
    (void)gzclose(sections->file);
    sections->file = NULL;
}

bool jr_sections_resume(struct jr_sections *sections, struct jr_error *error)
{
    if (sections->file != NULL)
        return true;
    sections->descriptor = open(sections->path, O_RDONLY | O_CLOEXEC);
    sections->file = gzdopen(sections->descriptor, "rb");
    /* Until gzdirect has looked at the file, gzseek would read its way there. */
    return (sections->file != NULL && gzdirect(sections->file) &&
            gzseek(sections->file, (z_off_t)sections->offset, SEEK_SET) >= 0) ||
           jr_fail(error, JR_ERROR_SYSTEM,
                   "%s: cannot open again: %m; leave it in place while it is read", sections->path);
}

bool jr_sections_seek(struct jr_sections *sections, uint64_t offset)
{
    sections->ordinal_is_known = false;
    sections->offset = offset;
    gzclearerr(sections->file);
    return offset <= INT64_MAX && gzseek(sections->file, (z_off_t)offset, SEEK_SET) >= 0;
}

bool jr_sections_read_index(struct jr_sections *sections)
{
    struct stat status;
    struct jr_section end;
    struct jr_error ignored = {0};
    return sections->is_seekable && gzdirect(sections->file) &&
           fstat(sections->descriptor, &status) == 0 &&
           pread(sections->descriptor, &end, sizeof end, status.st_size - (off_t)sizeof end) ==
               (ssize_t)sizeof end &&
           is_header(&end) && end.kind == JR_SECTION_END && jr_sections_seek(sections, end.start) &&
           jr_sections_next(sections, &ignored, &ignored) == JR_SECTION_READ &&
           sections->header.kind == JR_SECTION_INDEX && jr_sections_inflate(sections, &ignored);
}
