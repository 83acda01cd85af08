libJRastro_so_SOURCES += \
	src/agent/groups/vm/sources.h
