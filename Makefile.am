# One Makefile for the whole tree; each folder's local.mk adds to these lists.
bin_PROGRAMS =
check_PROGRAMS =
check_DATA =
noinst_DATA =
noinst_LIBRARIES =
noinst_PROGRAMS =
BUILT_SOURCES =
CLEANFILES =
CLEAN_FOLDERS =
EXTRA_DIST = eslint.config.mjs

AM_CPPFLAGS = -D_GNU_SOURCE -I$(srcdir)/lib -I$(srcdir)/src -I$(srcdir)
# The agent is a shared object that links the same archives as the tools.
AM_CFLAGS = -std=c11 -pthread -fPIC -fvisibility=hidden $(TUNING_FLAGS) \
	$(WARNING_FLAGS) -Wstrict-prototypes -Wmissing-prototypes
AM_CXXFLAGS = $(WARNING_FLAGS)
ARFLAGS = cr

include lib/base/local.mk
include lib/format/local.mk
include lib/output/local.mk
include lib/attach/local.mk
include lib/model/local.mk
include lib/stages/local.mk
include lib/trace/local.mk
include lib/filter/local.mk
include lib/replay/local.mk
include lib/path/local.mk
include lib/gains/local.mk
include lib/timeline/local.mk
include lib/merge/local.mk
include lib/paje/local.mk
include lib/table/local.mk
include lib/analysis/local.mk
include lib/explain/local.mk
include lib/report/local.mk
include lib/export/local.mk
include lib/html/local.mk
include src/classfile/local.mk
include src/java/local.mk
include src/agent/local.mk
include tools/local.mk
include tools/package/local.mk
include examples/local.mk
include docs/local.mk
include bench/local.mk
include tests/local.mk

clean-local:
	rm -rf $(CLEAN_FOLDERS)
