cgctl_SOURCES += \
	src/cli/read/annotate.c \
	src/cli/read/input.c \
	src/cli/read/input.h \
	src/cli/read/listing.c \
	src/cli/read/listing.h \
	src/cli/read/merge.c \
	src/cli/read/options.c \
	src/cli/read/options.h \
	src/cli/read/report.c \
	src/cli/read/report.h \
	src/cli/read/report_functions.c \
	src/cli/read/report_page.c \
	src/cli/read/report_parts.c \
	src/cli/read/report_places.c \
	src/cli/read/report_rows.c \
	src/cli/read/summary.c \
	src/cli/read/summary.h

dist_man_MANS += man/cgctl-report.1
