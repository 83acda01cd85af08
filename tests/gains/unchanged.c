/* Usage: unchanged TRACE. Prints how far a simulation with no change strays, in nanoseconds. */
#include "tests/gains/fidelity.h"

#include <inttypes.h>
#include <stdio.h>

int main(int argc, char **argv)
{
    struct opened_trace opened;
    if (argc != 2)
        return EXIT_FAILURE;
    open_predictor(&opened, argv[1], "*");
    printf("%" PRIu64 "\n", worst_error_ns(&opened.predictor));
    close_predictor(&opened);
    return EXIT_SUCCESS;
}
