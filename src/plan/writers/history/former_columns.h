#pragma once

#include "plan/writers/history/versions.h"

// A column that is no longer loaded keeps its stored values. So the versions that hold them are never merged with
// their neighbours, though they may now be equal. `held` is a relation of the stored versions that are being rewritten.
namespace tidemark {

// As `collapsed`, but an entry at the start of such a version, or of the next, always begins a period.
Sql periods_of(const Dialect& dialect, const Versions& versions, const Sql& timeline, const Sql& held);

// The relation `timeline`, with a repeat of the entry before wherever it has none at such a start.
Sql with_former_starts(const Versions& versions, const Sql& timeline, const Sql& held);

}  // namespace tidemark
