lib_LTLIBRARIES = libcgctl.la
libcgctl_la_SOURCES = src/client/cgctl.c
libcgctl_la_CFLAGS = -std=gnu11 -Wall -Wextra $(WERROR)
libcgctl_la_LDFLAGS = -version-info 0:0:0 -export-symbols-regex '^cgctl_'
include_HEADERS = src/client/cgctl.h

pkgconfigdir = $(libdir)/pkgconfig
pkgconfig_DATA = cgctl.pc libcgctl.pc
dist_man_MANS += man/libcgctl.3
