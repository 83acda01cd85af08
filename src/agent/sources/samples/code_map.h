/* What is at an address of the JVM's generated code. Any thread may ask; none calls the JVM. */
#ifndef JR_AGENT_SOURCES_SAMPLES_CODE_MAP_H
#define JR_AGENT_SOURCES_SAMPLES_CODE_MAP_H

#include "agent/recording/state.h"

enum {
    /* Of one compiled method's frames at one address. Deeper ones are left out. */
    JR_MOST_INLINED = 30
};

struct jr_code_place {
    /* The method that was compiled, or NULL. */
    jmethodID root;
    /* Its frame comes last, after those that it has inlined there. */
    jint count;
    jvmtiFrameInfo frames[JR_MOST_INLINED];
    /* For code with no method. Empty if the address is not in the map at all. */
    char stub[64];
};

void jr_code_map_find(struct jr_recording *recording, uint64_t address,
                      struct jr_code_place *place);
/* The compiled method that has this address, or NULL. */
jmethodID jr_code_map_root(struct jr_recording *recording, uint64_t address);
/* Whether the code at an address has inlined that method, so many frames inside its own. */
bool jr_code_map_inlines(struct jr_recording *recording, uint64_t address, jmethodID method,
                         jint depth);

#endif
