#include "supervisor/environment.h"

#include "base/text.h"

#include <unistd.h>

enum {
    PAGE = 4096
};

static const char *const pinned[] = {
    "PATH=/usr/local/bin:/usr/bin:/bin",
    "LC_ALL=C",
    "TZ=UTC",
    "PYTHONHASHSEED=0",
    "PYTHONDONTWRITEBYTECODE=1",
    "PERL_HASH_SEED=0",
    "PERL_PERTURB_KEYS=0",
    /* glibc picks its routines by the processor's features, and their strategy by its caches.
     * Without the last comma, glibc 2.36 parses on past the end, into the random bytes of the
     * auxiliary vector. */
    ("GLIBC_TUNABLES=glibc.cpu.x86_data_cache_size=32768:glibc.cpu.x86_shared_cache_size=1048576"
     ":glibc.cpu.x86_non_temporal_threshold=786432:glibc.cpu.x86_rep_movsb_threshold=1073741824"
     ":glibc.cpu.x86_rep_stosb_threshold=1073741824"
     ":glibc.cpu.hwcaps=-AVX512F,-AVX512VL,-AVX512BW,-AVX2,-AVX,-FMA,-FMA4,-BMI1,-BMI2,-LZCNT,"
     "-MOVBE,-ERMS,-FSRM,-RTM,-XSAVEC,-XSAVE,-AVX_Fast_Unaligned_Load,"),
};

static bool joins_ranks(const char *variable)
{
    static const char *const prefixes[] = {"PMI", "OMPI_", "MPI", "HYDRA_", "SLURM_", "UCX_"};
    for (size_t i = 0; i < COUNT_OF(prefixes); i++)
        if (text_after(variable, prefixes[i]))
            return true;
    return false;
}

void environment_prepare(const struct plan *plan)
{
    strings settings = {0};
    for (size_t i = 0; plan->repeatable && i < COUNT_OF(pinned); i++)
        strings_add(&settings, pinned[i]);
    for (char **variable = environ; plan->repeatable && plan->has_rank && *variable; variable++)
        if (joins_ranks(*variable))
            strings_add(&settings, *variable);
    vec_each(variable, &plan->variables) {
        if (strchr(*variable, '='))
            strings_add(&settings, *variable);
        else if (getenv(*variable))
            strings_take(&settings, xformat("%s=%s", *variable, getenv(*variable)));
    }
    if (plan->repeatable)
        clearenv();
    vec_each(setting, &settings)
        putenv(*setting);
    vec_free(&settings);
}

void environment_pad(const strings *command)
{
    size_t size = 0;
    vec_each(word, command)
        size += strlen(*word) + 1;
    strings padded = {0};
    strings_take(&padded, NULL);
    for (char **variable = environ; *variable; variable++) {
        size += strlen(*variable) + 1;
        strings_take(&padded, *variable);
    }
    padded.items[0] = xformat("CGCTL_PADDING=%0*d", (int)(PAGE - size % PAGE), 0);
    environ = padded.items;
}
