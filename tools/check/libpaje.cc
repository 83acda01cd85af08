#include "tools/check/libpaje.h"

#include <PajeException.h>
#include <PajeUnity.h>

#include <cstdio>
#include <cstdlib>
#include <iostream>

[[noreturn]] static void finish(int status)
{
    std::cout.flush();
    (void)std::fflush(stdout);
    std::_Exit(status);
}

void libpaje_judge_standard_input(void)
{
    std::ios::sync_with_stdio(false);
    try {
        const PajeUnity simulation(/*flexReader=*/false, /*strictHeader=*/true,
                                   /*tracefilename=*/"", /*stopat=*/-1,
                                   /*ignoreIncompleteLinks=*/false, /*probabilistic=*/nullptr,
                                   /*noImbrication=*/false, /*userDefined=*/false,
                                   /*outOfCore=*/false, /*entityDump=*/false, /*quiet=*/true);
        finish(EXIT_SUCCESS);
    } catch (const PajeException &exception) {
        std::cout << exception.reason() << '\n';
    } catch (const std::out_of_range &) {
        std::cout << "a line has too few fields\n";
    } catch (const std::exception &exception) {
        std::cout << exception.what() << '\n';
    }
    finish(EXIT_FAILURE);
}
