// The benchmark's helper: generates traces, and times the window's widgets.
#include "tests/bench/generator.h"
#include "tests/bench/interaction.h"

#include <QApplication>

#include <cstdio>
#include <map>
#include <span>

namespace perfscope::test {
namespace {

/// KIND OUT PROGRAM, then any of the shape's counts as --NAME=COUNT.
void generateFrom(std::span<char*> words) {
    std::map<std::string, std::uint32_t> counts;
    for (const std::string word : words.subspan(3)) {
        const std::size_t equals = word.find('=');
        counts[word.substr(2, equals - 2)] =
            static_cast<std::uint32_t>(std::stoul(word.substr(equals + 1)));
    }
    TraceShape shape{words[0], words[2]};
    const auto take = [&](const char* name, auto& count) {
        count = counts.contains(name) ? counts[name] : count;
    };
    take("samples", shape.samples);
    take("stacks", shape.stacks);
    take("threads", shape.threads);
    take("processes", shape.processes);
    take("mappings", shape.mappings);
    take("cpus", shape.cpus);
    generateTrace(shape, words[1]);
}

} // namespace
} // namespace perfscope::test

int main(int argc, char** argv) try {
    using namespace perfscope::test;
    const std::string action = argc > 2 ? argv[1] : "";
    if (action == "generate" && argc > 4) {
        generateFrom({argv + 2, argv + argc});
        return 0;
    }
    const std::map<std::string, decltype(&timeFrames)> timings{
        {"frames", timeFrames}, {"queries", timeQueries}, {"memory", timeMemoryCharts}};
    qputenv("QT_QPA_PLATFORM", "offscreen");
    const QApplication application(argc, argv);
    timings.at(action)(argv[2]);
    return 0;
} catch (const std::exception& error) {
    std::fprintf(stderr, "%s\nThis program is run by tests/bench/run.\n", error.what());
    return 1;
}
