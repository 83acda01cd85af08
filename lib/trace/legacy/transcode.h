/* Rewrites the files of one 2006 JVM as a raw recording, and repairs their quirks. */
#ifndef JR_TRACE_LEGACY_TRANSCODE_H
#define JR_TRACE_LEGACY_TRANSCODE_H

#include "trace/legacy/files.h"
#include "trace/raw/importer.h"

/* Does nothing if the JVM is there already. Failures go to the intake's error. */
void jr_legacy_transcode(struct jr_intake *intake, const struct jr_legacy_jvm *jvm);

#endif
