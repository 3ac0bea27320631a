#include "core/decoders/tracepoints/payload_words.h"

#include "core/store/payloads.h"

#include <absl/strings/ascii.h>
#include <absl/strings/match.h>
#include <fmt/format.h>
#include <fmt/ranges.h>

namespace perfscope {
namespace {

bool mentionsField(std::string_view expression, const std::string& field) {
    const std::string use = "REC->" + field;
    for (std::size_t at = expression.find(use); at != std::string_view::npos;
         at = expression.find(use, at + 1)) {
        const char next = at + use.size() < expression.size() ? expression[at + use.size()] : ' ';
        if (!absl::ascii_isalnum(next) && next != '_') {
            return true;
        }
    }
    return false;
}

/// Whether the expression looks the field up in a table of names, or else chooses between texts.
bool spellsField(const PrintPiece& piece, const std::string& field) {
    const std::string_view text = piece.argument;
    const std::size_t lookup = std::min(text.find("__print_flags"), text.find("__print_symbolic"));
    if (lookup == std::string_view::npos) {
        return absl::StrContains(piece.argument, "\"") && mentionsField(text, field);
    }
    return mentionsField(text.substr(lookup, text.find(',', lookup) - lookup), field);
}

/// Whether it is the field alone, or one of its elements, whatever the casts.
bool isPlainUse(const PrintPiece& piece, const std::string& field) {
    return mentionsField(piece.argument, field) &&
           piece.argument.find_first_of("?&|+<,/") == std::string::npos &&
           !absl::StrContains(piece.argument, ">>");
}

bool holdsErrors(const TracepointFormat& format, const TracepointField& field) {
    const bool returnsErrors =
        systemCallField(format) != nullptr || format.name.starts_with("lock:");
    return field.isSigned && (field.name == "error" || field.name == "err" ||
                              field.name == "errno" || (field.name == "ret" && returnsErrors));
}

std::string placeInKernel(const Profile& profile, Address address) {
    const std::optional<DataSymbol> symbol = kernelSymbolAt(profile, address);
    if (!symbol) {
        return fmt::format("{:#x}", address);
    }
    return address == symbol->offset
               ? std::string(symbol->name)
               : fmt::format("{}+{:#x}", symbol->name, address - symbol->offset);
}

} // namespace

std::string deviceName(std::uint64_t device) {
    constexpr unsigned kMinorBits = 20;
    return fmt::format("{},{}", device >> kMinorBits, bitField(device, 0, kMinorBits));
}

const TracepointField* systemCallField(const TracepointFormat& format) {
    if (format.name.starts_with("syscalls:")) {
        const TracepointField* number = format.field("__syscall_nr");
        return number != nullptr ? number : format.field("nr");
    }
    return format.name.starts_with("raw_syscalls:") ? format.field("id") : nullptr;
}

PayloadWords::PayloadWords(const Trace& trace, const TracepointFormats& formats)
    : trace_(trace), formats_(formats), calls_(trace) {
    for (const auto& entry : formats.byEvent) {
        events_.try_emplace(entry.first);
    }
}

const PayloadWords::OfEvent& PayloadWords::of(EventId event) const {
    OfEvent& own = events_.at(event);
    std::call_once(own.made, [&] {
        const TracepointFormat& format = formats_.byEvent.at(event);
        own.whole.emplace(formats_, format, format.printFormat);
        const std::vector<PrintPiece> pieces = piecesOfPrintFormat(format.printFormat);
        for (const TracepointField& field : format.fields) {
            std::string conversions;
            std::string arguments;
            for (const PrintPiece& piece : pieces) {
                const bool isPlain = isPlainUse(piece, field.name);
                // A plain pointer under %s is one of the kernel's own strings.
                if (piece.conversion.ends_with('s') && !piece.conversion.starts_with("%p") &&
                    field.shape == TracepointField::Shape::Integer &&
                    (conversions.empty() || piece.continues) &&
                    (isPlain || spellsField(piece, field.name))) {
                    conversions += "%s";
                    arguments += "," + piece.argument;
                } else if (isPlain) {
                    own.conversions.emplace(field.name, piece.conversion);
                }
            }
            if (!conversions.empty()) {
                own.symbolic.try_emplace(field.name, formats_, format,
                                         fmt::format("\"{}\"{}", conversions, arguments));
            }
        }
    });
    return own;
}

bool PayloadWords::holdsKernelCode(EventId event, std::string_view name) const {
    if (!absl::StrContains(formats_.byEvent.at(event).printFormat, "%p")) {
        return false;
    }
    const auto found = of(event).conversions.find(name);
    return found != of(event).conversions.end() &&
           std::ranges::contains(std::array{"%ps", "%pS", "%pf", "%pF"}, found->second);
}

std::string PayloadWords::printed(const Profile& profile, SampleIndex sample) const {
    const std::optional<SampleRecord> record = readSampleRecord(trace_, sample);
    const Bytes payload = record ? record->sample.raw : Bytes();
    const EventId event = trace_.samples.event[sample];
    if (std::optional<std::string> text = of(event).whole->print(profile, payload)) {
        absl::StripTrailingAsciiWhitespace(&*text);
        return std::move(*text);
    }
    std::vector<std::string> values;
    for (const TracepointField& field : formats_.byEvent.at(event).fields) {
        if (const std::optional<std::string> text = field.valueAsText(payload)) {
            values.push_back(field.name + "=" + *text);
        }
    }
    return fmt::to_string(fmt::join(values, " "));
}

std::string PayloadWords::shown(const Profile& profile, SampleIndex sample) const {
    std::string text = printed(profile, sample);
    const TracepointFormat& format = formats_.byEvent.at(trace_.samples.event[sample]);
    const TracepointField* number = systemCallField(format);
    const auto record = number != nullptr ? readSampleRecord(trace_, sample) : std::nullopt;
    if (!record) {
        return text;
    }
    const auto valueOf = [&](const TracepointField* field) {
        return static_cast<std::int64_t>(
            field != nullptr ? field->integer(record->sample.raw).value_or(0) : 0);
    };
    const std::string lead = fmt::format("NR {}", valueOf(number));
    if (const std::string call = nameOfNumber(sample, *number, valueOf(number));
        !call.empty() && text.starts_with(lead)) {
        text.replace(0, lead.size(), call);
    }
    const std::string error = calls_.errorName(errorOfResult(valueOf(format.field("ret"))));
    return error.empty() ? text : text + " " + error;
}

std::string PayloadWords::nameOfNumber(SampleIndex sample, const TracepointField& field,
                                       std::int64_t value) const {
    const TracepointFormat& format = formats_.byEvent.at(trace_.samples.event[sample]);
    if (&field == systemCallField(format)) {
        return calls_.nameOf(value, calls_.isOfNarrowTask(sample));
    }
    return holdsErrors(format, field) ? calls_.errorName(errorOfResult(value)) : "";
}

std::string PayloadWords::symbolicName(const Profile& profile, EventId event, std::string_view name,
                                       Bytes payload) const {
    const auto& symbolic = of(event).symbolic;
    const auto found = symbolic.find(name);
    const std::string text =
        found == symbolic.end() ? "" : found->second.print(profile, payload).value_or("");
    // A value that the table lacks comes back as a number.
    return text.empty() || absl::ascii_isdigit(text.front()) ? "" : text;
}

std::string PayloadWords::meaningOf(const Profile& profile, SampleIndex sample,
                                    std::string_view name) const {
    const EventId event = trace_.samples.event[sample];
    const auto format = formats_.byEvent.find(event);
    const TracepointField* field =
        format == formats_.byEvent.end() ? nullptr : format->second.field(name);
    const auto record = field != nullptr && field->shape != TracepointField::Shape::Text
                            ? readSampleRecord(trace_, sample)
                            : std::nullopt;
    if (!record) {
        return {};
    }
    const Bytes payload = record->sample.raw;
    const auto plainUse = of(event).conversions.find(name);
    const std::string conversion = plainUse == of(event).conversions.end() ? "" : plainUse->second;
    const std::optional<std::uint64_t> value = field->integer(payload);
    if (field->shape == TracepointField::Shape::Array || !value) {
        return conversion.ends_with('x')
                   ? fmt::format("{:#x}", fmt::join(field->elements(payload), " "))
                   : "";
    }
    if (field->type == "dev_t") {
        return deviceName(*value);
    }
    if (holdsKernelCode(event, name)) {
        return placeInKernel(profile, *value);
    }
    const bool isPointer = absl::StrContains(field->type, "*");
    std::string words = nameOfNumber(sample, *field, static_cast<std::int64_t>(*value));
    words = words.empty() ? symbolicName(profile, event, name, payload) : words;
    if (!words.empty()) {
        return isPointer ? words : fmt::format("{} ({})", words, *field->valueAsText(payload));
    }
    // System calls print every argument in hex, so there only the type tells.
    const bool isHex = systemCallField(format->second) == nullptr &&
                       (conversion.ends_with('x') || conversion.starts_with("%p"));
    return isPointer || isHex ? fmt::format("{:#x}", *value) : "";
}

} // namespace perfscope
