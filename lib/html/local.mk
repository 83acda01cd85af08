noinst_LIBRARIES += lib/html/libhtml.a
lib_html_libhtml_a_SOURCES = \
	lib/html/detail.c \
	lib/html/flame.c lib/html/flame.h \
	lib/html/html.c lib/html/html.h \
	lib/html/labels.c lib/html/labels.h \
	lib/html/rows.c lib/html/rows.h \
	lib/html/slow.c lib/html/slow.h \
	lib/html/spans.c lib/html/spans.h \
	lib/html/spans_json.c \
	lib/html/tables.c lib/html/tables.h
nodist_lib_html_libhtml_a_SOURCES = lib/html/page.c

# Each module comes after those that it imports.
PAGE_MODULES = lib/html/page/format.js lib/html/page/dom.js lib/html/page/address.js \
	lib/html/page/trace.js lib/html/page/spans.js lib/html/page/canvas.js \
	lib/html/page/tables.js lib/html/page/overview.js lib/html/page/flame.js \
	lib/html/page/layout.js lib/html/page/painter.js lib/html/page/details.js \
	lib/html/page/timeline.js lib/html/page/main.js
PAGE_FILES = lib/html/page/page.html lib/html/page/page.css $(PAGE_MODULES)

lib/html/page.c: lib/html/embed-page $(PAGE_FILES)
	$(AM_V_GEN)$(MKDIR_P) $(@D) && (cd $(srcdir) && lib/html/embed-page $(PAGE_FILES)) >$@.tmp
	@mv $@.tmp $@

CLEANFILES += lib/html/page.c
EXTRA_DIST += lib/html/embed-page $(PAGE_FILES) lib/html/page/tsconfig.json
