/* The method that a lambda stands for, read from the code of its class. */
#ifndef JR_AGENT_SOURCES_TASKS_LAMBDAS_H
#define JR_AGENT_SOURCES_TASKS_LAMBDAS_H

#include "agent/jvm/jvm.h"

/* It is in the name of each lambda's class. */
#define JR_LAMBDA_MARK "$$Lambda"

/* As in com/acme/Shop.lambda$main$0, for free(); NULL if it cannot be told. */
char *jr_method_behind(jclass lambda);

#endif
