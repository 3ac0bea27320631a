#include "core/symbols/demangle.h"
#include "core/symbols/jit/perf_map.h"
#include "core/symbols/kernel/kallsyms.h"
#include "core/symbols/short_name.h"
#include "tests/support/catch.h"

#include <fmt/format.h>

#include <random>

namespace perfscope {
namespace {

std::string nameInTable(const SymbolTable& table, Address address) {
    const auto symbol = table.find(address);
    return symbol ? table.describe(*symbol).name : "";
}

TEST_CASE("C++ and Rust names are demangled as perf prints them", "[symbols]") {
    CHECK(demangle("_ZN5mixed5TowerILi3EE5climbEl") == "mixed::Tower<3>::climb");
    CHECK(demangle("_Znwm@plt") == "operator new@plt");
    CHECK(demangle("_ZN4core3fmt5write17h0123456789abcdefE") == "core::fmt::write");
    CHECK(demangle("_RNvNtCs1234_7mycrate3foo3bar") == "mycrate::foo::bar");
    CHECK(demangle("_Zebra") == "_Zebra");
    CHECK(demangle("f") == "f");
}

TEST_CASE("long names lose their deepest argument lists first", "[symbols]") {
    CHECK(shortName("std::vector<int>::push_back") == "std::vector<int>::push_back");
    CHECK(shortName("std::vector<std::pair<std::string, long long>, A<long> >::clear") ==
          "std::vector<std::pair<…>, A<…> >::clear");
    CHECK(shortName("std::operator<< <std::char_traits_of_a_long_name, another_long_name>") ==
          "std::operator<< <…>");
    CHECK(shortName("<alloc::vec::Vec<some::long::Element> as core::ops::drop::Drop>::drop") ==
          "<alloc::vec::Vec<…> as core::ops::drop::Drop>::drop");
    CHECK(shortName("(anonymous namespace)::Parser<a_rather_long_argument>::operator->") ==
          "(anonymous namespace)::Parser<…>::operator->");
    const std::string unpaired = "a::name_with_an_unpaired_bracket<that_goes_on_and_on_and_on";
    CHECK(shortName(unpaired) == unpaired);
}

TEST_CASE("among aliases the choice is perf's", "[symbols]") {
    SymbolTable table;
    const auto add = [&](Address start, const char* name, SymbolBinding binding) {
        table.add({start, 16, table.addNames(name), binding});
    };
    add(0x10, "weak", SymbolBinding::Weak);
    add(0x10, "__local", SymbolBinding::Local);
    add(0x20, "local", SymbolBinding::Local);
    add(0x20, "__global", SymbolBinding::Global);
    add(0x30, "__underscores", SymbolBinding::Global);
    add(0x30, "one", SymbolBinding::Global);
    add(0x30, "longer", SymbolBinding::Global);
    table.add({0x38, 0x100, table.addNames("label"), SymbolBinding::Local, true});
    table.finish();
    CHECK(nameInTable(table, 0x0f).empty());
    CHECK(nameInTable(table, 0x10) == "__local");
    CHECK(nameInTable(table, 0x2f) == "__global");
    CHECK(nameInTable(table, 0x3c) == "longer");
    CHECK(nameInTable(table, 0x40).empty());
}

TEST_CASE("kallsyms reads the same however it was saved", "[symbols]") {
    const Kallsyms list = parseKallsyms(GENERATE(
        "ffff0a00 T _text\nffff0b00 t second\nffff0c00 T _etext\nfffff000 t probe\t[snd_pcm]\n",
        "\xef\xbb\xbf"
        "FFFF0A00 T _text\r\n\r\nFFFF0B00  t  second \r\nFFFF0C00 T _etext\r\nFFFFF000 t probe "
        "[snd_pcm]",
        "$ cat /proc/kallsyms\n0xfffff000\tt\tprobe\t[snd_pcm]\nffff0c00 T _etext\nffff0b00 t "
        "second\n ffff0a00 T _text\n"));
    CHECK(nameInTable(list.kernel, 0xffff0aff) == "_text");
    CHECK(nameInTable(list.kernel, 0xffff0b00) == "second");
    CHECK(nameInTable(list.kernel, 0xffff0c10).empty());
    CHECK(nameInTable(list.modules.at("snd_pcm").table, 0xfffff010) == "probe");
}

TEST_CASE("a JIT map reads the same however it was saved", "[symbols]") {
    const SymbolTable table = parsePerfMap(GENERATE("7fa0 20 JS:*run file.js:3\n",
                                                    "10 1 other\r7fa0 20 JS:*run file.js:3\r",
                                                    "\xef\xbb\xbf"
                                                    "0x7FA0 0X20 JS:*run file.js:3\r\n\r\n"));
    CHECK(nameInTable(table, 0x7fbf) == "JS:*run file.js:3");
    CHECK(nameInTable(table, 0x7fc0).empty());
}

TEST_CASE("in a JIT map the last line for an address names it", "[symbols]") {
    std::mt19937 random(GENERATE(1U, 2U, 3U));
    std::vector<std::string> expected(600);
    std::string text;
    for (int line = 0; line < 60; ++line) {
        const std::size_t start = random() % 500;
        const std::size_t size = random() % 60;
        std::fill_n(expected.begin() + static_cast<long>(start), size, std::to_string(line));
        text += fmt::format("{:x} {:x} {}\n", start, size, line);
    }
    const SymbolTable table = parsePerfMap(text);
    for (Address address = 0; address < expected.size(); ++address) {
        REQUIRE(nameInTable(table, address) == expected[address]);
    }
}

} // namespace
} // namespace perfscope
