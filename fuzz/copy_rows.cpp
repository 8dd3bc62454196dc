// The decoder of PostgreSQL's binary COPY. Four bytes choose a column's form, and the rest is its one value.
#include <cassert>

#include "base/errors.h"
#include "extract/postgres_decoder.h"
#include "target.h"

namespace tidemark {
namespace {

constexpr std::size_t form_bytes = 4;

Form form_from(std::string_view bytes) {
    using Kind = Form::Kind;
    const auto choice = [&](std::size_t at, int count) { return static_cast<unsigned char>(bytes[at]) % count; };
    Form form{.kind = static_cast<Kind>(choice(0, static_cast<int>(Kind::Uuid) + 1)), .dimensions = choice(1, 4)};
    if (form.kind == Kind::Integer) form.precision = 16 << choice(2, 3);
    if (form.kind == Kind::Float) form.precision = 32 << choice(2, 2);
    if (form.kind == Kind::Decimal) {
        form.precision = 1 + choice(2, 38);
        form.scale = choice(3, form.precision + 1);
    }
    return form;
}

std::string row_with(std::string_view value) {
    std::string row{0, 1};
    for (const int shift : {24, 16, 8, 0}) row += static_cast<char>(value.size() >> shift);
    return row.append(value);
}

void decode(std::string_view row, const std::vector<Form>& forms) {
    const DuckDbChunk chunk = create_chunk(forms);
    Batch batch(chunk.get(), forms, 1);
    try {
        decode_copy_row(row, {"value"}, batch);
        assert(batch.size() == 1);
    } catch (const Failure&) {
        assert(batch.size() == 0);
    }
}

}  // namespace

void try_input(std::string_view input) {
    if (input.size() < form_bytes) return;
    const std::vector<Form> forms{form_from(input)};
    input.remove_prefix(form_bytes);
    decode(row_with(input), forms);
    decode(input, forms);  // As a whole row, so that its frame is tried too.
}

}  // namespace tidemark
