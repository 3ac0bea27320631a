#include "core/decoders/memory/memory_fields.h"

#include "core/base/text.h"
#include "core/decoders/memory/transaction.h"
#include "core/decoders/memory/weight_parts.h"
#include "core/store/text_pool.h"

#include <fmt/format.h>

#include <algorithm>
#include <array>
#include <iterator>

namespace perfscope {
namespace {

struct SourceField {
    const char* name;
    const char* description;
    std::string (DataSource::*text)() const;
};

constexpr auto kSourceFields = std::to_array<SourceField>({
    {"mem.op", "The kind of access", &DataSource::operationText},
    {"mem.hops", "How far away a remote level was", &DataSource::hopsText},
    {"mem.snoop", "What other caches answered; HITM means that one held the line modified",
     &DataSource::snoopText},
    {"mem.tlb", "Where the address's translation was found or missed", &DataSource::tlbText},
    {"mem.lock", "Whether the access was locked, as an atomic operation is", &DataSource::lockText},
    {"mem.blocked", "What kept an earlier store from being forwarded to the load",
     &DataSource::blockedText},
    {"mem.agent", "The caching agent or memory region that answered", &DataSource::regionText},
});

/// Makes fields whose text follows from a number, its key.
class MemoryFieldMaker {
public:
    MemoryFieldMaker(Trace& trace, const MemoryTable& table) : trace_(trace), table_(table) {}

    /// `has` tests an event's MemoryFacts. A field that no event has is left out.
    template <typename Test>
    MemoryFieldMaker& where(Test has) {
        events_.clear();
        for (const EventId event : trace_.events.ids()) {
            if (std::invoke(has, table_.factsOfEvent[event])) {
                events_.push_back(event);
            }
        }
        return *this;
    }

    /// `read` is a function of a SampleIndex.
    template <typename Read>
    void addPlain(Field field, Read read) {
        field.read = eachRow(
            [read](const Profile&, SampleIndex sample) -> FieldValue { return read(sample); });
        add(std::move(field));
    }

    /// `keyOf` is a function of a SampleIndex, and `textOf` one of the Profile and the key. A
    /// sample without a key, or with empty text, has no value.
    template <typename KeyOf, typename TextOf>
    void addText(Field field, KeyOf keyOf, TextOf textOf) {
        const auto pool = std::make_shared<TextPool>();
        field.type = FieldType::Text;
        field.read = [=](const Profile& profile, std::span<const SampleIndex> samples,
                         std::span<FieldValue> values) {
            constexpr std::size_t kRemembered = 509;
            std::vector<std::pair<FieldValue, FieldValue>> known(samples.size() > 1 ? kRemembered
                                                                                    : 1);
            for (std::size_t index = 0; index < samples.size(); ++index) {
                const FieldValue key = keyOf(samples[index]);
                auto& [knownKey, code] =
                    known[known.size() > 1 ? key.value_or(0) % kRemembered : 0];
                if (key && key != knownKey) {
                    const auto text = textOf(profile, *key);
                    knownKey = key;
                    code = text.empty() ? FieldValue() : pool->codeOf(text);
                }
                values[index] = key ? code : std::nullopt;
            }
        };
        field.appendText = [pool](const Profile&, std::uint64_t code, std::string& out) {
            pool->append(code, out);
        };
        add(std::move(field));
    }

private:
    void add(Field field) {
        if (!events_.empty()) {
            field.events = events_;
            trace_.fields.add(std::move(field));
        }
    }

