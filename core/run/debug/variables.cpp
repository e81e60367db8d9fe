#include "core/run/debug/variables.h"

#include <fmt/core.h>

namespace wg::debug {
namespace {

void fill(Variable& variable, const MiValue& answer) {
    variable.value = answer["value"].text;
    variable.type = answer["type"].text;
    variable.members = answer["numchild"].number();
    variable.object = answer["name"].text;
    variable.isReadable = !variable.value.empty() && !variable.value.starts_with("<optimized out") &&
                          !variable.value.starts_with("<unavailable") && !variable.value.starts_with("<error");
    variable.value = variable.value.empty() ? "<cannot be read>" : variable.value;
}

} // namespace

template <typename Handler>
auto Variables::whileCurrent(const Handler& handler) {
    return [this, handler, generation = m_generation](const auto& answer) {
        if (generation == m_generation) {
            handler(answer);
        }
    };
}

const std::vector<Variable>& Variables::under(std::string_view path) const {
    static const std::vector<Variable> none;
    const auto found = m_members.find(path);
    return found == m_members.end() ? none : found->second;
}

bool Variables::hasUnreadableLocals() const {
    return !std::ranges::all_of(under(kLocals), &Variable::isReadable);
}

void Variables::refresh(bool isStopped) {
    ++m_generation;
    m_isStopped = isStopped;
    m_members.clear();
    if (isStopped) {
        for (const std::string& object : std::exchange(m_objects, {})) {
            m_gdb.send("-var-delete " + object);
        }
        m_gdb.send("-stack-list-variables --no-values", whileCurrent([this](const MiValue& answer) {
                       for (const MiValue& local : answer["variables"].members) {
                           create(std::string(kLocals), local["name"].text);
                       }
                   }));
    }
    for (const std::string& expression : m_watches) {
        create(std::string(kWatches), expression);
    }
}

void Variables::create(const std::string& parent, const std::string& expression) {
    std::vector<Variable>& siblings = m_members[parent];
    // A shadowed local would only show the inner one's value again.
    if (std::ranges::count(siblings, expression, &Variable::name) > 0) {
        return;
    }
    const std::size_t position = siblings.size();
    siblings.push_back({parent + '\n' + expression, expression});
    if (!m_isStopped) {
        return;
    }
    const std::string object = fmt::format("v{}_{}", m_generation, m_objects.size());
    m_objects.push_back(object);
    m_gdb.send(fmt::format("-var-create {} * {}", object, miQuoted(expression)),
               whileCurrent([this, parent, position](const MiValue& answer) {
                   Variable& variable = m_members[parent][position];
                   fill(variable, answer);
                   if (isOpen(variable.path)) {
                       listMembers(variable.path, variable.object);
                   }
               }),
               whileCurrent([this, parent, position, expression](const std::string&) {
                   // Only this command says what is wrong with it.
                   m_gdb.send("-data-evaluate-expression " + miQuoted(expression), {},
                              whileCurrent([this, parent, position](const std::string& reason) {
                                  m_members[parent][position].value = reason;
                              }));
               }));
}

void Variables::listMembers(const std::string& path, const std::string& object) {
    const auto take = [this, path](const MiValue& answer) {
        for (const MiValue& child : answer["children"].members) {
            // C++ members come wrapped in "public" and "private", which have no type.
            if (child["type"].text.empty()) {
                listMembers(path, child["name"].text);
                continue;
            }
            Variable member{path + '\n' + child["exp"].text, child["exp"].text};
            fill(member, child);
            if (isOpen(member.path)) {
                listMembers(member.path, member.object);
            }
            m_members[path].push_back(std::move(member));
        }
        if (answer["has_more"].number() != 0) {
            m_members[path].push_back({path + "\n…", "…", "Watch NAME[FIRST]@COUNT for the rest", {}, true});
        }
    };
    m_gdb.send(fmt::format("-var-list-children --all-values {} 0 {}", miQuoted(object), kMostMembers),
               whileCurrent(take));
}

void Variables::setOpen(const Variable& variable, bool isOpen) {
    if (!isOpen) {
        m_open.erase(variable.path);
    } else if (m_open.insert(variable.path).second && m_members.try_emplace(variable.path).second) {
        listMembers(variable.path, variable.object);
    }
}

void Variables::addWatch(const std::string& expression) {
    if (std::ranges::count(m_watches, expression) == 0) {
        m_watches.push_back(expression);
        create(std::string(kWatches), expression);
    }
}

void Variables::removeWatch(const std::string& expression) {
    std::erase(m_watches, expression);
    refresh(m_isStopped);
}

} // namespace wg::debug
