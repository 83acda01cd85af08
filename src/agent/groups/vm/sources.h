/* The JVM's own work, watched fields and application probes. */
#ifndef JR_AGENT_VM_SOURCES_H
#define JR_AGENT_VM_SOURCES_H

#define JR_VM_SOURCES(X) \
    X(probes) X(jit) X(exhaustion) X(dump) X(watch) X(classes) X(class_phases) X(untraced_api)

#endif
