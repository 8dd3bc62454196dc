from bench.workloads.entity_log import ENTITY_LOG, OTHER_ENTITY_LOGS
from bench.workloads.extraction import EXTRACTIONS
from bench.workloads.many_models import CHECK_MANY_MODELS
from bench.workloads.nothing_new import NOTHING_NEW
from bench.workloads.sales import MERGE, NEW_DAYS, OVERWRITE_DAY
from bench.workloads.scaling import LOAD_IN_LITTLE_MEMORY, SCALING
from bench.workloads.small_models import SMALL_MODELS
from bench.workloads.type_2 import TYPE_2_LOADS

GROUPS = {
    "targets": [*TYPE_2_LOADS, MERGE, OVERWRITE_DAY, *SMALL_MODELS, ENTITY_LOG, *NEW_DAYS],
    "scaling": SCALING,
    "memory": [LOAD_IN_LITTLE_MEMORY],
    "logs": OTHER_ENTITY_LOGS,
    "extraction": EXTRACTIONS,
    "overhead": [NOTHING_NEW, CHECK_MANY_MODELS],
}
WORKLOADS = {workload.name: workload for group in GROUPS.values() for workload in group}
