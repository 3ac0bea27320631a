// An ELF handle for sections that lie elsewhere in memory, since libdw reads nothing else.
#pragma once

#include "core/base/ids.h"
#include "core/perfdata/byte_cursor.h"

#include <libelf.h>

#include <memory>

namespace perfscope {

class BorrowedElf {
public:
    struct Section {
        std::string_view name;
        Bytes bytes;
    };
    /// Of every section. Addresses that are relative to it stay positive.
    static constexpr Address kAddress = Address{1} << 32;

    /// The bytes must outlive it.
    BorrowedElf(unsigned elfMachine, ByteOrder order, std::span<const Section> sections);

    Elf* handle() const { return elf_.get(); }

private:
    std::vector<char> image_;
    std::unique_ptr<Elf, decltype(&elf_end)> elf_{nullptr, &elf_end};
};

} // namespace perfscope
