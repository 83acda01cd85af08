/* Times and sizes as people type and read them, in any locale. */
#ifndef JR_BASE_UNITS_H
#define JR_BASE_UNITS_H

#include <stdbool.h>
#include <stdint.h>

#define JR_MICROSECOND UINT64_C(1000)
#define JR_MILLISECOND UINT64_C(1000000)
#define JR_SECOND UINT64_C(1000000000)

/* What to tell a user whose value did not parse. */
#define JR_TIME_HINT "a time such as 800ns, 250us, 20ms, 1.5s or 2min"
#define JR_SIZE_HINT "a size such as 512K, 64M or 4G"

/* A time without a unit is in seconds. Neither takes a sign; both stay under 2^63. */
bool jr_parse_time(const char *text, uint64_t *nanoseconds);
bool jr_parse_size(const char *text, uint64_t *bytes);

struct jr_short_text {
    char text[32];
};

struct jr_short_text jr_format_time(uint64_t nanoseconds); /* 1.25 ms */
struct jr_short_text jr_format_size(uint64_t bytes);       /* 3.40 MiB */
struct jr_short_text jr_format_count(uint64_t count);      /* 35,120,004 */

struct jr_counted_text {
    char text[80];
};

struct jr_counted_text jr_format_counted(uint64_t count, const char *noun); /* 1,024 calls */

#endif
