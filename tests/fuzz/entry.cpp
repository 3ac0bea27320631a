// libFuzzer's entry points. It ignores options with two dashes, which leaves those to us:
// --target=NAME picks the target, --seeds=DIR writes its seeds, and --list names them all.
#include "tests/fuzz/targets.h"

#include <cstdio>
#include <filesystem>
#include <fstream>
#include <span>

namespace perfscope::test {
namespace {

const FuzzTarget* chosenTarget = nullptr;

void writeSeeds(const std::filesystem::path& folder) {
    std::size_t number = 0;
    for (const std::string& seed :
         chosenTarget->seeds ? chosenTarget->seeds() : std::vector<std::string>()) {
        std::ofstream(folder / ("seed-" + std::to_string(number++)), std::ios::binary) << seed;
    }
}

void takeOption(const std::string& option) {
    for (const FuzzTarget& target : Registration<FuzzTarget>::all()) {
        chosenTarget = option == "--target=" + target.name ? &target : chosenTarget;
        if (option == "--list") {
            std::puts(target.name.c_str());
        }
    }
    if (option.starts_with("--seeds=") && chosenTarget != nullptr) {
        writeSeeds(option.substr(option.find('=') + 1));
    }
    if (option == "--list") {
        std::exit(0);
    }
}

} // namespace

extern "C" int LLVMFuzzerInitialize(int* argc, char*** argv) {
    for (const char* option : std::span(*argv, static_cast<std::size_t>(*argc))) {
        takeOption(option);
    }
    if (chosenTarget == nullptr) {
        std::fputs("Give --target=NAME; --list prints the names.\n", stderr);
        std::exit(2);
    }
    return 0;
}

extern "C" int LLVMFuzzerTestOneInput(const std::byte* data, std::size_t size) {
    try {
        chosenTarget->run({data, size});
    } catch (const Error& refusal) {
        insist(*refusal.what() != '\0');
    }
    return 0;
}

} // namespace perfscope::test
