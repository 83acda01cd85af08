noinst_LIBRARIES += lib/attach/libattach.a
lib_attach_libattach_a_SOURCES = \
	lib/attach/agent_file.c lib/attach/agent_file.h \
	lib/attach/deadline.h \
	lib/attach/listener.c lib/attach/listener.h \
	lib/attach/proc.c lib/attach/proc.h \
	lib/attach/process.c lib/attach/process.h \
	lib/attach/root.c lib/attach/root.h \
	lib/attach/server.c lib/attach/server.h
lib_attach_libattach_a_CPPFLAGS = $(AM_CPPFLAGS) \
	-DLIBDIR_FROM_BINDIR="\"$$(realpath -ms --relative-to="$(bindir)" "$(libdir)")\""

# Configuring again may move the agent.
lib/attach/libattach_a-agent_file.$(OBJEXT): Makefile
