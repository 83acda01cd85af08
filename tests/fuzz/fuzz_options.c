/* The agent's option string, and the lines of a config file. */
#include "agent/options/option_string.h"
#include "base/lines.h"
#include "tests/fuzz/consume.h"

#include <stdlib.h>
#include <string.h>

int LLVMFuzzerTestOneInput(const uint8_t *bytes, size_t size)
{
    char *text = strndup((const char *)bytes, size);
    /* Options name files; keep them to the working directory. */
    for (char *slash = text; (slash = strchr(slash, '/')) != NULL;)
        *slash = '_';
    fuzz_write("self", text, strlen(text));
    for (int as_file = 0; as_file < 2; as_file++) {
        struct jr_options options = {0};
        struct jr_error error = {0};
        const bool taken =
            as_file ? jr_split_lines(text, "config", jr_options_take_line, &options, &error)
                    : jr_options_parse(&options, text, &error);
        if (taken == jr_failed(&error))
            abort();
        jr_options_free(&options);
    }
    free(text);
    return 0;
}
