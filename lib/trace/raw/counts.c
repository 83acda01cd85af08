#include "trace/raw/counts.h"

#include <stdlib.h>

/* Adds one block's counters to `sums`. False if it is no whole page of them. */
static bool add_page(const struct jr_raw_file *file, size_t block, uint64_t *sums)
{
    const size_t offset = file->blocks.items[block].start / JR_BLOCK_ALIGNMENT * JR_BLOCK_ALIGNMENT;
    uint64_t words[JR_COUNTERS_IN_A_BLOCK];
    if (file->size - offset < sizeof words)
        return false;
    memcpy(words, file->bytes + offset, sizeof words);
    const uint64_t page = words[JR_COUNTER_PAGE_WORD];
    if (page >= JR_MAX_COUNTERS / JR_COUNTERS_IN_A_BLOCK)
        return false;
    for (size_t i = JR_FIRST_COUNTER; i < JR_COUNTERS_IN_A_BLOCK; i++)
        sums[page * JR_COUNTERS_IN_A_BLOCK + i] += words[i];
    return true;
}

bool jr_counts_add(struct jr_raw_file *file, const struct jr_map *methods, uint32_t jvm,
                   struct jr_catalogue *catalogue)
{
    uint64_t *sums = calloc(JR_MAX_COUNTERS, sizeof *sums);
    bool fits = sums != NULL;
    if (file->blocks.count == 0)
        jr_raw_file_mark_damaged(file, JR_ERROR_CUT, 0);
    for (size_t block = 0; fits && block < file->blocks.count; block++)
        if (!add_page(file, block, sums))
            jr_raw_file_mark_damaged(file, JR_ERROR_DAMAGED, file->blocks.items[block].start);
    for (size_t counter = 0; fits && file->damage == JR_OK && counter < JR_MAX_COUNTERS;
         counter++) {
        const struct jr_event remark = {
            .kind = JR_EVENT_REMARK,
            .remark = {JR_REMARK_COUNTED, jr_map_get(methods, counter), sums[counter]},
            .text = "counted",
            .text_length = strlen("counted")};
        fits = remark.remark.method == 0 || jr_catalogue_add_remark(catalogue, jvm, &remark);
    }
    free(sums);
    return fits;
}
