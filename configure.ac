AC_PREREQ([2.69])
AC_INIT([JRastro], [1.2], [], [jrastro])
AC_CONFIG_SRCDIR([lib/format/events.h])
AC_CONFIG_AUX_DIR([build-aux])
AC_CONFIG_HEADERS([config.h])
AM_INIT_AUTOMAKE([foreign subdir-objects tar-ustar -Wall -Wno-portability])
AM_SILENT_RULES([yes])

AC_PROG_AWK
AC_PROG_CC
AC_PROG_CXX
AM_PROG_AR
AC_PROG_RANLIB
PKG_PROG_PKG_CONFIG

AC_ARG_ENABLE([werror],
  [AS_HELP_STRING([--enable-werror], [treat compiler warnings as errors])])
WARNING_FLAGS="-Wall -Wextra -Wconversion -Wshadow"
JAVAC_WARNING_FLAGS="-Xlint:all,-options"
AS_IF([test "x$enable_werror" = xyes], [
  WARNING_FLAGS="$WARNING_FLAGS -Werror"
  JAVAC_WARNING_FLAGS="$JAVAC_WARNING_FLAGS -Werror"])
AC_SUBST([WARNING_FLAGS])
AC_SUBST([JAVAC_WARNING_FLAGS])

# GCC clears a struct of an event's size with "rep stos", which is slow to start on x86-64.
TUNING_FLAGS=-mmemset-strategy=vector_loop:512:noalign,libcall:-1:noalign
users_cflags=$CFLAGS
CFLAGS="$CFLAGS $TUNING_FLAGS"
AC_COMPILE_IFELSE([AC_LANG_PROGRAM()], [], [TUNING_FLAGS=])
CFLAGS=$users_cflags
AC_SUBST([TUNING_FLAGS])

PKG_CHECK_MODULES([ZLIB], [zlib])
PKG_CHECK_MODULES([DEFLATE], [libdeflate])
PKG_CHECK_MODULES([POPT], [popt])
PKG_CHECK_MODULES([PAJE], [libpaje])
PKG_CHECK_MODULES([CHECK], [check], [],
  [AC_MSG_NOTICE([Check not found: make will work, but make check needs the package check])])
AC_CHECK_HEADER([uthash.h], [], [AC_MSG_ERROR([uthash.h not found: install uthash-dev])])

AC_ARG_VAR([JAVA_HOME], [the JDK to build with; default: the one that holds javac])
AS_IF([test -z "$JAVA_HOME"], [
  AC_PATH_PROG([JAVAC_ON_PATH], [javac])
  AS_IF([test -z "$JAVAC_ON_PATH"],
    [AC_MSG_ERROR([no JDK found: install default-jdk-headless, or set JAVA_HOME])])
  JAVA_HOME=$(dirname "$(dirname "$(readlink -f "$JAVAC_ON_PATH")")")])
AS_IF([test ! -f "$JAVA_HOME/include/jvmti.h"],
  [AC_MSG_ERROR([$JAVA_HOME has no include/jvmti.h: set JAVA_HOME to a full JDK])])
AC_SUBST([JNI_CPPFLAGS], ['-isystem "$(JAVA_HOME)/include" -isystem "$(JAVA_HOME)/include/linux"'])
AC_SUBST([JAVAC], ['"$(JAVA_HOME)/bin/javac"'])

AC_ARG_VAR([TEST_FLAGS], [what make check gives to tests/run, such as --unit])
AM_CONDITIONAL([NATIVE], [test "x$cross_compiling" != xyes])

AC_CONFIG_FILES([Makefile])
AC_OUTPUT
