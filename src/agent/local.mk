noinst_LIBRARIES += src/agent/liboptions.a
src_agent_liboptions_a_SOURCES = src/agent/options.c src/agent/options.h
