#pragma once

#include "core/storage/session_writer.h"

namespace wg {

/// The table of texts that the other tables of a profiler's file refer to by number.
class ForeignStrings {
public:
    /// `select` gives the text of one id.
    ForeignStrings(const Database& database, std::string_view select) : m_select(database, select) {}

    /// Empty if there is none.
    std::string text(MaybeInt id);

private:
    Statement m_select;
};

/// Turns those texts into a session's names, looking each up once.
class ForeignNames {
public:
    ForeignNames(ForeignStrings& strings, SessionWriter& writer) : m_strings(strings), m_writer(writer) {}

    NameId name(EventKind kind, MaybeInt textId);
    /// These two name a range or a mark. What PyTorch wrote after the name goes to `arguments`.
    NameId annotation(EventKind kind, MaybeInt textId, Arguments& arguments);
    NameId annotation(EventKind kind, std::string_view text, Arguments& arguments);

private:
    ForeignStrings& m_strings;
    SessionWriter& m_writer;
    std::array<std::unordered_map<MaybeInt, NameId>, kEventKindCount> m_names;
};

} // namespace wg
