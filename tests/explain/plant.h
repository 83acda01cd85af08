/* Random scenes in which the critical path of one call is known beforehand. */
#ifndef JR_TESTS_PLANT_H
#define JR_TESTS_PLANT_H

#include "path/link.h"

enum plant_flaw {
    PLANT_WHOLE,
    PLANT_KILLED,     /* at a random time within the call */
    PLANT_DEADLOCKED, /* the last thread of a chain of locks wants the first one's */
    PLANT_ONE_JVM,    /* the second is left out */
};

/* Until `end`, the path is on the thread named tN, or on its virtual namesake. */
struct planted_segment {
    uint64_t end;
    uint32_t thread;
    enum jr_via via;
};

typedef JR_ARRAY(struct planted_segment) planted_segments;

/* Writes a raw directory with one call of Scene::request, and gives its path if it is whole. */
planted_segments plant(const char *directory, uint32_t seed, enum plant_flaw flaw);

#endif
