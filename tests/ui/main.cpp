#include "tests/support/catch_runner.h"

#include <QApplication>
#include <QLoggingCategory>

int main(int argc, char** argv) {
    // The offscreen platform warns of each thing that it cannot do.
    QLoggingCategory::setFilterRules("default.warning=false");
    const QApplication application(argc, argv);
    return perfscope::test::runTests(argc, argv);
}
