// Runs every test against the installed library. Expected values come from closed forms.
#include <pthread.h>
#include <stdio.h>

#include "check.h"

void test_abi1(void), test_control(void), test_engine(void), test_game(void), test_guards(void), test_hulls(void),
    test_joints(void), test_levels(void), test_math(void), test_net(void), test_parts(void), test_replay(void),
    test_saving(void), test_shapes(void), test_spawning(void), test_walker(void), test_world(void);

static int checks, failures;

void check(int holds, const char *text, const char *file, int line) {
    checks++;
    if (holds) return;
    failures++;
    fprintf(stderr, "%s:%d: not so: %s\n  the last error was: %s\n", file, line, text, bs_last_error());
}

static void *run_all(void *unused) {
    OK(bs_self_test());
    test_guards();
    test_abi1();
    test_math();
    test_parts();
    test_world();
    test_shapes();
    test_hulls();
    test_levels();
    test_joints();
    test_control();
    test_walker();
    test_game();
    test_net();
    test_replay();
    test_saving();
    test_spawning();
    test_engine();
    return NULL;
}

// The stack is the least that the manual asks for.
int main(void) {
    pthread_attr_t small_stack;
    pthread_t thread;
    CHECK(!pthread_attr_init(&small_stack) && !pthread_attr_setstacksize(&small_stack, 512 * 1024));
    CHECK(!pthread_create(&thread, &small_stack, run_all, NULL) && !pthread_join(thread, NULL));
    printf("%d of %d checks failed\n", failures, checks);
    return failures != 0;
}
