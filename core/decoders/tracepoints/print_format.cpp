#include "core/decoders/tracepoints/print_format.h"

#include "core/base/parallel.h"
#include "core/decoders/tracepoints/format_grammar.h"
#include "core/store/trace.h"

#include <absl/cleanup/cleanup.h>
#include <absl/strings/ascii.h>

#include <cstring>

extern "C" {
#include <event-parse.h>
}

namespace perfscope {
namespace {

/// The library trusts the offsets and lengths in a payload, each of which has 16 bits.
constexpr std::size_t kPayloadRoom = std::size_t{4} << 16;
constexpr std::uint64_t kMostElements = 4096;

/// At the commas outside all quotes and brackets.
std::vector<std::string_view> splitArguments(std::string_view text) {
    std::vector<std::string_view> parts;
    std::size_t start = 0;
    int depth = 0;
    char quote = 0;
    for (std::size_t index = 0; index < text.size(); ++index) {
        const char letter = text[index];
        if (quote != 0) {
            index += letter == '\\' ? 1 : 0;
            quote = letter == quote ? '\0' : quote;
        } else if (letter == '"' || letter == '\'') {
            quote = letter;
        } else if (letter == ',' && depth == 0) {
            parts.push_back(text.substr(start, index - start));
            start = index + 1;
        } else {
            depth += (letter == '(' || letter == '{') - (letter == ')' || letter == '}');
        }
    }
    parts.push_back(text.substr(start));
    return parts;
}

/// Decides whether evaluating a format stays within kPayloadRoom and divides by no zero.
class BoundsCheck {
public:
    /// The fields that give a number of elements, which each payload must keep small.
    std::vector<std::string> countFields;

    bool admits(const tep_print_arg* argument) {
        for (; argument != nullptr; argument = argument->next) {
            if (!admitsOne(*argument)) {
                return false;
            }
        }
        return true;
    }

private:
    static const tep_print_arg* withoutCasts(const tep_print_arg* argument) {
        while (argument != nullptr && argument->type == TEP_PRINT_TYPE) {
            argument = argument->typecast.item;
        }
        return argument;
    }

    static std::optional<std::uint64_t> constantOf(const tep_print_arg* argument) {
        return argument != nullptr && argument->type == TEP_PRINT_ATOM
                   ? std::optional(std::strtoull(argument->atom.atom, nullptr, 0))
                   : std::nullopt;
    }

    bool isSmall(const tep_print_arg* argument) {
        argument = withoutCasts(argument);
        if (argument != nullptr && argument->type == TEP_PRINT_FIELD) {
            countFields.emplace_back(argument->field.name);
            return true;
        }
        if (argument != nullptr && argument->type == TEP_PRINT_OP) {
            return std::string_view(argument->op.op) == "/" && isSmall(argument->op.left) &&
                   admitsOne(*argument);
        }
        return (argument != nullptr && argument->type == TEP_PRINT_DYNAMIC_ARRAY_LEN) ||
               constantOf(argument).value_or(UINT64_MAX) <= kMostElements;
    }

