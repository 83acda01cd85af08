#ifndef JR_RECORD_MERGING_H
#define JR_RECORD_MERGING_H

#include <stdbool.h>

/* Merges a raw directory into a file that is on the disk when it returns. Says what goes wrong. */
bool merge_durably(const char *raw, const char *output);

#endif
