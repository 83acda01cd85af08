/* Globs, where `*` stands for any text and nothing else is special. */
#ifndef JR_BASE_GLOB_H
#define JR_BASE_GLOB_H

#include <stdbool.h>

bool jr_glob_match(const char *glob, const char *text);

/* These take CLASS or CLASS::METHOD. Dots and slashes are alike in both glob and class name. */
bool jr_glob_match_class(const char *glob, const char *class_name);
bool jr_glob_match_method(const char *glob, const char *class_name, const char *method_name);
bool jr_glob_names_method(const char *glob);

#endif
