/* One scripted JVM: its definitions and events, and their raw files. Failures exit. */
#ifndef JR_TESTS_STAGE_H
#define JR_TESTS_STAGE_H

#include "format/event.h"

struct stage;

struct stage *stage_open(uint64_t pid, const char *host, const char *main_class,
                         int64_t wall_shift);
/* The id for a field of this type, defined on first use. */
uint64_t stage_id(struct stage *stage, enum jr_field_type type, const char *word);
uint64_t stage_method(struct stage *stage, const char *word, const char *descriptor);
void stage_add(struct stage *stage, struct jr_event event);
void stage_end(struct stage *stage, uint64_t time, enum jr_ending ending);
/* Leaves out what the thread's stream has from `from` to just before `until`. */
void stage_lose(struct stage *stage, uint64_t thread, uint64_t from, uint64_t until);
/* Writes its directory under `parent`, and frees it. */
void stage_close(struct stage *stage, const char *parent);

/* Replaces each %XX by its byte. */
char *stage_unescape(char *word);

#endif
