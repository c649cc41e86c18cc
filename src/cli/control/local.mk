cgctl_SOURCES += \
	src/cli/control/dump.c \
	src/cli/control/end.c \
	src/cli/control/gather.c \
	src/cli/control/list.c \
	src/cli/control/measure.c \
	src/cli/control/outcome.c src/cli/control/outcome.h \
	src/cli/control/run.c \
	src/cli/control/run_options.c src/cli/control/run_options.h \
	src/cli/control/status.c \
	src/cli/control/switch.c \
	src/cli/control/targets.c src/cli/control/targets.h \
	src/cli/control/zero.c
