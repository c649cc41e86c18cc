libcore_a_SOURCES += \
	src/base/arena.c src/base/arena.h \
	src/base/names.c src/base/names.h \
	src/base/progress.c src/base/progress.h \
	src/base/rows.c src/base/rows.h \
	src/base/terminal.c src/base/terminal.h \
	src/table/csv.c \
	src/table/formats.h \
	src/table/json.c \
	src/table/markdown.c \
	src/table/number.c \
	src/table/table.c src/table/table.h \
	src/table/text.c

if HAVE_CMOCKA
check_PROGRAMS += tests/unit/table_test
tests_unit_table_test_LDADD = $(UNIT_LIBS)
endif
