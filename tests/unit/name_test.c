#include "analysis/name.h"
#include "base/memory.h"
#include "base/terminal.h"

#include <setjmp.h>
#include <stdarg.h>
#include <stdint.h>

/* cmocka has a macro of this name too. */
#undef fail
#include <cmocka.h>

static const struct {
    const char *name, *bare, *plain;
} names[] = {
    {"main", "main", "main"},
    {"(below main)", "(below main)", "(below main)"},
    {"memcpy@@GLIBC_2.14", "memcpy", "memcpy"},
    {"(anonymous namespace)::f(int)", "(anonymous namespace)::f", "(anonymous namespace)::f"},
    {"std::pair<int, int> sim::solve<2>(void (*)(int)) const", "sim::solve<2>", "sim::solve"},
    {"V<int>::operator()(int)", "V<int>::operator()", "V::operator()"},
    {"bool operator< <T>(T, T)", "operator< <T>", "operator< "},
    {"operator new(unsigned long)", "operator new", "operator new"},
    {"f(int)::{lambda(char)#1}::operator()(char) const", "f(int)::{lambda(char)#1}::operator()",
     "f(int)::{lambda(char)#1}::operator()"},
    {"label[abi:cxx11](int) [clone .cold]", "label[abi:cxx11]", "label"},
    {"core::fmt::write::h0123456789abcdef", "core::fmt::write", "core::fmt::write"},
    {"<Vec<T> as Drop>::drop", "<Vec<T> as Drop>::drop", "<Vec as Drop>::drop"},
    {"context.(*ctx).Done", "context.(*ctx).Done", "context.(*ctx).Done"},
};

static void names_lose_their_parameters_and_templates(void **state)
{
    (void)state;
    for (size_t i = 0; i < COUNT_OF(names); i++) {
        autofree char *bare = name_bare(names[i].name);
        autofree char *plain = name_plain(names[i].name);
        assert_string_equal(bare, names[i].bare);
        assert_string_equal(plain, names[i].plain);
    }
}

static void shortening_keeps_the_function_itself_longest(void **state)
{
    (void)state;
    const char *name = "outer::map<pair<first_type, second_type> >::insert(long, long)";
    const struct {
        size_t width;
        const char *text;
    } steps[] = {{40, "outer::map<pair<...> >::insert(...)"},
                 {26, "outer::map<>::insert(...)"},
                 {19, "...::map<>::insert"},
                 {12, "...::insert"}};
    for (size_t i = 0; i < COUNT_OF(steps); i++) {
        autofree char *text = name_shorten(name, steps[i].width);
        assert_string_equal(text, steps[i].text);
    }
    autofree char *rust = name_shorten("<alloc::vec::Vec<T> as core::ops::Drop>::drop", 30);
    assert_string_equal(rust, "<Vec<T> as Drop>::drop");
}

static void shortening_never_exceeds_the_width(void **state)
{
    (void)state;
    for (size_t i = 0; i < COUNT_OF(names); i++) {
        for (size_t width = 0; width < 70; width++) {
            autofree char *text = name_shorten(names[i].name, width);
            assert_true(text_width(text) <= width);
        }
    }
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(names_lose_their_parameters_and_templates),
        cmocka_unit_test(shortening_keeps_the_function_itself_longest),
        cmocka_unit_test(shortening_never_exceeds_the_width),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
