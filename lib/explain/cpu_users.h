/* Who had the CPUs while a path's threads lacked one. */
#ifndef JR_EXPLAIN_CPU_USERS_H
#define JR_EXPLAIN_CPU_USERS_H

#include "explain/sentence.h"

/* Adds lines on the steps whose activity is `ready`, if the trace has the process's CPU time. */
void jr_write_cpu_users(const struct jr_sentence *sentence, const jr_steps *steps);

#endif
