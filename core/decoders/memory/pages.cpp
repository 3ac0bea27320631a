#include "core/decoders/memory/pages.h"

#include "core/base/parallel.h"

#include <absl/container/flat_hash_map.h>

#include <algorithm>
#include <array>
#include <tuple>

namespace perfscope {
namespace {

constexpr std::size_t kSamplesPerPageTask = 1 << 13;
constexpr ProcessId kNoProcess{UINT32_MAX};

bool isUpperHalf(Address address) {
    return static_cast<std::int64_t>(address) < 0;
}

/// A page under one mapping. Several of these become one page when a heap or a stack grows.
struct MappedPage {
    ProcessId process = kNoProcess;
    Address address = 0;
    MappingId mapping = kNoMapping;
    MappingId symbolMapping = kNoMapping;
};

/// One worker's pages, numbered as they are met.
class PageFinder {
public:
    explicit PageFinder(const Trace& trace) : trace_(trace), spaces_(trace.spaces) {}

    const std::vector<MappedPage>& pages() const { return pages_; }

    std::uint32_t find(SampleIndex sample, Address address) {
        const TaskContext& context = contextOf(sample);
        const Address page = address & ~(kPageBytes - 1);
        Known& known = known_[{context.process, page}];
        if (known.page == kUnknown ||
            !known.holdsFor(known.isKernel ? context.kernel : context.user)) {
            lookUp(context, page, known);
        }
        return known.page;
    }

private:
    static constexpr std::uint32_t kUnknown = UINT32_MAX;

    struct TaskContext {
        TaskId task = kNoTask;
        TimeRange during;
        ProcessId process = kNoProcess;
        SpaceVersion user;
        SpaceVersion kernel;
    };
    struct Known {
        std::uint32_t page = kUnknown;
        std::uint32_t validFrom = 0;
        std::uint32_t validTo = 0;
        bool isKernel = false;

        bool holdsFor(SpaceVersion version) const {
            return validFrom <= version.number && version.number < validTo;
        }
    };

    const TaskContext& contextOf(SampleIndex sample) {
        const TaskId task = trace_.samples.task[sample];
        const Nanoseconds time = std::min(trace_.samples.time[sample], kNoTime - 1);
        TaskContext& context = contexts_[indexOf(task) % contexts_.size()];
        if (context.task != task || !context.during.contains(time)) {
            context = {.task = task, .during = {0, kNoTime}, .user = spaces_.emptyVersion()};
            context.kernel = spaces_.kernelVersionAt(time, &context.during);
            if (task != kNoTask) {
                context.process = trace_.tasks.processOf(task);
                context.user = spaces_.versionAt(context.process, time, &context.during);
            }
        }
        return context;
    }

    void lookUp(const TaskContext& context, Address address, Known& known) {
        MappingLookup found = spaces_.find(context.user, address);
        MappedPage page{context.process, address, found.mapping};
        known.isKernel = false;
        if (found.mapping != kNoMapping) {
            page.symbolMapping = symbolMappingOf(found.mapping, context.user);
        } else if (const MappingLookup kernel = spaces_.find(context.kernel, address);
                   isUpperHalf(address) || isPlaced(kernel.mapping)) {
            found = kernel;
            known.isKernel = true;
            page = {kNoProcess, address, kernel.mapping, kernel.mapping};
        }
        known.validFrom = found.validFrom;
        known.validTo = found.validTo;
        if (known.page == kUnknown || pages_[known.page].mapping != page.mapping) {
            known.page = static_cast<std::uint32_t>(pages_.size());
            pages_.push_back(page);
        }
    }

    /// Where kernel addresses were hidden, the kernel's mapping covers everything.
    bool isPlaced(MappingId mapping) const {
        return mapping != kNoMapping && spaces_.mappings[mapping].start != 0;
    }

    MappingId symbolMappingOf(MappingId id, SpaceVersion version) const {
        const auto isFile = [&](MappingId mapping) {
            return mapping != kNoMapping &&
                   spaces_.binaries[spaces_.mappings[mapping].binary].kind == BinaryKind::File;
        };
        if (isFile(id)) {
            return id;
        }
        const MappingId before = spaces_.find(version, spaces_.mappings[id].start - 1).mapping;
        return isFile(before) ? before : kNoMapping;
    }

    const Trace& trace_;
    const AddressSpaces& spaces_;
    std::array<TaskContext, 1024> contexts_;
    absl::flat_hash_map<std::pair<ProcessId, Address>, Known> known_;
    std::vector<MappedPage> pages_;
};

struct FoundPage {
    MappedPage page;
    std::optional<BinaryId> binary;
    PageId* number = nullptr;

