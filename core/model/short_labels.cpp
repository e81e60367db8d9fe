#include "core/model/short_labels.h"

#include "core/base/text.h"

#include <algorithm>
#include <array>
#include <cctype>

namespace wg {
namespace {

constexpr std::size_t kNowhere = std::string_view::npos;

bool startsWithLetter(std::string_view text) {
    return !text.empty() && (std::isalpha(static_cast<unsigned char>(text.front())) != 0 || text.front() == '_');
}

/// "## backward ##", and "<built-in method addmm of type object at 0x7f00>".
std::string_view withoutDecoration(std::string_view label) {
    for (const std::string_view opening : {"<built-in method ", "<built-in function ", "## "}) {
        if (label.starts_with(opening)) {
            label.remove_prefix(opening.size());
            return label.substr(0, opening == "## " ? label.rfind(" ##") : label.find_first_of(" >"));
        }
    }
    return label;
}

/// PyProf names a range by a dictionary: "{'mod': 'Tensor', 'op': 'add', ...}".
std::string_view operatorOfDictionary(std::string_view label) {
    constexpr std::string_view kKey = "'op': '";
    const std::size_t key = label.starts_with('{') ? label.find(kKey) : kNowhere;
    const std::string_view rest = key == kNowhere ? label : label.substr(key + kKey.size());
    return key == kNowhere ? label : rest.substr(0, rest.find('\''));
}

/// PyTorch writes "what#who". The second half of a loader's name is the same in every program.
std::string_view tellingHalf(std::string_view label) {
    const std::size_t hash = label.find('#');
    if (hash == kNowhere || !startsWithLetter(label.substr(hash + 1))) {
        return label;
    }
    return label.starts_with("enumerate(") ? label.substr(0, hash) : label.substr(hash + 1);
}

std::string_view withoutEnumerate(std::string_view label) {
    constexpr std::string_view kOpening = "enumerate(";
    return label.starts_with(kOpening) && label.ends_with(')')
               ? label.substr(kOpening.size(), label.size() - kOpening.size() - 1)
               : label;
}

/// "torch/nn/linear.py(114): forward".
std::string_view withoutFolders(std::string_view label) {
    const std::size_t place = label.find(".py(");
    return place == kNowhere ? label : label.substr(label.rfind('/', place) + 1);
}

/// "linear.py(114): forward", and "autograd::engine::evaluate_function: MmBackward0". In a name of the user's own, what
/// comes before a colon may be all that matters.
std::string_view withoutHeading(std::string_view label) {
    const std::size_t colon = label.find(": ");
    const bool isKnown = colon != kNowhere && holdsAny(label.substr(0, colon), {".py(", "autograd::", "nn.Module"});
    return isKnown ? label.substr(colon + 2) : label;
}

/// "load (data.py:41)", and "Memcpy HtoD (Pageable -> Device)".
std::string_view withoutRemark(std::string_view label) {
    return label.ends_with(')') ? label.substr(0, label.rfind(" (")) : label;
}

std::string_view withoutScope(std::string_view label) {
    const std::size_t scope = label.substr(0, label.find_first_of("<( ")).rfind("::");
    return scope == kNowhere ? label : label.substr(scope + 2);
}

/// What all the names of a row tend to start with.
std::string_view withoutLibrary(std::string_view label) {
    for (const std::string_view library : {"ncclDevKernel_", "ncclKernel_", "nccl:", "nccl", "cudnn", "cublas", "cuda",
                                           "cu", "hip", "MPI_", "Memcpy ", "Profiler"}) {
        const std::string_view rest = label.substr(std::min(library.size(), label.size()));
        const bool startsWord = !rest.empty() && std::isupper(static_cast<unsigned char>(rest.front())) != 0;
        if (label.starts_with(library) && (startsWord || library.ends_with(':'))) {
            return rest;
        }
    }
    return label;
}

/// From what loses least to what loses most.
constexpr auto kShortenings =
    std::to_array({withoutDecoration, operatorOfDictionary, tellingHalf, withoutEnumerate, withoutFolders,
                   withoutHeading, withoutRemark, withoutScope, withoutLibrary});

} // namespace

std::vector<std::string> labelForms(std::string_view label) {
    std::vector<std::string> forms{std::string(label)};
    for (const auto shorten : kShortenings) {
        if (const std::string_view shorter = shorten(label); !shorter.empty() && shorter.size() < label.size()) {
            label = shorter;
            forms.emplace_back(label);
        }
    }
    return forms;
}

std::string shortLabel(std::string_view label, std::size_t mostCharacters) {
    const std::vector<std::string> forms = labelForms(label);
    std::vector<std::size_t> starts;
    for (const std::string& form : forms) {
        starts.clear();
        for (std::size_t byte = 0; byte < form.size(); ++byte) {
            if (const bool continuesCharacter = (static_cast<unsigned char>(form[byte]) & 0xC0U) == 0x80U;
                !continuesCharacter) {
                starts.push_back(byte);
            }
        }
        if (starts.size() <= mostCharacters) {
            return form;
        }
    }
    if (mostCharacters == 0) {
        return {};
    }
    const std::size_t tail = (mostCharacters - 1) * 2 / 5;
    const std::string& last = forms.back();
    return last.substr(0, starts[mostCharacters - 1 - tail]) + "…" +
           (tail > 0 ? last.substr(starts[starts.size() - tail]) : "");
}

} // namespace wg
