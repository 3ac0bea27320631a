#include "tests/support/catch_runner.h"

int main(int argc, char** argv) {
    return perfscope::test::runTests(argc, argv);
}
