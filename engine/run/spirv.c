#include "run/spirv.h"

#include <string.h>

enum {
    HEADER_WORDS = 5,
    OP_UNDEF = 1,
    OP_NAME = 5,
    OP_MEMBER_NAME = 6,
    OP_EXTENSION = 10,
    OP_CAPABILITY = 17,
    OP_ATOMIC_FLOAT_ADD = 6035,
    CAPABILITY_FLOAT32_ADD = 6033
};

static bool declares_float_atomics(const uint32_t *instruction)
{
    uint32_t opcode = instruction[0] & 0xFFFF;
    return (opcode == OP_CAPABILITY && instruction[1] == CAPABILITY_FLOAT32_ADD) ||
           (opcode == OP_EXTENSION &&
            gr_same((const char *)&instruction[1], "SPV_EXT_shader_atomic_float_add"));
}

size_t gr_adapt_spirv(uint32_t *code, size_t length, bool float_atomics)
{
    size_t kept = MIN(length, (size_t)HEADER_WORDS);
    for (size_t at = kept, words = 0; at < length; at += words) {
        words = MIN(MAX(code[at] >> 16, 1), length - at);
        uint32_t opcode = code[at] & 0xFFFF;
        /* Mesa 22 refuses OpCopyLogical between structs whose debug names differ. */
        if (opcode == OP_NAME || opcode == OP_MEMBER_NAME)
            continue;
        /* A module may not even mention a feature that the device lacks. The float atomic add
         * stands in a branch that specialization removes, so its result can be anything. */
        if (!float_atomics && declares_float_atomics(&code[at]))
            continue;
        bool undefined = !float_atomics && opcode == OP_ATOMIC_FLOAT_ADD;
        memmove(&code[kept], &code[at], words * sizeof *code);
        if (undefined)
            code[kept] = 3U << 16 | OP_UNDEF;
        kept += undefined ? 3 : words;
    }
    return kept;
}
