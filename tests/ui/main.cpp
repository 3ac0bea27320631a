#include "tests/support/catch_runner.h"

#include <QApplication>

int main(int argc, char** argv) {
    const QApplication application(argc, argv);
    return perfscope::test::runTests(argc, argv);
}
