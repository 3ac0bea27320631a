#include "core/symbols/files/this_machine.h"

#include "core/symbols/elf/elf_file.h"
#include "core/symbols/text_lines.h"

#include <absl/strings/numbers.h>
#include <fmt/format.h>
#include <link.h>
#include <sys/auxv.h>
#include <sys/utsname.h>

#include <cstdlib>

namespace perfscope {
namespace {

BuildId buildIdInNotesFile(const std::filesystem::path& path) {
    const std::string notes = readRegularFile(path).value_or("");
    return buildIdInNotes(std::as_bytes(std::span(notes)), ByteOrder::native);
}

utsname ownSystem() {
    utsname system{};
    uname(&system);
    return system;
}

} // namespace

BuildId runningKernelBuildId() {
    return buildIdInNotesFile("/sys/kernel/notes");
}

BuildId runningModuleBuildId(std::string_view module) {
    return buildIdInNotesFile(fmt::format("/sys/module/{}/notes/.note.gnu.build-id", module));
}

bool mayBeThisHost(const HostFacts& host) {
    return host.hostName.empty() || host.hostName == ownSystem().nodename;
}

bool namesRunningKernel(const HostFacts& host) {
    const utsname system = ownSystem();
    return host.hostName == system.nodename && host.kernelRelease == system.release;
}

std::set<std::int32_t> livePids() {
    std::set<std::int32_t> pids;
    std::error_code absent;
    for (const auto& entry : std::filesystem::directory_iterator("/proc", absent)) {
        if (std::int32_t pid = 0; absl::SimpleAtoi(entry.path().filename().native(), &pid)) {
            pids.insert(pid);
        }
    }
    return pids;
}

std::optional<std::int32_t> innerPidOf(std::int32_t pid) {
    std::int32_t inner = pid;
    forEachLine(readRegularFile(fmt::format("/proc/{}/status", pid)).value_or(""),
                [&](std::string_view line) {
                    if (line.starts_with("NSpid:") &&
                        !absl::SimpleAtoi(std::string(line.substr(line.rfind('\t') + 1)), &inner)) {
                        inner = pid;
                    }
                });
    return inner == pid ? std::nullopt : std::optional(inner);
}

std::shared_ptr<FileBytes> ownVdso() {
    // NOLINTNEXTLINE(performance-no-int-to-ptr): the kernel passes the address as a number.
    const auto* header = reinterpret_cast<const ElfW(Ehdr)*>(getauxval(AT_SYSINFO_EHDR));
    if (header == nullptr) {
        return nullptr;
    }
    const std::size_t size = header->e_shoff + std::size_t{header->e_shnum} * header->e_shentsize;
    return std::make_shared<FileBytes>(Bytes(reinterpret_cast<const std::byte*>(header), size),
                                       "the running kernel's vDSO");
}

std::string environmentValue(const char* name) {
    const char* value = std::getenv(name);
    return value == nullptr ? "" : value;
}

} // namespace perfscope
