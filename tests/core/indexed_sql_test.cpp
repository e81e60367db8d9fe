// SQL that is answered from the index, against the plain views that any SQLite reads.
#include "core/import/open.h"
#include "core/storage/query.h"
#include "core/storage/session_writer.h"
#include "core/storage/sql/index_trial.h"
#include "tests/support/detailed_session.h"
#include "tests/support/harness.h"
#include "tests/support/properties.h"

#include <fmt/format.h>
#include <sqlite3.h>

#include <algorithm>
#include <map>
#include <stop_token>

namespace wg::test {
namespace {

using Method = Query::Method;
using SqlRows = std::vector<std::vector<Cell>>;

struct Answer {
    std::vector<std::string> columns;
    SqlRows rows;
    Method method = Method::PlainViews;
};

Answer answerOf(Query&& query) {
    Answer answer{query.columns(), {}, query.method()};
    while (auto row = query.next()) {
        answer.rows.push_back(std::move(*row));
    }
    return answer;
}

enum class RowOrder : std::uint8_t { Same, Any };

/// Empty if the index gives what the plain views do.
std::string differenceIn(const std::string& statement, SessionReader& reader, const sql::Tuning& tuning, RowOrder order,
                         std::map<Method, int>& methods) {
    Answer plain;
    Answer indexed;
    const std::string plainError = errorOf([&] { plain = answerOf(Query(reader.database(), statement)); });
    const std::string indexedError = errorOf([&] { indexed = answerOf(Query(reader, statement, tuning)); });
    if (plainError != indexedError) {
        return fmt::format("{}\n{}\n{}", statement, plainError, indexedError);
    }
    methods[indexed.method] += indexed.columns.empty() ? 0 : 1;
    if (order == RowOrder::Any) {
        std::ranges::sort(plain.rows);
        std::ranges::sort(indexed.rows);
    }
    return plain.columns == indexed.columns && plain.rows == indexed.rows
               ? std::string()
               : fmt::format("{}\n{}\n{}", statement, testing::PrintToString(plain.rows),
                             testing::PrintToString(indexed.rows));
}

std::string oneOf(const std::vector<std::string>& choices) {
    return choices[pickBelow(choices.size())];
}

/// Makes statements whose operands lie on or beside the session's own values.
class StatementMaker {
public:
    explicit StatementMaker(const SampleSession& sample) : m_sample(sample) {}

    /// Views with many events come up more often.
    [[nodiscard]] const KindTraits& view() const {
        return pickBelow(4) == 0 ? kEventKinds[pickBelow(kEventKindCount)] : traitsOf(event().kind);
    }
    static std::vector<std::string> columnsOf(const KindTraits& view) {
        return split(fmt::format("id name start_ns end_ns duration_ns process {}", view.viewColumns), ' ');
    }
    static std::string nameColumnOf(const KindTraits& view) {
        return view.kind == EventKind::Kernel ? oneOf({"name", "short_name", "mangled_name"}) : "name";
    }
    static bool hasCorrelation(const KindTraits& view) {
        return view.viewColumns.find("correlation") != std::string_view::npos;
    }

    [[nodiscard]] std::string condition(const KindTraits& view, const std::string& prefix = {}) const {
        std::string text = term(view, prefix);
        for (int more = pickBelow(3); more > 0; --more) {
            text += " AND " + term(view, prefix);
        }
        return text;
    }

    [[nodiscard]] std::string nameTerm(const KindTraits& view, const std::string& prefix = {}) const {
        const auto text = [&] {
            const std::string key(view.key);
            const std::string name = fmt::format("{}{}", key, pickBelow(3));
            return oneOf({"'" + name + "'", "'" + name + "'", "upper('" + name + "')", "'" + name + "  '",
                          "CAST('" + name + "' AS BLOB)", "'" + name + "' || char(0)", "''", "NULL", "7"});
        };
        const std::string column = prefix + nameColumnOf(view) + oneOf({"", "", " COLLATE NOCASE", " COLLATE RTRIM"});
        switch (pickBelow(6)) {
        case 0: return fmt::format("{} IN ({}, {})", column, text(), text());
        case 1: return fmt::format("{} IN (SELECT {} COLLATE NOCASE)", column, text());
        case 2:
            return column + oneOf({" LIKE '%1'", " LIKE 'K_RNEL%'", " LIKE NULL", " NOT LIKE '%0'", " GLOB '*[02]'",
                                   " GLOB 'K*'", " LIKE '%x0' ESCAPE 'x'", " LIKE 1"});
        case 3: return column + oneOf({" < ", " >= ", " != ", " IS ", " LIKE "}) + text();
        default: return column + " = " + text();
        }
    }

private:
    [[nodiscard]] const StoredEvent& event() const { return m_sample.events[pickBelow(m_sample.events.size())]; }

