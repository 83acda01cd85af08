/*
 * A merged file that is being written. The catalogue comes first but is known last, so the other
 * sections wait in a scratch file. Failures go to the output's error.
 */
#ifndef JR_MERGE_FILE_H
#define JR_MERGE_FILE_H

#include "format/merged.h"
#include "merge/contents.h"
#include "merge/encode.h"
#include "output/output.h"

struct jr_merged_file {
    struct jr_output *output;
    struct libdeflate_compressor *compressor;
    int scratch;
    uint64_t scratch_size;
    uint64_t ordinal;
    uint64_t written; /* to the output */
    JR_ARRAY(struct jr_index_entry) index;
    jr_bytes stored, definitions;
    const struct jr_selection *selection;
};

/* Close it even after a failure. */
bool jr_merged_file_open(struct jr_merged_file *file, struct jr_output *output);
void jr_merged_file_add(struct jr_merged_file *file, enum jr_section_kind kind, uint64_t start,
                        uint64_t end, const jr_bytes *payload);
/* Writes the whole file to the output. */
void jr_merged_file_write(struct jr_merged_file *file, struct jr_contents *contents);
void jr_merged_file_close(struct jr_merged_file *file);

#endif
