// A flame graph as one SVG file, which needs nothing else to be shown.
#include "core/base/ordered_output.h"
#include "core/base/text.h"
#include "core/export/export.h"
#include "core/export/flame_svg_script.h"
#include "core/query/calls/flame_graph.h"
#include "core/query/colors/palette.h"

#include <absl/strings/str_replace.h>
#include <fmt/format.h>

#include <algorithm>
#include <cmath>

namespace perfscope {
namespace {

constexpr int kImageWidth = 1200;
constexpr int kMargin = 10;
constexpr int kGraphWidth = kImageWidth - 2 * kMargin;
constexpr int kRowHeight = 17;
constexpr int kBaseline = 12;
constexpr int kCaptionPadding = 3;
/// The title, the selection and the colours above the graph; the details below it.
constexpr int kHeaderHeight = 4 * kRowHeight;
constexpr int kFooterHeight = 2 * kRowHeight;
/// Of a monospaced font at 11 pixels.
constexpr double kLetterWidth = 6.7;
constexpr std::uint32_t kBoxesPerPixel = 5;

constexpr Rgb kWhite = 0xffffff;
constexpr Rgb kGrey = 0xdcdcdc;

constexpr std::string_view kStyle = R"(
text { font: 11px "DejaVu Sans Mono", monospace; fill: #141414 }
#heading { font: bold 14px sans-serif }
#search { cursor: pointer; fill: #0b62c4; text-anchor: end }
#boxes rect { stroke: #fff; stroke-width: 0.25 }
#boxes g { cursor: pointer }
#boxes g:hover rect { stroke: #141414; stroke-width: 0.75 }
#boxes .caller { opacity: 0.5 }
#boxes .match rect { fill: #e049d6 }
)";

/// `text` is already valid UTF-8 without controls. XML also bars two noncharacters.
std::string markupEscaped(std::string_view text) {
    return absl::StrReplaceAll(std::string(text), {{"&", "&amp;"},
                                                   {"<", "&lt;"},
                                                   {">", "&gt;"},
                                                   {"\"", "&quot;"},
                                                   {"\ufffe", "\ufffd"},
                                                   {"\uffff", "\ufffd"}});
}

std::string xmlText(std::string_view text) {
    return markupEscaped(escaped(text));
}

std::string xmlTextThatFits(std::string_view bytes, double width) {
    constexpr int kFewestLetters = 3;
    const int room = static_cast<int>((width - 2 * kCaptionPadding) / kLetterWidth);
    const std::string text = escaped(bytes);
    int letters = 0;
    std::size_t cut = 0;
    for (std::size_t index = 0; index < text.size(); ++index) {
        const bool beginsALetter = (text[index] & 0xc0) != 0x80;
        if (beginsALetter && ++letters == room) {
            cut = index;
        }
    }
    if (letters <= room) {
        return markupEscaped(text);
    }
    return room < kFewestLetters ? "" : markupEscaped(text.substr(0, cut)) + "…";
}

Rgb mixedRgb(Rgb from, Rgb to, double amount) {
    Rgb mixed = 0;
    for (const int shift : {16, 8, 0}) {
        const double channel = std::lerp(from >> shift & 0xff, to >> shift & 0xff, amount);
        mixed |= static_cast<Rgb>(std::lround(channel)) << shift;
    }
    return mixed;
}

bool showsWaits(const FlameGraph& graph) {
    return graph.boxes().front().total.offCpu() != 0;
}

Rgb fillOf(const FlameGraph& graph, const FlameBox& box, CompareBy by, CostKind kind) {
    constexpr double kLeastShade = 0.1;
    if (graph.costs().baseline() != nullptr) {
        const double strength = graph.changeOf(box, by).strength();
        return mixedRgb(kLightDiverging[1], kLightDiverging[strength < 0 ? 0 : 2],
                        std::abs(strength));
    }
    const Function* function = box.isRoot() ? nullptr : graph.labels().function(box.label);
    const double shade = kLeastShade + (function != nullptr ? shadeOfFunction(function->name) : 0);
    if (showsWaits(graph)) {
        return mixedRgb(kCategoryColors[kCategoryOfCostKind[indexOf(kind)]], kWhite, shade);
    }
    const Binary* binary = function != nullptr ? graph.labels().binary(box.label) : nullptr;
    return binary != nullptr ? mixedRgb(kCategoryColors[categoryOfBinary(*binary)], kWhite, shade)
                             : kGrey;
}

/// A box of several kinds of cost gets a gradient of hard stripes, which zooming stretches with it.
std::string paintOf(const FlameGraph& graph, const FlameBox& box, CompareBy by, std::string& out) {
    std::vector<CostKind> kinds = graph.kinds();
    std::erase_if(kinds, [&](CostKind kind) { return box.total.of(kind) == 0; });
    if (kinds.size() <= 1 || graph.costs().baseline() != nullptr) {
        return fmt::format("#{:06x}",
                           fillOf(graph, box, by, kinds.empty() ? CostKind::OnCpu : kinds.front()));
    }
    const std::string id = fmt::format("kinds{}", &box - graph.boxes().data());
    out += fmt::format(R"(<linearGradient id="{}">)", id);
    std::uint64_t reached = 0;
    for (const CostKind kind : kinds) {
        for (const std::uint64_t offset : {reached, reached + box.total.of(kind)}) {
            out += fmt::format(R"(<stop offset="{:.4f}" stop-color="#{:06x}"/>)",
                               fractionOf(offset, box.total.current), fillOf(graph, box, by, kind));
        }
        reached += box.total.of(kind);
    }
    out += "</linearGradient>";
    return fmt::format("url(#{})", id);
}

void appendBox(const FlameGraph& graph, const FlameBox& box, CompareBy by, std::string& out) {
    const std::string caption = graph.caption(box);
    std::string title = xmlText(box.isRoot() ? caption : graph.labels().name(box.label));
    for (const DetailRow& row : graph.describe(box, by)) {
        title += '\n' + xmlText(row.name + ": " + row.value);
    }
    std::string gradient;
    const std::string paint = paintOf(graph, box, by, gradient);
    const double x = kMargin + box.left * kGraphWidth;
    const double width = box.width * kGraphWidth;
    const std::size_t y = kHeaderHeight + (graph.depthCount() - 1 - box.depth) * kRowHeight;
    out += fmt::format(
        R"(<g data-left="{:.9f}" data-width="{:.9f}" data-caption="{}"><title>{}</title>)"
        R"(<rect x="{:.2f}" y="{}" width="{:.2f}" height="{}" fill="{}"/>)"
        R"(<text x="{:.2f}" y="{}">{}</text>{}</g>)"
        "\n",
        box.left, box.width, xmlText(caption), title, x, y, width, kRowHeight - 1, paint,
        x + kCaptionPadding, y + kBaseline, xmlTextThatFits(caption, width), gradient);
}

std::string describeSelection(const Scope& source, const CostSeries& series) {
    const Selection& selection = source.selection;
    std::string text = series.total == 0 ? "The selection is empty"
                                         : formatQuantity(series.total, series.costs.unit);
    text += selection.range ? " · time " + formatTimeRange(*selection.range) : "";
    text += selection.filter.empty() ? "" : " · filter " + selection.filter;
    text += selection.within.empty() ? "" : " · within " + selection.within;
    if (const std::size_t count = source.shape.transforms.size(); count > 0) {
        text += " · " + formatCount(count, "change") + " to the stacks";
    }
    text +=
        leavesOutIdle(source.trace(), selection, source.shape) ? " · without the idle task" : "";
    return series.costs.remark.empty() ? text : text + " · " + series.costs.remark;
}

std::string describeColors(const Scope& source, const FlameGraph& graph) {
    if (source.baseline) {
        return fmt::format(
            "Red has a larger {} than in {}, blue a smaller one.",
            std::array{"share", "cost", "cost for each span"}[indexOf(source.compareBy)],
            source.baseline->label);
    }
    return showsWaits(graph) ? "Green ran on a CPU, amber waited for one, blue was blocked, and "
                               "violet was stolen."
                             : "Colours go by binary; the kernel is orange.";
}

std::string svgOpening(const Scope& source, const FlameGraph& graph) {
    const CostSeries& series = graph.costs().current();
    const std::string heading =
        xmlText(series.title + " in " + source.profile.trace->file.path.filename().string());
    const std::size_t height = kHeaderHeight + graph.depthCount() * kRowHeight + kFooterHeight;
    const auto line = [](std::string_view id, int x, std::size_t y, const std::string& text) {
        return fmt::format("<text id=\"{}\" x=\"{}\" y=\"{}\">{}</text>\n", id, x, y, text);
    };
    return fmt::format(
               "<?xml version=\"1.0\" encoding=\"UTF-8\"?>\n"
               R"(<svg xmlns="http://www.w3.org/2000/svg" width="{0}" height="{1}" )"
               R"(viewBox="0 0 {0} {1}"><title>{2}</title><style>{3}</style>)"
               R"(<rect width="{0}" height="{1}" fill="#ffffff"/>)"
               "\n",
               kImageWidth, height, heading, kStyle) +
           line("heading", kMargin, kRowHeight + kCaptionPadding, heading) +
           line("search", kImageWidth - kMargin, kRowHeight + kCaptionPadding, "") +
           line("selection", kMargin, kRowHeight * 2 + kCaptionPadding,
                xmlTextThatFits(describeSelection(source, series), kGraphWidth)) +
           line("colors", kMargin, kRowHeight * 3 + kCaptionPadding,
                xmlTextThatFits(describeColors(source, graph), kGraphWidth)) +
           line("details", kMargin, height - kBaseline, "") +
           fmt::format("<g id=\"boxes\" data-layout=\"{} {} {} {}\">\n", kMargin, kGraphWidth,
                       kLetterWidth, kCaptionPadding);
}

} // namespace

ExportResult writeFlameSvg(const Scope& source, OutputFile& out, const std::stop_token& stop) {
    const auto costs = std::make_shared<const CallCosts>(
        callCostsOf(source, splitFor(source.shape.group), WithBaseline::Yes, stop));
    const FlameGraph graph(costs, {.resolution = kGraphWidth * kBoxesPerPixel}, stop);

    out.write(svgOpening(source, graph));
    formatInOrder(
        graph.boxes().size(),
        [&](std::size_t index, std::string& text) {
            appendBox(graph, graph.boxes()[index], source.compareBy, text);
        },
        [&](std::string_view bytes) { out.write(bytes); }, stop);
    out.write(fmt::format("</g>\n<script><![CDATA[{}]]></script>\n</svg>\n", kFlameSvgScript));
    return {costs->current().total == 0, costs->current().costs.remark};
}

} // namespace perfscope
