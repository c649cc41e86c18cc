/* Seeded properties. Each case runs an imaginary program, whose true costs are known, and writes
 * its profile as Callgrind would. */
#include "analysis/graph.h"
#include "base/buffer.h"
#include "profile/write.h"

#include <inttypes.h>
#include <setjmp.h>
#include <stdarg.h>
#include <sys/mman.h>
#include <unistd.h>

/* cmocka has a macro of this name too. */
#undef fail
#include <cmocka.h>

enum {
    SEEDS = 150,
    FUNCTIONS = 7,
    EVENTS = 10,
    DEPTH_MAX = 7
};

struct program {
    unsigned seed;
    bool levels;
    struct buffer text;
    uint64_t line, address;
    unsigned active[FUNCTIONS];
    uint64_t self[FUNCTIONS][EVENTS], inclusive[FUNCTIONS][EVENTS], calls[FUNCTIONS];
    uint64_t clock[EVENTS];
};

static unsigned below(struct program *program, unsigned limit)
{
    return (unsigned)rand_r(&program->seed) % limit;
}

static void name_function(struct program *program, const char *key, unsigned function, bool nested)
{
    buffer_format(&program->text, "%s=f%u%s\n", key, function,
                  nested && program->levels ? "'2" : "");
}

static void add_coordinate(struct program *program, uint64_t *base)
{
    uint64_t value = 1 + below(program, 40);
    if (below(program, 4) == 0)
        buffer_format(&program->text, below(program, 2) ? "%" PRIu64 : "0x%" PRIx64, value);
    else if (value == *base)
        buffer_add_byte(&program->text, '*');
    else
        buffer_format(&program->text, "%+" PRId64, (int64_t)(value - *base));
    *base = value;
}

static void add_position(struct program *program)
{
    add_coordinate(program, &program->address);
    buffer_add_byte(&program->text, ' ');
    add_coordinate(program, &program->line);
}

/* Numbers of every length, in lines of every length. */
static void work(struct program *program, unsigned function)
{
    if (below(program, 5) == 0) {
        buffer_format(&program->text,
                      below(program, 2) ? "jcnd=%u/9 +3 *\n* *\n" : "jump=%u 0x1f 4\n* *\n",
                      1 + below(program, 9));
    }
    add_position(program);
    for (unsigned event = 0, count = 1 + below(program, 1 + below(program, EVENTS)); event < count;
         event++) {
        uint64_t cost = 1 + below(program, 9);
        for (unsigned digits = below(program, 3) ? 0 : below(program, 12); digits; digits--)
            cost = cost * 10 + below(program, 10);
        buffer_format(&program->text, " %" PRIu64, cost);
        program->self[function][event] += cost;
        program->clock[event] += cost;
    }
    buffer_add_byte(&program->text, '\n');
}

static void execute(struct program *program, unsigned function, unsigned depth, uint64_t *spent)
{
    bool nested = program->active[function]++;
    memcpy(spent, program->clock, sizeof program->clock);
    name_function(program, "fn", function, nested);
    for (unsigned lines = 1 + below(program, 6); lines; lines--)
        work(program, function);
    for (unsigned calls = depth < DEPTH_MAX ? below(program, 3) + !depth : 0; calls; calls--) {
        unsigned callee = below(program, FUNCTIONS);
        uint64_t cost[EVENTS];
        execute(program, callee, depth + 1, cost);
        program->calls[callee]++;
        name_function(program, "fn", function, nested);
        name_function(program, "cfn", callee, program->active[callee]);
        buffer_format(&program->text, "calls=1 1 1\n%u 5", 1 + below(program, 9));
        for (size_t event = 0; event < EVENTS; event++)
            buffer_format(&program->text, " %" PRIu64, cost[event]);
        buffer_add_byte(&program->text, '\n');
    }
    program->active[function]--;
    for (size_t event = 0; event < EVENTS; event++) {
        spent[event] = program->clock[event] - spent[event];
        program->inclusive[function][event] += nested ? 0 : spent[event];
    }
}

static char *run_program(struct program *program)
{
    uint64_t spent[EVENTS];
    buffer_add_text(&program->text, "positions: instr line\nevents: a b c d e f g h i j\nfl=p.c\n");
    execute(program, 0, 0, spent);
    return buffer_take(&program->text);
}

static bool try_text(struct profile *profile, const char *text, struct error *error)
{
    int fd = memfd_create("profile", 0);
    assert_int_equal(write(fd, text, strlen(text)), strlen(text));
    autofree char *path = xformat("/proc/self/fd/%d", fd);
    bool read = profile_read(profile, &(struct profile_file){.path = path}, 1, NULL, error);
    close(fd);
    return read;
}

static void read_text(struct profile *profile, const char *text)
{
    struct error error;
    if (!try_text(profile, text, &error))
        fail_msg("%s", error.message);
}

static char *written(const struct profile *profile)
{
    char *text;
    size_t length;
    FILE *stream = open_memstream(&text, &length);
    profile_write(profile, &(struct write_options){0}, stream);
    fclose(stream);
    return text;
}

