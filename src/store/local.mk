libcore_a_SOURCES += src/store/run.c src/store/run.h
