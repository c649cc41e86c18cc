libcore_a_SOURCES += \
	src/compare/blame.h \
	src/compare/comparison.h \
	src/compare/snapshot.h
