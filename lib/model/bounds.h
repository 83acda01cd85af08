/* Checks of what a file claims against its catalogue, and against the format's limits. */
#ifndef JR_MODEL_BOUNDS_H
#define JR_MODEL_BOUNDS_H

#include "model/catalogue.h"

/* Whether every id is defined, and every enumerated value has a name. */
bool jr_field_is_valid(const struct jr_catalogue *catalogue, enum jr_field_type type,
                       uint64_t value);
bool jr_fields_are_valid(const struct jr_catalogue *catalogue, const struct jr_event *event);

/* These name `path` when they fail. The first is cheap enough to follow each definition. */
bool jr_check_table_sizes(const struct jr_catalogue *catalogue, const char *path,
                          struct jr_error *error);
bool jr_check_label_sizes(const struct jr_catalogue *catalogue, const char *path,
                          struct jr_error *error);

bool jr_fail_too_deep(struct jr_error *error);
bool jr_fail_too_new(struct jr_error *error, const char *path, uint32_t version);
bool jr_check_features(uint32_t features, const char *path, struct jr_error *error);

#endif
