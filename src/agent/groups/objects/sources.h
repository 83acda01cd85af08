/* Exceptions, objects and sampled allocation. */
#ifndef JR_AGENT_OBJECTS_SOURCES_H
#define JR_AGENT_OBJECTS_SOURCES_H

#define JR_OBJECT_SOURCES(X) X(exceptions) X(objects) X(alloc)

#endif
