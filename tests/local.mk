UNIT_MAIN = tests/unit/main.c tests/unit/unit.h

include tests/core/local.mk
include tests/classfile/local.mk
include tests/agent/local.mk
include tests/paje/local.mk
include tests/report/local.mk
include tests/export/local.mk
