/*
 * Writes a raw directory from a script, for tests that need exact times and no JVM.
 *
 *   jvm PID HOST MAIN [WALL_SHIFT]     another JVM; the first may be left out
 *   TIME THREAD enter CLASS::NAME [DESCRIPTOR] [receiver=N]
 *   TIME THREAD return | throw | inferred
 *   TIME THREAD KIND FIELD=VALUE... [text=TEXT]     any record of events.h, in lower case
 *   TIME exit | kill
 *   TIME lose THREAD UNTIL | end       the thread's stream lacks these records: from 0 as a ring's
 *                                      does, to `end` as a live copy's, or else by damage
 *
 * TIME is in nanoseconds. THREAD is a name: `-` is the JVM's own, `~name` is virtual and `name#2`
 * a twin. Fields take names: Class@N or Class@N:juc, CLASS::NAME, PROVIDER:NAME, a value's word,
 * and duration=open. A stack is CLASS::NAME:LINE;CLASS::NAME:LINE, outermost first, where classes
 * that start with `java.` are the JDK's. %XX is a byte.
 */
#ifndef JR_TESTS_SCRIPT_H
#define JR_TESTS_SCRIPT_H

#include <stdio.h>

/* Exits with a message if the script is wrong. */
void script_record(FILE *script, const char *directory);

#endif