    [[nodiscard]] std::string number(std::string_view column) const {
        std::int64_t value = pickBelow(2) == 0 ? event().span.startNs : event().span.endNs;
        if (column == "id" || column == "correlation") {
            value = column == "id" ? static_cast<std::int64_t>(event().id) : event().correlation;
        }
        const std::string text = std::to_string(value + pickBelow(5) / 3 - pickBelow(5) / 4);
        return pickBelow(3) > 0 ? text
                                : oneOf({text + ".0", text + ".5", "(SELECT " + text + ")", "'" + text + "'", "NULL",
                                         "CAST(" + text + " AS TEXT)", "x'31'", "'x'", "1e999", "-1e300", "-0.5",
                                         "9223372036854775807", "4294967297"});
    }

    [[nodiscard]] std::string term(const KindTraits& view, const std::string& prefix) const {
        const std::string bare =
            oneOf({"start_ns", "end_ns", "start_ns", "end_ns", "id", hasCorrelation(view) ? "correlation" : "start_ns",
                   hasCorrelation(view) ? "correlation" : "duration_ns"});
        const std::string column = prefix + bare;
        switch (pickBelow(9)) {
        case 0:
        case 1: return nameTerm(view, prefix);
        case 2: return fmt::format("{} BETWEEN {} AND {}", column, number(bare), number(bare));
        case 3: return fmt::format("{} IN ({}, {}, {})", column, number(bare), number(bare), number(bare));
        case 4: return prefix + oneOf(columnsOf(view)) + oneOf({" IS NULL", " IS NOT NULL", " != 1", " > '0'"});
        case 5: return fmt::format("({}, {}id) >= ({}, {})", column, prefix, number(bare), number("id"));
        default: return column + oneOf({" < ", " <= ", " > ", " >= ", " = ", " IS "}) + number(bare);
        }
    }

