/* callgrind_control's command line. popt cannot read it: whether the word after -d or -e is a
 * value or a target depends on its first character. */
#pragma once

#include "base/vec.h"

enum action_kind {
    ACTION_DUMP,
    ACTION_ZERO,
    ACTION_SWITCH,
    ACTION_KILL,
    ACTION_SHOW,
};

struct action {
    enum action_kind kind;
    /* The hint, "on" or "off", or the list of events; or NULL. */
    const char *value;
    /* What to show. Neighbouring flags make one action. */
    bool statistics, backtrace, counters;
};

/* Its texts point into the words. */
struct flags {
    VEC(struct action) actions;
    VEC(const char *) operands;
    const char *prefix;
    bool help, version, verbose, with_directory;
};

/* `words` ends with NULL, and does not hold the program's name. */
bool flags_parse(char *const *words, struct flags *flags, struct error *error);
void flags_free(struct flags *flags);
#define autoflags __attribute__((cleanup(flags_free)))

/* The long spelling of the flag that a word is, or is a slip for; or NULL. */
const char *flag_meant(const char *word);
void flags_print_help(const char *program);
