#include "core/import/common/foreign_strings.h"

#include "core/import/common/pytorch_nvtx.h"
#include "core/model/cuda_terms.h"

namespace wg {

std::string ForeignStrings::text(MaybeInt id) {
    const Statement::Use use(m_select);
    return std::string(id && m_select.with(*id).step() ? m_select.text(0) : "");
}

NameId ForeignNames::name(EventKind kind, MaybeInt textId) {
    const auto [found, isNew] = m_names[indexOf(kind)].try_emplace(textId);
    if (isNew) {
        const std::string text = m_strings.text(textId);
        const bool isFunction = isApiCall(kind) || kind == EventKind::LibraryCall;
        const std::string_view name = isFunction ? withoutApiSuffixes(text) : text;
        found->second = m_writer.name(kind, name.empty() ? kUnnamed : name);
    }
    return found->second;
}

NameId ForeignNames::annotation(EventKind kind, MaybeInt textId, Arguments& arguments) {
    auto& names = m_names[indexOf(kind)];
    if (const auto found = names.find(textId); found != names.end()) {
        return found->second;
    }
    const std::size_t argumentsBefore = arguments.size();
    const NameId name = annotation(kind, std::string_view(m_strings.text(textId)), arguments);
    // PyTorch's texts hardly ever repeat, so remembering them would only cost memory.
    if (arguments.size() == argumentsBefore) {
        names.emplace(textId, name);
    }
    return name;
}

NameId ForeignNames::annotation(EventKind kind, std::string_view text, Arguments& arguments) {
    return m_writer.name(kind, text.empty() ? kUnnamed : splitPyTorchNvtx(text, arguments));
}

} // namespace wg
