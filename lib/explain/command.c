#include "explain/command.h"

#include "base/strings.h"
#include "base/text.h"
#include "output/print.h"

#include <stdlib.h>

/* A space and a word of a command, quoted for the shell if need be. */
static void print_argument(struct jr_output *output, const char *word)
{
    char *quoted = jr_shell_word(word);
    jr_print_text(output, " ");
    if (quoted != NULL)
        jr_print_escaped(output, quoted, JR_TEXT_PRINTABLE);
    else
        jr_fail_memory(output->error);
    free(quoted);
}

void jr_print_inputs(struct jr_output *output, const struct jr_trace_options *source)
{
    if (source->sync_path != NULL) {
        jr_print_text(output, " --sync");
        print_argument(output, source->sync_path);
    }
    bool takes_options = true;
    for (size_t i = 0; i < source->input_count; i++) {
        if (takes_options && source->inputs[i][0] == '-' && source->inputs[i][1] != '\0') {
            jr_print_text(output, " --");
            takes_options = false;
        }
        print_argument(output, source->inputs[i]);
    }
    jr_print_text(output, "\n");
}

static void print_options(struct jr_output *output, const char *option, const char *const *globs)
{
    for (; globs != NULL && *globs != NULL; globs++) {
        print_argument(output, option);
        print_argument(output, *globs);
    }
}

static void print_time(struct jr_output *output, const char *option, bool is_given, uint64_t time)
{
    if (is_given)
        jr_print(output, " %s %juns", option, (uintmax_t)time);
}

void jr_print_filters(struct jr_output *output, const struct jr_selection *selection,
                      uint32_t kinds)
{
    const struct jr_filter *filter = &selection->filter;
    print_options(output, "--jvm", filter->jvms);
    print_options(output, "--thread", kinds & JR_BY_THREAD ? filter->threads : NULL);
    print_options(output, "-i", kinds & JR_BY_METHOD ? filter->includes : NULL);
    print_options(output, "-x", kinds & JR_BY_METHOD ? filter->excludes : NULL);
    print_time(output, "--from", kinds & JR_BY_WINDOW && filter->from.given, selection->from);
    print_time(output, "--to", kinds & JR_BY_WINDOW && filter->to.given, selection->to);
    print_time(output, "--min-duration", kinds & JR_BY_DURATION && filter->min_duration > 0,
               filter->min_duration);
}

void jr_print_choice(struct jr_output *output, enum jr_choice choice, const char *glob,
                     const struct jr_selection *selection)
{
    print_options(output, choice == JR_CHOOSE_NAMED ? "--call" : "--request",
                  (const char *const[]){glob, NULL});
    jr_print_filters(output, selection, JR_BY_CALLS);
}

void jr_print_explain_command(struct jr_output *output, enum jr_choice choice, const char *glob,
                              const struct jr_selection *selection)
{
    jr_print_text(output, "jrastro-explain");
    jr_print_choice(output, choice, glob, selection);
}
