/* Redirects the calls that a loaded library makes to libc, in its global offset table. */
#ifndef JR_AGENT_SOURCES_IO_IMPORTS_H
#define JR_AGENT_SOURCES_IO_IMPORTS_H

#include <link.h>
#include <stdbool.h>

/* A list of these ends with a NULL name. */
struct jr_import {
    const char *name;
    void (*wrapper)(void);
};

struct jr_library {
    void *handle;
    uintptr_t base;
    const Elf64_Phdr *segments;
    size_t segment_count;
};

/* One of the JDK's own, such as "libnio.so". It is loaded if need be, and stays. */
bool jr_library_open(struct jr_library *library, const char *name);

typedef void jr_library_visitor(void *context, const struct jr_library *library);

/* Visits each loaded library whose path has this part. It cannot be unloaded meanwhile. */
void jr_libraries_visit(const char *part, jr_library_visitor *visit, void *context);

/* False if a slot cannot be written, or another tool has redirected it. Some may be done. */
bool jr_library_redirect(const struct jr_library *library, const struct jr_import *imports);
/* Whether every slot still leads to its wrapper. It takes no lock. */
bool jr_library_is_redirected(const struct jr_library *library, const struct jr_import *imports);
/* Puts back what still leads to a wrapper. */
void jr_library_restore(const struct jr_library *library, const struct jr_import *imports);

/* For a function that the library has looked up with dlsym, and keeps in a variable. */
void jr_library_replace_pointer(const struct jr_library *library, uintptr_t old, uintptr_t new);

#endif
