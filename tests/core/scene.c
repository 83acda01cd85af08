/* `scene DIR < SCRIPT`, or `scene --random SEED THREADS STEPS DIR [PID]`. See script.h. */
#include "tests/core/improvise.h"
#include "tests/core/script.h"

#include <err.h>
#include <stdlib.h>
#include <string.h>

int main(int argc, char **argv)
{
    if (argc == 2)
        script_record(stdin, argv[1]);
    else if ((argc == 6 || argc == 7) && strcmp(argv[1], "--random") == 0)
        improvise(argv[5], (uint32_t)strtoul(argv[2], NULL, 10),
                  (uint32_t)strtoul(argv[3], NULL, 10), strtoull(argv[4], NULL, 10),
                  argc == 7 ? (uint32_t)strtoul(argv[6], NULL, 10) : 1);
    else
        errx(2, "usage: scene DIR < SCRIPT, or scene --random SEED THREADS STEPS DIR [PID]");
    return EXIT_SUCCESS;
}
