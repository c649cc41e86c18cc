/* Machine code as text, through objdump. */
#pragma once

#include "base/vec.h"

#include <stdint.h>

struct instruction {
    uint64_t address;
    char *text;
};

typedef VEC(struct instruction) instructions;

/* Appends those that begin from `first` to `last`, as addresses of the object file. Fails with
 * STATUS_NOT_FOUND when objdump cannot be run at all. */
bool disassemble(const char *object, uint64_t first, uint64_t last, instructions *code,
                 struct error *error);
void instructions_free(instructions *code);
