/*
 * Drops the definitions that nothing uses. docs/architecture.md, "Names in a ring", has the design.
 * A collection is: begin, mark the streams, sweep, and commit.
 */
#ifndef JR_AGENT_WRITER_SWEEP_H
#define JR_AGENT_WRITER_SWEEP_H

#include "agent/writer/definitions.h"

/* Whether enough has been defined since the last collection to pay for another. */
bool jr_sweep_is_due(struct jr_names *names);

/* Starts a generation. Ids that are renewed after this are safe from the sweep. */
bool jr_sweep_begin(struct jr_names *names);
/* Writes what is in use to new blocks, and forgets the rest. False if it had to give up. */
bool jr_sweep_run(struct jr_names *names);
/* Gives the old blocks up. False while a reader needs them: then try again. */
bool jr_sweep_commit(struct jr_names *names);
/* After any of the three above. */
void jr_sweep_end(struct jr_names *names);

/* With the mutex held, for each new definition: so no number of threads can outrun a sweep. */
void jr_sweep_help(struct jr_names *names);

/* Right after opening: takes over what classes hold of an ended recording, under the same ids. */
void jr_sweep_inherit(struct jr_names *names, struct jr_names *earlier);

#endif
