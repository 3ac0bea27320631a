#include "core/decoders/tracepoints/tracing_data.h"

#include "core/decoders/tracepoints/print_format.h"

#include <absl/strings/ascii.h>

#include <memory>
#include <mutex>

extern "C" {
#include <event-parse.h>
}

namespace perfscope {
namespace {

TracepointField convertField(const tep_format_field& field, ByteOrder order) {
    const auto has = [&](tep_format_flags flag) { return (field.flags & flag) != 0; };
    TracepointField converted{.name = field.name,
                              .type = field.type,
                              .offset = static_cast<std::uint32_t>(field.offset),
                              .size = static_cast<std::uint32_t>(field.size),
                              .elementSize = field.elementsize,
                              .isSigned = has(TEP_FIELD_IS_SIGNED),
                              .order = order};
    if (has(TEP_FIELD_IS_DYNAMIC)) {
        converted.place = has(TEP_FIELD_IS_RELATIVE) ? TracepointField::Place::Relative
                                                     : TracepointField::Place::Dynamic;
    }
    // The library also calls arrays of u8 strings, though they hold addresses and the like.
    if (has(TEP_FIELD_IS_STRING) && converted.type.contains("char") &&
        !converted.type.contains("unsigned")) {
        converted.shape = TracepointField::Shape::Text;
    } else if (has(TEP_FIELD_IS_ARRAY) || has(TEP_FIELD_IS_DYNAMIC) ||
               !TracepointField::isIntegerSize(converted.size)) {
        converted.shape = TracepointField::Shape::Array;
    }
    return converted;
}

void addFormat(const std::string& system, std::string_view text, ByteOrder order, int longSize,
               TracingData& data) {
    const std::scoped_lock lock(traceEventParserMutex());
    tep_set_loglevel(TEP_LOG_NONE);
    const std::unique_ptr<tep_handle, decltype(&tep_free)> parser(tep_alloc(), tep_free);
    tep_set_long_size(parser.get(), longSize);

    // The print format is a C expression, which is parsed only when it is wanted.
    constexpr std::string_view kPrintLabel = "print fmt:";
    const std::size_t printStart = std::min(text.find(kPrintLabel), text.size());
    const std::string layout = std::string(text.substr(0, printStart)) + "print fmt: \"\"\n";
    tep_event* event = nullptr;
    if (tep_parse_format(parser.get(), &event, layout.data(), layout.size(), system.c_str()) != 0) {
        data.isDamaged = true;
        return;
    }
    TracepointFormat& format = data.formats[static_cast<std::uint32_t>(event->id)];
    format = {.name = system + ":" + event->name,
              .printFormat =
                  std::string(text.substr(std::min(printStart + kPrintLabel.size(), text.size())))};
    absl::StripAsciiWhitespace(&format.printFormat);
    format.layoutText = text.substr(0, printStart);
    for (const tep_format_field* field = event->format.fields; field != nullptr;
         field = field->next) {
        format.fields.push_back(convertField(*field, order));
    }
}

void readFormats(Bytes bytes, TracingData& data) {
    constexpr std::string_view kMagic = "\x17\x08\x44tracing";
    ByteCursor start(bytes, ByteOrder::native);
    if (asText(start.take(kMagic.size())) != kMagic) {
        throw Truncated();
    }
    start.terminatedText(); // version
    const ByteOrder order = start.u8() == 0 ? ByteOrder::little : ByteOrder::big;
    ByteCursor cursor(start.rest(), order);
    const int longSize = cursor.u8();
    data.common = {.order = order, .longSize = longSize};
    cursor.skip(sizeof(std::uint32_t)); // page size
    for (const std::string_view skipped : {"header_page", "header_event"}) {
        cursor.skip(skipped.size() + 1);
        cursor.skip(cursor.u64());
    }
    const auto readSystem = [&](const std::string& system) {
        for (std::uint32_t left = cursor.u32(); left > 0; --left) {
            addFormat(system, asText(cursor.take(cursor.u64())), order, longSize, data);
        }
    };
    readSystem("ftrace");
    for (std::uint32_t left = cursor.u32(); left > 0; --left) {
        readSystem(std::string(cursor.terminatedText()));
    }
    cursor.skip(cursor.u32()); // kallsyms, which perf leaves empty
    data.common.kernelStrings = asText(cursor.take(cursor.u32()));
}

} // namespace

TracingData parseTracingData(Bytes bytes) {
    TracingData data;
    try {
        readFormats(bytes, data);
    } catch (const Truncated&) {
        data.isDamaged = !bytes.empty();
    }
    return data;
}

} // namespace perfscope
