libJRastro_so_SOURCES += \
	src/agent/groups/waits/earlier.c \
	src/agent/groups/waits/earlier.h \
	src/agent/groups/waits/notifies.c \
	src/agent/groups/waits/parks.c \
	src/agent/groups/waits/sampler.c \
	src/agent/groups/waits/sampler.h \
	src/agent/groups/waits/sleeps.c \
	src/agent/groups/waits/sources.h \
	src/agent/groups/waits/spawns.c \
	src/agent/groups/waits/state.h \
	src/agent/groups/waits/synchronizer.c \
	src/agent/groups/waits/synchronizer.h \
	src/agent/groups/waits/virtual.c \
	src/agent/groups/waits/wait.c \
	src/agent/groups/waits/wait.h \
	src/agent/hotspot/fields.c \
	src/agent/hotspot/fields.h \
	src/agent/hotspot/natives.c \
	src/agent/hotspot/natives.h
