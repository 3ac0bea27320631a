#pragma once

namespace perfscope::test {

/// Runs the test cases that the command line selects. Returns the program's exit status.
int runTests(int argc, char** argv);

} // namespace perfscope::test
