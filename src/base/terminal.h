/* What a stream can show. */
#pragma once

#include <stdbool.h>
#include <stddef.h>
#include <stdio.h>

enum style {
    STYLE_PLAIN,
    STYLE_BOLD,
    STYLE_DIM,
    STYLE_RED,
    STYLE_GREEN,
    STYLE_YELLOW,
    STYLE_CYAN,
};

/* True on a terminal, unless NO_COLOR is set or TERM is dumb. */
bool terminal_has_colour(FILE *stream);
/* COLUMNS, or else the terminal's width. 0 for a file or pipe, which has no limit. */
size_t terminal_width(FILE *stream);
/* The escape sequence that begins a style; STYLE_PLAIN ends one. "" without colour. */
const char *terminal_style(bool colour, enum style style);

/* These take printable UTF-8 (text_printable), and measure in terminal cells. */
size_t text_width(const char *text);
/* The bytes of the longest start of text that is at most `width` wide. */
size_t text_fitting_length(const char *text, size_t width);
/* A new string of at most `width` cells, with "..." for what was cut from its end or start. */
char *text_cut_end(const char *text, size_t width);
char *text_cut_start(const char *text, size_t width);
