#pragma once

#include <functional>
#include <optional>
#include <string>

#include "plan/reading/source.h"

// The one reader: all of a source, or the window above its watermark together with what reconciling finds.
namespace tidemark {

// The clocks of the database that a source is in, as timestamps. By default that is the warehouse.
struct ReadClocks {
    Sql now{};  // Empty for the engine's own.
    Sql safe_clock = occasion::safe_clock;
    Sql local_safe_clock{};  // In the zone of times that have none. Empty for the session's.
    Sql doubt = occasion::doubt;
    Sql quiet{};  // Empty asks the engine.
};

// The part of a source that its nodes' changes can have touched.
struct Narrowed {
    Sql rows;
    Sql scope = boolean(true);  // A condition on the stored rows, true of those that `rows` speak for.
};

struct Read {
    const Source& source;
    const Reading& reading;
    std::string mark_name;   // Tells this source's mark from the node's others.
    std::string definition;  // When this changes, the mark is ignored once.
    bool windowed = false;   // Whether anything reads by the watermark, if there is one.
    std::optional<Type> cursor_type{};
    Columns needed{};  // The columns that the window's rows must have.
    Sql filter{};      // Rows that fail it may be left out of the window.
    // Comparable expressions. Rows that agree in them bear on each other, so reconciling reads them again together.
    std::vector<Sql> identity{};
    bool is_costly = false;  // Whether the source should be evaluated once rather than scanned again.
    ReadClocks clocks{};
    // A source whose rows change only when a node's do needs no cursor: the nodes' logs say what changed.
    bool is_tracked = false;
    std::function<std::optional<Narrowed>()> narrow{};
};

struct Window {
    Sql rows;                           // A relation, to be given the source's alias.
    Sql redefined = boolean(false);     // Whether the definition differs from that of the last load.
    std::optional<Fact> reconciling{};  // Set on a run that must also find the rows that are gone.
    bool is_whole = false;              // Whether a key that it lacks is one that the source lacks.
    Sql scope = boolean(true);          // Of the stored rows, the ones that this is so for.
    // Whether statements are slow, the rows are few and in a scratch table, and nothing is redefined. A writer then
    // reads them again in place of keeping what it makes of them.
    bool is_routine = false;
};

// Adds the steps that find the window, then those that `consume` adds, then those that move the mark.
void read_source(NodePlanner& planner, const Read& read, const std::function<void(const Window&)>& consume);

// The ends of the command line's window, as they compare with the cursor. One that is not given is empty. Throws
// Refusal for one that does not suit the cursor.
struct WindowEnds {
    Sql start;
    Sql end;
};
WindowEnds requested_ends(const NodePlanner& planner, const Read& read);

// The safe clock of the last complete run, as the ledger's row `mark` has it, or an end of the command line's window.
Sql batch_start(const NodePlanner& planner, const Sql& mark);
Sql batch_end(const NodePlanner& planner, const Sql& safe_clock);

// The time up to which a table has all its rows: for an extracted one, its source's safe clock at its last load.
Sql safe_clock_of(const NodePlanner& planner, const Provided* table);

}  // namespace tidemark
