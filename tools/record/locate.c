#include "tools/record/locate.h"

#include "base/array.h"

#include <libgen.h>
#include <limits.h>
#include <stdio.h>
#include <stdlib.h>

#define AGENT_FILE "libJRastro.so"

char *locate_agent(struct jr_error *error)
{
    /* In the build tree, then as installed. Both are relative, so an installed tree can move. */
    static const char *const folders[] = {".", LIBDIR_FROM_BINDIR};
    char self[PATH_MAX];
    if (realpath("/proc/self/exe", self) == NULL) {
        jr_fail(error, JR_ERROR_SYSTEM, "/proc/self/exe: %m; mount /proc to find " AGENT_FILE);
        return NULL;
    }
    const char *home = dirname(self);
    for (size_t i = 0; i < JR_COUNT(folders); i++) {
        char candidate[2 * PATH_MAX];
        (void)snprintf(candidate, sizeof candidate, "%s/%s/" AGENT_FILE, home, folders[i]);
        char *path = realpath(candidate, NULL);
        if (path != NULL)
            return path;
    }
    jr_fail(error, JR_ERROR_MISSING,
            "%s/" LIBDIR_FROM_BINDIR "/" AGENT_FILE ": the agent is missing; install JRastro again",
            home);
    return NULL;
}
