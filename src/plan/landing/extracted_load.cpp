#include "plan/landing/extracted_load.h"

#include "plan/landing/database_feed.h"
#include "plan/landing/file_feed.h"

namespace tidemark {

void plan_extracted_table(NodePlanner& planner, const ExtractedTable& table) {
    try {
        if (const auto* database = std::get_if<DatabaseOrigin>(&table.origin)) {
            planner.plan.problems.add(database->connection->problems);
            if (!planner.plan.problems.has_errors()) land_database_table(planner, table, *database);
        } else {
            land_files(planner, table, std::get<FileOrigin>(table.origin));
        }
    } catch (const SourceMistake& mistake) {
        planner.plan.problems.error(mistake.place().file ? mistake.place() : planner.node.span, mistake.what(),
                                    mistake.fix());
    }
}

}  // namespace tidemark
