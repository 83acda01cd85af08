noinst_LIBRARIES += lib/explain/libexplain.a
lib_explain_libexplain_a_SOURCES = \
	lib/explain/advice.c lib/explain/advice.h \
	lib/explain/callers.c lib/explain/callers.h \
	lib/explain/causes.c lib/explain/causes.h \
	lib/explain/command.c lib/explain/command.h \
	lib/explain/cpu_users.c lib/explain/cpu_users.h \
	lib/explain/explain.c lib/explain/explain.h \
	lib/explain/gains.c lib/explain/gains.h \
	lib/explain/remedy.c lib/explain/remedy.h \
	lib/explain/sentence.c lib/explain/sentence.h \
	lib/explain/tail.c lib/explain/tail.h
