#include "core/symbols/kernel/kernel_symbols.h"

#include "core/base/text.h"
#include "core/symbols/elf/elf_symbols.h"
#include "core/symbols/files/this_machine.h"

#include <fmt/format.h>

#include <algorithm>
#include <fstream>
#include <sstream>

namespace perfscope {
namespace {

/// "/lib/modules/6.1/snd-pcm.ko.xz" and "[snd_pcm]" are both "snd_pcm" to the kernel.
std::string moduleName(std::string_view path) {
    std::string name(baseName(path));
    name.resize(std::min(name.find(".ko"), name.size()));
    std::erase_if(name, [](char letter) { return letter == '[' || letter == ']'; });
    std::ranges::replace(name, '-', '_');
    return name;
}

/// A kernel that hid its addresses from the recorder gives 0 for the reference.
bool hasReference(const Binary& kernel) {
    return kernel.referenceAddress != 0 && !kernel.referenceSymbol.empty();
}

std::optional<std::uint64_t> shiftTo(const SymbolTable& table, const Binary& kernel) {
    const auto address =
        hasReference(kernel) ? table.addressOf(kernel.referenceSymbol) : std::nullopt;
    return address ? std::optional(*address - kernel.referenceAddress) : std::nullopt;
}

/// A list has no build id, but the running kernel's and those in perf's cache are known by one.
BuildId buildIdOfList(const std::filesystem::path& path) {
    constexpr std::size_t kIdDigits = 40;
    std::error_code ignored;
    const std::filesystem::path real = std::filesystem::canonical(path, ignored);
    if (real == "/proc/kallsyms") {
        return runningKernelBuildId();
    }
    const BuildId folder = real.parent_path().filename();
    const bool isCached = real.parent_path().parent_path().filename() == "[kernel.kallsyms]";
    return isCached && folder.size() == kIdDigits ? folder : "";
}

} // namespace

KernelSymbols::KernelSymbols(const FileFinder& finder, Binary kernel)
    : finder_(finder), kernel_(std::move(kernel)) {}

BinarySymbols KernelSymbols::List::ofKernel() const {
    return {
        .table = symbols ? std::shared_ptr<const SymbolTable>(symbols, &symbols->kernel) : nullptr,
        .layout = Layout::shifted(shift),
        .status = status,
        .explanation = explanation};
}

KernelSymbols::List KernelSymbols::parse(std::string_view text, const std::string& name,
                                         SymbolStatus status) const {
    const auto symbols = std::make_shared<const Kallsyms>(parseKallsyms(text));
    if (symbols->empty()) {
        return {.explanation = symbols->hasHiddenAddresses
                                   ? name +
                                         " has only zeros for addresses. Read it as root, or "
                                         "lower kernel.kptr_restrict and perf_event_paranoid."
                                   : name + " has no lines of the form ADDRESS TYPE NAME."};
    }
    const std::uint64_t shift = shiftTo(symbols->kernel, kernel_).value_or(0);
    return {symbols, shift, status,
            fmt::format("Kernel symbol list {}{}.", name, shift == 0 ? "" : ", relocated")};
}

const KernelSymbols::List& KernelSymbols::supplied() const {
    return supplied_.get([&] {
        const std::vector<Place> located = finder_.places().located(kernel_);
        const bool isLocated = !located.empty() && !ElfFile::from(FileBytes::open(located[0].path));
        const auto& path = isLocated ? located[0].path : finder_.places().options().kallsyms;
        if (path.empty()) {
            return List{};
        }
        if (const BuildId id = buildIdOfList(path);
            !id.empty() && !kernel_.buildId.empty() && !isSameBuild(kernel_.buildId, id)) {
            return List{
                .status = SymbolStatus::Mismatched,
                .explanation = fmt::format(
                    "{} is of another kernel: its build id is {}, and the recorded one is {}.",
                    path.string(), id, kernel_.buildId)};
        }
        // The user's own choice may be a pipe, as in --kallsyms <(ssh host cat /proc/kallsyms).
        std::ostringstream text;
        text << std::ifstream(path, std::ios::binary).rdbuf();
        return parse(text.view(), path, SymbolStatus::Unverified);
    });
}

const KernelSymbols::List& KernelSymbols::saved() const {
    return saved_.get([&] {
        const auto file = FileBytes::open(finder_.places().ofSavedKernelFile("kallsyms"));
        return file ? parse(asText(file->bytes()), file->name(), SymbolStatus::Verified) : List{};
    });
}

const std::shared_ptr<ElfFile>& KernelSymbols::memory() const {
    return memory_.get([&] {
        return ElfFile::from(FileBytes::open(finder_.places().ofSavedKernelFile("kcore")));
    });
}

const KernelSymbols::List& KernelSymbols::cached() const {
    return cached_.get([&] {
        // The copy may be from another boot, so it is of no use without the means to relocate it.
        if (kernel_.buildId.empty() || !hasReference(kernel_)) {
            return List{};
        }
        List list;
        const auto read = [&](const std::shared_ptr<FileBytes>& file) {
            if (file && !list.symbols) {
                list = parse(asText(file->bytes()), file->name(), SymbolStatus::Verified);
            }
        };
        for (const Place& place : finder_.places().ofCachedKallsyms(kernel_.buildId)) {
            read(FileBytes::open(place.path));
        }
        if (!list.symbols && !isSameBuild(kernel_.buildId, runningKernelBuildId())) {
            std::ranges::for_each(finder_.bundled(kernel_.buildId), read);
        }
        return list.symbols && shiftTo(list.symbols->kernel, kernel_) ? list : List{};
    });
}

const KernelSymbols::List& KernelSymbols::running() const {
    return running_.get([&] {
        const bool hasId = !kernel_.buildId.empty();
        List another{.status = SymbolStatus::Mismatched,
                     .explanation =
                         "The running kernel is not the recorded one. Give its "
                         "symbols with --kallsyms or --vmlinux."};
        if (hasId ? !isSameBuild(kernel_.buildId, runningKernelBuildId())
                  : !namesRunningKernel(finder_.host())) {
            return another;
        }
        if (!hasReference(kernel_)) {
            return List{.explanation =
                            "The recording does not say where the kernel was loaded. "
                            "If it has not been restarted since, use --kallsyms "
                            "/proc/kallsyms."};
        }
        const std::string path = "/proc/kallsyms";
        const List list = parse(readRegularFile(path).value_or(""), path,
                                hasId ? SymbolStatus::Verified : SymbolStatus::Unverified);
        // Without an id, the same release at another address may be another build.
        const bool fits =
            !list.symbols || (shiftTo(list.symbols->kernel, kernel_) && (hasId || list.shift == 0));
        return fits ? list : another;
    });
}

BinarySymbols KernelSymbols::ofKernel(const FindFiles& findFiles) const {
    if (supplied().symbols) {
        return supplied().ofKernel();
    }
    if (!finder_.places().options().vmlinux.empty() || !finder_.places().located(kernel_).empty()) {
        // A file that the user chose and that does not fit is reported, not passed over.
        return supplied().explanation.empty() ? readElfSymbols(findFiles()) : supplied().ofKernel();
    }
    if (!supplied().explanation.empty()) {
        return supplied().ofKernel();
    }
    if (saved().symbols) {
        return saved().ofKernel();
    }
    if (cached().symbols) {
        return cached().ofKernel();
    }
    if (!running().symbols && hasReference(kernel_) && findFiles().debug) {
        return readElfSymbols(findFiles());
    }
    return running().ofKernel();
}

BinarySymbols KernelSymbols::ofModule(const RecordedBinary& module,
                                      const FindFiles& findFiles) const {
    const std::string name = moduleName(module.path);
    const auto from = [&](const List& list, bool mayHaveMoved,
                          SymbolStatus status) -> BinarySymbols {
        constexpr Address kPageSize = 4096;
        if (!list.symbols || !list.symbols->modules.contains(name)) {
            return {};
        }
        const KernelModuleSymbols& symbols = list.symbols->modules.find(name)->second;
        const Address first = symbols.firstCode.value_or(0);
        const auto home = std::ranges::find_if(module.code, [&](const Mapping& mapping) {
            return list.shift == 0 && mapping.start <= first && first < mapping.end;
        });
        if (home == module.code.end() && !mayHaveMoved) {
            return {};
        }
        const bool isInPlace = home != module.code.end() && status != SymbolStatus::Verified;
        return {{list.symbols, &symbols.table},
                Layout::shifted(isInPlace ? home->start - home->offset : first - first % kPageSize),
                status,
                list.explanation};
    };
    if (BinarySymbols found = from(supplied(), true, SymbolStatus::Unverified); found.table) {
        return found;
    }
    if (BinarySymbols found = from(saved(), false, SymbolStatus::Unverified); found.table) {
        return found;
    }
    const BuildId loadedId = runningModuleBuildId(name);
    if (!module.buildId.empty() && isSameBuild(module.buildId, loadedId)) {
        if (BinarySymbols found = from(running(), true, SymbolStatus::Verified); found.table) {
            return found;
        }
    }
    // A list cannot prove which build of a module it shows, so the module must lie where it did.
    BinarySymbols found = readElfSymbols(findFiles());
    if (BinarySymbols listed; !found.table) {
        listed = from(cached(), false, SymbolStatus::Unverified);
        if (!listed.table && module.buildId.empty()) {
            listed = from(running(), false, SymbolStatus::Unverified);
        }
        return listed.table ? listed : found;
    }
    return found;
}

Layout vmlinuxLayout(const Binary& kernel, ElfFile& vmlinux) {
    SymbolTable table;
    addElfSymbols(table, vmlinux, ".symtab", nullptr);
    return Layout::shifted(shiftTo(table, kernel).value_or(0));
}

} // namespace perfscope
