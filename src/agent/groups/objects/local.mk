libJRastro_so_SOURCES += \
	src/agent/groups/objects/alloc.c \
	src/agent/groups/objects/exceptions.c src/agent/groups/objects/exceptions.h \
	src/agent/groups/objects/objects.c \
	src/agent/groups/objects/sources.h
