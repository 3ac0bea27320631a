#include "tests/support/catch_runner.h"

#if __has_include(<catch2/catch_session.hpp>)
#include <catch2/catch_session.hpp>
#else
#define CATCH_CONFIG_RUNNER
#include <catch2/catch.hpp>
#endif

namespace perfscope::test {

int runTests(int argc, char** argv) {
    return Catch::Session().run(argc, argv);
}

} // namespace perfscope::test
