/* Names without the parts that a JVM makes up anew in each run, so that two runs can be joined. */
#ifndef JR_TABLE_STABLE_NAMES_H
#define JR_TABLE_STABLE_NAMES_H

#include <stdbool.h>

/* Each shortens the name in place. */

/* For any text that may hold class names: drops the numbers of lambdas, proxies and the like. */
void jr_stabilise_classes(char *text);

/* Class@N becomes its class. */
void jr_stabilise_lock(char *label);

/*
 * Puts a star for a port that the kernel chose, for a process's number under /proc, and for the
 * long number in the name of a temporary file or a pipe.
 */
void jr_stabilise_target(char *target);

/* A JVM's label becomes its main class. */
void jr_stabilise_jvm(char *label);

/*
 * Drops the numbers of a name that the JDK gave, such as pool-2-thread-7. With `any_pool`, it also
 * drops those of a name that only looks like a pool's, such as http-nio-8080-exec-3.
 */
void jr_stabilise_thread(char *name, bool any_pool);

#endif
