/* Releases before 1.2 said only in a sentence what a JVM could not give. */
#ifndef JR_MODEL_OLD_REMARKS_H
#define JR_MODEL_OLD_REMARKS_H

#include "format/values.h"

/* Gives the group and the extent that the sentence stood for. */
void jr_classify_old_remark(const char *sentence, enum jr_group_id *group, enum jr_extent *extent);

#endif
