libJRastro_so_SOURCES += \
	src/agent/groups/vm/members.c src/agent/groups/vm/members.h \
	src/agent/groups/vm/probes.c \
	src/agent/groups/vm/sources.h
