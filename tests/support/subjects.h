// Builds and records the small programs of tests/subjects.
#pragma once

#include "tests/support/environment.h"
#include "tests/support/trace_writer.h"

#include <map>

namespace perfscope::test {

bool hasProgram(const std::string& name);
/// Returns its output. Throws, with its messages, unless it succeeds.
std::string mustRun(const std::vector<std::string>& command);

/// Compiles with -O2 -g and then `flags`, and returns `output`.
std::filesystem::path compileSubject(std::string_view source, const std::filesystem::path& output,
                                     const std::vector<std::string>& flags = {},
                                     const std::string& compiler = "gcc");

/// Samples user code, leaves perf's build-id cache alone, and returns what the program printed.
std::string recordSubject(const std::filesystem::path& trace,
                          const std::vector<std::string>& options,
                          const std::vector<std::string>& command);

/// These two ask binutils, so that they owe nothing to the code under test.
Address symbolAddress(const std::filesystem::path& binary, const std::string& name);
std::string buildIdOfFile(const std::filesystem::path& binary);

struct ListedInstruction {
    Address address = 0;
    std::string mnemonic;
    std::string function;
};
/// Those of .text, as objdump lists them.
std::vector<ListedInstruction> instructionsOf(const std::filesystem::path& binary,
                                              const std::string& objdump = "objdump");

/// The number of the line of a subject that holds `text`.
std::uint32_t subjectLine(std::string_view source, std::string_view text);

inline constexpr Address kSubjectBase = 0x555500000000;

/// A trace with one sample at each of these addresses of a position-independent binary.
TraceWriter traceOfAddresses(const std::string& recordedPath, const std::string& buildId,
                             const std::vector<Address>& addresses);

/// How many samples have each value of a field.
std::map<std::string, std::size_t> tallyOf(const Profile& profile, std::string_view field);

/// The report on the binary whose recorded path ends like this.
const BinaryReport& reportOf(const Profile& profile, std::string_view pathEnd);

} // namespace perfscope::test
