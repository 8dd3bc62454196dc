#include "run/questions.h"

#include <algorithm>

#include "plan/columns.h"
#include "plan/step_builder.h"
#include "sql/expression.h"

namespace tidemark {

bool Question::answers(Fact fact) const {
    return std::any_of(readings.begin(), readings.end(),
                       [&](const Measure::Reading& reading) { return reading.fact.slot == fact.slot; });
}

// A query may have only so many stages, and a formula takes none.
std::ptrdiff_t fitting_one_query(const std::vector<Question>& questions) {
    int room = 16;
    const auto overflows = [&](const Question& question) { return !question.is_formula() && --room < 0; };
    return std::find_if(questions.begin(), questions.end(), overflows) - questions.begin();
}

Sql together(const std::vector<Question>& questions, const Facts& facts) {
    if (questions.size() == 1) return facts.fill(questions.front().query);
    Facts answered = facts;
    std::vector<Sql> items;
    std::vector<Sql> joins;
    for (const Question& question : questions) {
        const Identifier alias{"q" + std::to_string(joins.size() + 1)};
        // A formula takes the answers before it from their row. Trino plans that only where no subquery is beside them.
        const auto is_plain = [&](const Measure::Reading& reading) {
            return !mentions(answered.fill(reading.formula).text(), {"select"});
        };
        const bool follows =
            question.is_formula() && std::all_of(question.readings.begin(), question.readings.end(), is_plain);
        items.push_back(sql("{alias}.*", {{"alias", alias}}));
        joins.push_back(
            sql("LEFT JOIN {query} AS {alias} ON TRUE",
                {{"query", follows ? sql("LATERAL {query}", {{"query", answered.fill(subquery(question.query))}})
                                   : facts.fill(subquery(question.query))},
                 {"alias", alias}}));
        for (const Measure::Reading& reading : question.readings)
            answered.set(reading.fact, column_of(alias, reading.column.name));
    }
    return sql("SELECT {items}\nFROM (SELECT 1 AS one) AS once\n{joins}",
               {{"items", commas(items)}, {"joins", Sql::join(joins, "\n")}});
}

}  // namespace tidemark
