#include "base/error.h"

#include <stdarg.h>
#include <stdio.h>

bool jr_fail(struct jr_error *error, enum jr_status status, const char *format, ...)
{
    if (jr_failed(error))
        return false;
    va_list arguments;
    va_start(arguments, format);
    (void)vsnprintf(error->message, sizeof error->message, format, arguments);
    va_end(arguments);
    error->status = status;
    return false;
}

bool jr_pass_on(struct jr_error *error, const struct jr_error *cause)
{
    if (!jr_failed(error) && jr_failed(cause))
        *error = *cause;
    return !jr_failed(error);
}

bool jr_fail_memory(struct jr_error *error)
{
    return jr_fail(error, JR_ERROR_SYSTEM, "out of memory; free some, or raise the memory limit");
}