    Trace& trace_;
    const MemoryTable& table_;
    std::vector<EventId> events_;
};

FieldValue unlessZero(std::uint64_t value) {
    return value == 0 ? std::nullopt : FieldValue(value);
}

void addSourceFields(MemoryFieldMaker& maker, const MemoryTable& table) {
    maker.where(&MemoryFacts::hasLatency)
        .addPlain({.name = "mem.latency",
                   .description = "How long the access took",
                   .unit = Unit::Cycles},
                  [&table](SampleIndex sample) { return unlessZero(table.latency[sample]); });
    maker.where(&MemoryFacts::hasSource)
        .addPlain({.name = "mem.level",
                   .description = "The level of the memory hierarchy that served the access",
                   .type = FieldType::Text,
                   .appendText =
                       [](const Profile&, std::uint64_t level, std::string& out) {
                           out += memoryLevelName(static_cast<MemoryLevel>(level));
                       }},
                  [&table](SampleIndex sample) {
                      return valueIf(table.level[sample] != MemoryLevel::Unknown,
                                     indexOf(table.level[sample]));
                  });
    for (const SourceField& field : kSourceFields) {
        maker.addText(
            {field.name, field.description},
            [&table](SampleIndex sample) { return unlessZero(table.accessOf(sample).source); },
            [text = field.text](const Profile&, std::uint64_t word) {
                return (DataSource::decode(word).*text)();
            });
    }
}

void addAddressFields(MemoryFieldMaker& maker, const Trace& trace, const MemoryTable& table) {
    const auto addAddress = [&](const char* name, const char* description, Address alignment) {
        maker.addPlain({name, description, FieldType::Hex},
                       [&table, alignment](SampleIndex sample) {
                           const FieldValue address = table.address(sample);
                           return address ? *address & ~(alignment - 1) : address;
                       });
    };
    maker.where(&MemoryFacts::hasAddress);
    addAddress("mem.addr", "The address that was accessed", 1);
    addAddress("mem.line", "The start of its cache line", table.lineBytes);
    addAddress("mem.page", "The start of its 4 KiB page", kPageBytes);
    maker.addText(
        {.name = "mem.sym",
         .description = "The variable at the address",
         .needs = NameDepth::Symbols},
        [&table](SampleIndex sample) {
            const PageId page = table.page[sample];
            return page == kNoPage || table.pages[page].symbolMapping == kNoMapping
                       ? FieldValue()
                       : indexOf(page) << kPageBits | table.offsetInPage[sample];
        },
        [&table](const Profile& profile, std::uint64_t place) {
            const MemoryPage& page = table.pages[static_cast<PageId>(place >> kPageBits)];
            return variableAt(profile, page, place % kPageBytes).value_or(VariablePlace{}).name;
        });

    // Pages of one binary share a key, so that few keys need their text looked up.
    maker.addText(
        {"mem.region", "What was mapped there: heap, stack, anonymous, kernel, or a file"},
        [&table](SampleIndex sample) -> FieldValue {
            if (table.page[sample] == kNoPage) {
                return std::nullopt;
            }
            const MemoryPage& page = table.pages[table.page[sample]];
            return page.isKernel ? 0 : (page.binary ? indexOf(*page.binary) + 1 : FieldValue());
        },
        [](const Profile& profile, std::uint64_t key) {
            return regionName(*profile.trace,
                              {.binary = static_cast<BinaryId>(key - 1), .isKernel = key == 0});
        });

    maker
        .where([&](const MemoryFacts& facts) {
            return facts.hasPhysicalAddress && table.nodes.knowsMemory();
        })
        .addPlain({"mem.node", "The NUMA node that holds the memory"},
                  [&table](SampleIndex sample) {
                      return table.nodes.ofAddress(table.accessOf(sample).physicalAddress);
                  });
    maker
        .where([&](const MemoryFacts& facts) {
            return facts.has(AccessTrait::kAccess) && table.nodes.knowsCpus();
        })
        .addPlain({"mem.cpu_node", "The NUMA node of the CPU that made the access"},
                  [&table, &trace](SampleIndex sample) {
                      return (table.traits[sample] & AccessTrait::kAccess) != 0
                                 ? table.nodes.ofCpu(trace.samples.cpu[sample])
                                 : std::nullopt;
                  });
}

void addTransactionFields(MemoryFieldMaker& maker, const Trace& trace) {
    const auto wordOf = [&trace](SampleIndex sample) {
        return unlessZero(trace.value(&EventColumns::transaction, sample).value_or(0));
    };
    maker.where([](const MemoryFacts& facts) { return facts.has(AccessTrait::kAbort); });
    maker.addText({"mem.abort", "Why the transaction aborted"}, wordOf,
                  [](const Profile&, std::uint64_t word) { return Transaction{word}.causeText(); });
    maker.addText({"mem.abort_flags", "Every flag of the aborted transaction"}, wordOf,
                  [](const Profile&, std::uint64_t word) { return Transaction{word}.flagsText(); });
    maker.addPlain({"mem.abort_code", "The code that the program gave XABORT", FieldType::Hex},
                   [wordOf](SampleIndex sample) {
                       return Transaction{wordOf(sample).value_or(0)}.abortCode();
                   });
}

} // namespace

void addMemoryFields(Trace& trace, const MemoryTable& table) {
    MemoryFieldMaker maker(trace, table);
    addSourceFields(maker, table);
    addAddressFields(maker, trace, table);
    addTransactionFields(maker, trace);
}

std::string bracketed(std::string_view name) {
    return name.starts_with('[') ? std::string(name) : fmt::format("[{}]", name);
}

std::string regionLabel(const Trace& trace, const MemoryPage& page) {
    const std::string_view name = baseName(regionName(trace, page));
    return bracketed(name.empty() ? "unknown" : name);
}

std::string dataPlaceLabel(const Profile& profile, const MemoryPage& page, std::uint64_t offset) {
    const std::optional<VariablePlace> variable = variableAt(profile, page, offset);
    if (!variable) {
        return regionLabel(*profile.trace, page);
    }
    return variable->offset == 0 ? std::string(variable->name)
                                 : fmt::format("{}+{:#x}", variable->name, variable->offset);
}

// The inspector lists the fields anyway, so this adds only what they cannot say.
void describeAccess(const Profile& profile, SampleIndex sample,
                    std::vector<DetailSection>& sections) {
    const Trace& trace = *profile.trace;
    const MemoryTable& table = *trace.decoded.memory;
    if (table.traits[sample] == 0) {
        return;
    }
    std::vector<DetailRow> rows;
    if (const PageId page = table.page[sample]; page != kNoPage) {
        const std::uint16_t offset = table.offsetInPage[sample];
        rows.push_back({"Data", dataPlaceLabel(profile, table.pages[page], offset),
                        fmt::format("Byte {} of a {}-byte cache line", offset % table.lineBytes,
                                    table.lineBytes)});
    }
    if (table.latency[sample] == 0) {
        const std::uint64_t weight = weightOf(trace, sample).value_or(0);
        if (weight != 0 && trace.eventOf(sample).carries(SampleBit::Transaction)) {
            rows.push_back({"Transaction length", formatQuantity(weight, Unit::Cycles),
                            "The weight is the length of the last transaction, not a latency"});
        } else if (table.facts.hasLatency()) {
            rows.push_back({"mem.latency", "", "The hardware measured none for this access"});
        }
    }
    std::ranges::move(describeWeightParts(trace, sample), std::back_inserter(rows));
    constexpr std::string_view kTitle = "Memory access";
    if (const auto section = std::ranges::find(sections, kTitle, &DetailSection::title);
        section != sections.end()) {
        section->rows.insert(section->rows.begin(), rows.begin(), rows.end());
    }
}

} // namespace perfscope
