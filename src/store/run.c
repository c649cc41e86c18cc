#include "store/run.h"

#include "base/file.h"
#include "base/text.h"

bool is_run_directory(const char *path)
{
    autofree char *manifest = path_join(path, RUN_MANIFEST);
    return path_exists(manifest);
}

static char *copy_text(const json_t *object, const char *key)
{
    const char *text = json_get_text(object, key);
    return xstrdup(text ? text : "");
}

static bool load_part(const char *directory, const char *part, unsigned sample, struct run *run,
                      struct error *error)
{
    autofree char *path = path_join(directory, RUN_MANIFEST);
    autojson json_t *manifest = json_read(path, error);
    if (!manifest)
        return false;
    if (json_get_integer(manifest, "format") != RUN_FORMAT)
        return fail(error, STATUS_BAD_INPUT, "%s: unknown format", path);
    json_object_update_missing(run->manifest, manifest);
    if (json_get_integer(manifest, "sample"))
        sample = (unsigned)json_get_integer(manifest, "sample");
    if (sample > run->samples)
        run->samples = sample;
    json_get_texts(manifest, "problems", &run->problems);
    json_get_texts(manifest, "caveats", &run->caveats);
    json_t *exit = json_object_get(manifest, "exit");
    if (!run->exit_status && !run->exit_signal) {
        run->exit_status = (int)json_get_integer(exit, "status");
        run->exit_signal = (int)json_get_integer(exit, "signal");
        run->killed_on_request = json_get_flag(exit, "requested");
    }
    size_t index;
    json_t *dump;
    json_array_foreach(json_object_get(manifest, "dumps"), index, dump) {
        autofree char *file = copy_text(dump, "file");
        vec_push(&run->dumps,
                 (struct run_dump){.path = path_join(directory, file),
                                   .reason = copy_text(dump, "reason"),
                                   .command = copy_text(dump, "command"),
                                   .part = xstrdup(part),
                                   .pid = (pid_t)json_get_integer(dump, "pid"),
                                   .thread = (unsigned)json_get_integer(dump, "thread"),
                                   .sample = sample,
                                   .per = (uint64_t)json_get_integer(dump, "per"),
                                   .request = (uint64_t)json_get_integer(dump, "request")});
    }
    autostrings strings names = {0};
    if (json_get_text(manifest, "parts"))
        directory_list(directory, &names);
    vec_each(name, &names) {
        autofree char *inner = path_join(directory, *name);
        autofree char *label = *part ? path_join(part, *name) : xstrdup(*name);
        if (is_run_directory(inner) && !load_part(inner, label, sample, run, error))
            return false;
    }
    return true;
}

bool run_load(const char *directory, struct run *run, struct error *error)
{
    *run = (struct run){.directory = xstrdup(directory), .manifest = json_object()};
    if (!load_part(directory, "", 0, run, error)) {
        run_free(run);
        return false;
    }
    json_get_texts(run->manifest, "command", &run->command);
    return true;
}

void run_free(struct run *run)
{
    vec_each(dump, &run->dumps) {
        free(dump->path);
        free(dump->reason);
        free(dump->command);
        free(dump->part);
    }
    vec_free(&run->dumps);
    free(run->directory);
    json_decref(run->manifest);
    strings_free(&run->command);
    strings_free(&run->problems);
    strings_free(&run->caveats);
    *run = (struct run){0};
}
