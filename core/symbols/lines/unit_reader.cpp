#include "core/symbols/lines/unit_reader.h"

#include "core/symbols/lines/entry_names.h"
#include "core/symbols/lines/split_unit.h"

#include <dwarf.h>

#include <algorithm>
#include <filesystem>

namespace perfscope {
namespace {

using WantedSpan = std::span<const WantedAddress>;

/// Calls `visit` with the addresses that lie in each of the entry's ranges, if any do. `split` is
/// the entry's unit, if that is one.
template <typename Visit>
void forAddressesIn(Dwarf_Die& entry, const SplitUnit* split, WantedSpan addresses, Visit visit) {
    const auto visitRange = [&](Address start, Address end) {
        const auto first = std::ranges::lower_bound(addresses, start, {}, &WantedAddress::address);
        const auto last =
            std::ranges::lower_bound(first, addresses.end(), end, {}, &WantedAddress::address);
        // Linkers move the ranges of the code that they discard to address 0.
        if (first != last && start != 0) {
            visit(WantedSpan(first, last));
        }
    };
    if (split != nullptr && dwarf_hasattr(&entry, DW_AT_ranges) != 0) {
        for (const auto& [start, end] : split->listedRanges(entry)) {
            visitRange(start, end);
        }
        return;
    }
    Dwarf_Addr base = 0;
    Dwarf_Addr start = 0;
    Dwarf_Addr end = 0;
    for (std::ptrdiff_t next = 0; (next = dwarf_ranges(&entry, next, &base, &start, &end)) > 0;) {
        visitRange(start, end);
    }
}

Dwarf_Word dwarfNumber(Dwarf_Die& entry, unsigned name) {
    Dwarf_Attribute attribute;
    Dwarf_Word number = 0;
    dwarf_formudata(dwarf_attr(&entry, name, &attribute), &number);
    return number;
}

} // namespace

/// One pass over one unit.
class UnitReader::Walk {
public:
    Walk(UnitReader& reader, Dwarf_Die unit) : reader_(reader), unit_(unit) {
        const char* folder = dwarfText(unit_, DW_AT_comp_dir);
        folder_ = folder == nullptr ? "" : folder;
    }

    void readLines(WantedSpan addresses) {
        for (const WantedAddress& wanted : addresses) {
            Dwarf_Line* row = dwarf_getsrc_die(&unit_, wanted.address);
            int line = 0;
            if (row != nullptr && dwarf_lineno(row, &line) == 0) {
                wanted.place->line = sourceLine(dwarf_linesrc(row, nullptr, nullptr), line);
            }
        }
    }

    void readInlinedCalls(WantedSpan addresses) {
        std::uint8_t type = 0;
        dwarf_cu_info(unit_.cu, nullptr, &type, nullptr, nullptr, nullptr, nullptr, nullptr);
        if (type == DW_UT_skeleton) {
            split_ = SplitUnit::find(reader_.splitFiles_, reader_.debug_, unit_);
            reader_.missingSplitCount_ += split_ ? 0 : 1;
            // Its entries may lie where those of a file that has been closed did.
            reader_.functionByOrigin_.clear();
        }
        Dwarf_Die& root = split_ ? split_->root() : unit_;
        dwarf_getsrcfiles(&unit_, &fileTable_, nullptr);
        // Most of a unit describes types, and only local classes have code among those entries.
        pending_.assign(addresses.begin(), addresses.end());
        findFunctions(root, false, 0);
        findFunctions(root, true, 0);
    }

private:
    SourceLine sourceLine(const char* file, std::uint64_t line) {
        if (file == nullptr) {
            return {};
        }
        const auto [entry, isNew] = fileByName_.try_emplace(file);
        if (isNew) {
            // A relative name may or may not begin with the folder already.
            const bool hasFolder =
                folder_.is_relative() && std::string_view(file).starts_with(folder_.native());
            const std::filesystem::path path =
                hasFolder ? std::filesystem::path(file) : folder_ / file;
            entry->second = reader_.files_.add(path.lexically_normal().native());
        }
        return {entry->second, static_cast<std::uint32_t>(line)};
    }

    void findFunctions(Dwarf_Die& parent, bool searchesEverywhere, int depth) {
        Dwarf_Die entry;
        for (int end = depth > kDeepestDwarfEntry ? 1 : dwarf_child(&parent, &entry);
             end == 0 && !pending_.empty(); end = dwarf_siblingof(&entry, &entry)) {
            const int tag = dwarf_tag(&entry);
            if (tag == DW_TAG_subprogram) {
                readFunction(entry);
            }
            const bool mayNest =
                isDwarfTypeScope(tag) || tag == DW_TAG_subprogram || tag == DW_TAG_lexical_block;
            if (tag == DW_TAG_namespace || tag == DW_TAG_module ||
                (searchesEverywhere && mayNest)) {
                findFunctions(entry, searchesEverywhere, depth + 1);
            }
        }
    }

