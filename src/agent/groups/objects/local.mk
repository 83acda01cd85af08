libJRastro_so_SOURCES += \
	src/agent/groups/objects/objects.c \
	src/agent/groups/objects/sources.h
