/* `scene DIR < SCRIPT`, or `scene --random SEED THREADS STEPS DIR`. See script.h. */
#include "tests/core/script.h"

#include <err.h>
#include <stdlib.h>
#include <string.h>

int main(int argc, char **argv)
{
    if (argc == 2) {
        script_record(stdin, argv[1]);
        return EXIT_SUCCESS;
    }
    FILE *script = tmpfile();
    if (argc != 6 || strcmp(argv[1], "--random") != 0 || script == NULL)
        errx(2, "usage: scene DIR < SCRIPT, or scene --random SEED THREADS STEPS DIR");
    script_improvise(script, (uint32_t)strtoul(argv[2], NULL, 10),
                     (uint32_t)strtoul(argv[3], NULL, 10), strtoull(argv[4], NULL, 10));
    rewind(script);
    script_record(script, argv[5]);
    return fclose(script) == 0 ? EXIT_SUCCESS : EXIT_FAILURE;
}
