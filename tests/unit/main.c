#include "tests/unit/unit.h"

#include <stdlib.h>
#include <string.h>

int main(int argc, char **argv)
{
    (void)argc;
    /* Check's own limit of four seconds a test is too short for a busy machine. */
    setenv("CK_DEFAULT_TIMEOUT", "120", 0);

    Suite *suite = suite_create(basename(argv[0]));
    unit_add_cases(suite);

    SRunner *runner = srunner_create(suite);
    srunner_run_all(runner, CK_ENV);
    const int failed = srunner_ntests_failed(runner);
    srunner_free(runner);
    return failed == 0 ? EXIT_SUCCESS : EXIT_FAILURE;
}