    const SampleSession& m_sample;
};

/// Runs made statements on seeded sessions, and expects that at least a third of them were answered by `method`.
void expectSameRows(Method method, RowOrder order, const std::function<std::string(const StatementMaker&)>& make) {
    std::map<Method, int> methods;
    int statements = 0;
    forRandomSessions([&](const SampleSession& sample, SessionReader& reader) {
        for (int round = 0; round < 12; ++round, ++statements) {
            const sql::Tuning tuning{.heldEvents = 3 + pickBelow(std::size_t{40}),
                                     .trialRows = pickBelow(std::size_t{20}),
                                     .trialBytes = pickBelow(std::size_t{5000}),
                                     .weighsCosts = pickBelow(4) == 0};
            RC_ASSERT(differenceIn(make(StatementMaker(sample)), reader, tuning, order, methods) == "");
        }
    });
    EXPECT_GT(methods[method], statements / 3);
}

TEST(IndexedSql, OneViewGivesTheSameRowsInTheSameOrder) {
    expectSameRows(Method::Index, RowOrder::Same, [](const StatementMaker& make) {
        const KindTraits& view = make.view();
        const std::vector<std::string> columns = make.columnsOf(view);
        const std::string name = make.nameColumnOf(view);
        return fmt::format("SELECT {} FROM {} {} {} {}", oneOf({"*", "id, " + oneOf(columns), "DISTINCT " + name}),
                           view.view, pickBelow(5) == 0 ? "" : "WHERE " + make.condition(view),
                           oneOf({"", "", "ORDER BY start_ns", "ORDER BY start_ns DESC", "ORDER BY id",
                                  "ORDER BY " + name, "ORDER BY " + name + " DESC", "ORDER BY " + oneOf(columns)}),
                           oneOf({"", "", "LIMIT 3", "LIMIT 5 OFFSET 2"}));
    });
}

TEST(IndexedSql, GroupsAreTheSame) {
    expectSameRows(Method::Index, RowOrder::Same, [](const StatementMaker& make) {
        const KindTraits& view = make.view();
        const std::string key = oneOf({make.nameColumnOf(view), "start_ns", oneOf(make.columnsOf(view))});
        return fmt::format("SELECT {0}, count(*), sum(end_ns), max({1}) FROM {2} WHERE {3} GROUP BY {0} {4}", key,
                           oneOf(make.columnsOf(view)), view.view, make.condition(view),
                           oneOf({"", "ORDER BY 1", "ORDER BY 1 DESC", "ORDER BY 2, 1 LIMIT 2"}));
    });
}

TEST(IndexedSql, JoinsSubqueriesAndAlternativesGiveTheSameRows) {
    expectSameRows(Method::Index, RowOrder::Any, [](const StatementMaker& make) {
        const KindTraits& a = make.view();
        const KindTraits& b = make.view();
        const std::string key = make.hasCorrelation(a) && make.hasCorrelation(b) ? "correlation" : "end_ns";
        const std::string link = oneOf({fmt::format("b.{0} = a.{0} AND b.process = a.process", key), "b.id = a.id + 1",
                                        "b.start_ns BETWEEN a.start_ns AND a.end_ns", "b.name = a.name",
                                        "b.start_ns < a.end_ns AND b.end_ns > a.start_ns", "b.start_ns = a.end_ns"});
        const std::string from = fmt::format("FROM {} a", a.view);
        const std::string wanted = make.condition(a, "a.");
        const std::string column = oneOf(make.columnsOf(b));
        return oneOf({
            fmt::format("SELECT a.id, b.id, b.{} {} {} JOIN {} b ON {} WHERE {}", column, from,
                        oneOf({"", "", "CROSS", "LEFT", "RIGHT", "FULL"}), b.view, link, oneOf({wanted, "1"})),
            fmt::format("SELECT a.name, count(*), max(b.{}) {} JOIN {} b ON {} AND {} GROUP BY a.name", column, from,
                        b.view, link, make.condition(b, "b.")),
            fmt::format("SELECT a.id, (SELECT b.id FROM {} b WHERE {} ORDER BY b.start_ns LIMIT 1) {} WHERE {}", b.view,
                        link, from, wanted),
            fmt::format("SELECT * {} WHERE NOT EXISTS (SELECT 1 FROM {} b WHERE {})", from, b.view, link),
            fmt::format("SELECT * {0} WHERE (process, {1}) IN (SELECT process, {1} FROM {2} b WHERE {3})", from, key,
                        b.view, make.condition(b)),
            fmt::format("SELECT * {} WHERE ({}) OR ({})", from, wanted, make.condition(a)),
            fmt::format("SELECT a.id, w.depth {} JOIN launched_within w ON a.id IN (w.event, w.ancestor) WHERE {}",
                        from, wanted),
            fmt::format("SELECT id {} WHERE {} UNION ALL SELECT id FROM {} WHERE {}", from, wanted, b.view,
                        make.condition(b)),
        });
    });
}

TEST(IndexedSql, TotalsByNameAreTheSame) {
    expectSameRows(Method::NameTotals, RowOrder::Same, [](const StatementMaker& make) {
        const KindTraits& view = make.view();
        const auto total = [&] {
            const std::string call = oneOf({"sum", "SUM ", "total", "avg", "min", "max", "count", "\"sum\""}) + "(" +
                                     oneOf({"duration_ns", "v.duration_ns", "[Duration_NS] /* ) */"}) + ")";
            // The index does not have these.
            const std::string other = oneOf(
                {"sum(1)", "sum(duration_ns / 2)", "count(DISTINCT duration_ns)", "max(end_ns)", "count(NULL)",
                 "length(group_concat(name))", "sum(duration_ns) FILTER (WHERE id > 9)", "count(*) OVER ()",
                 "(SELECT count(v.name))", "sum(duration_ns) OVER ()", "(SELECT sum(v.duration_ns) FROM memcpys)"});
            return pickBelow(8) == 0 ? other
                                     : oneOf({call, call, "count(*)", "count()", "round(" + call + " / 1e3, 2)",
                                              "7 / " + call, "sum(count(*)) OVER ()",
                                              fmt::format("count(*) * 1.0 / (SELECT count(1) FROM {})", view.view)});
        };
        const bool isGrouped = pickBelow(4) > 0;
        const std::string name = make.nameColumnOf(view);
        const std::string select = fmt::format(
            "SELECT {}, {}, {} AS t, count(*) FROM {} {} {} {} {}", isGrouped ? name : "'from -- ('", total(), total(),
            view.view, oneOf({"v", "AS v"}), oneOf({"", "", "WHERE " + make.nameTerm(view), "WHERE duration_ns > 9"}),
            isGrouped ? oneOf({"GROUP BY 1", "GROUP BY " + name + " HAVING count(*) > 1"}) : "",
            oneOf({"", "", "ORDER BY 1 DESC", "ORDER BY count(*) DESC, 1 LIMIT 2"}));
        // What is in no aggregate comes from an arbitrary row.
        const bool hasBareColumn = select.find("ns) OVER") != std::string::npos;
        return hasBareColumn ? fmt::format("SELECT name, sum(duration_ns) OVER () FROM {}", view.view)
                             : oneOf({select, select + "; -- done", "WITH s AS (" + select + ") SELECT t FROM s"});
    });
}

class LargeSessionSql : public testing::Test {
protected:
    static constexpr int kLaunches = 30'000;

