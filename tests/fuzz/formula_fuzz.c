/* Any lines as the values of --define. docs/profiles.md says how to run it. */
#include "reading.h"

#include "analysis/metric.h"

int LLVMFuzzerTestOneInput(const uint8_t *bytes, size_t length)
{
    static const char text[] = "event: E = Ir + 2 Dr\nevents: Ir Dr cpu(ms)\nfn=f\n1 70 5 -3\n";
    autoprofile struct profile profile = profile_new(DETAIL_LINES, false);
    bool read = read_bytes(&profile, text, strlen(text));
    assert(read);
    autofree char *lines = xstrndup((const char *)bytes, length);
    autostrings strings definitions = {0};
    for (char *rest = lines, *line; (line = strsep(&rest, "\n"));)
        strings_take(&definitions, xformat("%c=%s", 'A' + (int)(definitions.count % 26), line));
    struct error error;
    metrics found = {0};
    if (metrics_define(&profile, &definitions, &error) &&
        metrics_find(&profile, "A", &found, &error))
        assert(profile.totals[found.items->event] ==
               rows_values(&profile.functions, 0)[found.items->event]);
    metrics_free(&found);
    return 0;
}
