/* Random but well-formed runs, with calls, waits, arrows and spans. */
#ifndef JR_TESTS_IMPROVISE_H
#define JR_TESTS_IMPROVISE_H

#include <stdint.h>

/* Writes one as a raw directory, or exits with a message. Runs of one pid count as one JVM. */
void improvise(const char *directory, uint32_t seed, uint32_t threads, uint64_t steps,
               uint32_t pid);

#endif