static void check_node(const struct program *program, const struct node *node)
{
    int function = node->name[1] - '0';
    assert_memory_equal(node->self, program->self[function], sizeof program->clock);
    assert_int_equal(node->calls, program->calls[function]);
    for (size_t event = 0; event < EVENTS; event++)
        assert_in_range(node->inclusive[event], program->inclusive[function][event],
                        node->bounded ? program->clock[event]
                                      : program->inclusive[function][event]);
}

static void check_costs(const struct program *program, const char *text, enum detail detail)
{
    autoprofile struct profile profile = profile_new(detail, false);
    autograph struct graph graph = {0};
    read_text(&profile, text);
    assert_true(graph_build(&graph, &profile, FOLD_FUNCTIONS, &(struct error){0}));
    uint64_t sum[EVENTS] = {0};
    vec_each(node, &graph.nodes) {
        check_node(program, node);
        assert_false(node->bounded && profile.has_levels);
        cost_add(graph.events, sum, node->self);
    }
    assert_memory_equal(sum, program->clock, sizeof sum);
    assert_memory_equal(sum, profile.totals, sizeof sum);
}

static void costs_are_the_true_ones_at_every_detail(void **state)
{
    (void)state;
    for (unsigned seed = 1; seed <= 2 * SEEDS; seed++) {
        struct program program = {.seed = seed, .levels = seed % 2};
        autofree char *text = run_program(&program);
        for (enum detail detail = DETAIL_FUNCTIONS; detail <= DETAIL_ALL; detail++)
            check_costs(&program, text, detail);
    }
}

static void write_then_read_is_the_identity(void **state)
{
    (void)state;
    for (unsigned seed = 1; seed <= SEEDS; seed++) {
        struct program program = {.seed = seed, .levels = true};
        autofree char *text = run_program(&program);
        autoprofile struct profile first = profile_new(DETAIL_ALL, true);
        autoprofile struct profile second = profile_new(DETAIL_ALL, true);
        read_text(&first, text);
        autofree char *once = written(&first);
        read_text(&second, once);
        autofree char *twice = written(&second);
        assert_string_equal(once, twice);
        assert_int_equal(second.places.count, first.places.count);
        assert_int_equal(second.sites.count, first.sites.count);
        assert_int_equal(second.jumps.count, first.jumps.count);
        check_costs(&program, once, DETAIL_FUNCTIONS);
    }
}

static void merging_is_order_free(void **state)
{
    (void)state;
    for (unsigned seed = 1; seed <= SEEDS; seed++) {
        autostrings strings texts = {0};
        autoprofile struct profile forwards = profile_new(DETAIL_ALL, true);
        autoprofile struct profile backwards = profile_new(DETAIL_ALL, true);
        for (unsigned i = 0; i < 3; i++) {
            strings_take(&texts,
                         run_program(&(struct program){.seed = seed * 3 + i, .levels = true}));
            read_text(&forwards, texts.items[i]);
        }
        for (size_t i = texts.count; i--;) {
            struct profile one = profile_new(DETAIL_ALL, true);
            read_text(&one, texts.items[i]);
            assert_true(profile_add(&backwards, &one, &(struct error){0}));
        }
        autofree char *left = written(&forwards);
        autofree char *right = written(&backwards);
        assert_string_equal(left, right);
    }
}

/* Without lines, a vector loop reads most of a file. It must accept and refuse as the other does.
 */
static void damage_is_read_alike_at_every_detail(void **state)
{
    (void)state;
    static const char *const lines[] = {"+3 * 10 0 7",
                                        "0x4a1f -12 123456 1",
                                        "* 5 12345678 99999999",
                                        "jcnd=3/80 0xd4 +1",
                                        "jump=5 -2 *",
                                        "7 7 ",
                                        "1 2 3\r"};
    static const char damage[] = " \n\r\t+-*/=.x0f9g\x80";
    size_t refused = 0, cases = SEEDS * 100UL;
    for (struct program dice = {.seed = 1}; cases--;) {
        autobuffer struct buffer text = {0};
        buffer_add_text(&text, "positions: instr line\nevents: A B C\nfn=f\n1 1 1\n");
        size_t head = text.length;
        for (int i = 0; i < 8; i++)
            buffer_format(&text, "%s\n", lines[below(&dice, COUNT_OF(lines))]);
        size_t at = head + below(&dice, text.length - head), end = at + (below(&dice, 9) ? 1 : 21);
        for (char byte = damage[below(&dice, sizeof damage - 1)]; at < end && at < text.length;
             at++)
            text.data[at] = byte;
        autoprofile struct profile quick = profile_new(DETAIL_FUNCTIONS, false);
        autoprofile struct profile full = profile_new(DETAIL_LINES, false);
        struct error quick_error = {0}, full_error = {0};
        bool read = try_text(&full, text.data, &full_error);
        assert_int_equal(try_text(&quick, text.data, &quick_error), read);
        assert_string_equal(quick_error.message, full_error.message);
        if (read)
            assert_memory_equal(quick.totals, full.totals, 3 * sizeof *full.totals);
        refused += !read;
    }
    assert_in_range(refused, SEEDS * 20, SEEDS * 80);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(costs_are_the_true_ones_at_every_detail),
        cmocka_unit_test(write_then_read_is_the_identity),
        cmocka_unit_test(merging_is_order_free),
        cmocka_unit_test(damage_is_read_alike_at_every_detail),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
