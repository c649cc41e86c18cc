cgctl_SOURCES += \
	src/cli/read/input.c \
	src/cli/read/input.h \
	src/cli/read/options.c \
	src/cli/read/options.h \
	src/cli/read/summary.c \
	src/cli/read/summary.h
