/* calls N: the loop of Calls.java in C, for uftrace to record. */
#include <inttypes.h>
#include <stdio.h>
#include <stdlib.h>

__attribute__((noinline)) static uint64_t tiny(uint64_t value)
{
    return value * 31 + 7;
}

int main(int argc, char **argv)
{
    uint64_t value = 1;
    for (uint64_t left = argc > 1 ? strtoull(argv[1], NULL, 10) : 0; left > 0; left--)
        value = tiny(value);
    printf("%" PRIu64 "\n", value);
    return 0;
}