    /// A launch every microsecond, of three kernels in turn, and a range around each hundred.
    static SessionPtr writeSession() {
        {
            SessionWriter writer("large.wgdb", {"."});
            const ProcessId process = writer.addProcess({"host", 7, "app"});
            const TrackId thread = writer.track({process, 1});
            const TrackId stream = writer.track({process, {}, {}, 0, 1, 7});
            for (std::int64_t launch = 0; launch < kLaunches; ++launch) {
                const std::int64_t atNs = launch * 1000;
                const auto correlation = static_cast<std::uint32_t>(launch + 1);
                const std::string kernel = fmt::format("_Z5step{}Pf", launch % 3);
                writer.add({EventKind::RuntimeCall,
                            {atNs, atNs + 100},
                            thread,
                            writer.name(EventKind::RuntimeCall, "cudaLaunchKernel"),
                            correlation});
                writer.add({EventKind::Kernel,
                            {atNs + 200, atNs + 300 + launch % 7},
                            stream,
                            writer.name(EventKind::Kernel, kernel),
                            correlation});
                if (launch % 100 == 0) {
                    writer.add(
                        {EventKind::Range, {atNs, atNs + 99'999}, thread, writer.name(EventKind::Range, "batch")});
                }
            }
            writer.finish(ignoreProgress);
        }
        return loadSession("large.wgdb", "large.wgdb");
    }

    static void editElsewhere(const char* statement) {
        sqlite3* other = nullptr;
        sqlite3_open("large.wgdb", &other);
        EXPECT_EQ(sqlite3_exec(other, statement, nullptr, nullptr, nullptr), SQLITE_OK);
        sqlite3_close(other);
    }

    /// Having checked the rows.
    Method methodOf(const std::string& statement) {
        std::map<Method, int> methods;
        EXPECT_EQ(differenceIn(statement, m_reader, {}, RowOrder::Same, methods), "");
        EXPECT_EQ(methods.begin()->second, 1) << "It failed: " << statement;
        return methods.begin()->first;
    }

    SessionReader m_reader{writeSession()};
};

TEST_F(LargeSessionSql, NarrowQueriesReadTheIndex) {
    for (const char* statement : {
             "SELECT * FROM kernels WHERE start_ns BETWEEN 1000000 AND 1010000",
             "SELECT * FROM ranges WHERE start_ns < 2e6 AND end_ns > 1e6",
             "SELECT id FROM api_calls WHERE end_ns BETWEEN 1e6 AND 1e6 + 9000 LIMIT 3",
             "SELECT * FROM kernels WHERE correlation IN (5, 20000)",
             "SELECT max(end_ns) FROM kernels WHERE short_name = 'step1'",
             "SELECT max(end_ns) FROM kernels WHERE mangled_name LIKE '%2Pf'",
             "SELECT * FROM kernels WHERE start_ns > 5000 ORDER BY start_ns LIMIT 10",
             "SELECT name, sum(end_ns - start_ns) FROM kernels GROUP BY name",
             "SELECT * FROM kernels k JOIN api_calls c USING (process, correlation) WHERE k.start_ns < 50000",
             ("SELECT r.id, count(*) FROM ranges r JOIN kernels k ON k.start_ns BETWEEN r.start_ns AND r.end_ns "
              "WHERE r.start_ns < 1e6 GROUP BY 1"),
         }) {
        EXPECT_EQ(methodOf(statement), Method::Index) << statement;
    }
    EXPECT_EQ(methodOf("SELECT short_name, count(*), avg(duration_ns) FROM kernels GROUP BY 1 ORDER BY 3 DESC"),
              Method::NameTotals);
}

TEST_F(LargeSessionSql, WhatThePlainViewsDoBetterIsLeftToThem) {
    for (const char* statement : {
             "SELECT * FROM kernels LIMIT 10",
             "SELECT * FROM kernels WHERE start_ns > 5 LIMIT 10",
             "SELECT * FROM kernels WHERE id BETWEEN 5 AND 50 AND name LIKE 's%'",
             "SELECT count(grid_x) FROM kernels WHERE start_ns > 5",
             "SELECT count(*) FROM kernels k JOIN api_calls c USING (process, correlation)",
             "SELECT count(*) FROM kernels k JOIN api_calls c USING (process, correlation) WHERE k.name LIKE 's%'",
             ("SELECT count(*) FROM kernels k JOIN api_calls c ON c.duration_ns = k.duration_ns + 50 "
              "WHERE k.start_ns < 1e5 AND c.start_ns > 5"),
             ("SELECT id FROM kernels WHERE start_ns > 0 UNION ALL "
              "SELECT count(*) FROM kernels k JOIN api_calls c ON c.duration_ns = k.duration_ns + 50"),
             ("SELECT count(*) FROM kernels k JOIN api_calls c ON c.duration_ns = k.duration_ns + 50 "
              "AND c.start_ns BETWEEN k.start_ns AND k.start_ns + 1e7 WHERE k.start_ns < 1e5"),
             "SELECT id FROM kernels WHERE start_ns < 5000 AND NOT end_ns != CAST(300 AS TEXT)",
             "WITH kernels AS (SELECT 'own' AS name, 5 AS duration_ns) SELECT name, sum(duration_ns) FROM kernels",
         }) {
        EXPECT_EQ(methodOf(statement), Method::PlainViews) << statement;
    }
}

TEST_F(LargeSessionSql, ACancelledQueryLeavesTheConnectionAsItWas) {
    std::stop_source stop;
    m_reader.database().cancelOn(stop.get_token());
    stop.request_stop();
    const std::string statement = "SELECT count(*) FROM kernels WHERE start_ns > 5";
    EXPECT_THROW(answerOf(Query(m_reader, statement)), Cancelled);
    m_reader.database().cancelOn({});
    EXPECT_EQ(m_reader.database().scalar("SELECT count(*) FROM sqlite_temp_master"), 0);
    EXPECT_EQ(methodOf(statement), Method::Index);
}

TEST_F(LargeSessionSql, AnotherProgramsEditIsSeenAtOnce) {
    editElsewhere("UPDATE wg_events SET duration = 1 WHERE kind = 0");
    EXPECT_EQ(answerOf(Query(m_reader, "SELECT sum(duration_ns) FROM kernels")).rows,
              SqlRows{{std::int64_t{kLaunches}}});
}

TEST_F(LargeSessionSql, EventsThatAnEditMovedToAnotherViewCountThere) {
    editElsewhere("UPDATE wg_events SET kind = 1 WHERE kind = 0 AND id > 100");
    SessionReader reader(openSession("large.wgdb", ignoreProgress));
    std::map<Method, int> methods;
    for (const char* view : {"kernels", "memcpys"}) {
        const std::string statement = fmt::format("SELECT name, count(*) FROM {} GROUP BY name", view);
        EXPECT_EQ(differenceIn(statement, reader, {}, RowOrder::Same, methods), "");
    }
    EXPECT_EQ(methods[Method::NameTotals], 2);
}

TEST_F(LargeSessionSql, ADamagedIndexIsPassedOver) {
    Database("large.wgdb", Database::Mode::Write).execute("UPDATE wg_index_pages SET events = x'ff' WHERE page = 2");
    EXPECT_EQ(methodOf("SELECT count(*) FROM kernels WHERE start_ns < 1000"), Method::Index);
    EXPECT_EQ(methodOf("SELECT count(*) FROM kernels WHERE start_ns < 5e6"), Method::PlainViews);
}

TEST(IndexedSql, EveryColumnOfEveryViewIsTheSame) {
    writeDetailedSession("detailed.wgdb");
    writeNvprofFile("small.nvprof");
    ASSERT_EQ(warpglass({"import", "small.nvprof", "-o", "small.wgdb"}).status, 0);
    std::map<Method, int> methods;
    for (const char* path : {"detailed.wgdb", "small.wgdb"}) {
        SessionReader reader(loadSession(path, path));
        for (const KindTraits& traits : kEventKinds) {
            const std::string statement = fmt::format("SELECT * FROM {} WHERE start_ns >= 0", traits.view);
            EXPECT_EQ(differenceIn(statement, reader, {}, RowOrder::Same, methods), "");
        }
    }
    EXPECT_EQ(methods[Method::PlainViews], 0);
}

} // namespace
} // namespace wg::test
