libcore_a_SOURCES += \
	src/supervisor/child.c src/supervisor/child.h \
	src/supervisor/environment.c src/supervisor/environment.h \
	src/supervisor/image.c src/supervisor/image.h \
	src/supervisor/job.c src/supervisor/job.h \
	src/supervisor/launch.c src/supervisor/launch.h \
	src/supervisor/plan.c src/supervisor/plan.h \
	src/supervisor/supervisor.c src/supervisor/supervisor.h \
	src/supervisor/timers.c src/supervisor/timers.h
