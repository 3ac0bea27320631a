#include "core/base/text.h"
#include "tests/ui/support/shop_trace.h"
#include "tests/ui/support/window_fixture.h"
#include "ui/models/session_model.h"
#include "ui/models/settings.h"
#include "ui/models/window/command_line.h"
#include "ui/models/window/filter_completion.h"

#include <QCoreApplication>
#include <QEventLoop>

namespace perfscope::test {
namespace {

class RefreshCounter : public SessionModel {
public:
    using SessionModel::SessionModel;
    std::vector<NameDepth> refreshedAt;

private:
    void refresh() override { refreshedAt.push_back(session().profile().names->depth); }
};

struct ShopSession {
    ShopSession() {
        shopTrace().save(path);
        session.open({.path = path});
    }
    ShopSession(const ShopSession&) = delete;
    ShopSession& operator=(const ShopSession&) = delete;
    ~ShopSession() {
        session.close();
        waitForBackgroundJobs();
    }

    TemporaryFolder folder;
    std::filesystem::path path = folder / "perf.data";
    Session session;
};

std::vector<std::string> suggested(const Profile& profile, std::string_view typed) {
    const FilterCompletion completion = completeFilter(profile, typed);
    std::vector<std::string> lines;
    lines.reserve(completion.choices.size());
    for (const auto& choice : completion.choices) {
        lines.push_back(std::string(typed.substr(0, completion.start)) + choice.text);
    }
    return lines;
}

} // namespace

TEST_CASE_METHOD(ShopSession, "A trace arrives unnamed, then with symbols, then lines", "[shell]") {
    RefreshCounter timeline(session, Change::Filter);
    RefreshCounter flame(session, Change::Names);
    RefreshCounter hidden(session, Change::Names);
    std::vector<NameDepth> published;
    session.onChange(Change::Trace | Change::Names, &timeline,
                     [&] { published.push_back(session.profile().names->depth); });
    timeline.setActive(true);
    flame.setActive(true);
    waitUntilSettled(session);
    CHECK(published == std::vector{NameDepth::None, NameDepth::Symbols, NameDepth::Lines});
    CHECK(timeline.refreshedAt.size() == 1);
    CHECK(flame.refreshedAt == std::vector{NameDepth::Symbols, NameDepth::Lines});
    CHECK(hidden.refreshedAt.empty());

    hidden.setActive(true);
    waitUntilSettled(session);
    CHECK(hidden.refreshedAt == std::vector{NameDepth::Lines});
}

TEST_CASE_METHOD(ShopSession, "The history holds selections and stack changes", "[shell]") {
    waitUntilSettled(session);
    session.addFilter("cpu == 0");
    session.addTransform({.name = "main"});
    session.addFilter("tid == 101");
    CHECK(session.scope().samples({}).size() == 250);
    session.goBack();
    CHECK(session.scope().samples({}).size() == 500);
    std::vector<RowIndex> scratch;
    const RowSet first = session.scope().samples({});
    CHECK(first.slice(0, 1, scratch).data() ==
          session.scope().samples({}).slice(0, 1, scratch).data());
    CHECK(scratch.empty());
    session.goBack();
    CHECK(session.shape().transforms.empty());
    session.goForward();
    CHECK(session.shape().transforms.size() == 1);
    session.setFilter("nonsense ==");
    CHECK(session.selection().filter == "cpu == 0");
    CHECK(session.canGoForward());
    session.setRange(TimeRange{0, kShopStart + 1});
    CHECK_FALSE(session.canGoForward());
}

TEST_CASE_METHOD(ShopSession, "Opening and cancelling in mid-load leave the last trace",
                 "[shell]") {
    shopTrace(50).save(folder / "small.data");
    for (int round = 0; round < 30; ++round) {
        session.open({.path = path});
        for (int turn = 0; turn < round % 5 && session.isLoading(); ++turn) {
            QCoreApplication::processEvents(QEventLoop::WaitForMoreEvents);
        }
        if (round % 3 == 0) {
            session.cancelLoading();
            CHECK_FALSE(session.isLoading());
        }
    }
    session.open({.path = folder / "small.data"});
    waitUntilSettled(session);
    CHECK(session.trace().samples.size() == 60);
}

TEST_CASE_METHOD(ShopSession, "Renaming keeps the trace, and a bad file the old names", "[shell]") {
    waitUntilSettled(session);
    const Profile before = session.profile();
    session.setSymbolOptions({.kallsyms = folder / "absent"});
    waitUntilSettled(session);
    CHECK(session.profile().names == before.names);
    CHECK(session.source()->options().symbols == SymbolOptions());

    session.setSymbolOptions({.symfs = folder.path()});
    waitUntilSettled(session);
    CHECK(session.profile().trace == before.trace);
    CHECK(session.profile().names != before.names);
    CHECK(session.profile().names->depth == NameDepth::Lines);
    CHECK(session.source()->options().symbols.symfs == folder.path());
}

TEST_CASE_METHOD(ShopSession, "A baseline's event is found by its name", "[shell]") {
    TraceWriter other;
    other.addEvent({.name = "task-clock", .config = 1});
    other.sample({.at = {.event = other.addEvent()}});
    other.save(folder / "old.data");
    session.openBaseline(folder / "old.data");
    waitUntilSettled(session);
    CHECK(session.baseline()->selection.event == EventId{1});
    session.setSelection({.event = EventId{1}});
    CHECK_FALSE(session.baseline()->selection.event);
    session.setBaselineRange({1, 2});
    CHECK(session.baseline()->profile.trace == session.profile().trace);
    CHECK(session.baseline()->selection.range == TimeRange{1, 2});
}

TEST_CASE_METHOD(ShopSession, "The copied command selects the same samples", "[shell]") {
    waitUntilSettled(session);
    session.setSelection({EventId{0}, TimeRange{kShopStart, kShopStart + 40 * kShopStep},
                          R"x(comm == "baker" || comm == "it's $(exit)")x"});
    session.addTransform({.name = "main"});
    TableCommand command = windowCommand(session, "");
    const std::string line = commandLine(session, command);
    CHECK(command.omitted.empty());

    const ProgramResult words = runProgram({"sh", "-c", "printf '%s\\t' " + line});
    std::vector<std::string> arguments = splitTable(words.out + "--fields=tid\n").front();
    arguments.front() = "samples";
    CHECK(std::erase(arguments, "--focus") + std::erase(arguments, "main") == 2);
    CHECK(splitTable(runPerfscope(arguments).out).size() == 1 + 10);
}

TEST_CASE("A quoted word reaches a command unchanged", "[shell]") {
    const std::string word =
        GENERATE("", "a b", "it's", "$HOME `id` \\ ! *", "~", "a\nb\x1b[0m", "é");
    CHECK(runProgram({"bash", "-c", "printf %s " + shellQuoted(word)}).out == word);
    CHECK(shellQuoted(word).find_first_of("\n\x1b") == std::string::npos);
}

TEST_CASE("Filters are completed with fields, operators and values", "[shell]") {
    using Lines = std::vector<std::string>;
    const Profile profile = shopTrace().load();
    CHECK(suggested(profile, "cpu == 1 && !(com") == Lines{"cpu == 1 && !(comm "});
    CHECK(suggested(profile, "comm ") == Lines{"comm == ", "comm != ", "comm ~ "});
    CHECK(suggested(profile, "comm == ") == Lines{"comm == \"owner\"", "comm == \"baker\""});
    CHECK(suggested(profile, "comm != \"é && x\" || comm == \"AK") ==
          Lines{"comm != \"é && x\" || comm == \"baker\""});
    CHECK(suggested(profile, "comm == \"baker\"").empty());
    CHECK(suggested(profile, "cpu == 1").empty());
}

TEST_CASE("Symbol files are remembered only for the recording that they go with", "[shell]") {
    const TemporaryFolder folder;
    const auto trace = folder.write("perf.data", "one");
    const SymbolOptions symbols{.symfs = folder.path(), .kallsyms = folder.write("kallsyms", "")};
    attachSettings(QString::fromStdString(folder / "settings.ini"));
    rememberTrace(trace, symbols);
    attachSettings(QString::fromStdString(folder / "settings.ini"));
    CHECK(rememberedSymbols(trace) == symbols);
    CHECK(rememberedSymbols(folder / "other.data") == SymbolOptions());
    last_write_time(trace, last_write_time(trace) + std::chrono::seconds(5));
    CHECK(rememberedSymbols(trace) == SymbolOptions{.symfs = folder.path()});
    attachSettings({});
}

TEST_CASE("Settings of a later format are left alone", "[shell]") {
    const TemporaryFolder folder;
    const std::string later = "[General]\nformat=2\nkey=theirs\n";
    attachSettings(QString::fromStdString(folder.write("settings.ini", later)));
    CHECK_FALSE(remembered("key").isValid());
    remember("key", "ours");
    attachSettings({});
    CHECK(readFile(folder / "settings.ini") == later);
}

} // namespace perfscope::test
