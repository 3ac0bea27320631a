#include "core/symbols/lines/code_places.h"

#include "core/base/parallel.h"
#include "core/symbols/binary_image.h"
#include "core/symbols/lines/unit_reader.h"

#include <algorithm>

namespace perfscope {
namespace {

void readJitPlaces(const JitLog& log, std::span<const FileOffset> offsets, CodePlaces& result) {
    for (std::size_t index = 0; index < offsets.size(); ++index) {
        const JitFunction* function = log.dump.functionAt(offsets[index]);
        if (function == nullptr) {
            continue;
        }
        const auto next = std::ranges::upper_bound(
            function->lines, offsets[index] - function->codeOffset, {}, &JitLine::offset);
        if (next != function->lines.begin()) {
            result.places[index].line = {result.files.add(std::prev(next)->file),
                                         std::prev(next)->line};
        }
    }
}

/// Moves the answers of one unit from the numbering of its reader to that of the result.
void renumber(const WantedUnit& unit, const std::vector<std::uint32_t>& files,
              const std::vector<std::uint32_t>& functions) {
    const auto renumberFile = [&](SourceLine& line) {
        line.file = line.line == 0 ? 0 : files[line.file];
    };
    for (const WantedAddress& wanted : unit.addresses) {
        renumberFile(wanted.place->line);
        for (InlinedCall& call : wanted.place->inlined) {
            call.function = functions[call.function];
            renumberFile(call.callSite);
        }
    }
}

void readDwarfPlaces(const BinaryImage& image, std::span<const WantedAddress> addresses,
                     CodePlaces& result, const std::stop_token& stop) {
    const SplitFiles splitFiles(image);
    std::vector<std::unique_ptr<UnitReader>> readers(workerCount());
    const auto ownReader = [&]() -> UnitReader& {
        std::unique_ptr<UnitReader>& reader = readers[workerIndex()];
        if (!reader) {
            reader = std::make_unique<UnitReader>(*image.files().debug, image.sharedDwarf().get(),
                                                  splitFiles);
        }
        return *reader;
    };
    if (!ownReader().isOpen()) {
        result.problem = "Its DWARF cannot be read.";
        return;
    }
    const std::vector<WantedUnit> units = ownReader().divide(addresses);
    std::vector<std::size_t> workerOfUnit(units.size());
    parallelFor(units.size(), [&](std::size_t index) {
        throwIfStopped(stop);
        ownReader().read(units[index]);
        workerOfUnit[index] = workerIndex();
    });
    for (std::size_t worker = 0; worker < readers.size(); ++worker) {
        if (!readers[worker]) {
            continue;
        }
        result.missingSplitCount += readers[worker]->missingSplitCount();
        const auto files = result.files.addAll(readers[worker]->files());
        const auto functions = result.functions.addAll(readers[worker]->functions());
        for (std::size_t index = 0; index < units.size(); ++index) {
            if (workerOfUnit[index] == worker) {
                renumber(units[index], files, functions);
            }
        }
    }
}

} // namespace

std::uint32_t NumberedTexts::add(std::string_view text) {
    const auto [entry, isNew] = numbers_.try_emplace(std::string(text), texts_.size());
    if (isNew) {
        texts_.emplace_back(text);
    }
    return entry->second;
}

std::vector<std::uint32_t> NumberedTexts::addAll(const NumberedTexts& other) {
    std::vector<std::uint32_t> numbers(other.texts_.size());
    std::ranges::transform(other.texts_, numbers.begin(),
                           [&](const std::string& text) { return add(text); });
    return numbers;
}

CodePlaces readCodePlaces(const BinaryImage& image, std::span<const FileOffset> offsets,
                          const std::stop_token& stop) {
    CodePlaces result{.places = std::vector<CodePlace>(offsets.size())};
    if (image.isJitdump() && image.jitLog().file && !image.jitLog().file->hasChanged()) {
        readJitPlaces(image.jitLog(), offsets, result);
    }
    const BinaryFiles& files = image.files();
    if (!files.debug || !files.debug->hasDwarf() || files.debug->file().hasChanged()) {
        return result;
    }
    if (files.debug->header().e_type == ET_REL) {
        result.problem = "The DWARF of kernel modules is not read.";
        return result;
    }
    const std::shared_ptr<ElfFile>& shared = image.sharedDwarf();
    if (const BuildId id = sharedDwarfId(*files.debug);
        !id.empty() && (!shared || shared->file().hasChanged())) {
        result.problem =
            "Its DWARF needs the dwz file with the build id " + id + ", which was not found.";
        return result;
    }
    std::vector<WantedAddress> addresses;
    for (std::size_t index = 0; index < offsets.size(); ++index) {
        if (const std::optional<Address> address = files.layout.addressOf(offsets[index])) {
            addresses.push_back({*address, &result.places[index]});
        }
    }
    std::ranges::sort(addresses, {}, &WantedAddress::address);
    readDwarfPlaces(image, addresses, result, stop);
    return result;
}

} // namespace perfscope
