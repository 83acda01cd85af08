libJRastro_so_SOURCES += \
	src/agent/groups/methods.h \
	src/agent/groups/objects/alloc.c \
	src/agent/groups/objects/exceptions.c src/agent/groups/objects/exceptions.h \
	src/agent/groups/objects/objects.c \
	src/agent/groups/objects/sources.h \
	src/agent/mapping.c src/agent/mapping.h \
	src/agent/modes/loops.c src/agent/modes/loops.h \
	src/agent/modes/modes.c \
	src/agent/modes/ring.c src/agent/modes/ring.h \
	src/agent/modes/throttle.c src/agent/modes/throttle.h \
	src/agent/modes/unprobe.c
