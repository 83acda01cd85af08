libJRastro_so_SOURCES += \
	src/agent/groups/vm/classes.c \
	src/agent/groups/vm/command.c src/agent/groups/vm/command.h \
	src/agent/groups/vm/dump.c \
	src/agent/groups/vm/exhaustion.c \
	src/agent/groups/vm/jit.c \
	src/agent/groups/vm/log.c src/agent/groups/vm/log.h \
	src/agent/groups/vm/log_line.c src/agent/groups/vm/log_line.h \
	src/agent/groups/vm/members.c src/agent/groups/vm/members.h \
	src/agent/groups/vm/phases.c src/agent/groups/vm/phases.h \
	src/agent/groups/vm/probes.c \
	src/agent/groups/vm/sources.h \
	src/agent/groups/vm/watch.c

include tests/vm/local.mk
