from bench.workloads.entity_log import ENTITY_LOGS
from bench.workloads.nothing_new import NOTHING_NEW

WORKLOADS = {workload.name: workload for workload in [*ENTITY_LOGS, NOTHING_NEW]}
