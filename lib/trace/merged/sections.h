/* A merged file as a series of checked sections, from a file, a pipe or gzip. */
#ifndef JR_TRACE_MERGED_SECTIONS_H
#define JR_TRACE_MERGED_SECTIONS_H

#include "base/array.h"
#include "base/error.h"
#include "format/merged.h"

#include <zlib.h>

struct jr_sections {
    const char *path;
    gzFile file;
    int descriptor;
    bool is_seekable;
    uint32_t version;
    uint64_t offset; /* of the next byte */
    struct libdeflate_decompressor *decompressor;

    /* The section last read. */
    struct jr_section header;
    uint64_t header_offset;
    jr_bytes stored, payload;
    bool ordinal_is_known;
};

enum jr_section_result {
    JR_SECTION_READ,
    /* It is whole, but something before it was not. */
    JR_SECTION_READ_AFTER_DAMAGE,
    JR_SECTION_NONE,
};

/* Takes over the descriptor, and checks the file's header. Close it even after a failure. */
bool jr_sections_open(struct jr_sections *sections, int descriptor, const char *path,
                      struct jr_error *error);
void jr_sections_close(struct jr_sections *sections);

/* Reads the next whole section, searching on past anything else. It is not yet inflated. */
enum jr_section_result jr_sections_next(struct jr_sections *sections, struct jr_error *damage,
                                        struct jr_error *error);
/* False for damage, unless `error` has failed. */
bool jr_sections_inflate(struct jr_sections *sections, struct jr_error *error);
/* Says that the section last read is damaged. */
void jr_sections_report_damage(const struct jr_sections *sections, struct jr_error *damage);
/* Reports as damage any bytes that follow. */
void jr_sections_expect_end(struct jr_sections *sections, struct jr_error *damage);

/* Closes the descriptor, unless the file is gzip's, which cannot be taken up in the middle. */
void jr_sections_suspend(struct jr_sections *sections);
/* Opens `path` again if the file was suspended. */
bool jr_sections_resume(struct jr_sections *sections, struct jr_error *error);

bool jr_sections_seek(struct jr_sections *sections, uint64_t offset);
/* Reads and inflates the index, if the file is seekable and has a sound one. */
bool jr_sections_read_index(struct jr_sections *sections);

#endif
