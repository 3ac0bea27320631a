// The fields of the IBS registers, under perf's names, with the conditions on which each is valid.
#pragma once

#include "core/base/units.h"
#include "core/decoders/ibs/ibs_sample.h"

#include <span>
#include <string_view>

namespace perfscope {

enum class IbsForm { Number, Cycles, ByteCount, Address, PageSize };

struct IbsField {
    std::string_view name;
    IbsRegister source{};
    unsigned lowestBit = 0;
    unsigned width = 1;
    std::string_view explanation;
    /// Why the field means nothing in this sample; null when it is valid. May itself be null.
    const char* (*objection)(const IbsSample&) = nullptr;
    IbsForm form = IbsForm::Number;
    /// Turns the bits into the value. May be null.
    std::uint64_t (*convert)(const IbsSample&, std::uint64_t bits) = nullptr;

    IbsKind kind() const { return source < IbsRegister::OpControl ? IbsKind::Fetch : IbsKind::Op; }
    /// Null when the sample has a value for the field.
    const char* whyAbsent(const IbsSample& sample) const;
    /// A page size is in bytes.
    std::optional<std::uint64_t> valueIn(const IbsSample& sample) const;
};

/// Register by register. A few names occur for both kinds of sample.
std::span<const IbsField> ibsFields();
/// The name must exist.
const IbsField& ibsOpField(std::string_view name);

std::string_view ibsRegisterName(IbsRegister name);
/// What a valid value of DataSrc means.
std::string_view ibsSourceText(const IbsCpu& cpu, std::uint64_t source);
/// "4K", "2M"
std::string pageSizeText(std::uint64_t bytes);

} // namespace perfscope
