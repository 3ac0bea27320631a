#include "tests/support/named_stacks.h"

#include <absl/strings/str_split.h>
#include <fmt/format.h>

#include <algorithm>
#include <utility>

namespace perfscope::test {
namespace {

constexpr Address kNamedUserCode = 0x1000'0000;
constexpr Address kNamedKernelCode = 0xffff'ffff'8100'0000;
constexpr std::uint64_t kNamedCodeSize = 0x100'0000;
constexpr std::uint64_t kNamedFunctionSize = 0x100;

} // namespace

NamedStacks::NamedStacks() {
    writer_.addEvent();
    writer_.comm({}, "subject");
    writer_.map({}, {.start = kNamedUserCode, .size = kNamedCodeSize, .path = "//anon"});
    writer_.map({.pid = -1, .tid = 0}, {.start = kNamedKernelCode,
                                        .size = kNamedCodeSize,
                                        .path = "[kernel.kallsyms]_text",
                                        .offset = kNamedKernelCode});
}

Address NamedStacks::addressOf(const std::string& function) {
    const Address code = function.starts_with("sys_") ? kNamedKernelCode : kNamedUserCode;
    return addresses_.try_emplace(function, code + (addresses_.size() + 1) * kNamedFunctionSize)
        .first->second;
}

NamedStacks& NamedStacks::add(std::string_view stack, std::uint64_t period, Where at) {
    std::vector<std::string> functions = absl::StrSplit(std::string(stack), ';');
    std::ranges::reverse(functions);
    at.time = at.time != 0 ? at.time : now_;
    now_ = at.time + period;
    SampleSpec sample{.at = at, .period = period};
    Address context = 0;
    for (const std::string& function : functions) {
        const Address address = addressOf(function) + kNamedFunctionSize / 2;
        const Address needed = address >= kNamedKernelCode ? kKernelContext : kUserContext;
        if (!sample.ip) {
            sample.ip = address;
            sample.mode = needed == kKernelContext ? CpuMode::Kernel : CpuMode::User;
        }
        if (std::exchange(context, needed) != needed) {
            sample.callchain.push_back(needed);
        }
        sample.callchain.push_back(address);
    }
    writer_.sample(sample);
    return *this;
}

std::filesystem::path NamedStacks::save() const {
    std::string kallsyms = fmt::format("{:x} T _text\n{:x} T _etext\n", kNamedKernelCode,
                                       kNamedKernelCode + kNamedCodeSize);
    std::string perfMap;
    for (const auto& [name, address] : addresses_) {
        if (address >= kNamedKernelCode) {
            kallsyms += fmt::format("{:x} T {}\n", address, name);
        } else {
            perfMap += fmt::format("{:x} {:x} {}\n", address, kNamedFunctionSize, name);
        }
    }
    folder_.write("kallsyms", kallsyms);
    folder_.write(fmt::format("perf-{}.map", Where().pid), perfMap);
    writer_.save(folder_ / "named.data");
    return folder_ / "named.data";
}

LoadOptions NamedStacks::options() const {
    return {.symbols = {.kallsyms = folder_ / "kallsyms"}};
}

} // namespace perfscope::test
