noinst_LIBRARIES += lib/paje/libjrpaje.a
lib_paje_libjrpaje_a_SOURCES = \
	lib/paje/arrows.c \
	lib/paje/budget.c lib/paje/budget.h \
	lib/paje/canvas.c lib/paje/canvas.h \
	lib/paje/edge.c lib/paje/edge.h \
	lib/paje/events.c \
	lib/paje/fit/choose.c lib/paje/fit/draw.c lib/paje/fit/fill.c lib/paje/fit/fit.h \
	lib/paje/fit/strip.c lib/paje/fit/strip.h \
	lib/paje/monitors.c \
	lib/paje/names.c lib/paje/names.h \
	lib/paje/objects.c \
	lib/paje/options.h \
	lib/paje/order.c \
	lib/paje/paje.c lib/paje/paje.h \
	lib/paje/path.c \
	lib/paje/schema.c lib/paje/schema.h \
	lib/paje/threads.c \
	lib/paje/writer.c lib/paje/writer.h
