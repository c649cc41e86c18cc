#include "analysis/disassembly.h"

#include "base/file.h"
#include "base/helper.h"

#include <inttypes.h>
#include <sys/stat.h>

enum {
    LONGEST_INSTRUCTION = 16
};

bool disassemble(const char *object, uint64_t first, uint64_t last, instructions *code,
                 struct error *error)
{
    autofree char *objdump = path_find_program("objdump");
    if (!objdump)
        return fail(error, STATUS_NOT_FOUND, "cannot find objdump; install binutils");
    struct stat facts;
    if (stat(object, &facts) != 0 || !S_ISREG(facts.st_mode))
        return fail(error, STATUS_BAD_INPUT, "cannot find %s", object);
    /* Absolute, since objdump takes -x for an option and @x for a file of options. */
    autofree char *path = path_absolute(object);
    autofree char *from = xformat("--start-address=0x%" PRIx64, first);
    autofree char *to = xformat("--stop-address=0x%" PRIx64, last + LONGEST_INSTRUCTION);
    autostrings strings lines = {0};
    if (!helper_lines((char *[]){objdump, "-dCw", "--no-show-raw-insn", from, to, path, NULL},
                      deadline_in(SECONDS(120)), &lines, error))
        return fail_in(error, "cannot disassemble %s", object);
    size_t before = code->count;
    vec_each(line, &lines) {
        /* Such as "    1139:\tpush   %rbp". */
        char *end;
        uint64_t address = strtoull(*line, &end, 16);
        if (end > *line && end[0] == ':' && end[1] == '\t' && address <= last)
            vec_push(code, (struct instruction){address, xstrdup(end + 2)});
    }
    return code->count > before ||
           fail(error, STATUS_BAD_INPUT, "objdump finds no code at 0x%" PRIx64 " in %s", first,
                object);
}

void instructions_free(instructions *code)
{
    vec_each(instruction, code)
        free(instruction->text);
    vec_free(code);
}