    auto key() const { return std::tie(page.process, page.address, binary); }
};

std::optional<BinaryId> kernelImageOf(const AddressSpaces& spaces) {
    const auto found = std::ranges::find(spaces.binaries, BinaryKind::Kernel, &Binary::kind);
    return found == spaces.binaries.end()
               ? std::nullopt
               : std::optional(static_cast<BinaryId>(found - spaces.binaries.begin()));
}

MemoryPages numberPages(const AddressSpaces& spaces, std::vector<FoundPage> found) {
    std::ranges::sort(found, {}, [](const FoundPage& each) {
        return std::tuple_cat(each.key(), std::tie(each.page.mapping));
    });
    // The kernel's data lies outside the mapping of its code, whose offsets are addresses.
    const auto image = std::ranges::find(spaces.mappings, kernelImageOf(spaces), &Mapping::binary);
    absl::flat_hash_map<std::pair<std::string_view, FileOffset>, PageId> shared;
    MemoryPages pages;
    for (std::size_t index = 0; index < found.size(); ++index) {
        const MappedPage& from = found[index].page;
        if (index > 0 && found[index - 1].key() == found[index].key()) {
            *found[index].number = static_cast<PageId>(pages.size() - 1);
            continue;
        }
        MemoryPage page{.address = from.address,
                        .binary = found[index].binary,
                        .symbolMapping = from.symbolMapping,
                        .sameAs = static_cast<PageId>(pages.size())};
        if (from.process != kNoProcess) {
            page.process = from.process;
        } else {
            page.isKernel = isUpperHalf(from.address) || from.mapping != kNoMapping;
        }
        if (page.isKernel && from.mapping == kNoMapping && image != spaces.mappings.end()) {
            page.symbolMapping = static_cast<MappingId>(image - spaces.mappings.begin());
        }
        if (from.mapping != kNoMapping && spaces.mappings[from.mapping].shared) {
            const std::pair<std::string_view, FileOffset> place{
                spaces.binaries[*page.binary].path,
                spaces.mappings[from.mapping].offsetOf(from.address)};
            page.sameAs = shared.try_emplace(place, page.sameAs).first->second;
        }
        *found[index].number = pages.add(page);
    }
    return pages;
}

} // namespace

MemoryPages findPages(const Trace& trace, const AddressReader& readAddresses,
                      std::span<PageId> pageOfSample, const std::stop_token& stop) {
    std::vector<std::optional<PageFinder>> finders(workerCount());
    std::vector<std::size_t> finderOfBlock(blockCount(pageOfSample.size(), kSamplesPerPageTask));
    parallelBlocks(pageOfSample.size(), kSamplesPerPageTask,
                   [&](std::size_t begin, std::size_t end) {
                       throwIfStopped(stop);
                       finderOfBlock[begin / kSamplesPerPageTask] = workerIndex();
                       std::optional<PageFinder>& finder = finders[workerIndex()];
                       if (!finder) {
                           finder.emplace(trace);
                       }
                       std::vector<Address> addresses(end - begin);
                       readAddresses(static_cast<SampleIndex>(begin), addresses);
                       for (auto sample = static_cast<SampleIndex>(begin); sample < end; ++sample) {
                           const Address address = addresses[sample - begin];
                           pageOfSample[sample] =
                               address == 0 ? kNoPage : PageId{finder->find(sample, address)};
                       }
                   });

    std::vector<std::vector<PageId>> numbers(finders.size());
    std::vector<FoundPage> found;
    for (std::size_t worker = 0; worker < finders.size(); ++worker) {
        numbers[worker].resize(finders[worker] ? finders[worker]->pages().size() : 0);
        for (std::size_t index = 0; index < numbers[worker].size(); ++index) {
            FoundPage page{.page = finders[worker]->pages()[index],
                           .number = &numbers[worker][index]};
            if (page.page.mapping != kNoMapping) {
                page.binary = trace.spaces.mappings[page.page.mapping].binary;
            }
            found.push_back(page);
        }
        finders[worker].reset();
    }
    MemoryPages pages = numberPages(trace.spaces, std::move(found));

    parallelBlocks(pageOfSample.size(), kSamplesPerPageTask,
                   [&](std::size_t begin, std::size_t end) {
                       const std::vector<PageId>& numberOf =
                           numbers[finderOfBlock[begin / kSamplesPerPageTask]];
                       for (PageId& page : pageOfSample.subspan(begin, end - begin)) {
                           page = page == kNoPage ? kNoPage : numberOf[indexOf(page)];
                       }
                   });
    return pages;
}

std::string_view regionName(const Trace& trace, const MemoryPage& page) {
    if (page.isKernel) {
        return "kernel";
    }
    if (!page.binary) {
        return {};
    }
    const std::string& path = trace.spaces.binaries[*page.binary].path;
    if (path == "[heap]") {
        return "heap";
    }
    if (path.starts_with("[stack")) {
        return "stack";
    }
    const bool isAnonymous =
        path.empty() || path.starts_with("//anon") || path.starts_with("/anon_hugepage");
    return isAnonymous ? "anonymous" : std::string_view(path);
}

std::optional<VariablePlace> variableAt(const Profile& profile, const MemoryPage& page,
                                        std::uint64_t offsetInPage) {
    if (page.symbolMapping == kNoMapping || !profile.names->dataSymbolAt) {
        return std::nullopt;
    }
    const Mapping& mapping = profile.trace->spaces.mappings[page.symbolMapping];
    const FileOffset offset = mapping.offsetOf(page.address + offsetInPage);
    const std::optional<DataSymbol> symbol = profile.names->dataSymbolAt(mapping.binary, offset);
    return symbol ? std::optional(VariablePlace{symbol->name, offset - symbol->offset})
                  : std::nullopt;
}

} // namespace perfscope