    void readFunction(Dwarf_Die& function) {
        std::vector<WantedAddress> inside;
        forAddressesIn(function, split_.get(), pending_,
                       [&](WantedSpan found) { inside.append_range(found); });
        if (inside.empty()) {
            return;
        }
        std::ranges::sort(inside, {}, &WantedAddress::address);
        findCalls(function, inside, 0, 0);
        std::erase_if(pending_, [&](const WantedAddress& wanted) {
            return std::ranges::binary_search(inside, wanted.address, {}, &WantedAddress::address);
        });
    }

    /// `level` is the number of inlined calls around `parent`'s children.
    void findCalls(Dwarf_Die& parent, WantedSpan addresses, std::size_t level, int depth) {
        Dwarf_Die entry;
        for (int end = depth > kDeepestDwarfEntry ? 1 : dwarf_child(&parent, &entry); end == 0;
             end = dwarf_siblingof(&entry, &entry)) {
            const int tag = dwarf_tag(&entry);
            if (tag == DW_TAG_inlined_subroutine && noteCall(entry, addresses, level)) {
                findCalls(entry, addresses, level + 1, depth + 1);
            } else if (tag == DW_TAG_lexical_block || tag == DW_TAG_try_block ||
                       tag == DW_TAG_catch_block) {
                findCalls(entry, addresses, level, depth + 1);
            }
        }
    }

    /// Returns whether the call holds any of the addresses.
    bool noteCall(Dwarf_Die& entry, WantedSpan addresses, std::size_t level) {
        std::optional<InlinedCall> call;
        forAddressesIn(entry, split_.get(), addresses, [&](WantedSpan found) {
            if (!call) {
                const char* file = dwarf_filesrc(fileTable_, dwarfNumber(entry, DW_AT_call_file),
                                                 nullptr, nullptr);
                call = {reader_.functionOf(entry),
                        sourceLine(file, dwarfNumber(entry, DW_AT_call_line))};
            }
            for (const WantedAddress& wanted : found) {
                if (wanted.place->inlined.size() == level) {
                    wanted.place->inlined.push_back(*call);
                }
            }
        });
        return call.has_value();
    }

    UnitReader& reader_;
    Dwarf_Die unit_;
    std::unique_ptr<SplitUnit> split_;
    std::filesystem::path folder_;
    Dwarf_Files* fileTable_ = nullptr;
    absl::flat_hash_map<const char*, std::uint32_t> fileByName_;
    /// The addresses whose function has not been met yet.
    std::vector<WantedAddress> pending_;
};

UnitReader::UnitReader(ElfFile& debug, ElfFile* shared, const SplitFiles& splitFiles)
    : debug_(debug), splitFiles_(splitFiles), dwarf_(openDwarf(debug)) {
    if (shared != nullptr && dwarf_) {
        shared_ = openDwarf(*shared);
        dwarf_setalt(dwarf_.get(), shared_.get());
    }
}

std::vector<WantedUnit> UnitReader::divide(WantedSpan addresses) const {
    // Clang writes no .debug_aranges, so each unit is asked for its own ranges.
    std::vector<WantedUnit> units;
    std::vector<bool> isTaken(addresses.size());
    Dwarf_Die root;
    for (Dwarf_CU* unit = nullptr;
         dwarf_get_units(dwarf_.get(), unit, &unit, nullptr, nullptr, &root, nullptr) == 0;) {
        WantedUnit wanted{.offset = dwarf_dieoffset(&root)};
        forAddressesIn(root, nullptr, addresses, [&](WantedSpan found) {
            for (const WantedAddress& address : found) {
                // Each unit that instantiates a template may claim the one copy that was kept.
                if (auto taken = isTaken[&address - addresses.data()]; !taken) {
                    taken = true;
                    wanted.addresses.push_back(address);
                }
            }
        });
        if (!wanted.addresses.empty()) {
            std::ranges::sort(wanted.addresses, {}, &WantedAddress::address);
            units.push_back(std::move(wanted));
        }
    }
    return units;
}

void UnitReader::read(const WantedUnit& unit) {
    if (Dwarf_Die root; dwarf_offdie(dwarf_.get(), unit.offset, &root) != nullptr) {
        Walk walk(*this, root);
        walk.readLines(unit.addresses);
        walk.readInlinedCalls(unit.addresses);
    }
}

std::uint32_t UnitReader::functionOf(Dwarf_Die& inlinedCall) {
    const auto [entry, isNew] = functionByOrigin_.try_emplace(dwarfDeclarationOf(inlinedCall).addr);
    if (isNew) {
        entry->second = functions_.add(dwarfFunctionName(inlinedCall));
    }
    return entry->second;
}

} // namespace perfscope
