/* The shared main of the Check programs. */
#ifndef JR_TESTS_UNIT_H
#define JR_TESTS_UNIT_H

#include <check.h>

/* Each test program defines this, and adds its cases to the suite. */
void unit_add_cases(Suite *suite);

#endif
