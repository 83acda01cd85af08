#include "agent/stacks/source_map.h"

#include "base/array.h"
#include "base/strings.h"

#include <stdlib.h>
#include <string.h>

/* One row of a line section: INPUT[#FILE][,COUNT]:OUTPUT[,STEP]. A row with no file has the last
 * one. */
struct range {
    uint64_t input, file, count, output, step;
};

static uint64_t take_number_after(char **at, char mark, uint64_t otherwise)
{
    return **at == mark ? strtoull(*at + 1, at, 10) : otherwise;
}

/* Finds the range of a stratum that has this line of the class file. */
static bool find_range(const char *map, const char *stratum, uint64_t line, struct range *range)
{
    const char *start = strstr(map, stratum);
    char *at = start != NULL ? strstr(start, "\n*L\n") : NULL;
    range->file = 0;
    while (at != NULL && (at = strchr(at + 1, '\n')) != NULL && at[1] >= '0' && at[1] <= '9') {
        range->input = strtoull(at + 1, &at, 10);
        range->file = take_number_after(&at, '#', range->file);
        range->count = take_number_after(&at, ',', 1);
        range->output = take_number_after(&at, ':', 0);
        range->step = take_number_after(&at, ',', 1);
        if (line >= range->output && line - range->output < range->count * range->step)
            return true;
        at--;
    }
    return false;
}

static uint64_t map_line(const char *map, uint64_t line)
{
    const uint64_t own_file = 1;
    struct range range;
    if (find_range(map, "\n*S KotlinDebug\n", line, &range))
        return range.file == own_file ? range.input : 0;
    if (find_range(map, "\n*S Kotlin\n", line, &range))
        return range.file == own_file ? range.input + (line - range.output) / range.step : 0;
    return line;
}

/* After an attach the JVM has kept no map, but Kotlin 1.8.20 and later put a copy among the
 * constants. */
static char *find_among_constants(jvmtiEnv *jvmti, jclass class)
{
    jint count = 0;
    jint size = 0;
    unsigned char *pool = NULL;
    if ((*jvmti)->GetConstantPool(jvmti, class, &count, &size, &pool) != JVMTI_ERROR_NONE)
        return NULL;
    /* A text follows its tag and two bytes of length. */
    const unsigned char *text = memmem(pool, (size_t)size, "SMAP\n", strlen("SMAP\n"));
    char *map = text != NULL && text - pool > 2
                    ? strndup((const char *)text,
                              (size_t)JR_MIN(text[-2] << 8 | text[-1], pool + size - text))
                    : NULL;
    jr_vm_free(pool);
    return map;
}

uint64_t jr_source_line(jvmtiEnv *jvmti, jclass class, uint64_t line)
{
    char *file = NULL;
    (void)(*jvmti)->GetSourceFileName(jvmti, class, &file);
    const bool is_kotlin =
        file != NULL && (jr_has_suffix(file, ".kt") || jr_has_suffix(file, ".kts"));
    jr_vm_free(file);
    if (!is_kotlin || line == 0)
        return line;
    char *kept = NULL;
    char *copy = NULL;
    if ((*jvmti)->GetSourceDebugExtension(jvmti, class, &kept) ==
        JVMTI_ERROR_MUST_POSSESS_CAPABILITY)
        copy = find_among_constants(jvmti, class);
    if (kept != NULL || copy != NULL)
        line = map_line(kept != NULL ? kept : copy, line);
    jr_vm_free(kept);
    free(copy);
    return line;
}
