UNIT_MAIN = tests/unit/main.c tests/unit/unit.h

include tests/core/local.mk
include tests/classfile/local.mk
include tests/agent/local.mk
include tests/attach/local.mk
include tests/survival/local.mk
include tests/time/local.mk
include tests/paje/local.mk
include tests/report/local.mk
include tests/explain/local.mk
include tests/gains/local.mk
include tests/vm/local.mk
include tests/io/local.mk
include tests/requests/local.mk
include tests/platform/local.mk
include tests/stacks/local.mk
include tests/mixed/local.mk

EXTRA_DIST += tests
CLEAN_FOLDERS += tests/*/classes

# For example: make check TEST_FLAGS='--jdk 21'
check-local: $(check_PROGRAMS) $(check_DATA)
	@BUILD='$(abs_builddir)' JAVA_HOME='$(JAVA_HOME)' '$(abs_srcdir)/tests/run' $(TEST_FLAGS)

.PHONY: test-programs unit-programs
test-programs: all
	@$(MAKE) $(AM_MAKEFLAGS) $(check_PROGRAMS) $(check_DATA)
unit-programs: $(BUILT_SOURCES)
	@$(MAKE) $(AM_MAKEFLAGS) $(check_PROGRAMS)
