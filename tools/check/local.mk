# libpaje is C++ and under the GPL, so only this command links it.
bin_PROGRAMS += jrastro-check
jrastro_check_SOURCES = tools/jrastro-check.c \
	tools/check/check.h \
	tools/check/libpaje.cc tools/check/libpaje.h \
	tools/check/paje.c \
	tools/check/trace.c
jrastro_check_CPPFLAGS = $(AM_CPPFLAGS) $(PAJE_CFLAGS)
jrastro_check_LDADD = $(TOOL_LIBS) $(PAJE_LIBS)
