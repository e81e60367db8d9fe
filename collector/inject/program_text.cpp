#include "collector/inject/program_text.h"

#include <sys/uio.h>
#include <unistd.h>
#include <utf8.h>

#include <cerrno>
#include <cstring>

namespace wg::collector {
namespace {

bool isZero(std::string_view unit) {
    return unit.find_first_not_of('\0') == std::string_view::npos;
}

/// Where a sandbox refuses the question, the program is believed.
bool isReadable(const char* address) {
    const int programsErrno = errno;
    char byte = 0;
    const iovec into{.iov_base = &byte, .iov_len = 1};
    const iovec from{.iov_base = const_cast<char*>(address), .iov_len = 1};
    const bool isFault = process_vm_readv(getpid(), &into, 1, &from, 1, 0) < 0 && errno == EFAULT;
    errno = programsErrno;
    return !isFault;
}

template <typename String>
String alignedCopy(std::string_view units) {
    String copy(units.size() / sizeof(typename String::value_type), 0);
    units.copy(reinterpret_cast<char*>(copy.data()), copy.size() * sizeof(typename String::value_type));
    return copy;
}

} // namespace

std::size_t unitsBeforeZero(std::string_view bytes, std::size_t unitBytes) {
    std::size_t units = 0;
    while ((units + 1) * unitBytes <= bytes.size() && !isZero(bytes.substr(units * unitBytes, unitBytes))) {
        ++units;
    }
    return units;
}

std::string_view readableString(std::uintptr_t address, std::size_t unitBytes, std::size_t mostBytes) {
    constexpr std::size_t kSmallestPageBytes = 4096;
    const auto* start = reinterpret_cast<const char*>(address); // NOLINT(performance-no-int-to-ptr)
    std::size_t readableBytes = 0;
    std::size_t bytes = 0;
    while (bytes + unitBytes <= mostBytes) {
        if (bytes + unitBytes > readableBytes) {
            if (!isReadable(start + readableBytes)) {
                break;
            }
            readableBytes += kSmallestPageBytes - (address + readableBytes) % kSmallestPageBytes;
            continue;
        }
        bytes += unitBytes;
        if (isZero({start + bytes - unitBytes, unitBytes})) {
            break;
        }
    }
    return {start, bytes};
}

std::string utf8Of(std::string_view units, std::size_t unitBytes) {
    std::string text;
    if (unitBytes == sizeof(char16_t)) {
        // The decoder reads on after half a pair, so a zero is left for it.
        const std::u16string pairs = alignedCopy<std::u16string>(units) + u'\0';
        utf8::unchecked::utf16to8(pairs.begin(), pairs.end(), std::back_inserter(text));
        text.erase(text.find_last_not_of('\0') + 1);
    } else if (unitBytes == sizeof(char32_t)) {
        const auto points = alignedCopy<std::u32string>(units);
        utf8::unchecked::utf32to8(points.begin(), points.end(), std::back_inserter(text));
    } else {
        text = units;
    }
    return text;
}

} // namespace wg::collector
