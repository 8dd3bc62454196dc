#pragma once

#include <optional>
#include <string_view>

#include "engine/batch.h"

namespace tidemark {

// A number such as `-12.50` times ten to the power of the form's scale. Nothing if the form cannot hold it exactly.
std::optional<Int128> scaled_decimal(std::string_view text, const Form& form);

}  // namespace tidemark
