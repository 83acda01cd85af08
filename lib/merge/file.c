#include "merge/file.h"

#include "base/files.h"
#include "format/limits.h"
#include "format/varint.h"
#include "merge/huffman.h"

#include <libdeflate.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

enum {
    /* Higher levels take far longer and gain little. */
    COMPRESSION_LEVEL = 1,
    LEAST_NOISE = 1 << 13,
    CATALOGUE_SECTION = 1 << 20
};

static const jr_bytes no_payload = {0};

bool jr_merged_file_open(struct jr_merged_file *file, struct jr_output *output)
{
    *file = (struct jr_merged_file){.output = output,
                                    .compressor = libdeflate_alloc_compressor(COMPRESSION_LEVEL),
                                    .scratch = jr_scratch_open(output->error)};
    return (file->compressor != NULL || jr_fail_memory(output->error)) && file->scratch >= 0;
}

/* A zlib stream (RFC 1950) whose first `noise` bytes are coded alone. Returns its size. */
static size_t compress_payload(struct jr_merged_file *file, const jr_bytes *payload, size_t noise)
{
    static const uint8_t fastest_deflate[] = {0x78, 0x01};
    const uint32_t checksum =
        __builtin_bswap32(libdeflate_adler32(1, payload->items, payload->count));
    uint8_t *at = mempcpy(file->stored.items, fastest_deflate, sizeof fastest_deflate);
    if (noise > 0)
        at = jr_huffman_put(at, payload->items, noise);
    const size_t rest = payload->count - noise;
    at += libdeflate_deflate_compress(file->compressor, payload->items + noise, rest, at,
                                      libdeflate_deflate_compress_bound(file->compressor, rest));
    at = mempcpy(at, &checksum, sizeof checksum);
    return (size_t)(at - file->stored.items);
}

/* Compresses into `stored`, and returns a header that lacks only its ordinal and checksum. */
static struct jr_section pack(struct jr_merged_file *file, enum jr_section_kind kind,
                              uint64_t start, uint64_t end, const jr_bytes *payload, size_t noise)
{
    struct jr_section header = {.mark = JR_SECTION_MARK, .kind = kind, .start = start, .end = end};
    const size_t bound = jr_huffman_bound(noise) +
                         libdeflate_zlib_compress_bound(file->compressor, payload->count - noise);
    if (!JR_RESERVE(file->stored, bound)) {
        jr_fail_memory(file->output->error);
    } else if (payload->count > 0) {
        header.size = (uint32_t)payload->count;
        header.stored_size = (uint32_t)compress_payload(file, payload, noise);
        header.payload_crc = libdeflate_crc32(0, file->stored.items, header.stored_size);
    }
    return header;
}

/* A slice starts with its deltas, which are noise. Few of them are not worth a block. */
static size_t noise_in(const jr_bytes *slice)
{
    struct jr_reader reader = jr_reader_of(slice->items, slice->count);
    const struct jr_reader deltas = jr_get_counted(&reader);
    return deltas.end - deltas.at >= LEAST_NOISE ? (size_t)(deltas.end - slice->items) : 0;
}

void jr_merged_file_add(struct jr_merged_file *file, enum jr_section_kind kind, uint64_t start,
                        uint64_t end, const jr_bytes *payload)
{
    struct jr_error *error = file->output->error;
    const bool is_indexed = kind == JR_SECTION_CHECKPOINT &&
                            file->index.count < JR_MAX_SECTION / sizeof *file->index.items;
    if (is_indexed && !JR_PUSH(file->index, (struct jr_index_entry){start, file->scratch_size}))
        jr_fail_memory(error);
    payload = payload != NULL ? payload : &no_payload;
    const struct jr_section header = pack(file, kind, start, end, payload, noise_in(payload));
    if (!jr_write_all(file->scratch, &header, sizeof header) ||
        !jr_write_all(file->scratch, file->stored.items, header.stored_size))
        jr_scratch_fail(error);
    file->scratch_size += sizeof header + header.stored_size;
}

static void write_section(struct jr_merged_file *file, struct jr_section header)
{
    header.ordinal = file->ordinal++;
    header.crc = libdeflate_crc32(0, &header, offsetof(struct jr_section, crc));
    jr_output_write(file->output, &header, sizeof header);
    jr_output_write(file->output, file->stored.items, header.stored_size);
    file->written += sizeof header + header.stored_size;
}

static void write_definitions(struct jr_merged_file *file)
{
    write_section(file, pack(file, JR_SECTION_CATALOGUE, file->selection->from, file->selection->to,
                             &file->definitions, 0));
    file->definitions.count = 0;
}

static void add_definition(void *context, const struct jr_event *definition)
{
    struct jr_merged_file *file = context;
    if (file->definitions.count >= CATALOGUE_SECTION)
        write_definitions(file);
    if (!jr_append_record(&file->definitions, definition, 0))
        jr_fail_memory(file->output->error);
}

static void copy_scratch(struct jr_merged_file *file)
{
    struct jr_section header;
    for (uint64_t offset = 0; offset < file->scratch_size && !jr_failed(file->output->error);
         offset += sizeof header + header.stored_size) {
        /* `stored` has held each of them before, so it has the room. */
        if (pread(file->scratch, &header, sizeof header, (off_t)offset) != (ssize_t)sizeof header ||
            pread(file->scratch, file->stored.items, header.stored_size,
                  (off_t)(offset + sizeof header)) != (ssize_t)header.stored_size) {
            jr_scratch_fail(file->output->error);
            return;
        }
        write_section(file, header);
    }
}

void jr_merged_file_write(struct jr_merged_file *file, struct jr_contents *contents)
{
    struct jr_merged_header header = {.version = JR_FORMAT_VERSION};
    memcpy(header.magic, JR_MERGED_MAGIC, sizeof header.magic);
    header.crc = libdeflate_crc32(0, &header, offsetof(struct jr_merged_header, crc));
    jr_output_write(file->output, &header, sizeof header);
    struct jr_merged_features features = {0};
    features.crc = libdeflate_crc32(0, &features, offsetof(struct jr_merged_features, crc));
    jr_output_write(file->output, &features, sizeof features);
    file->written = sizeof header + sizeof features;

    file->selection = contents->selection;
    jr_list_definitions(contents, add_definition, file);
    if (file->definitions.count > 0)
        write_definitions(file);
    write_definitions(file);
    copy_scratch(file);

    const uint64_t index_offset = file->written;
    const jr_bytes index = {(uint8_t *)file->index.items,
                            file->index.count * sizeof *file->index.items, 0};
    write_section(file, pack(file, JR_SECTION_INDEX, 0, 0, &index, 0));
    write_section(file, pack(file, JR_SECTION_END, index_offset, 0, &no_payload, 0));
}

void jr_merged_file_close(struct jr_merged_file *file)
{
    if (file->scratch >= 0)
        (void)close(file->scratch);
    libdeflate_free_compressor(file->compressor);
    free(file->index.items);
    free(file->stored.items);
    free(file->definitions.items);
}
