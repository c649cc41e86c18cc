cgctl_SOURCES += \
	src/cli/export/describe.c src/cli/export/describe.h \
	src/cli/export/diff_page.c src/cli/export/diff_page.h \
	src/cli/export/export.c

dist_man_MANS += man/cgctl-export.1
