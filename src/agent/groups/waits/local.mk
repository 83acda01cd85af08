libJRastro_so_SOURCES += \
	src/agent/groups/waits/sources.h \
	src/agent/groups/waits/virtual.c
