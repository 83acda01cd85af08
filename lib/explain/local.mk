noinst_LIBRARIES += lib/explain/libexplain.a
lib_explain_libexplain_a_SOURCES = \
	lib/explain/explain.c lib/explain/explain.h \
	lib/explain/tail.c lib/explain/tail.h
