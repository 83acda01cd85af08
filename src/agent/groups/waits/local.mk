libJRastro_so_SOURCES += \
	src/agent/groups/waits/sources.h