    bool admitsOne(const tep_print_arg& argument) {
        switch (argument.type) {
        case TEP_PRINT_FLAGS:
            return admits(argument.flags.field);
        case TEP_PRINT_SYMBOL:
            return admits(argument.symbol.field);
        case TEP_PRINT_TYPE:
            return admits(argument.typecast.item);
        case TEP_PRINT_HEX:
        case TEP_PRINT_HEX_STR:
            return isSmall(argument.hex.size);
        case TEP_PRINT_INT_ARRAY:
            return isSmall(argument.int_array.count) &&
                   TracepointField::isIntegerSize(
                       constantOf(argument.int_array.el_size).value_or(0));
        case TEP_PRINT_OP: {
            const char sign = argument.op.op[0];
            const bool divides = sign == '/' || sign == '%';
            return (!divides || constantOf(argument.op.right).value_or(0) != 0) &&
                   (sign != '[' || isSmall(argument.op.right)) && admits(argument.op.left) &&
                   admits(argument.op.right);
        }
        default:
            return argument.type != TEP_PRINT_FUNC;
        }
    }
};

} // namespace

std::mutex& traceEventParserMutex() {
    static std::mutex mutex;
    return mutex;
}

std::vector<PrintPiece> piecesOfPrintFormat(std::string_view printFormat) {
    const std::vector<std::string_view> parts = splitArguments(printFormat);
    std::vector<PrintPiece> pieces;
    const std::string_view text = parts.front();
    std::size_t argument = 1;
    std::size_t previousEnd = 0;
    for (std::size_t start = text.find('%'); start < text.size();) {
        std::size_t last =
            std::min(text.find_first_not_of("-+ #0123456789.*hlLzjt", start + 1), text.size() - 1);
        const bool isPointer = text[last] == 'p';
        while (isPointer && last + 1 < text.size() && absl::ascii_isalnum(text[last + 1])) {
            ++last;
        }
        const std::string_view conversion = text.substr(start, last - start + 1);
        argument += std::ranges::count(conversion, '*');
        if (text[last] != '%' && argument < parts.size()) {
            pieces.push_back(
                {std::string(conversion), std::string(parts[argument++]), start == previousEnd});
        }
        previousEnd = last + 1;
        start = text.find('%', previousEnd);
    }
    return pieces;
}

class PrintFormat::Parsed {
public:
    explicit Parsed(const PrintFormat& owner) : format_(owner.format_) {
        const TracepointFormats& formats = owner.formats_;
        const auto endian = [](ByteOrder order) {
            return order == ByteOrder::big ? TEP_BIG_ENDIAN : TEP_LITTLE_ENDIAN;
        };
        const auto isFar = [](const TracepointField& field) {
            return std::uint64_t{field.offset} + field.size > UINT16_MAX;
        };
        if (!isWellFormedPrintFormat(owner.text_, format_) ||
            std::ranges::any_of(format_.fields, isFar)) {
            return;
        }
        const std::scoped_lock lock(traceEventParserMutex());
        tep_set_long_size(handle_.get(), formats.longSize);
        tep_set_file_bigendian(handle_.get(), endian(formats.order));
        tep_set_local_bigendian(handle_.get(), endian(ByteOrder::native));
        tep_set_function_resolver(handle_.get(), resolve, this);
        if (format_.layoutText.contains("char *")) {
            tep_parse_printk_formats(handle_.get(), formats.kernelStrings.c_str());
        }
        const std::string text = format_.layoutText + "print fmt: " + owner.text_ + "\n";
        tep_event* event = nullptr;
        if (tep_parse_format(handle_.get(), &event, text.data(), text.size(), "system") == 0 &&
            (event->flags & TEP_EVENT_FL_FAILED) == 0 && check_.admits(event->print_fmt.args)) {
            id_ = static_cast<std::uint16_t>(event->id);
            id_ = formats.order == ByteOrder::native ? *id_ : std::byteswap(*id_);
        }
    }

    std::optional<std::string> print(const Profile& profile, Bytes payload) {
        const auto isTooMany = [&](const std::string& name) {
            const TracepointField* field = format_.field(name);
            return field == nullptr || field->integer(payload).value_or(0) > kMostElements;
        };
        const auto isCutOff = [&](const TracepointField& field) { return !field.bytes(payload); };
        if (!id_ || std::ranges::any_of(check_.countFields, isTooMany) ||
            std::ranges::any_of(format_.fields, isCutOff)) {
            return std::nullopt;
        }
        thread_local std::vector<std::byte> room(kPayloadRoom);
        std::ranges::copy(payload, room.begin());
        std::memcpy(room.data(), &*id_, sizeof(*id_));
        tep_record record{.size = static_cast<int>(payload.size()), .data = room.data()};
        trace_seq text;
        trace_seq_init(&text);
        const absl::Cleanup release = [&] { trace_seq_destroy(&text); };
        profile_ = &profile;
        tep_print_event(handle_.get(), &text, &record, "%s", TEP_PRINT_INFO);
        std::fill_n(room.begin(), payload.size(), std::byte{});
        return std::string(text.buffer, text.len);
    }

private:
    static char* resolve(void* self, unsigned long long* address, char** module) {
        auto& parsed = *static_cast<Parsed*>(self);
        const auto symbol = kernelSymbolAt(*parsed.profile_, *address);
        if (!symbol) {
            return nullptr;
        }
        *address = symbol->offset;
        *module = nullptr;
        parsed.symbol_ = symbol->name;
        return parsed.symbol_.data();
    }

    const TracepointFormat& format_;
    std::unique_ptr<tep_handle, decltype(&tep_free)> handle_{tep_alloc(), tep_free};
    /// In the trace's byte order. Absent for a format that cannot be used.
    std::optional<std::uint16_t> id_;
    BoundsCheck check_;
    /// These two serve `resolve`, during one call of `print`.
    const Profile* profile_ = nullptr;
    std::string symbol_;
};

PrintFormat::PrintFormat(const TracepointFormats& formats, const TracepointFormat& format,
                         std::string text)
    : formats_(formats), format_(format), text_(std::move(text)) {}

PrintFormat::~PrintFormat() = default;

std::optional<std::string> PrintFormat::print(const Profile& profile, Bytes payload) const {
    Slot& slot = slots_[workerIndex() % kSlotCount];
    const std::scoped_lock lock(slot.mutex);
    if (!slot.parsed) {
        slot.parsed = std::make_unique<Parsed>(*this);
    }
    return slot.parsed->print(profile, payload);
}

} // namespace perfscope
