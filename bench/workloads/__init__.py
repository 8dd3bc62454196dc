from bench.workloads.entity_log import ENTITY_LOG, ENTITY_LOG_IN_LITTLE_MEMORY
from bench.workloads.nothing_new import NOTHING_NEW

WORKLOADS = {workload.name: workload for workload in [ENTITY_LOG, ENTITY_LOG_IN_LITTLE_MEMORY, NOTHING_NEW]}
