#include "cli/help.h"

#include <stdio.h>

enum {
    HELP_COLUMN = 28,
    PAGE_WIDTH = 80
};

void help_overview(void)
{
    puts("Usage: cgctl VERB [OPTION...] [OPERAND...]\n\n"
         "Run a program under Callgrind, choose when it counts, and see where the cost\n"
         "went.\n\nVerbs:");
    for (const struct verb *const *verb = verbs; *verb; verb++)
        printf("  %-10s%s\n", (*verb)->name, (*verb)->summary);
    puts("\nExamples:\n"
         "  cgctl run --now ./prog args          # count everything\n"
         "  pid=$(cgctl run --detach ./server)   # count nothing yet\n"
         "  cgctl start $pid\n"
         "  cgctl dump $pid --reason=phase2\n"
         "  cgctl report cgctl.out/latest@phase2\n\n"
         "'cgctl VERB --help' explains a verb, and 'man cgctl' the whole.\n"
         "callgrind_control's flags work too: see 'man cgctl-callgrind_control'.");
}

static void print_wrapped(const char *text, int column)
{
    if (column >= HELP_COLUMN - 1)
        putchar('\n'), column = 0;
    while (*text) {
        int length = (int)strlen(text);
        if (length > PAGE_WIDTH - HELP_COLUMN) {
            const char *blank = memrchr(text, ' ', PAGE_WIDTH - HELP_COLUMN + 1);
            length = blank ? (int)(blank - text) : (int)strcspn(text, " ");
        }
        printf("%*s%.*s\n", HELP_COLUMN - column, "", length, text);
        text += length + (text[length] == ' ');
        column = 0;
    }
}

void help_verb(const struct verb *verb)
{
    printf("Usage: cgctl %s [OPTION...]%s%s\n\n%s\nOptions:\n", verb->name,
           *verb->operands ? " " : "", verb->operands, verb->description);
    option_list specs = verb_options(verb);
    vec_each(item, &specs) {
        const struct option_spec *spec = *item;
        int column = spec->letter ? printf("  -%c, ", spec->letter) : printf("      ");
        column += printf("--%s", spec->name);
        if (spec->value)
            column += printf("=%s", spec->value);
        print_wrapped(spec->help, column);
    }
    vec_free(&specs);
    printf("\nExamples:\n%s", verb->examples);
}
