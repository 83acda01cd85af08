check_PROGRAMS += tests/attach/libnfs_locks.so

tests_attach_libnfs_locks_so_SOURCES = tests/attach/nfs_locks.c
tests_attach_libnfs_locks_so_LDFLAGS = -shared
