#pragma once

#include "core/run/debug/mi_client.h"

#include <set>

namespace wg::debug {

struct Variable {
    /// The same from one stop to the next.
    std::string path;
    std::string name;
    /// Or why there is none.
    std::string value;
    std::string type;
    bool isReadable = false;
    std::int64_t members = 0;
    /// GDB's name for it, until the next stop.
    std::string object;
};

/// The locals and watches of the selected frame, and the members of those that are open.
class Variables {
public:
    static constexpr std::string_view kLocals = "locals";
    static constexpr std::string_view kWatches = "watches";
    static constexpr std::int64_t kMostMembers = 1024;

    explicit Variables(MiClient& gdb) : m_gdb(gdb) {}

    /// Of `kLocals`, `kWatches` or an open variable.
    [[nodiscard]] const std::vector<Variable>& under(std::string_view path) const;
    [[nodiscard]] bool isOpen(const std::string& path) const { return m_open.contains(path); }
    [[nodiscard]] bool hasUnreadableLocals() const;

    /// With `isStopped`, reads them all again; otherwise forgets their values.
    void refresh(bool isStopped);
    void setOpen(const Variable& variable, bool isOpen);
    void addWatch(const std::string& expression);
    void removeWatch(const std::string& expression);

private:
    void create(const std::string& parent, const std::string& expression);
    void listMembers(const std::string& path, const std::string& object);
    /// Wraps a handler so that it does nothing after the next refresh.
    template <typename Handler>
    auto whileCurrent(const Handler& handler);

    MiClient& m_gdb;
    std::vector<std::string> m_watches;
    std::set<std::string> m_open;
    std::map<std::string, std::vector<Variable>, std::less<>> m_members;
    std::vector<std::string> m_objects;
    std::int64_t m_generation = 0;
    bool m_isStopped = false;
};

} // namespace wg::debug
