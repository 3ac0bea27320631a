#include "ui/views/record/record_dialog.h"

#include "core/decoders/scheduling/schedule.h"
#include "tests/support/named_stacks.h"
#include "tests/ui/support/window_fixture.h"
#include "ui/models/qt_text.h"

#include <QPointer>
#include <QRadioButton>
#include <QTest>
#include <Qt>

namespace perfscope::test {
namespace {

constexpr int kRecordPatience = 60'000;

class ChangedVariable {
public:
    ChangedVariable(const char* name, const QByteArray& value)
        : name_(name), before_(qgetenv(name)) {
        qputenv(name, value);
    }
    ChangedVariable(const ChangedVariable&) = delete;
    ChangedVariable& operator=(const ChangedVariable&) = delete;
    ~ChangedVariable() { qputenv(name_, before_); }

private:
    const char* name_;
    QByteArray before_;
};

/// Puts a script called perf first on the PATH. It keeps its arguments, and `body` has $out, the
/// file to write, and $trace, a finished trace.
class MockPerf {
public:
    explicit MockPerf(const std::string& body) {
        NamedStacks().add("main").writer().save(folder_ / "trace");
        const auto script = folder_.write("perf", R"sh(#!/bin/sh
[ "$1" = version ] && exit
[ "$1" = probe ] && echo "$@" >>"${0%/*}/probes" && exit
trace=${0%/*}/trace
printf '%s\n' "$@" >"${0%/*}/arguments"
while [ "$1" != -o ]; do shift; done
out=$2
)sh" + body);
        permissions(script, std::filesystem::perms::owner_all);
    }

    std::string arguments() const { return readFile(folder_ / "arguments"); }

    std::string probes() const { return readFile(folder_ / "probes"); }

private:
    TemporaryFolder folder_;
    ChangedVariable path_{"PATH", QByteArray(folder_.path().c_str()) + ":" + qgetenv("PATH")};
};

class RecordFixture : public WindowFixture {
public:
    explicit RecordFixture(const QString& command) {
        trigger("Record…");
        dialog_ = &find<RecordDialog>();
        type("recordFolder", fromPath(folder().path()));
        type("recordCommand", command);
    }

    void type(const QString& name, const QString& text) {
        find<QLineEdit>(name).clear();
        QTest::keyClicks(&find<QLineEdit>(name), text);
        settle();
    }
    void choose(const QString& start) {
        for (QRadioButton* button : dialog_->findChildren<QRadioButton*>()) {
            if (button->text().remove(u'&').startsWith(start)) {
                button->click();
                break;
            }
        }
        settle();
    }
    QPushButton& button() { return find<QPushButton>("recordRun"); }
    std::string message() { return find<QLabel>("recordMessage").text().toStdString(); }
    bool isOpen() const { return dialog_ && dialog_->isVisible(); }

    void press() {
        REQUIRE(QTest::qWaitFor([&] { return button().isEnabled(); }, kRecordPatience));
        QTest::mouseClick(&button(), Qt::LeftButton);
    }
    void waitForOutput(const QString& text) {
        const auto* output = dialog_->findChild<QPlainTextEdit*>("recordOutput");
        REQUIRE(
            QTest::qWaitFor([&] { return output->toPlainText().contains(text); }, kRecordPatience));
    }
    void waitForTheEnd() {
        REQUIRE(QTest::qWaitFor([&] { return !isOpen() || button().text() == "&Record"; },
                                kRecordPatience));
        settle();
    }

private:
    /// For perf's cache of binaries.
    TemporaryFolder home_;
    ChangedVariable homeVariable_{"HOME", home_.path().c_str()};
    QPointer<RecordDialog> dialog_;
};

/// The dialog asks the kernel, whatever perf is.
bool kernelAllowsRecording() {
    return inspectMachine({}).access != RecordAccess::None;
}

} // namespace

TEST_CASE("Record runs the line that it shows, spares old traces and opens the new", "[record]") {
    if (!kernelAllowsRecording()) {
        return;
    }
    const MockPerf perf(R"(cat "$trace" >"$out")");
    RecordFixture window("./a 'b; c'");
    std::filesystem::create_symlink("/bin/true", window.folder() / "a");
    window.folder().write("perf.data", "first");
    window.folder().write("perf-2.data.old", "second");
    window.type("recordFile", "perf.data");
    CHECK_THAT(window.message(), ContainsSubstring("never replaces"));
    CHECK_FALSE(window.button().isEnabled());

    window.type("recordFile", "");
    const std::string output = window.folder() / "perf-2.data";
    CHECK(window.find<QPlainTextEdit>("recordLine").toPlainText().toStdString() ==
          "perf record -F 1999 --call-graph fp --sample-cpu -o " + output + " -- ./a 'b; c'");
    window.press();
    window.waitForTheEnd();
    CHECK(perf.arguments() ==
          "record\n-F\n1999\n--call-graph\nfp\n--sample-cpu\n-o\n" + output + "\n--\n./a\nb; c\n");
    CHECK_FALSE(window.isOpen());
    CHECK(window.session().path() == output);
    CHECK(readFile(window.folder() / "perf.data") == "first");
    CHECK(readFile(window.folder() / "perf-2.data.old") == "second");
}

TEST_CASE("The probes of a function are removed however the recording ends", "[record]") {
    if (!inspectMachine({}).isRoot || !inspectMachine({}).canTraceScheduler) {
        return;
    }
    const MockPerf perf(GENERATE(R"(cat "$trace" >"$out")", "exit 1"));
    RecordFixture window("true");
    window.choose("One function");
    CHECK_THAT(window.message(), ContainsSubstring("Type the function"));
    window.type("recordFunction", "main");
    window.press();
    window.waitForTheEnd();
    const std::string group = "perfscope_" + std::to_string(getpid());
    CHECK_THAT(perf.arguments(), ContainsSubstring(group + ":*"));
    const auto probes = splitTable(perf.probes());
    REQUIRE(probes.size() == 2);
    CHECK_THAT(probes[0][0], ContainsSubstring("-a " + group + ":main=main%return"));
    CHECK(probes[1][0] == "probe -q -d " + group + ":*");
}

TEST_CASE("A refusal is explained, and leaves no file", "[record]") {
    if (!kernelAllowsRecording()) {
        return;
    }
    const MockPerf perf("echo 'perf_event_paranoid setting is <b>4' >&2; exit 255");
    RecordFixture window("true");
    window.press();
    window.waitForTheEnd();
    CHECK_THAT(window.message(), ContainsSubstring("The kernel refused"));
    window.waitForOutput("setting is <b>4");
    CHECK(is_empty(window.folder().path()));
    CHECK_FALSE(window.session().hasTrace());
}

TEST_CASE("Without perf, Record says how to get it", "[record]") {
    const ChangedVariable path("PATH", "/absent");
    RecordFixture window("true");
    CHECK_THAT(window.message(), ContainsSubstring("apt install linux-perf"));
    CHECK_FALSE(window.button().isEnabled());
}

TEST_CASE("The presets that need no special hardware record with the real perf", "[record]") {
    if (!canRecord()) {
        return;
    }
    const QString preset = GENERATE("CPU:", "CPU and waits", "Page faults");
    RecordFixture window("sh -c 'sleep 0.05; i=0; while [ $i -lt 20000 ]; do i=$((i+1)); done'");
    window.choose(preset);
    window.press();
    window.waitForTheEnd();
    REQUIRE(window.session().hasTrace());
    const Trace& trace = window.session().trace();
    CHECK_FALSE(trace.notices.hasDamage());
    REQUIRE(trace.samples.size() > 0);
    CHECK(trace.samples.cpu[0] != kNoCpu);
    CHECK((trace.decoded.schedule != nullptr) == (preset == "CPU and waits"));
}

TEST_CASE("A command that fails, or cannot start, keeps the dialog open", "[record]") {
    if (!canRecord()) {
        return;
    }
    RecordFixture window("./absent");
    window.press();
    window.waitForTheEnd();
    CHECK_THAT(window.message(), ContainsSubstring("could not start the command"));
    CHECK(is_empty(window.folder().path()));

    window.type("recordCommand", "sh -c 'exit 3'");
    window.press();
    window.waitForTheEnd();
    CHECK_THAT(window.message(), ContainsSubstring("status 3"));
    CHECK(window.session().hasTrace());
}

TEST_CASE("Kill ends a command that ignores Stop, and the trace is still whole", "[record]") {
    if (!canRecord()) {
        return;
    }
    RecordFixture window(R"(sh -c 'trap "" INT TERM; echo ready; sleep 600')");
    window.press();
    window.waitForOutput("ready");
    window.press();
    CHECK(window.button().text() == "&Kill");
    window.press();
    window.waitForTheEnd();
    REQUIRE(window.session().hasTrace());
    CHECK_FALSE(window.session().trace().notices.hasDamage());
}

TEST_CASE("Stopping the recording of a running process leaves that running", "[record]") {
    if (!kernelAllowsRecording()) {
        return;
    }
    QProcess subject;
    subject.start("sleep", {"86399.25"});
    REQUIRE(subject.waitForStarted());
    const MockPerf perf(R"(trap 'cat "$trace" >"$out"; exit' INT; echo ready; sleep 600)");
    RecordFixture window("");
    window.choose("A running process");
    CHECK_FALSE(window.button().isEnabled());
    window.type("recordSearch", "sleep 86399.25");
    window.press();
    window.waitForOutput("ready");
    QTest::keyClick(&window.button(), Qt::Key_Escape);
    window.waitForTheEnd();

    CHECK_THAT(perf.arguments(), ContainsSubstring("-p\n" + std::to_string(subject.processId())));
    CHECK(window.session().hasTrace());
    CHECK(subject.state() == QProcess::Running);
    subject.kill();
    subject.waitForFinished();
}

} // namespace perfscope::test
