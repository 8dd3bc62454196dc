#pragma once

#include <optional>
#include <vector>

#include "plan/steps.h"

namespace tidemark {

// A query of at most one row, whose columns are facts or the offenders of a refusal.
struct Question {
    Sql query;
    std::vector<Measure::Reading> readings{};
    std::optional<Refuse> refusal{};

    [[nodiscard]] bool answers(Fact fact) const;
    [[nodiscard]] bool is_formula() const { return !readings.empty() && !readings.front().formula.empty(); }
};

// How many of them, from the first, one query can ask.
std::ptrdiff_t fitting_one_query(const std::vector<Question>& questions);
// One query with the columns of them all, in order, and with the facts filled in.
Sql together(const std::vector<Question>& questions, const Facts& facts);

}  // namespace tidemark
