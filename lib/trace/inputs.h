/* Sorts what the user named into the things that can be read. */
#ifndef JR_TRACE_INPUTS_H
#define JR_TRACE_INPUTS_H

#include "base/array.h"
#include "base/error.h"

enum jr_input_kind {
    JR_INPUT_MERGED,
    /* The directory of one JVM. */
    JR_INPUT_RAW,
    /* One thread's file, or a side stream, of the first JRastro. */
    JR_INPUT_2006,
};

struct jr_input {
    enum jr_input_kind kind;
    char *path;
    bool is_stream; /* standard input, a pipe or the like, which opening again would not rewind */
};

typedef JR_ARRAY(struct jr_input) jr_inputs;

bool jr_inputs_add(jr_inputs *inputs, const char *path, struct jr_error *error);
void jr_inputs_free(jr_inputs *inputs);

/* Returns a descriptor or -1. With `rewindable`, a pipe is first copied to a scratch file. */
int jr_input_open(const struct jr_input *input, bool rewindable, struct jr_error *error);

/* What messages call it. */
const char *jr_input_name(const struct jr_input *input);

/* The inputs of several runs, each of which is read by itself. */
typedef JR_ARRAY(char *) jr_run_paths;

bool jr_run_paths_add(jr_run_paths *runs, const char *path, struct jr_error *error);
/*
 * Adds the merged files and raw directories in a folder. A raw directory is one run, however many
 * JVMs it has. A path that does not exist is taken as a pattern, as the shell has them.
 */
bool jr_run_paths_search(jr_run_paths *runs, const char *path, struct jr_error *error);
void jr_run_paths_free(jr_run_paths *runs);

#endif
